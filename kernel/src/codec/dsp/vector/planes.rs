//! Measuring and brightening planes. Each vector is two rows.

use bytemuck::cast;
use wide::{i16x8, u8x16, u16x8};

use crate::codec::Plane;
use crate::codec::dsp::Base;
use crate::codec::dsp::portable::brightness;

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
pub fn brighten(base: Base<'_>, dc: i16, out: &mut Plane) {
    let bytes = |value: i16| u8x16::narrow_i16x8(i16x8::splat(value), i16x8::splat(value));
    let (up, down) = (bytes(brightness(dc)), bytes(-brightness(dc)));
    let mut rows: [u8x16; 4] = cast(*base.unwrap_or(&Plane::GREY.0));
    rows.iter_mut().for_each(|rows| *rows = rows.saturating_add(up).saturating_sub(down));
    *out = cast(rows);
}
