//! The transform's matrices.
//!
//! The transform is the FFT of the mirrored tile, that is, the DCT. Each pass is a matrix whose
//! entries have only seven magnitudes: a scale times cos(kπ/16), for k from 1 to 7.
//!
//! The forward pass down the columns uses integers so small that one 32-bit product serves two
//! columns. They are within 3% of the DCT's entries, and the inverse pass inverts that very matrix.

use super::Base;

/// The magnitudes of a pass's entries, for k from 1 to 7.
pub type Cosines = [i32; 7];

/// Near 15 √2 cos(kπ/16). From differences of samples, the results are within ±30600.
pub const FORWARD_DOWN: Cosines = [21, 20, 17, 15, 12, 8, 4];
/// 2¹⁸ / 15 × √2 cos(kπ/16), rounded to an even number for an odd k.
pub const FORWARD_ACROSS: Cosines = [24240, 22834, 20550, 17476, 13732, 9458, 4822];

/// 2¹⁴ × 8 × 15 times the inverse of [`FORWARD_DOWN`]'s matrix.
pub const INVERSE_DOWN: Cosines = [23271, 21186, 19015, 16384, 12917, 8475, 4024];
/// 2¹² √2 cos(kπ/16)
pub const INVERSE_ACROSS: Cosines = [5681, 5352, 4816, 4096, 3218, 2217, 1130];

/// The DC coefficient plus half a grey level, so that the inverse transform rounds to nearest, and
/// plus 128 grey levels if there is no base to add.
#[inline(always)]
pub const fn biased_dc(dc: i16, base: Base<'_>) -> i16 {
    dc.wrapping_add(if base.is_some() { 32 } else { 32 + 64 * 128 })
}

/// Converts a row's energy from 4 √8 times the orthonormal scale to that after [`FORWARD_DOWN`].
#[inline(always)]
pub const fn row_energy(quiet: u32) -> u32 {
    quiet.wrapping_mul(15 * 15 / 16)
}

/// Assembles a transform, with the cosines of its two passes as the constants V1 to V7 and H1 to H7.
#[cfg(any(arm_dsp, thumb1))]
macro_rules! transform_asm {
    ($file:literal, $down:expr, $across:expr, $($operands:tt)*) => {
        core::arch::asm!(
            include_str!($file),
            V1 = const $down[0], V2 = const $down[1], V3 = const $down[2], V4 = const $down[3],
            V5 = const $down[4], V6 = const $down[5], V7 = const $down[6],
            H1 = const $across[0], H2 = const $across[1], H3 = const $across[2], H4 = const $across[3],
            H5 = const $across[4], H6 = const $across[5], H7 = const $across[6],
            $($operands)*
        )
    };
}
#[cfg(any(arm_dsp, thumb1))]
pub(super) use transform_asm;
