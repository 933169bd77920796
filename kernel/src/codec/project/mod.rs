//! Projection: a frame's features, and the prediction that they give.
//!
//! A tile is predicted as the mean, passed through a small [`filter`], plus the sum of the trained
//! [`bases`], each times its feature. Features are scaled as slices are: one unit of a feature
//! moves the picture as far as one unit of a slice, so they share the quantiser's step.

pub(crate) mod bases;
mod features;
pub(crate) mod filter;
mod predict;

use core::ops::Range;

use super::grid::Grid;
use super::parts;
use bases::Bases;
use filter::Filter;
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

/// What a model knows of one band of its scene.
pub(crate) struct Scene<'a, const PARTS: u32> {
    pub grid: Grid<PARTS>,
    /// The band's rows of tiles.
    pub rows: Range<usize>,
    /// Each plane of the whole picture, or none.
    pub mean: &'a [[u8; 64]],
    pub filter: Filter<'a>,
    /// The band's record of bases, and whatever follows it.
    pub records: &'a [u8],
    /// Whether the bases' fine entries are used.
    pub fine: bool,
}

impl<'a, const PARTS: u32> Scene<'a, PARTS> {
    #[inline(always)]
    fn has_filter(&self) -> bool {
        PARTS & parts::FILTER != 0 && !self.filter.0.is_empty()
    }

    #[inline(always)]
    fn has_bases(&self) -> bool {
        PARTS & parts::BASES != 0 && !self.records.is_empty()
    }

    pub fn bases(&self) -> Bases<'a> {
        Bases::new(self.records)
    }
}
