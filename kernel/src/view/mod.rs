//! What a model sees of its sensor's frames.

mod range;

pub use range::Range;
