//! Models as source code, for firmware to build in.
//!
//! ```
//! use tpca_host::{Model, export};
//!
//! let tables = export::rust(&Model::built_in(), "any");
//! assert!(tables.contains("pub const MODEL"));
//! ```

mod c;
mod rust;

pub use c::c;
pub use rust::rust;

use crate::Model;

/// The sentence that heads the file.
fn title(model: &Model, Name(name): &Name) -> String {
    // Some C compilers refuse what is not ASCII, even in a comment.
    let size = model.size().map(|size| format!("{size} frames").replace('×', "x"));
    let frames = size.as_deref().unwrap_or("frames of any size");
    let (kind, fingerprint) = (model.kind(), model.fingerprint());
    format!("{name}: a tpca {kind} model for {frames}, fingerprint {fingerprint:08x}.")
}

/// What firmware needs to know of a model's view: a sentence, a name and a number for each.
fn view_constants(model: &Model) -> Vec<(&'static str, &'static str, usize)> {
    let (Ok(codec), Some(view)) = (model.codec(), model.view()) else { return Vec::new() };
    let coded = model.coded_size_for(view.frame_size());
    let mut constants = vec![
        ("Pixels across a picture in the camera's memory.", "CODED_WIDTH", coded.width.into()),
        ("Pixels down such a picture.", "CODED_HEIGHT", coded.height.into()),
        ("Pixels across a decoded picture.", "PICTURE_WIDTH", view.picture_size().width.into()),
        ("Pixels down a decoded picture.", "PICTURE_HEIGHT", view.picture_size().height.into()),
        ("The rows of a strip.", "STRIP_ROWS", codec.strip_rows()),
    ];
    if let Some(range) = view.range().filter(|range| range.is_signed()) {
        let doc = "A sample is the sensor's value times this, clamped to a signed 16-bit count.";
        constants.push((doc, "COUNTS_PER_UNIT", range.counts_per_unit().into()));
    }
    constants
}

const NOTICE: &str = "Written by `tpca export`; do not edit.";

/// Whether a file is one that [`rust`] or [`c`] made: its second line is the notice.
pub(crate) fn is_exported(file: &[u8]) -> bool {
    let second = file.split(|&byte| byte == b'\n').nth(1).unwrap_or_default();
    second.get(3..).is_some_and(|comment| comment.starts_with(NOTICE.as_bytes()))
}

/// A name that is an identifier in C and C++, and so harmless in a comment too.
struct Name(String);

impl Name {
    fn new(text: &str) -> Self {
        let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|w| !w.is_empty());
        let mut words: Vec<_> = words.map(str::to_ascii_lowercase).collect();
        // Names that begin with `tpca_` are the library's.
        let usable = |word: &String| word != "tpca" && word.starts_with(char::is_alphabetic);
        if !words.first().is_some_and(usable) {
            words.insert(0, "tables".to_owned());
        }
        Self(words.join("_"))
    }
}

#[cfg(test)]
mod tests {
    use super::Name;

    #[test]
    fn any_text_becomes_an_identifier() {
        let cases = [
            ("Meter", "meter"),
            ("gate 2 (night)", "gate_2_night"),
            ("2nd", "tables_2nd"),
            ("__水表__", "tables"),
            ("tpca", "tables_tpca"),
            ("a*/\n#error \\\u{202e}\"", "a_error"),
        ];
        for (text, name) in cases {
            assert_eq!(Name::new(text).0, name);
        }
    }
}
