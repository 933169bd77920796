//! From a deep sensor's samples to the codec's 256 levels, and back.

use core::fmt;

/// The scale of [`Range::gain`]. 255 · 2²³ leaves a `u32` room for rounding.
const GAIN_BITS: u32 = 23;

/// The samples of a thermal or other deep sensor that the levels 0 to 255 stand for.
///
/// The kernel takes samples as 16-bit *counts*. A sensor that gives floats has each multiplied by
/// [`Self::counts_per_unit`] and rounded, so that 21.5 °C may be the count 2150.
///
/// ```
/// let lepton = tpca::view::Range::counts(29_000, 31_550).unwrap();
/// assert_eq!([28_000, 29_100, 40_000].map(|count| lepton.level(count)), [0, 10, 255]);
/// assert_eq!(lepton.count(10), 29_100);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Range {
    low: i32,
    span: u16,
    signed: bool,
    decimals: u8,
    /// Levels for each count, which saves each sample a division.
    gain: u32,
}

impl Range {
    /// The most decimals of a unit that a count can stand for.
    pub const MAX_DECIMALS: u8 = 4;

    /// A range of unsigned counts, if `low` is under `high`.
    pub const fn counts(low: u16, high: u16) -> Option<Self> {
        Self::new(low as i32, high as i32, false, 0)
    }

    /// A range of signed counts, each 10^−`decimals` of the sensor's unit, if `low` is under `high`
    /// and `decimals` is at most [`Self::MAX_DECIMALS`].
    pub const fn signed(low: i16, high: i16, decimals: u8) -> Option<Self> {
        Self::new(low as i32, high as i32, true, decimals)
    }

    const fn new(low: i32, high: i32, signed: bool, decimals: u8) -> Option<Self> {
        let Some(span) = core::num::NonZeroU32::new((high - low) as u32) else { return None };
        if high < low || decimals > Self::MAX_DECIMALS {
            return None;
        }
        let gain = (255_u32 << GAIN_BITS).div_ceil(span.get());
        Some(Self { low, span: span.get() as u16, signed, decimals, gain })
    }

    /// The count that level 0 stands for.
    pub const fn low(self) -> i32 {
        self.low
    }

    /// The count that level 255 stands for.
    pub const fn high(self) -> i32 {
        self.low + self.span as i32
    }

    /// Whether a frame's 16-bit samples are `i16` and not `u16`.
    pub const fn is_signed(self) -> bool {
        self.signed
    }

    /// The decimals of the sensor's unit that a count stands for.
    pub const fn decimals(self) -> u8 {
        self.decimals
    }

    /// The counts in one of the sensor's units: 1, 10, 100, 1,000 or 10,000.
    pub const fn counts_per_unit(self) -> u16 {
        10_u16.wrapping_pow(self.decimals as u32)
    }

    /// The nearest level. A count outside the range gets the level of the nearer end.
    #[inline(always)]
    pub fn level(self, count: i32) -> u8 {
        let above = count.saturating_sub(self.low).max(0).min(self.span.into()) as u32;
        ((above * self.gain + (1 << (GAIN_BITS - 1))) >> GAIN_BITS) as u8
    }

    /// The count that a level stands for.
    pub const fn count(self, level: u8) -> i32 {
        self.low + ((level as u32 * self.span as u32 + 127) / 255) as i32
    }
}

/// As `LOW:HIGH`, in the sensor's units.
impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (unit, decimals) = (u32::from(self.counts_per_unit()), usize::from(self.decimals));
        for (before, count) in [("", self.low), (":", self.high())] {
            let (sign, size) = (if count < 0 { "-" } else { "" }, count.unsigned_abs());
            write!(f, "{before}{sign}{}", size / unit)?;
            if decimals > 0 {
                write!(f, ".{:0decimals$}", size % unit)?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_gets_the_nearest_level_and_comes_back_within_half_of_one() {
        let (counts, signed) = (Range::counts, Range::signed);
        for range in [counts(0, 65535), counts(7, 8), counts(0, 255), signed(-32768, 30001, 2)] {
            let range = range.unwrap();
            let per_level = f64::from(range.high() - range.low()) / 255.0;
            for count in range.low()..=range.high() {
                let (level, exact) =
                    (range.level(count), f64::from(count - range.low()) / per_level);
                assert!((f64::from(level) - exact).abs() < 0.51, "{range}: {count}");
                assert!(f64::from((range.count(level) - count).abs()) <= 0.51 * per_level + 0.5);
            }
            assert_eq!([i32::MIN, i32::MAX].map(|count| range.level(count)), [0, 255]);
        }
        assert_eq!([counts(5, 5), counts(6, 5), signed(0, 1, 5)], [None; 3]);
    }
}
