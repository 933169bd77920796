//! Projection: a frame's features, and the prediction that they give.
//!
//! A tile is predicted as the mean, passed through a small [`filter`], plus the sum of the trained
//! [`bases`], each times its feature. Features are scaled as slices are: one unit of a feature
//! moves the picture as far as one unit of a slice, so they share the quantiser's step.

mod analyse;
pub(crate) mod bases;
pub(crate) mod filter;
mod predict;

pub(crate) use predict::{Prediction, Predictor};

/// The most trained bases that a band can have.
pub(crate) const MAX_BASES: usize = 64;
/// The most features that a frame, or one strip of a strip model, can have.
pub const MAX_FEATURES: usize = filter::TAPS + MAX_BASES;

/// The features of one band, or their levels.
#[derive(Clone)]
pub(crate) struct Features {
    pub filter: [i32; filter::TAPS],
    pub bases: [i32; MAX_BASES],
}

impl Features {
    pub const ZERO: Self = Self { filter: [0; filter::TAPS], bases: [0; MAX_BASES] };
}
