//! Quantisation: from slices and features to whole levels, and back.
//!
//! The encoder does not always take the nearest level, but one that is worth its bits: see
//! [`thrift`]. A decoder needs only [`Step::value`].

use super::entropy::slices::{Level, RANKS, SCAN};
use super::entropy::tiles::Levels;
use super::{Quality, Slices, dsp};
use crate::rolled;

/// When the encoder spends bits. Sizes are in 256ths of the step, and errors in 256ths of its square.
///
/// The *gap* of a slice is the number of slices with no level just before it, in zigzag order.
/// Finding a level after a long gap takes more bits, so it has to be larger.
pub mod thrift {
    /// λ: the error that one bit has to save.
    pub const LAMBDA: i32 = 31;
    /// A slice of this size or less never has a level.
    pub const DEAD_ZONE: i32 = 150;
    /// Added to a slice's size before it is cut to a level.
    pub const ROUNDING: i32 = 116;
    /// The bits of a level.
    pub const LEVEL_BITS: i32 = 4;
    /// The bits of a predicted tile that is coded at all: alone, and beside one that was.
    pub const TILE_BITS: [i32; 2] = [14, 8];

    /// A tile with no bases is skipped unseen if its differences from the mean sum to less than this.
    /// None of its slices can then be over one step.
    pub const CLOSE: i32 = 1024;

    /// The least size that gets a level.
    pub const fn least(gap: i32) -> i32 {
        DEAD_ZONE + 5 * if gap < 6 { gap } else { 6 }
    }

    /// The least size that gets a tile's last level.
    pub const fn least_last(gap: i32) -> i32 {
        172 + 6 * if gap < 16 { gap } else { 16 }
    }
}

use thrift::{DEAD_ZONE, LAMBDA, LEVEL_BITS, ROUNDING, TILE_BITS};

/// The largest level of a feature.
const MAX_LEVEL: i32 = 1 << 19;

/// The distance between two levels.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    /// In sixteenths of a slice's unit: 136 to 40960.
    size: u32,
    /// 2²⁴ over that.
    reciprocal: u32,
}

impl Step {
    /// The step of a grey picture, or of this plane of a colour one.
    #[inline(never)]
    pub fn new(quality: Quality, colour: bool, plane: usize) -> Self {
        // 128 × 320 × 2^(−i/13)
        static STEPS: [u16; 13] = [
            40960, 38833, 36817, 34905, 33093, 31375, 29746, 28201, 26737, 25349, 24033, 22785,
            21602,
        ];
        // An error in Y or Cg reaches three channels, and one in Co only two, so its step is larger.
        let index = usize::from(quality.get())
            + if !colour {
                0
            } else if plane == 1 {
                3
            } else {
                7
            };
        let size = u32::from(STEPS[index % 13] >> (index / 13 % 16)).max(1);
        Self { size, reciprocal: (1 << 24) / size }
    }

    /// What a level stands for.
    #[inline(always)]
    pub fn value(self, level: i32) -> i32 {
        level.wrapping_mul(self.size as i32).wrapping_add(8) >> 4
    }

    /// Replaces each feature with its nearest level.
    #[inline(never)]
    pub fn quantise_features(self, features: &mut [i32]) {
        for feature in rolled(features) {
            let level = (i64::from(*feature) * i64::from(self.reciprocal as i32) + (1 << 19)) >> 20;
            *feature = (level as i32).clamp(-MAX_LEVEL, MAX_LEVEL);
        }
    }

    /// A slice's size in 256ths of the step. The product is under 2¹⁵ × 2¹⁷.
    #[inline(always)]
    fn measure(self, slice: i16) -> i32 {
        ((u32::from(slice.unsigned_abs()) * self.reciprocal) >> 12) as i32
    }
}

/// Chooses the levels of one plane's tiles.
#[derive(Clone, Copy)]
pub(crate) struct Quantiser {
    step: Step,
    /// [`DEAD_ZONE`] in a slice's units.
    dead_zone: u16,
    /// A row with less energy than this, after the transform's first pass, has no level.
    pub quiet_row: u32,
    /// A tile whose slices have less energy than this is not worth its [`TILE_BITS`].
    pub quiet_tile: u32,
    /// [`thrift::CLOSE`] in grey levels.
    pub close: u32,
}

impl Quantiser {
    #[inline(never)]
    pub fn new(step: Step) -> Self {
        let dead_zone = (step.size * DEAD_ZONE as u32) >> 12;
        Self {
            step,
            dead_zone: dead_zone as u16,
            quiet_row: 2 * dead_zone * dead_zone,
            quiet_tile: (step.size.pow(2) >> 16) * (LAMBDA * TILE_BITS[1]) as u32,
            close: (step.size * thrift::CLOSE as u32) >> 15,
        }
    }

    /// Sets `levels` from the first `rows` of `slices`. Returns their *worth*: about the error that
    /// they save, less λ times their bits.
    #[inline(never)]
    pub fn choose(&self, slices: &Slices, rows: usize, levels: &mut Levels) -> i32 {
        let size = self.step.measure(slices.0[0]);
        let level = (size + 128) >> 8;
        (levels.lowest, levels.count) = (with_sign(level, slices.0[0]), 0);
        let worth = if level > 0 { saved(size) } else { 0 };

        // A bit for the rank of each slice that is outside the dead zone.
        let mut candidates = [0; 2];
        for (row, ranks) in slices.0.as_chunks().0.iter().zip(RANKS.as_chunks::<8>().0).take(rows) {
            for u in ones(dsp::outside(row, self.dead_zone)) {
                let rank = usize::from(ranks[u % 8]);
                candidates[rank / 32 % 2] |= 1 << (rank % 32);
            }
        }
        // The lowest slice has the last rank, and is done.
        match [candidates[0], candidates[1] & !(1 << 31)] {
            [0, 0] => worth,
            candidates => worth + self.list(slices, candidates, levels),
        }
    }

    #[inline(never)]
    fn list(&self, slices: &Slices, [mut word, mut later]: [u32; 2], levels: &mut Levels) -> i32 {
        let (mut first, mut next, mut count, mut worth, mut kept_worth) = (0, 0, 0, 0, 0);
        loop {
            for rank in ones(word).map(|bit| first + bit) {
                let slice = slices.0[usize::from(SCAN[rank % 64].at % 64)];
                let (size, gap) = (self.step.measure(slice), (rank - next) as i32);
                if size >= thrift::least(gap) {
                    let value = with_sign((size + ROUNDING) >> 8, slice);
                    levels.list[count % 64] = Level { rank: rank as u8, value };
                    (count, next, worth) =
                        (count + 1, rank + 1, worth + saved(size) - LAMBDA * LEVEL_BITS);
                    if size >= thrift::least_last(gap) {
                        (levels.count, kept_worth) = (count as u8, worth);
                    }
                }
            }
            if later == 0 {
                return kept_worth;
            }
            (word, later, first) = (later, 0, 32);
        }
    }
}

/// Whether a predicted tile is better off with levels of this `worth` than without.
#[inline(always)]
pub(crate) fn is_worth_coding(worth: i32, beside_coded: impl Fn() -> bool) -> bool {
    worth > LAMBDA * TILE_BITS[1] && (worth > LAMBDA * TILE_BITS[0] || beside_coded())
}

/// The error that a level of one saves. A larger one saves more, but by then the answer is plain.
#[inline(always)]
fn saved(size: i32) -> i32 {
    2 * size - 256
}

#[inline(always)]
fn with_sign(level: i32, of: i16) -> i16 {
    (if of < 0 { -level } else { level }) as i16
}

/// The places of a word's set bits, from the lowest.
#[inline(always)]
fn ones(mut word: u32) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let place = core::num::NonZero::new(word)?.trailing_zeros();
        word &= word - 1;
        Some(place as usize)
    })
}
