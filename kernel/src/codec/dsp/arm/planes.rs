//! Measuring and smoothing planes, four samples at a time.

use bytemuck::cast_mut;

use super::instructions::*;
use super::word;
use crate::codec::Plane;
use crate::codec::dsp::Base;
use crate::codec::dsp::portable::{brightness, each};

#[inline(never)]
pub fn flat(plane: &Plane, limit: u32) -> Option<i16> {
    let words: &[u32; 16] = bytemuck::cast_ref(plane);
    let distance = |from: u32| words.iter().fold(0, |sum, &word| usada8(word, from, sum));
    let sum = distance(0);
    (distance(each(((sum + 32) >> 6) as u8)) < limit).then_some(sum as i16 - 64 * 128)
}

#[inline(never)]
pub fn brighten(base: Base<'_>, lowest: i16, out: &mut Plane) {
    let (out, shift): (&mut [u32; 16], _) = (cast_mut(out), brightness(lowest));
    let byte = |value: i16| each(value.clamp(0, 255) as u8);
    let Some(base) = base else { return *out = [byte(128 + shift); 16] };
    if shift == 0 {
        // Left to itself, the compiler would call `memcpy`.
        return out.iter_mut().enumerate().for_each(|(i, out)| *out = opaque(word(base, 4 * i)));
    }
    let (up, down) = (byte(shift), byte(-shift));
    for (out, base) in crate::rolled(out.as_chunks_mut().0.iter_mut().zip(base.as_chunks::<8>().0))
    {
        *out = [0, 4].map(|at| uqsub8(uqadd8(word(base, at), up), down));
    }
}

/// Trades the odd bytes of the first word for the even bytes of the second.
#[inline(always)]
fn trade_bytes([a, b]: [u32; 2]) -> [u32; 2] {
    let different = (a >> 8 ^ b) & 0x00ff_00ff;
    [a ^ different << 8, b ^ different]
}

/// The difference saturates only where the shift is past the limit anyway. So does the shift, once
/// each way, when it is taken that near to the ends of its range.
#[inline(always)]
fn smooth([a, b]: [u32; 2], limit: u8) -> [u32; 2] {
    let difference = qsub8(b ^ each(128), a ^ each(128));
    let shift = shadd8(shadd8(shadd8(difference, each(4)), difference), 0);
    let (to_top, to_bottom) = (each(127) - each(limit), each(128) + each(limit));
    let shift = [to_top, to_bottom].iter().fold(shift, |shift, &by| usub8(qadd8(shift, by), by));
    [uadd8(a, shift), usub8(b, shift)]
}

#[inline(never)]
pub fn smooth_across(plane: &mut Plane, limit: u8) {
    for rows in plane.0.as_chunks_mut::<32>().0 {
        let middle = |y: usize| u32::from(u16::from_le_bytes([rows[8 * y + 3], rows[8 * y + 4]]));
        let pairs = [lows(middle(0), middle(2)), lows(middle(1), middle(3))];
        let [even, odd] = trade_bytes(smooth(trade_bytes(pairs), limit));
        for (y, pair) in [even, odd, even >> 16, odd >> 16].into_iter().enumerate() {
            rows[8 * y + 3..][..2].copy_from_slice(&(pair as u16).to_le_bytes());
        }
    }
}

#[inline(never)]
pub fn smooth_down(plane: &mut Plane, limit: u8) {
    let [top, below, ..]: &mut [[u32; 2]; 8] = cast_mut(plane);
    for (a, b) in top.iter_mut().zip(below) {
        [*a, *b] = smooth([*a, *b], limit);
    }
}
