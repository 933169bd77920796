//! The inner loops: the transform of a tile, and its products with the bases.
//!
//! Each is written twice, in `portable` and with Arm's DSP instructions in `arm`. The two give the
//! same bits for every input, and `portable` is the one to read.
//!
//! The transform is the FFT of the mirrored tile, that is, the DCT. Each pass multiplies by ¼ √8
//! times the orthonormal matrix, and the last pass of the inverse by a quarter of that.

#[cfg(arm_dsp)]
mod arm;
#[cfg(not(arm_dsp))]
mod portable;

#[cfg(arm_dsp)]
pub(super) use arm::*;
#[cfg(not(arm_dsp))]
pub(super) use portable::*;

/// The entries of a pass, scaled by 2¹⁶.
type Cosines = [i32; 8];

/// 2¹⁴ √2 cos(kπ/16)
const COSINES: Cosines = [23170, 22725, 21407, 19266, 16384, 12873, 8867, 4520];
/// 2¹² √2 cos(kπ/16)
const QUARTERS: Cosines = [5793, 5681, 5352, 4816, 4096, 3218, 2217, 1130];

/// What the lowest slice is raised by to raise every sample by half a level, so that they round.
const HALF_LEVEL: i16 = 32;

/// Two features' entries in one *quad*, a square of four slices.
///
/// ```text
/// slice  a  b  a₀ a₁ b₀ b₁  a₂ a₃ b₂ b₃
/// ```
///
/// `slice` is the quad's top left, `a` and `b` are the features' numbers, and the rest are `i8`.
pub(super) type Pair = [u8; 11];

/// Pairs, back to back. Counting them would take a division, which the smallest cores lack.
#[derive(Clone, Copy, Default)]
pub(crate) struct Pairs<'a>(pub &'a [u8]);

impl<'a> Iterator for Pairs<'a> {
    type Item = &'a Pair;

    #[inline(always)]
    fn next(&mut self) -> Option<&'a Pair> {
        let (pair, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(pair)
    }
}

/// One number for each feature. Any `u8` is an index, which saves the inner loops a check.
pub(super) type PerFeature<T> = [T; 256];
