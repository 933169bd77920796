//! Measuring and smoothing planes. Each vector is two rows.

use bytemuck::cast;
use wide::{i16x8, u8x16, u16x8, u32x4, u64x2};

use crate::codec::Plane;
use crate::codec::dsp::portable::brightness;
use crate::codec::dsp::{Base, Limits, Margins};

#[inline]
pub fn distance(plane: &Plane, base: &[u8; 64]) -> u32 {
    let mut sums = u16x8::ZERO;
    for (a, b) in cast::<_, [u8x16; 4]>(*plane).into_iter().zip(cast::<_, [u8x16; 4]>(*base)) {
        let distances: u16x8 = cast(a.saturating_sub(b) | b.saturating_sub(a));
        sums += (distances & u16x8::splat(0xff)) + (distances >> 8);
    }
    sums.reduce_add().into()
}

#[inline]
pub fn flat(plane: &Plane, limit: u32) -> Option<i16> {
    let sum = distance(plane, &[0; 64]);
    (distance(plane, &[((sum + 32) >> 6) as u8; 64]) < limit).then_some(sum as i16 - 64 * 128)
}

#[inline]
pub fn brighten(base: Base<'_>, lowest: i16, out: &mut Plane) {
    let bytes = |value: i16| u8x16::narrow_i16x8(i16x8::splat(value), i16x8::splat(value));
    let (up, down) = (bytes(brightness(lowest)), bytes(-brightness(lowest)));
    let mut rows: [u8x16; 4] = cast(*base.unwrap_or(&Plane::GREY.0));
    rows.iter_mut().for_each(|rows| *rows = rows.saturating_add(up).saturating_sub(down));
    *out = cast(rows);
}

/// How far each of `a` moves towards its neighbour in `b`.
#[inline(always)]
fn towards(a: i16x8, b: i16x8, limit: u8) -> i16x8 {
    let (shift, limit): (i16x8, _) = (((b - a) * 3 + 4) >> 3, i16x8::splat(limit.into()));
    shift.max(-limit).min(limit)
}

#[inline(always)]
pub fn shift(plane: &Plane, margins: Margins<'_>, limits: Limits, out: &mut Plane) {
    let (from, mut rows): ([[u32; 8]; 2], _) = (cast(*plane), [u64x2::ZERO; 4]);
    for (half, left) in margins.left.as_chunks_mut::<4>().0.iter_mut().enumerate() {
        // Here a vector is half of each of four rows.
        let [a, b, c, d, e, f, g, h] = from[half];
        let (mut before, mut after): (u32x4, u32x4) = (cast(*left), cast([a, c, e, g]));
        *left = [b, d, f, h];
        if let Some(limit) = limits.across {
            let byte = u32x4::splat(0xff);
            let shift =
                cast::<_, u32x4>(towards(cast(before >> 24), cast(after & byte), limit)) & byte;
            before += shift << 24;
            after = cast(cast::<_, u8x16>(after) - cast::<_, u8x16>(shift));
        }
        rows[2 * half] = cast(before.interleave_low(after));
        rows[2 * half + 1] = cast(before.interleave_high(after));
    }

    let [a, b, c, d, e, f, g, last]: [u64; 8] = cast(rows);
    let mut top: u8x16 = cast([cast(core::mem::replace(margins.above, cast(last))), a]);
    if let Some(limit) = limits.down {
        let (above, below) = (i16x8::from_u8x16_low(top), i16x8::from_u8x16_high(top));
        let shift = towards(above, below, limit);
        top = u8x16::narrow_i16x8(above + shift, below - shift);
    }
    let pair = |upper, lower| cast(u64x2::from_array([upper, lower]));
    *out = cast([top, pair(b, c), pair(d, e), pair(f, g)]);
}
