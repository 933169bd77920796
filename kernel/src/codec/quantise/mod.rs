//! Quantisation: from slices and features to whole levels, and back.
//!
//! [`Step`] says what a level stands for, and is all that a decoder needs. The encoder's
//! [`Quantiser`] chooses which slices are worth a level, and records that in a [`Residual`].

mod choose;
mod residual;
mod step;

pub(crate) use choose::Quantiser;
#[cfg(feature = "training")]
pub use choose::thresholds;
pub use residual::QUAD;
pub(crate) use residual::{QUADS, Residual};
pub(crate) use step::Step;
