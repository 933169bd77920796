//! The inner loops in plain Rust.

use core::array::from_fn;

use super::{COSINES, Cosines, HALF_LEVEL, Pair, Pairs, PerFeature, QUARTERS};
use crate::codec::{Plane, Slices};
use crate::frame::format;

/// Copies a plane from eight rows that are `stride` apart.
#[inline(always)]
pub fn gather(mut bytes: &[u8], stride: usize, plane: &mut Plane) {
    for row in bytemuck::cast_mut::<_, [[u32; 2]; 8]>(plane) {
        let Some(pixels) = bytes.first_chunk::<8>() else { return };
        // Without unaligned loads, whole words are four times as quick where they can be had. The
        // barrier keeps the compiler from merging the two ways into the slow one.
        match bytemuck::try_cast_ref(pixels) {
            Ok(&words) => (*row, _) = (words, core::hint::black_box(())),
            Err(_) => *row = bytemuck::cast(*pixels),
        }
        bytes = bytes.get(stride..).unwrap_or_default();
    }
}

/// Copies a plane to eight rows that are `stride` apart.
#[inline(always)]
pub fn scatter(plane: &Plane, mut bytes: &mut [u8], stride: usize) {
    for row in plane.0.as_chunks::<8>().0 {
        let Some(pixels) = bytes.first_chunk_mut() else { return };
        *pixels = *row;
        bytes = bytes.get_mut(stride..).unwrap_or_default();
    }
}

/// The sum of the absolute differences of two planes.
#[inline(never)]
pub fn distance(plane: &Plane, base: &[u8; 64]) -> u32 {
    plane.0.iter().zip(base).map(|(&a, &b)| (i32::from(a) - i32::from(b)).unsigned_abs()).sum()
}

/// Whether the squares of these slices sum to less than `limit`, which is under 2³⁰.
#[inline(never)]
pub fn is_quiet(rows: &[[i16; 8]], limit: u32) -> bool {
    let squares = |&[a, b]: &[i16; 2]| i32::from(a).pow(2) as u32 + i32::from(b).pow(2) as u32;
    let mut pairs = rows.as_flattened().as_chunks().0.iter();
    pairs.try_fold(0, |sum, pair| Some(sum + squares(pair)).filter(|&sum| sum < limit)).is_some()
}

/// The sums of a plane's four quarters.
#[inline(always)]
pub fn quarters(plane: &Plane) -> [i32; 4] {
    let words: &[u32; 16] = bytemuck::cast_ref(plane);
    let halves = |word: u32| (word & 0x00ff_00ff) + (word >> 8 & 0x00ff_00ff);
    let sum = |at: usize| (0..4).map(|y| halves(words[(at + 2 * y) % 16])).sum::<u32>();
    let quarter = |at: usize| (sum(at).wrapping_mul(0x1_0001) >> 16) as i32;
    [quarter(0), quarter(1), quarter(8), quarter(9)]
}

/// The odd half of the transform, which is its own transpose. No sum reaches 2³¹.
#[inline(always)]
fn odd([_, c1, _, c3, _, c5, _, c7]: Cosines, [a, b, c, d]: [i32; 4]) -> [i32; 4] {
    [
        c1 * a + c3 * b + c5 * c + c7 * d,
        c3 * a - c7 * b - c1 * c - c5 * d,
        c5 * a - c1 * b + c7 * c + c3 * d,
        c7 * a - c5 * b + c3 * c - c1 * d,
    ]
}

/// One forward pass, over values within ±8160. Scaled by 2¹⁶.
#[inline(always)]
fn analyse(x: [i32; 8]) -> [i32; 8] {
    let [_, _, c2, _, c4, _, c6, _] = COSINES;
    let [s0, s1, s2, s3] = from_fn(|i| x[i] + x[7 - i]);
    let [x1, x3, x5, x7] = odd(COSINES, from_fn(|i| x[i] - x[7 - i]));
    let (outer, inner, a, b) = (s0 + s3, s1 + s2, s0 - s3, s1 - s2);
    [c4 * (outer + inner), x1, c2 * a + c6 * b, x3, c4 * (outer - inner), x5, c6 * a - c2 * b, x7]
}

/// The slices of `plane − base`, as far down as they matter. Returns the number of rows made.
///
/// After the pass down the columns, a row is 4 √8 times orthonormal. Rows at the bottom whose
/// squares sum to less than `quiet` go no further, unless they are among the first `least`.
#[inline(never)]
pub fn forward(
    plane: &Plane,
    base: &[u8; 64],
    quiet: u32,
    least: usize,
    out: &mut Slices,
) -> usize {
    for x in 0..8 {
        let column = from_fn(|y| i32::from(plane.0[8 * y + x]) - i32::from(base[8 * y + x]));
        for (v, value) in analyse(column).into_iter().enumerate() {
            out.0[8 * v + x] = (value >> 12) as i16;
        }
    }
    let (rows, mut count) = (out.0.as_chunks_mut::<8>().0, 8);
    let energy = |row: &[i16; 8]| row.iter().map(|&x| i32::from(x).pow(2) as u32).sum::<u32>();
    while count > least.max(1) && energy(&rows[(count - 1) % 8]) < quiet {
        count -= 1;
    }
    for row in rows.iter_mut().take(count) {
        *row = analyse(row.map(i32::from)).map(|value| (value >> 16) as i16);
    }
    count
}

/// The even and the odd half of one inverse pass, scaled by 2¹⁶. Their sums are outputs 0 to 3, and
/// their differences outputs 7 to 4.
#[inline(always)]
fn synthesise(cosines: Cosines, x: [i32; 8]) -> ([i32; 4], [i32; 4]) {
    let [_, _, c2, _, c4, _, c6, _] = cosines;
    let (sum, difference) = (c4 * (x[0] + x[4]), c4 * (x[0] - x[4]));
    let (a, b) = (c2 * x[2] + c6 * x[6], c6 * x[2] - c2 * x[6]);
    ([sum + a, difference + b, difference - b, sum - a], odd(cosines, [x[1], x[3], x[5], x[7]]))
}

/// Adds the inverse transform of `slices` to `base`, and sets them to zero. Only the first
/// `columns`, an even number, may hold anything.
#[inline(never)]
pub fn inverse(slices: &mut Slices, columns: usize, base: &[u8; 64], out: &mut Plane) {
    slices.0[0] = slices.0[0].wrapping_add(HALF_LEVEL);
    for u in 0..columns.clamp(1, 8).next_multiple_of(2) {
        let (even, odd) = synthesise(COSINES, from_fn(|v| i32::from(slices.0[8 * v + u % 8])));
        for y in 0..4 {
            let (even, odd) = ((even[y] + (1 << 15)) >> 16, (odd[y] + (1 << 15)) >> 16);
            slices.0[8 * y + u % 8] = (even + odd) as i16;
            slices.0[8 * (7 - y) + u % 8] = (even - odd) as i16;
        }
    }
    let rows = slices.0.as_chunks_mut::<8>().0.iter_mut().zip(base.as_chunks::<8>().0);
    for ((row, base), out) in rows.zip(out.0.as_chunks_mut::<8>().0) {
        let (even, odd) = synthesise(QUARTERS, core::mem::take(row).map(i32::from));
        let sum = |x: usize| if x < 4 { even[x] + odd[x] } else { even[7 - x] - odd[7 - x] };
        *out = from_fn(|x| (i32::from(base[x]) + (sum(x) >> 16)).clamp(0, 255) as u8);
    }
}

/// A bit for each slice of `row` that is further than `bound` from zero. `bound` is under 2¹⁴.
#[inline(always)]
pub fn outside(row: &[i16; 8], bound: u16) -> u32 {
    let outside = |slice: i16| (i32::from(slice) + i32::from(bound)) as u32 > 2 * u32::from(bound);
    (0..8).fold(0, |set, u| if outside(row[u]) { set | 1 << u } else { set })
}

/// Where each entry of a pair's first feature is. Those of the second are two further on.
const ENTRIES: [usize; 4] = [3, 4, 7, 8];

#[inline(always)]
fn entry(pair: &Pair, at: usize) -> i32 {
    i32::from(pair[at] as i8)
}

/// Aᵀy: adds the product of a quad with each of a pair's probes to that feature's sum.
#[inline(always)]
pub fn project(pair: &Pair, quad: [i16; 4], sums: &mut PerFeature<i32>) {
    for half in 0..2 {
        let product = (0..4).map(|i| entry(pair, ENTRIES[i] + 2 * half) * i32::from(quad[i]));
        let sum = &mut sums[usize::from(pair[1 + half])];
        *sum = sum.wrapping_add(product.sum());
    }
}

/// Uw: adds each basis, times its weight over 2⁸, to `slices`.
#[inline(never)]
pub fn combine(pairs: Pairs<'_>, weights: &PerFeature<i16>, slices: &mut Slices) {
    for pair in pairs {
        let [a, b] = [pair[1], pair[2]].map(|feature| i32::from(weights[usize::from(feature)]));
        for (at, offset) in ENTRIES.into_iter().zip([0, 1, 8, 9]) {
            let (sum, slice) = (
                a * entry(pair, at) + b * entry(pair, at + 2),
                usize::from(pair[0] & 0o66) + offset,
            );
            slices.0[slice] = slices.0[slice].wrapping_add(((sum + 128) >> 8) as i16);
        }
    }
}

/// The wrapping product of a row of little-endian `i16` with `values`.
pub fn dot(row: &[[u8; 8]], values: &[i16]) -> i32 {
    let terms = row.as_flattened().as_chunks().0.iter().zip(values);
    terms.fold(0, |sum, (&a, &b)| sum.wrapping_add(i32::from(i16::from_le_bytes(a)) * i32::from(b)))
}

/// `value`, which a loop will use as a mask.
#[inline(always)]
pub fn in_register(value: u32) -> u32 {
    value
}

/// ⌊(a + b) / 2⌋ in each byte.
#[inline(always)]
fn average(a: u32, b: u32) -> u32 {
    (a & b) + ((a ^ b) >> 1 & 0x7f7f_7f7f)
}

/// `a + b − 128` in each byte, clamped to a byte.
#[inline(always)]
pub fn offset_bytes(a: u32, b: u32) -> u32 {
    const TOPS: u32 = 0x8080_8080;
    let low = (a & !TOPS) + (b & !TOPS);
    // Of the three top bits of a, b and low, all are set on overflow and none on underflow.
    let spread = |tops: u32| ((tops & TOPS) >> 7) * 0xff;
    ((low ^ !(a ^ b) & TOPS) | spread(a & b & low)) & spread(a | b | low)
}

/// From four pixels' R, G and B to their Y, Co and Cg.
#[inline(always)]
pub fn to_planes([r, g, b]: [u32; 3]) -> [u32; 3] {
    let t = average(r, b);
    [!average(!g, !t), !average(!r, b), !average(!g, t)]
}

/// From four pixels' Y, Co and Cg to their R, G and B.
#[inline(always)]
pub fn from_planes([y, co, cg]: [u32; 3]) -> [u32; 3] {
    let not_t = offset_bytes(!y, cg);
    [offset_bytes(!not_t, co), offset_bytes(y, cg), !offset_bytes(not_t, co)]
}

/// From four pixels' Y, and their U₀ V₀ U₁ V₁, to their R, G and B.
#[inline(always)]
pub fn from_yuv([lumas, chromas]: [u32; 2]) -> [u32; 3] {
    let (y, uv) = (lumas.to_le_bytes(), chromas.to_le_bytes());
    let pixels: [[u8; 3]; 4] = from_fn(|i| format::from_yuv(y[i], uv[i & 2], uv[i | 1]));
    from_fn(|channel| u32::from_le_bytes(pixels.map(|pixel| pixel[channel])))
}

/// Trades the high `BITS` of each group in one word for the low ones in the other.
#[inline(always)]
fn swap<const BITS: u32>([a, b]: [u32; 2]) -> [u32; 2] {
    let different = (a >> BITS ^ b) & if BITS == 16 { 0xffff } else { 0x00ff_00ff };
    [a ^ different << BITS, b ^ different]
}

/// From four pixels of two bytes to their first bytes and their second.
#[inline(always)]
pub fn unzip(words: [u32; 2]) -> [u32; 2] {
    swap::<8>(swap::<16>(words))
}

/// The reverse of [`unzip`].
#[inline(always)]
pub fn zip(words: [u32; 2]) -> [u32; 2] {
    swap::<16>(swap::<8>(words))
}
