//! From samples to slices, and back. Each vector is a row.

use core::array::from_fn;

use bytemuck::cast;
use wide::{i16x8, i32x4, u8x16, u64x2};

use super::{energy, high_halves, low};
use crate::codec::dsp::cosines::*;
use crate::codec::dsp::portable::forward_pass;
use crate::codec::dsp::{Base, Extent};
use crate::codec::{Plane, Slices};

/// The entry of a pass's matrix for a frequency at a place.
#[inline(always)]
const fn entry(cosines: Cosines, frequency: usize, place: usize) -> i16 {
    (match frequency * (2 * place + 1) % 32 {
        0 => cosines[3],
        k @ ..8 => cosines[k - 1],
        k @ ..16 => -cosines[15 - k],
        k @ ..24 => -cosines[k - 17],
        k => cosines[31 - k],
    }) as i16
}

/// For each two inputs of a pass along a row, their two entries for each output in turn.
type Matrix = [[[i16; 8]; 2]; 4];

const fn matrix(cosines: Cosines, inverse: bool) -> Matrix {
    let (mut matrix, mut at) = ([[[0; 8]; 2]; 4], 0);
    while at < 64 {
        let (from, to) = (at / 16 * 2 + at % 2, at / 2 % 8);
        matrix[at / 16][at / 8 % 2][at % 8] =
            if inverse { entry(cosines, from, to) } else { entry(cosines, to, from) };
        at += 1;
    }
    matrix
}

/// A pass along a row, of which only the first `2 PAIRS` entries count.
#[inline(always)]
fn across<const PAIRS: usize>(row: i16x8, matrix: &Matrix) -> i16x8 {
    let pairs: [i32; 4] = cast(row);
    let (mut left, mut right) = (i32x4::ZERO, i32x4::ZERO);
    for (&[first, second], pair) in matrix.iter().zip(pairs).take(PAIRS) {
        let pair = cast(i32x4::splat(pair));
        left += i16x8::from_array(first).dot(pair);
        right += i16x8::from_array(second).dot(pair);
    }
    high_halves([left, right])
}

#[inline(always)]
fn widened(plane: &[u8; 64], y: usize) -> i16x8 {
    i16x8::from_u8x16_low(low(plane.as_chunks().0[y]))
}

pub fn forward(
    plane: &Plane,
    base: Base<'_>,
    quiet: u32,
    min_rows: usize,
    out: &mut Slices,
) -> usize {
    let base = base.unwrap_or(&Plane::GREY.0);
    let cosines = FORWARD_DOWN.map(|cosine| i16x8::splat(cosine as i16));
    let mut down = forward_pass(cosines, from_fn(|y| widened(&plane.0, y) - widened(base, y)));
    for row in &mut down {
        // In the portable form, column x shares a word with column x + 2 and borrows from it.
        *row += cast::<_, i16x8>(cast::<_, u64x2>(*row >> 15) << 32);
    }

    let mut count = 8;
    while count > min_rows.max(1) && energy(down[(count - 1) % 8]) < row_energy(quiet).into() {
        count -= 1;
    }
    for (out, &row) in out.0.as_chunks_mut().0.iter_mut().zip(&down).take(count) {
        *out = across::<4>(row >> 2, &const { matrix(FORWARD_ACROSS, false) }).to_array();
    }
    count
}

pub fn inverse(slices: &mut Slices, extent: Extent, base: Base<'_>, out: &mut Plane) {
    let mut rows: [i16x8; 8] = cast(core::mem::replace(&mut slices.0, [0; 64]));
    rows[0] += i16x8::from_array([biased_dc(0, base), 0, 0, 0, 0, 0, 0, 0]);
    let base = base.unwrap_or(&[0; 64]);
    *out =
        if extent.columns <= 4 { synthesise::<2>(rows, base) } else { synthesise::<4>(rows, base) };
}

/// What frequencies `first`, `first + 2` and so on give to row `y`, in the first `2 PAIRS` columns.
#[inline(always)]
fn down<const PAIRS: usize>(slices: &[i16x8; 8], first: usize, y: usize) -> i16x8 {
    let (mut left, mut right) = (i32x4::splat(1 << 15), i32x4::splat(1 << 15));
    for v in [first, first + 2] {
        let entries = [entry(INVERSE_DOWN, v, y), entry(INVERSE_DOWN, v + 4, y)];
        let entries = cast(i32x4::splat(cast(entries)));
        left += slices[v].interleave_low(slices[v + 4]).dot(entries);
        if PAIRS > 2 {
            right += slices[v].interleave_high(slices[v + 4]).dot(entries);
        }
    }
    high_halves([left, right])
}

#[inline(always)]
fn synthesise<const PAIRS: usize>(slices: [i16x8; 8], base: &[u8; 64]) -> Plane {
    let mut rows = [i16x8::ZERO; 8];
    for y in 0..4 {
        let (even, odd) = (down::<PAIRS>(&slices, 0, y), down::<PAIRS>(&slices, 1, y));
        (rows[y], rows[7 - y]) = (even + odd, even - odd);
    }
    for (y, row) in rows.iter_mut().enumerate() {
        *row = across::<PAIRS>(*row, &const { matrix(INVERSE_ACROSS, true) }) + widened(base, y);
    }
    let [a, b, c, d, e, f, g, h] = rows;
    let pair = u8x16::narrow_i16x8;
    cast([pair(a, b), pair(c, d), pair(e, f), pair(g, h)])
}
