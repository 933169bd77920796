//! Smoothing across the edges between tiles.

use bytemuck::{cast_mut, cast_ref};

use crate::codec::dsp::Left;
use crate::codec::{Plane, TILE};

/// Shifts a plane right by half its width and down by a row, which brings its left and top edges
/// inside. The samples that come in are taken from `left` and `above`, and those that go out
/// replace them.
#[inline(never)]
pub fn shift(plane: &Plane, left: &mut Left, above: &mut [u8; TILE], out: &mut Plane) {
    rotate(plane, left, out);
    swap_top_row(out, above);
}

/// As [`shift`], and smooths across those two edges. No sample moves by more than its edge's limit,
/// which is under 48.
#[inline(never)]
pub fn shift_and_smooth(
    plane: &Plane,
    left: &mut Left,
    above: &mut [u8; TILE],
    [across, down]: [u8; 2],
    out: &mut Plane,
) {
    rotate(plane, left, out);
    for [_, _, _, a, b, ..] in out.0.as_chunks_mut::<TILE>().0 {
        smooth(a, b, across);
    }
    swap_top_row(out, above);
    let (top, below) = out.0.split_at_mut(TILE);
    top.iter_mut().zip(below).for_each(|(a, b)| smooth(a, b, down));
}

/// Shifts a plane, with its last row wrapping round to the top.
#[inline(always)]
fn rotate(plane: &Plane, left: &mut Left, out: &mut Plane) {
    let (from, to): (&[[u32; 2]; TILE], &mut [[u32; 2]; TILE]) = (cast_ref(plane), cast_mut(out));
    for (y, (&[first, second], left)) in from.iter().zip(left).enumerate() {
        to[(y + 1) % TILE] = [core::mem::replace(left, second), first];
    }
}

#[inline(always)]
fn swap_top_row(plane: &mut Plane, above: &mut [u8; TILE]) {
    let [top, ..]: &mut [[u8; TILE]; TILE] = cast_mut(plane);
    (*top, *above) = (*above, *top);
}

/// Moves two samples towards each other by 3/8 of their difference, and at most `limit`. They never
/// pass each other, so they stay in range.
#[inline(always)]
fn smooth(a: &mut u8, b: &mut u8, limit: u8) {
    let (difference, limit) = (i32::from(*b) - i32::from(*a), i32::from(limit));
    let shift = ((3 * difference + 4) >> 3).max(-limit).min(limit) as u8;
    (*a, *b) = (a.wrapping_add(shift), b.wrapping_sub(shift));
}
