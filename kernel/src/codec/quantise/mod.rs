//! Quantisation: from slices and features to whole levels, and back.
//!
//! [`Step`] says what a level stands for, and is all that a decoder needs. An encoder records
//! which coefficients get a level in a [`Residual`]. The dead-zone encoder chooses them with a
//! [`Quantiser`], and the bounded one with a [`Selection`].

mod choose;
mod residual;
mod select;
mod step;

pub(crate) use choose::Quantiser;
#[cfg(feature = "training")]
pub use choose::thresholds;
pub use residual::QUAD;
pub(crate) use residual::{QUADS, Residual};
pub(crate) use select::Selection;
pub(crate) use step::Step;
