//! From samples to slices, and back.

use core::array::from_fn;
use core::ops::{Add, Mul, Sub};

use crate::codec::dsp::cosines::*;
use crate::codec::dsp::{Base, Extent};
use crate::codec::{Plane, Slices};

/// An integer, or a vector of them.
pub trait Number: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> {}

impl<T: Copy + Add<Output = T> + Sub<Output = T> + Mul<Output = T>> Number for T {}

/// The odd half of a pass, which is its own transpose. No sum reaches 2³¹.
#[inline(always)]
fn odd<T: Number>([c1, _, c3, _, c5, _, c7]: [T; 7], [a, b, c, d]: [T; 4]) -> [T; 4] {
    [
        c1 * a + c3 * b + c5 * c + c7 * d,
        c3 * a - c7 * b - c1 * c - c5 * d,
        c5 * a - c1 * b + c7 * c + c3 * d,
        c7 * a - c5 * b + c3 * c - c1 * d,
    ]
}

/// One forward pass.
#[inline(always)]
pub fn forward_pass<T: Number>(cosines: [T; 7], x: [T; 8]) -> [T; 8] {
    let [_, c2, _, c4, _, c6, _] = cosines;
    let [s0, s1, s2, s3] = from_fn(|i| x[i] + x[7 - i]);
    let [x1, x3, x5, x7] = odd(cosines, from_fn(|i| x[i] - x[7 - i]));
    let (outer, inner, a, b) = (s0 + s3, s1 + s2, s0 - s3, s1 - s2);
    [c4 * (outer + inner), x1, c2 * a + c6 * b, x3, c4 * (outer - inner), x5, c6 * a - c2 * b, x7]
}

/// Transforms `plane − base` into the first rows of `out`, and returns the number of those rows.
///
/// After the pass down the columns, rows are dropped from the bottom while their energy is under
/// `quiet`. That is at 4 √8 times the orthonormal scale, and under 2²⁸. The first `min_rows`, and at
/// least one, are always kept. The dropped rows of `out` hold nothing of use.
#[inline(never)]
pub fn forward(
    plane: &Plane,
    base: Base<'_>,
    quiet: u32,
    min_rows: usize,
    out: &mut Slices,
) -> usize {
    let (base, down) =
        (base.unwrap_or(&Plane::GREY.0), bytemuck::cast_mut::<_, [[i32; 4]; 8]>(out));
    // Columns x and x + 2 share a word. A low half that is negative takes one from the high half,
    // which is a fifteenth of a grey level: too little to correct.
    for word in 0..4 {
        let x = word + (word & 2);
        let two = |of: &[u8; 64], at: usize| i32::from(of[at]) + (i32::from(of[at + 2]) << 16);
        let columns = from_fn(|y| two(&plane.0, 8 * y + x) - two(base, 8 * y + x));
        for (row, value) in down.iter_mut().zip(forward_pass(FORWARD_DOWN, columns)) {
            row[word] = value;
        }
    }
    let unpack = |[a, b, c, d]: [i32; 4]| {
        let low = |word: i32| i32::from(word as i16);
        [low(a), low(b), a >> 16, b >> 16, low(c), low(d), c >> 16, d >> 16]
    };
    let energy = |row| {
        let [a, b, c, d, e, f, g, h] = unpack(row).map(|x| (x * x) as u32);
        (a + b + c + d).saturating_add(e + f + g + h)
    };

    let mut count = 8;
    while count > min_rows.max(1) && energy(down[(count - 1) % 8]) < row_energy(quiet) {
        count -= 1;
    }
    for row in down.iter_mut().take(count) {
        let slices = forward_pass(FORWARD_ACROSS, unpack(*row).map(|x| x >> 2));
        *bytemuck::cast_mut(row) = slices.map(|slice| (slice >> 16) as i16);
    }
    count
}

/// The even and the odd half of one inverse pass over the first `N` of `x`, scaled by 2¹⁶. Their sums
/// are outputs 0 to 3, and their differences outputs 7 to 4.
#[inline(always)]
fn synthesise<const N: usize>(cosines: Cosines, x: impl Fn(usize) -> i16) -> ([i32; 4], [i32; 4]) {
    let ([_, c2, _, c4, _, c6, _], x) = (cosines, |at| if at < N { i32::from(x(at)) } else { 0 });
    let (sum, difference) = (c4 * (x(0) + x(4)), c4 * (x(0) - x(4)));
    let (a, b) = (c2 * x(2) + c6 * x(6), c6 * x(2) - c2 * x(6));
    ([sum + a, difference + b, difference - b, sum - a], odd(cosines, [x(1), x(3), x(5), x(7)]))
}

/// Adds the inverse transform of `slices` to `base`, and sets them to zero.
#[inline(never)]
pub fn inverse(slices: &mut Slices, extent: Extent, base: Base<'_>, out: &mut Plane) {
    slices.0[0] = biased_dc(slices.0[0], base);
    let slices = bytemuck::cast_mut(slices);
    match extent.rows {
        ..=4 => inverse_down::<4>(slices, extent.columns),
        _ => inverse_down::<8>(slices, extent.columns),
    }
    let (base, out) = (bytemuck::cast_ref(base.unwrap_or(&[0; 64])), bytemuck::cast_mut(out));
    match extent.columns {
        ..=2 => inverse_across::<2>(slices, base, out),
        3..=4 => inverse_across::<4>(slices, base, out),
        _ => inverse_across::<8>(slices, base, out),
    }
    *slices = [[0; 8]; 8];
}

#[inline(never)]
fn inverse_down<const ROWS: usize>(slices: &mut [[i16; 8]; 8], columns: usize) {
    for u in (0..8).take(columns.max(2)) {
        let (even, odd) = synthesise::<ROWS>(INVERSE_DOWN, |v| slices[v][u]);
        for y in 0..4 {
            let (even, odd) = ((even[y] + (1 << 15)) >> 16, (odd[y] + (1 << 15)) >> 16);
            (slices[y][u], slices[7 - y][u]) = ((even + odd) as i16, (even - odd) as i16);
        }
    }
}

#[inline(never)]
fn inverse_across<const COLUMNS: usize>(
    rows: &[[i16; 8]; 8],
    base: &[[u8; 8]; 8],
    out: &mut [[u8; 8]; 8],
) {
    for ((row, base), out) in rows.iter().zip(base).zip(out) {
        let (even, odd) = synthesise::<COLUMNS>(INVERSE_ACROSS, |u| row[u]);
        for x in 0..4 {
            for (x, sum) in [(x, even[x] + odd[x]), (7 - x, even[x] - odd[x])] {
                // Few samples are out of range, and those are 0 or 255 by their sign.
                let sample = i32::from(base[x]) + (sum >> 16);
                out[x] = u8::try_from(sample).unwrap_or((!sample >> 31) as u8);
            }
        }
    }
}
