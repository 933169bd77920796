//! The images that are in none of an evaluation's figures.

use serde::Serialize;

use crate::Error;

/// The images that were left out. The hardest images are the ones that a limit refuses, so every
/// figure has to be read with this count.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct LeftOut {
    /// How many images cannot be encoded within the limit on their bytes or their error.
    refused: usize,
    pub(super) refusals: Vec<Refusal>,
    /// How many cannot be read, or do not suit the model.
    failed: usize,
    #[serde(skip)]
    given: usize,
}

/// An image that cannot be encoded within the limit.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Refusal {
    pub image: String,
    pub reason: String,
    /// The lowest limit on its bytes that would do, if it was refused for its size.
    needed_bytes: Option<usize>,
}

impl Refusal {
    /// The refusal that an error of `Subject::try_all` stands for, if it is one.
    pub fn of(error: &anyhow::Error) -> Option<Self> {
        let cause: &Error = error.downcast_ref()?;
        let needed_bytes = match *cause {
            Error::StreamOverLimit { needed, .. } => Some(needed),
            Error::PsnrOutOfReach { .. } => None,
            _ => return None,
        };
        Some(Self { image: error.to_string(), reason: cause.to_string(), needed_bytes })
    }
}

impl LeftOut {
    /// Sorts the `errors` that came of trying `given` images.
    pub fn new(errors: &[anyhow::Error], given: usize) -> Self {
        let refusals: Vec<_> = errors.iter().filter_map(Refusal::of).collect();
        Self { refused: refusals.len(), failed: errors.len() - refusals.len(), refusals, given }
    }

    /// What was left out, in words, if anything was.
    pub fn summary(&self) -> Option<String> {
        let Self { refused, failed, given, .. } = *self;
        let were = |count: usize| if count == 1 { "was" } else { "were" };
        let mut sentences = Vec::new();
        if refused > 0 {
            sentences.push(format!("{refused} of the {given} images {} refused.", were(refused)));
            if refused + failed < given {
                sentences.push("The figures leave them out, and so flatter the model.".into());
            }
        }
        if let Some(most) = self.refusals.iter().filter_map(|refusal| refusal.needed_bytes).max() {
            sentences.push(format!("The largest needs {most} bytes."));
        }
        if failed > 0 {
            sentences.push(format!("{failed} of the {given} images could not be used."));
        }
        (!sentences.is_empty()).then(|| sentences.join(" "))
    }
}
