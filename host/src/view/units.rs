//! Frames in a deep sensor's own units, and their levels.

use std::fmt;
use std::iter::Sum;

use tpca::Size;
use tpca::view::{Range, View};

use crate::Picture;

/// A frame of a thermal or other deep sensor, in its own units.
#[derive(Clone, Debug, PartialEq)]
pub struct Units {
    /// The frame's size.
    pub size: Size,
    /// Whether the sensor gives whole counts, and not floats.
    pub whole: bool,
    /// The samples, row by row, with a pixel's channels next to each other.
    pub values: Vec<f32>,
}

/// How many samples a range could not hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Faults {
    /// Those under the range, which became its lowest level.
    pub below_range: usize,
    /// Those over the range, which became its highest level.
    pub above_range: usize,
    /// Those that were NaN, which became the lowest level.
    pub nan: usize,
}

impl Units {
    /// The picture whose levels stand for `range`, as the kernel makes it from 16-bit counts.
    ///
    /// # Panics
    /// If the values are not as many as the size says.
    pub fn levels(&self, range: Range) -> (Picture, Faults) {
        let (mut picture, mut faults) = (Picture::blank(self.size), Faults::default());
        assert_eq!(self.values.len(), picture.samples().len());
        let per_unit = f32::from(range.counts_per_unit());
        for (level, value) in picture.samples_mut().iter_mut().zip(&self.values) {
            if value.is_nan() {
                faults.nan += 1;
                continue;
            }
            let count = (value * per_unit).round() as i32;
            faults.below_range += usize::from(count < range.low());
            faults.above_range += usize::from(count > range.high());
            *level = range.level(count);
        }
        (picture, faults)
    }

    /// What the levels of a view's picture stand for, if it has a range. What is blank is NaN.
    pub(crate) fn of(picture: &Picture, view: &View<'_>) -> Option<Self> {
        let (range, width) = (view.range()?, picture.width());
        let per_unit = f32::from(range.counts_per_unit());
        let value = |(at, &level): (usize, &u8)| {
            let pixel = at / picture.channels();
            let shown = view.shows(pixel % width, pixel / width);
            if shown { range.count(level) as f32 / per_unit } else { f32::NAN }
        };
        let values = picture.samples().iter().enumerate().map(value).collect();
        Some(Self { size: picture.size(), whole: range.decimals() == 0, values })
    }
}

impl Faults {
    /// All the samples that were not held.
    pub fn total(self) -> usize {
        self.below_range + self.above_range + self.nan
    }
}

impl Sum for Faults {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |a, b| Self {
            below_range: a.below_range + b.below_range,
            above_range: a.above_range + b.above_range,
            nan: a.nan + b.nan,
        })
    }
}

impl fmt::Display for Faults {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { below_range, above_range, nan } = self;
        write!(f, "{above_range} above it, {below_range} below it and {nan} NaN")
    }
}
