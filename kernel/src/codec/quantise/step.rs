//! The distance between two levels.

use crate::codec::Quality;
use crate::rolled;

/// The largest level of a feature.
const MAX_LEVEL: i32 = 1 << 19;

/// A slice under this size, in 256ths of the step, has no level. Each further step adds one.
pub const DEAD_ZONE: u32 = 151;

/// The distance between two levels. Sizes here are in a slice's units.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    /// At most 2560.
    size: i32,
    dead_zone: i32,
    /// 2²⁰ over the size. Only [`Self::LOSSLESS`] has over 2¹⁷.
    reciprocal: u32,
}

impl Step {
    pub(super) const ZERO: Self = Self { size: 0, dead_zone: 0, reciprocal: 0 };
    /// A step at which each level up to 4,096 comes back from its value.
    pub(super) const LOSSLESS: Self = Self { size: 2, dead_zone: 1, reciprocal: 1 << 19 };

    /// The step of a grey picture, or of this plane of a colour one.
    #[inline(never)]
    pub fn new(quality: Quality, colour: bool, plane: usize) -> Self {
        // ⌊8 × 320 × 2^(−i/13)⌋
        static SIZES: [u16; 13] =
            [2560, 2427, 2301, 2181, 2068, 1960, 1859, 1762, 1671, 1584, 1502, 1424, 1350];
        // An error in Y or Cg reaches three channels, and one in Co only two, so its step is larger.
        let finer = match (colour, plane) {
            (false, _) => 0,
            (true, 1) => 3,
            (true, _) => 7,
        };
        let index = usize::from(quality.get()) + finer;
        let size = u32::from(SIZES[index % 13] >> (index / 13 % 16)).max(8);
        let step =
            Self { size: size as i32, dead_zone: 0, reciprocal: (1u32 << 20).div_ceil(size) };
        Self { dead_zone: step.share(DEAD_ZONE), ..step }
    }

    /// The steps for Y and Cg or for grey, and for Co.
    #[inline(always)]
    pub fn both(quality: Quality, colour: bool) -> [Self; 2] {
        [0, usize::from(colour)].map(|plane| Self::new(quality, colour, plane))
    }

    /// Whether no step is smaller.
    pub fn is_finest(self) -> bool {
        self.size <= 8
    }

    /// So many 256ths of the step.
    #[inline(always)]
    pub fn share(self, share: u32) -> i32 {
        (self.size * share as i32 + 128) >> 8
    }

    /// The least size that has a level.
    #[inline(always)]
    pub fn dead_zone(self) -> u16 {
        self.dead_zone as u16
    }

    /// How far a slice is outside the dead zone.
    #[inline(always)]
    pub fn excess(self, slice: i16) -> i32 {
        size(slice) - self.dead_zone
    }

    /// The whole steps in an excess, which is not negative: one less than the size of its level.
    #[inline(always)]
    pub fn steps(self, excess: i32) -> u32 {
        (excess as u32).wrapping_mul(self.reciprocal) >> 20
    }

    /// The level nearest to a slice.
    #[inline(always)]
    pub fn nearest(self, slice: i16) -> i16 {
        let size = self.steps(size(slice) + (self.size >> 1)) as i16;
        if slice < 0 { -size } else { size }
    }

    /// What a level stands for.
    #[inline(always)]
    pub fn value(self, level: i32) -> i32 {
        level.wrapping_mul(self.size)
    }

    /// Replaces each feature with its nearest level.
    #[inline(never)]
    pub fn quantise_features(self, features: &mut [i32]) {
        for feature in rolled(features) {
            let level = (i64::from(*feature) * i64::from(self.reciprocal as i32) + (1 << 19)) >> 20;
            *feature = (level as i32).clamp(-MAX_LEVEL, MAX_LEVEL);
        }
    }
}

/// A slice's size. The transform rounds down, so −1 is as near zero as 0.
#[inline(always)]
pub(super) fn size(slice: i16) -> i32 {
    i32::from(slice) ^ i32::from(slice) >> 31
}
