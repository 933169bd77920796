//! Tells a change in the scene from the frame's noise.
//!
//! A dim digit can change within any sensible bound, yet its tile stands far out from the others.
//! How far is enough depends on how widely the errors of the frame's tiles are spread: little for
//! a sensor's noise alone, and much for a scene that the model fits unevenly.

use crate::codec::log8;
use crate::rolled;

/// A smaller error in each plane of a tile is never a change. It is 2 for each sample.
const LEAST_CHANGE: u32 = 128;

/// The errors of a sample of tiles, counted in quarters of an octave from 2⁴.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(crate) struct Histogram([u8; 64]);

impl Histogram {
    pub fn add(&mut self, error: u32) {
        let count = &mut self.0[(log8(error | 1) / 2 - 16).clamp(0, 63) as usize];
        *count = count.saturating_add(1);
    }

    /// Lets the counts of earlier strips fade.
    pub fn fade(&mut self) {
        rolled(&mut self.0).for_each(|count| *count -= *count / 4);
    }

    /// The bin that so many quarters of the errors do not exceed.
    fn quartile(&self, quarters: u32) -> u32 {
        let total: u32 = rolled(&self.0).map(|&count| u32::from(count)).sum();
        let mut seen = 0;
        let is_past = |&count: &u8| {
            seen += u32::from(count);
            4 * seen >= quarters * total
        };
        rolled(&self.0).position(is_past).unwrap_or(0) as u32
    }

    /// The noise of tiles with so many `planes`.
    ///
    /// With no trained mean, they are predicted only from pictures that were coded to a bound. Most
    /// of their error can then be that coding's, so only the quietest tiles show the noise.
    #[inline(never)]
    pub fn noise(&self, planes: usize, has_mean: bool) -> Noise {
        let [low, median, high] = [1, 2, 3].map(|quarters| self.quartile(quarters));
        // From twice the median to about nine times.
        let margin = (3 * high.saturating_sub(low)).clamp(4, 13);
        let (median, margin) = if has_mean { (median, margin) } else { (low, margin.min(10)) };
        let error = |bin: u32| (4 + bin % 4) << (bin / 4 + 2).min(28);
        let least = LEAST_CHANGE * planes as u32;
        Noise { median: error(median), threshold: error(median + margin).max(least) }
    }
}

/// The errors that a frame's tiles usually have.
#[derive(Clone, Copy)]
pub(crate) struct Noise {
    median: u32,
    /// An error over this is a change.
    threshold: u32,
}

impl Noise {
    /// For a band that is not predicted, which cannot be stale.
    pub const IGNORED: Self = Self { median: 0, threshold: u32::MAX };

    /// What a prediction's `error` has to be brought down to, whatever the bound. With a quarter
    /// of its squared error left, a change comes back by at least a half, whatever levels are sent.
    #[inline(always)]
    pub fn ceiling(self, error: u32) -> u32 {
        if error > self.threshold {
            self.median + error.saturating_sub(self.median) / 4
        } else {
            u32::MAX
        }
    }
}
