//! Products with the `i16` tables of a `paper` model, whose entries are little-endian.

use crate::codec::dsp::WordAligned;

/// The real and imaginary parts of uᴴy, exactly, over the length of `u`.
///
/// With `PARTS` of 2, the entries are real and imaginary parts by turns. With 1 they are all real.
#[cfg_attr(arm_dsp, cold, inline(never))]
pub fn inner_product<const PARTS: usize>(u: &[[u8; 2]], y: &WordAligned<[i16]>) -> [i64; 2] {
    let (mut re, mut im) = (0, 0);
    let product = |u: [u8; 2], y: i16| i32::from(i16::from_le_bytes(u)) * i32::from(y);
    let (pairs, last) = u.as_chunks();
    for (&[u0, u1], &[y0, y1]) in pairs.iter().zip(y.0.as_chunks().0) {
        // Two products can add up to 2³¹, but not to −2³¹, so it is their negative that fits.
        re -= i64::from(product(u0, y0).wrapping_add(product(u1, y1)).wrapping_neg());
        if PARTS == 2 {
            im += i64::from(product(u0, y1) - product(u1, y0));
        }
    }
    if let (&[u], Some(&y)) = (last, y.0.get(2 * pairs.len())) {
        re += i64::from(product(u, y));
    }
    [re, im]
}

/// a₀ b₀ + a₁ b₁. Neither of `b` is −2¹⁵, so the sum cannot overflow.
#[inline(always)]
pub fn dual_product(a: [[u8; 2]; 2], b: [i16; 2]) -> i32 {
    let product = |at: usize| i32::from(i16::from_le_bytes(a[at])) * i32::from(b[at]);
    product(0) + product(1)
}
