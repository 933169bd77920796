//! The inner loops in plain Rust.

mod transform;

use core::array::from_fn;

use super::{Base, Pair, Pairs, PerFeature};
use crate::codec::{Plane, Slices};
use crate::frame::format;
pub use transform::*;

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

/// The lowest slice of a plane with no base, if its samples' distances from their mean sum to less
/// than `limit`.
#[inline(never)]
pub fn flat(plane: &Plane, limit: u32) -> Option<i16> {
    let sum: i32 = super::quarters(plane).iter().sum();
    let mean = [((sum + 32) >> 6) as u8; 64];
    (super::distance(plane, &mean) < limit).then_some((sum - 64 * 128) as i16)
}

/// What [`inverse_from`] makes of the lowest slice alone.
#[inline(never)]
pub fn brighten(base: Base<'_>, lowest: i16, out: &mut Plane) {
    let shift = (i32::from(lowest) + 34) >> 6;
    let base = base.unwrap_or(&Plane::GREY.0);
    out.0 = base.map(|sample| (i32::from(sample) + shift).clamp(0, 255) as u8);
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
