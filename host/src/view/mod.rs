//! What a model sees of its sensor's frames.

mod units;

pub use units::{Faults, Units};
