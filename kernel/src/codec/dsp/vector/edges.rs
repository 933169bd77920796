//! Smoothing across the edges between tiles.

use bytemuck::cast;
use wide::{i16x8, u8x16, u32x4, u64x2};

use crate::codec::Plane;
use crate::codec::dsp::Left;

#[inline(always)]
pub fn shift(plane: &Plane, left: &mut Left, above: &mut [u8; 8], out: &mut Plane) {
    // With these limits, none of the smoothing is compiled.
    shift_and_smooth(plane, left, above, [0, 0], out);
}

/// How far each of `a` moves towards its neighbour in `b`.
#[inline(always)]
fn towards(a: i16x8, b: i16x8, limit: u8) -> i16x8 {
    let (shift, limit): (i16x8, _) = (((b - a) * 3 + 4) >> 3, i16x8::splat(limit.into()));
    shift.max(-limit).min(limit)
}

#[inline(always)]
pub fn shift_and_smooth(
    plane: &Plane,
    left: &mut Left,
    above: &mut [u8; 8],
    [across, down]: [u8; 2],
    out: &mut Plane,
) {
    let (from, mut rows): ([[u32; 8]; 2], _) = (cast(*plane), [u64x2::ZERO; 4]);
    for (half, left) in left.as_chunks_mut::<4>().0.iter_mut().enumerate() {
        // Here a vector is half of each of four rows.
        let [a, b, c, d, e, f, g, h] = from[half];
        let (mut before, mut after): (u32x4, u32x4) = (cast(*left), cast([a, c, e, g]));
        *left = [b, d, f, h];
        if across > 0 {
            let byte = u32x4::splat(0xff);
            let shift =
                cast::<_, u32x4>(towards(cast(before >> 24), cast(after & byte), across)) & byte;
            before += shift << 24;
            after = cast(cast::<_, u8x16>(after) - cast::<_, u8x16>(shift));
        }
        rows[2 * half] = cast(before.interleave_low(after));
        rows[2 * half + 1] = cast(before.interleave_high(after));
    }

    let [a, b, c, d, e, f, g, last]: [u64; 8] = cast(rows);
    let mut top: u8x16 = cast([cast(core::mem::replace(above, cast(last))), a]);
    if down > 0 {
        let (above, below) = (i16x8::from_u8x16_low(top), i16x8::from_u8x16_high(top));
        let shift = towards(above, below, down);
        top = u8x16::narrow_i16x8(above + shift, below - shift);
    }
    let pair = |upper, lower| cast(u64x2::from_array([upper, lower]));
    *out = cast([top, pair(b, c), pair(d, e), pair(f, g)]);
}
