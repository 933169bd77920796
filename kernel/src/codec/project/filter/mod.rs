//! Components derived from the mean, which cost next to no flash.
//!
//! A change of exposure scales the mean, and a swaying mount shifts it by a pixel or so. Both are a
//! small separable filter over the mean: five taps down, five across, and a constant. The taps are
//! a linear function of a few features.
//!
//! Near the identity, such a filter acts as one whose taps form a *cross*, and the model's numbers
//! are in terms of that.
//!
//! ```text
//! feature  class:u8  analysis:i32×10  synthesis:i32×10
//! ```

mod estimate;
mod window;

#[cfg(feature = "training")]
pub use crate::codec::dsp::filter::OFFSETS;
pub(crate) use crate::codec::dsp::filter::{Taps, Window};
use crate::codec::quantise::Step;
use crate::rolled;
#[cfg(feature = "training")]
pub use estimate::{OUTLIERS, sampled};

/// The number of taps, which is also the most features that a filter has.
pub const TAPS: usize = 10;
/// What the last tap is multiplied by, in place of a sample of the mean.
pub const CONSTANT: i32 = 64;
/// Analysis rows are scaled by 2 to this power.
pub const ANALYSIS_BITS: i32 = 26;
/// Synthesis rows are scaled by 2 to this power.
pub const SYNTHESIS_BITS: i32 = 36;

impl Taps {
    /// What each sum of the second pass starts from: 128, a half, and for `luma` the constant.
    fn start(&self, luma: bool) -> i32 {
        let constant = if luma { CONSTANT * i32::from(self.constant) } else { 0 };
        (constant + (128 << 12) + (1 << 11)) << 6
    }
}

/// One feature, as the model stores it.
type Record = [u8; 1 + 8 * TAPS];

/// How features follow from correlations, and taps from features.
#[derive(Clone, Copy)]
pub(crate) struct Filter<'a>(pub &'a [Record]);

/// Number `at` of a record: its analysis row, and then its synthesis row.
#[inline(always)]
fn entry(record: &Record, at: usize) -> i64 {
    record[1..].as_chunks().0.get(at).map_or(0, |&bytes| i32::from_le_bytes(bytes).into())
}

impl Filter<'_> {
    /// Each feature's class: its usual size.
    pub fn classes(&self) -> impl Iterator<Item = u8> {
        self.0.iter().map(|record| record[0])
    }

    /// Moves each feature by its analysis row times the correlations.
    fn solve(&self, sums: &[i32; TAPS], features: &mut [i32; TAPS]) {
        for (feature, record) in rolled(features.iter_mut().zip(self.0)) {
            let terms =
                rolled(sums).enumerate().map(|(tap, &sum)| entry(record, tap) * i64::from(sum));
            let change = terms.fold(0, i64::wrapping_add) >> ANALYSIS_BITS;
            *feature = feature.wrapping_add(change as i32);
        }
    }

    /// The filter for these features, or with a `step` for these levels.
    #[inline(never)]
    pub fn taps(&self, features: &[i32; TAPS], step: Option<Step>) -> Taps {
        // What each tap of the cross differs by from the identity, rounded to 12 bits.
        let mut cross = [0; TAPS];
        for (tap, out) in rolled(&mut cross).enumerate() {
            let mut sum = 1i64 << (SYNTHESIS_BITS - 13);
            for (&feature, record) in rolled(features.iter().zip(self.0)) {
                let feature = step.map_or(feature, |step| step.value(feature));
                sum = sum.wrapping_add(i64::from(feature) * entry(record, TAPS + tap));
            }
            *out = (sum >> (SYNTHESIS_BITS - 12)) as i16;
        }
        let [a, b, c, d, e, column @ .., constant] = cross;
        let middle = column.into_iter().fold(c.wrapping_add(1 << 12), i16::wrapping_add);
        let [p, q, r, s] = column.map(|tap| ((i32::from(tap) + 32) >> 6) as i16);
        let down = [p, q, 64 - p - q - r - s, r, s];
        let is_mild = down.iter().map(|tap| tap.abs()).sum::<i16>() <= 256;
        let down = if is_mild { down } else { [0, 0, 64, 0, 0] };
        Taps { down, across: [a, b, middle, d, e], constant }
    }
}
