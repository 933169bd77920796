//! Quantisation: from slices and features to whole levels, and back.
//!
//! The encoder does not take the nearest level, but the one that is worth its bits: it keeps a
//! level only if the squared error saved is over λ times the bits spent, with λ a fixed share of
//! the step's square.

use super::{Slices, dsp};
use crate::Error;

/// How fine a picture to send, from 0 to 100. Every 13 halve the quantiser's step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Quality(pub(crate) u8);

impl Quality {
    /// The fewest bytes.
    pub const MIN: Self = Self(0);
    /// About 37 dB.
    pub const DEFAULT: Self = Self(55);
    /// The finest picture.
    pub const MAX: Self = Self(100);

    /// A quality from 0 to 100.
    pub const fn new(quality: u8) -> Result<Self, Error> {
        if quality <= 100 { Ok(Self(quality)) } else { Err(Error::Quality(quality)) }
    }

    /// The number, from 0 to 100.
    pub const fn get(self) -> u8 {
        self.0
    }

    /// The step of a grey picture, or of this plane of a colour one.
    pub(crate) fn step(self, colour: bool, plane: usize) -> Step {
        // 128 × 320 × 2^(−i/13)
        const STEPS: [u16; 13] = [
            40960, 38833, 36817, 34905, 33093, 31375, 29746, 28201, 26737, 25349, 24033, 22785,
            21602,
        ];
        // An error in Y or Cg reaches three channels, and one in Co two. Co's step is 2^(4/13) more.
        let index = usize::from(self.0)
            + if !colour {
                0
            } else if plane == 1 {
                3
            } else {
                7
            };
        let size = u32::from(STEPS[index % 13] >> (index / 13 % 16)).max(128);
        Step { size, reciprocal: (1 << 24) / size }
    }
}

impl Default for Quality {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// The distance between two levels.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    /// In sixteenths of a slice's unit: 128 to 40960.
    size: u32,
    reciprocal: u32,
}

// Amounts of error below are in 256ths of the step's square, and slices in 256ths of the step.

/// λ: the error that one bit has to save.
pub const LAMBDA: i32 = 31;
/// A slice under this is never worth a level.
pub const DEAD_ZONE: u32 = 150;
/// Added to a slice before it is cut to a level.
pub const ROUNDING: u32 = 106;
/// The bits that a level of one takes, by how many of the slices before and above it have a level.
pub const BITS: [i32; 3] = [6, 4, 3];
/// Bits that a tile takes if it is coded at all, by whether a tile next to it was.
pub const TILE_BITS: [i32; 2] = [14, 6];
/// The largest level of a feature.
pub const MAX_LEVEL: i32 = 1 << 19;

impl Step {
    /// What a level stands for.
    #[inline(always)]
    pub fn value(self, level: i32) -> i32 {
        level.wrapping_mul(self.size as i32).wrapping_add(8) >> 4
    }

    /// The nearest level to a feature.
    pub fn feature_level(self, feature: i32) -> i32 {
        let level = (i64::from(feature) * i64::from(self.reciprocal) + (1 << 19)) >> 20;
        level.clamp((-MAX_LEVEL).into(), MAX_LEVEL.into()) as i32
    }

    /// A slice's size in 256ths of the step. The product is at most 2¹⁵ × 2¹⁷ − 1.
    #[inline(always)]
    fn measure(self, slice: i16) -> u32 {
        (u32::from(slice.unsigned_abs()).min(32767) * self.reciprocal) >> 12
    }

    /// The level of the lowest slice, leaning towards the `expected` one.
    pub fn lowest_level(self, slice: i16, expected: i32) -> i32 {
        let off = self.measure(slice) as i32 * i32::from(slice.signum()) - 256 * expected;
        expected + ((off.abs() + ROUNDING as i32) >> 8) * off.signum()
    }
}

/// Chooses the levels of one plane's tiles.
#[derive(Clone, Copy)]
pub(crate) struct Quantiser {
    pub step: Step,
    /// [`DEAD_ZONE`] in a slice's units.
    dead_zone: u32,
    /// A row with less energy than this, after the transform's first half, has no level.
    pub quiet_row: u32,
    /// A tile closer than this to its prediction is not worth its [`TILE_BITS`].
    pub quiet_tile: u32,
}

/// What the levels of a tile are worth.
pub(crate) struct Choice {
    /// How many are not zero, the lowest slice aside.
    pub count: u8,
    /// The error that they save, less λ times their bits.
    pub worth: i32,
}

impl Quantiser {
    pub fn new(step: Step) -> Self {
        let dead_zone = (step.size * DEAD_ZONE) >> 12;
        let squared = (step.size * step.size) >> 14;
        let quiet_tile = (squared * (LAMBDA * (TILE_BITS[1] + BITS[0])) as u32) >> 8;
        Self { step, dead_zone, quiet_row: 2 * dead_zone * dead_zone, quiet_tile }
    }

    /// Finishes the transform of each row that is `needed` (a bit each) or may have a level, and
    /// returns those rows.
    pub fn transform_rows(&self, slices: &mut Slices, needed: u8) -> u8 {
        let mut rows = needed | 1;
        for (v, row) in slices.0.as_chunks_mut::<8>().0.iter_mut().enumerate() {
            if rows >> v & 1 != 0 || dsp::energy(row) >= self.quiet_row {
                rows |= 1 << v;
                dsp::forward_row(row);
            }
        }
        rows
    }

    /// Sets the levels of all slices in `rows` but the lowest. `levels` starts at zero.
    pub fn choose(&self, slices: &Slices, rows: u8, levels: &mut Slices) -> Choice {
        let (mut count, mut worth) = (0, 0i32);
        let mut above = 0u32;
        let slice_rows = slices.0.as_chunks::<8>().0.iter();
        for (v, (row, levels)) in slice_rows.zip(levels.0.as_chunks_mut::<8>().0).enumerate() {
            // Bit u + 1 is set for a level at u. The lowest slice counts as having one.
            let mut here = u32::from(v == 0) << 1;
            let mut candidates = if rows >> v & 1 != 0 { self.outside_dead_zone(row) } else { 0 };
            candidates &= !(here >> 1);
            while candidates != 0 {
                let u = candidates.trailing_zeros() as usize % 8;
                candidates &= candidates - 1;
                let size = self.step.measure(row[u]) as i32;
                let level = (size + ROUNDING as i32) >> 8;
                let neighbours = (here >> u & 1) + (above >> (u + 1) & 1);
                let far = if neighbours == 0 { (u + v) as i32 / 4 } else { 0 };
                let saved = if level > 1 { 2 * size } else { 2 * size - 256 };
                let gain = saved - LAMBDA * (BITS[neighbours as usize] + far);
                if gain > 0 && level > 0 {
                    levels[u] = if row[u] < 0 { -level } else { level } as i16;
                    (count, worth, here) = (count + 1, worth + gain, here | 2 << u);
                }
            }
            above = here;
        }
        Choice { count, worth }
    }

    #[inline(always)]
    fn outside_dead_zone(&self, row: &[i16; 8]) -> u32 {
        let outside =
            |slice: i16| (i32::from(slice) + self.dead_zone as i32) as u32 > 2 * self.dead_zone;
        row.iter()
            .enumerate()
            .fold(0, |set, (u, &slice)| if outside(slice) { set | 1 << u } else { set })
    }

    /// Whether a predicted tile is better off with these levels, and its lowest slice, than without.
    pub fn is_worth_coding(&self, choice: &Choice, lowest: i16, beside_coded: bool) -> bool {
        let size = self.step.measure(lowest).min(4096) as i32;
        let level = (size + ROUNDING as i32) >> 8;
        choice.worth + level * (2 * size - 256 * level)
            > LAMBDA * TILE_BITS[usize::from(beside_coded)]
    }
}
