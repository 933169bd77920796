//! The flags that get round the library's errors.

use crate::Error;

/// The error and its causes in one line, with what to do about it on the command line.
pub fn explained(error: &anyhow::Error) -> String {
    match Error::find_in(error).and_then(hint) {
        Some(hint) => format!("{error:#}; {hint}"),
        None => format!("{error:#}"),
    }
}

fn hint(error: Error) -> Option<&'static str> {
    Some(match error {
        Error::Kernel(tpca::Error::NotAStripModel) => "train it with --strips",
        Error::PictureSize { actual, expected }
            if actual.width >= expected.width && actual.height >= expected.height =>
        {
            "crop it with --crop or train again"
        }
        Error::PictureSize { .. } => "resize it or train again",
        Error::StreamOfTrainedModel => "if so, name that with -m",
        Error::StreamOfBuiltInModel => "if so, leave out -m",
        Error::StreamOverLimit { .. } => {
            "raise that, and if one message is too small, add --packet-size"
        }
        Error::PixelsOverLimit { .. } => "raise it with --max-pixels",
        _ => return None,
    })
}
