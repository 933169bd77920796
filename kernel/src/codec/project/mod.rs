//! Projection: a frame's features, and the prediction that they give.
//!
//! A tile is predicted as the [`references`] in the frame's [`light`], plus the sum of the trained
//! [`bases`], each times its feature. The dead-zone coder has the mean in place of the references,
//! and a trained [`filter`] in place of the light. Features are scaled as slices are: one unit of a feature
//! moves the picture as far as one unit of a slice, so they share the quantiser's step.

pub(crate) mod bases;
mod features;
pub(crate) mod filter;
pub(crate) mod light;
mod predict;
pub(crate) mod references;
pub(crate) mod sources;

use core::ops::Range;

use super::grid::{Grid, Sample};
use super::parts;
use bases::Bases;
use filter::Filter;
use light::Light;
pub(crate) use predict::{Prediction, Predictor};
use references::References;

/// The most trained bases that a band can have.
pub(crate) const MAX_BASES: usize = 64;
/// The most features that a frame, or one strip of a strip model, can have.
pub const MAX_FEATURES: usize = filter::TAPS + MAX_BASES;

/// The features of one band, or their levels.
#[derive(Clone)]
pub(crate) struct Features {
    pub filter: [i32; filter::TAPS],
    pub bases: [i32; MAX_BASES],
    pub light: Light,
    /// How large the bases' features are in the bounded coder, from 1 to 5, or 0 if they are not used.
    pub spread: u8,
}

impl Features {
    pub const ZERO: Self =
        Self { filter: [0; filter::TAPS], bases: [0; MAX_BASES], light: Light::NEUTRAL, spread: 0 };

    /// What a spread adds to each feature's class. At 3, they are as large as in training.
    pub fn class_shift(spread: u8) -> i32 {
        10 * (i32::from(spread) - 3)
    }
}

/// What a model knows of one band of its scene.
pub(crate) struct Scene<'a, const PARTS: u32> {
    pub grid: Grid<PARTS>,
    /// The band's rows of tiles.
    pub rows: Range<usize>,
    /// Each plane of the whole picture, or none.
    pub mean: &'a [[u8; 64]],
    pub remembered: &'a [&'a [u8]],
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
    pub fn has_bases(&self) -> bool {
        PARTS & parts::BASES != 0 && !self.records.is_empty()
    }

    #[inline(always)]
    pub fn references(&self) -> References<'a> {
        References { mean: self.mean, remembered: self.remembered }
    }

    /// The tiles that the encoder looks at to decide for the whole band.
    pub fn sample(&self) -> Sample {
        self.grid.sample(self.rows.clone())
    }

    pub fn bases(&self) -> Bases<'a> {
        Bases::new(self.records)
    }
}
