//! The inner loops in plain Rust.

use core::array::from_fn;

use super::{C1, C2, C3, C4, C5, C6, C7, Pair, PerFeature};
use crate::codec::{Plane, Slices};

/// The squared distance between two planes.
pub fn distance(plane: &Plane, base: &[u8; 64]) -> u32 {
    plane.0.iter().zip(base).map(|(&a, &b)| (i32::from(a) - i32::from(b)).pow(2) as u32).sum()
}

/// The sum of squares of a row of slices. It wraps only for rows that no picture has.
#[inline(always)]
pub fn energy(row: &[i16; 8]) -> u32 {
    row.iter().fold(0, |sum, &x| sum.wrapping_add(i32::from(x).pow(2) as u32))
}

/// The sums of a plane's four quarters.
pub fn quarters(plane: &Plane) -> [i32; 4] {
    let sum = |at: usize| (0..16).map(|i| i32::from(plane.0[at + i / 4 * 8 + i % 4])).sum();
    [sum(0), sum(4), sum(32), sum(36)]
}

/// The odd half of the transform, which is its own transpose. No sum reaches 2³¹.
#[inline(always)]
fn odd([a, b, c, d]: [i32; 4]) -> [i32; 4] {
    [
        C1 * a + C3 * b + C5 * c + C7 * d,
        C3 * a - C7 * b - C1 * c - C5 * d,
        C5 * a - C1 * b + C7 * c + C3 * d,
        C7 * a - C5 * b + C3 * c - C1 * d,
    ]
}

/// One forward pass, over values within ±8160. Scaled by 2¹⁶.
#[inline(always)]
fn analyse(x: [i32; 8]) -> [i32; 8] {
    let [s0, s1, s2, s3] = from_fn(|i| x[i] + x[7 - i]);
    let [x1, x3, x5, x7] = odd(from_fn(|i| x[i] - x[7 - i]));
    let (outer, inner, a, b) = (s0 + s3, s1 + s2, s0 - s3, s1 - s2);
    [C4 * (outer + inner), x1, C2 * a + C6 * b, x3, C4 * (outer - inner), x5, C6 * a - C2 * b, x7]
}

/// The first half of the transform of `plane − base`: down the columns. The result is 4 √8 times
/// orthonormal.
pub fn forward_columns(plane: &Plane, base: &[u8; 64], out: &mut Slices) {
    for x in 0..8 {
        let column = from_fn(|y| i32::from(plane.0[8 * y + x]) - i32::from(base[8 * y + x]));
        for (v, value) in analyse(column).into_iter().enumerate() {
            out.0[8 * v + x] = (value >> 12) as i16;
        }
    }
}

/// The second half of the transform: along one row.
pub fn forward_row(row: &mut [i16; 8]) {
    *row = analyse(row.map(i32::from)).map(|value| (value >> 16) as i16);
}

/// The even and the odd half of one inverse pass, scaled by 2¹⁶. Their sums are outputs 0 to 3, and
/// their differences outputs 7 to 4.
#[inline(always)]
fn synthesise(x: [i32; 8], bias: i32) -> ([i32; 4], [i32; 4]) {
    let (sum, difference) = (C4 * (x[0] + x[4]) + bias, C4 * (x[0] - x[4]) + bias);
    let (a, b) = (C2 * x[2] + C6 * x[6], C6 * x[2] - C2 * x[6]);
    ([sum + a, difference + b, difference - b, sum - a], odd([x[1], x[3], x[5], x[7]]))
}

/// Adds the inverse transform of `slices` to `base`. Only the first `columns` may be other than
/// zero. `slices` is left half transformed.
pub fn inverse(slices: &mut Slices, columns: usize, base: &[u8; 64], out: &mut Plane) {
    const HALF: i32 = 1 << 15;
    for u in 0..columns.min(8) {
        let (even, odd) = synthesise(from_fn(|v| i32::from(slices.0[8 * v + u])), HALF);
        for y in 0..4 {
            let (even, odd) = (even[y] >> 16, (odd[y] + HALF) >> 16);
            slices.0[8 * y + u] = (even + odd) as i16;
            slices.0[8 * (7 - y) + u] = (even - odd) as i16;
        }
    }
    let rows = slices.0.as_chunks::<8>().0.iter().zip(base.as_chunks::<8>().0);
    for ((row, base), out) in rows.zip(out.0.as_chunks_mut::<8>().0) {
        let (even, odd) = synthesise(row.map(i32::from), 4 * HALF);
        let pixel = |x: usize, sum: i32| (i32::from(base[x]) + (sum >> 18)).clamp(0, 255) as u8;
        for x in 0..4 {
            out[x] = pixel(x, even[x].wrapping_add(odd[x]));
            out[7 - x] = pixel(7 - x, even[x].wrapping_sub(odd[x]));
        }
    }
}

/// The two features of a pair, each with its four entries.
#[inline(always)]
fn halves(&[a, b, a0, a1, b0, b1, a2, a3, b2, b3]: &Pair) -> [(usize, [i32; 4]); 2] {
    let half = |feature: u8, entries: [u8; 4]| {
        (usize::from(feature) % size_of::<PerFeature<u8>>(), entries.map(|e| i32::from(e as i8)))
    };
    [half(a, [a0, a1, a2, a3]), half(b, [b0, b1, b2, b3])]
}

/// Uᵀy: adds the product of a quad with each basis to that feature's sum.
#[inline(always)]
pub fn project(pairs: &[Pair], quad: [i16; 4], sums: &mut PerFeature<i32>) {
    for pair in pairs {
        for (feature, entries) in halves(pair) {
            let product: i32 = (0..4).map(|i| entries[i] * i32::from(quad[i])).sum();
            sums[feature] = sums[feature].wrapping_add(product);
        }
    }
}

/// Uw: adds each basis, times its weight over 2⁸, to the quad at slices 0, 1, 8 and 9 of `quad`.
#[inline(always)]
pub fn combine(pairs: &[Pair], weights: &PerFeature<i16>, quad: &mut [i16; 10]) {
    let mut sums = [0i32; 4];
    for pair in pairs {
        for (feature, entries) in halves(pair) {
            sums = from_fn(|i| sums[i].wrapping_add(entries[i] * i32::from(weights[feature])));
        }
    }
    for (at, sum) in [0, 1, 8, 9].into_iter().zip(sums) {
        quad[at] = quad[at].wrapping_add((sum >> 8) as i16);
    }
}

/// The wrapping product of a row of little-endian `i16` with `values`.
pub fn dot(row: &[[u8; 8]], values: &PerFeature<i16>) -> i32 {
    let terms = row.as_flattened().as_chunks().0.iter().zip(values);
    terms.fold(0, |sum, (&a, &b)| sum.wrapping_add(i32::from(i16::from_le_bytes(a)) * i32::from(b)))
}

/// ⌊(a + b) / 2⌋ in each byte.
#[inline(always)]
pub fn average_bytes(a: u32, b: u32) -> u32 {
    (a & b) + ((a ^ b) >> 1 & 0x7f7f_7f7f)
}

/// `a + b − 128` in each byte, clamped to a byte.
#[inline(always)]
pub fn offset_bytes(a: u32, b: u32) -> u32 {
    let (a, b) = (a.to_le_bytes(), b.to_le_bytes());
    u32::from_le_bytes(from_fn(|i| a[i].saturating_add_signed((b[i] ^ 128) as i8)))
}
