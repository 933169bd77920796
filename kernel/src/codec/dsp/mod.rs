//! The inner loops: the transform of a tile, and its products with the bases.
//!
//! Each is written twice, in `portable` and with Arm's DSP instructions in `arm`. The two give the
//! same bits for every input, and `portable` is the one to read.
//!
//! The transform is the FFT of the mirrored tile, that is, the DCT. Both of its passes multiply by
//! ¼ √8 times the orthonormal matrix, whose entries, scaled by 2¹⁶, are the constants here.

#[cfg(arm_dsp)]
mod arm;
#[cfg(not(arm_dsp))]
mod portable;

#[cfg(arm_dsp)]
pub(super) use arm::*;
#[cfg(not(arm_dsp))]
pub(super) use portable::*;

// Cₖ = 2¹⁴ √2 cos(kπ/16)
const C1: i32 = 22725;
const C2: i32 = 21407;
const C3: i32 = 19266;
const C4: i32 = 16384;
const C5: i32 = 12873;
const C6: i32 = 8867;
const C7: i32 = 4520;

/// Two features' shares of one *quad*, a square of four slices.
///
/// ```text
/// a  b  a₀ a₁ b₀ b₁  a₂ a₃ b₂ b₃
/// ```
///
/// `a` and `b` are the features' numbers, and the rest their bases' entries, as `i8`.
pub(super) type Pair = [u8; 10];

/// One number for each feature.
pub(super) type PerFeature<T> = [T; super::project::MAX_BASES];
