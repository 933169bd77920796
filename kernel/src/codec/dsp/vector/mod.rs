//! The inner loops in vectors of 128 bits, which every x86-64 and AArch64 processor has.
//!
//! `portable` says what each routine computes.

mod colour;
mod edges;
mod planes;
mod transform;

use bytemuck::cast;
use wide::{i16x8, i32x4, i32x8, u8x16, u64x2};

pub use super::portable::*;
use super::{Pairs, PerFeature};
use crate::codec::Slices;
pub use colour::{read_rgb888, write_rgb888};
pub use edges::{shift, shift_and_smooth};
pub use planes::{brighten, distance, flat};
pub use transform::{forward, inverse};

/// Eight bytes in a vector's low half.
#[inline(always)]
fn low(bytes: [u8; 8]) -> u8x16 {
    cast(u64x2::from_array([cast(bytes), 0]))
}

/// The top half of each of these.
#[inline(always)]
fn tops([left, right]: [i32x4; 2]) -> i16x8 {
    i16x8::from_i32x8_saturate(cast::<_, i32x8>([left >> 16, right >> 16]))
}

/// The sum of a row's squares.
#[inline(always)]
fn energy(row: i16x8) -> u64 {
    row.dot(row).to_array().into_iter().map(|two| u64::from(two as u32)).sum()
}

pub fn are_quiet(slices: &Slices, rows: usize, limit: u32) -> bool {
    let rows = slices.0.as_chunks().0.iter().take(rows);
    rows.map(|&row| energy(i16x8::from_array(row))).sum::<u64>() < limit.into()
}

#[inline(always)]
pub fn patterns(slices: &Slices, rows: usize, bound: u16) -> u32 {
    let [top, bottom] = cast::<_, [[i32x4; 2]; 4]>(*slices)[rows % 4];
    let two_quads = |quads: i32x4| {
        let quads: i16x8 = cast(quads);
        let bits = (quads ^ (quads >> 15u32)).simd_ge(i16x8::splat(bound as i16)).to_bitmask();
        (bits | bits << 4) & 0x0f0f
    };
    two_quads(top.interleave_low(bottom)) | two_quads(top.interleave_high(bottom)) << 16
}

pub fn combine(pairs: Pairs<'_>, weights: &PerFeature<i16>, slices: &mut Slices) {
    let words: &mut [[i16; 2]; 32] = bytemuck::cast_mut(slices);
    for &[slice, a, b, ref entries @ ..] in pairs {
        // With each entry in the high byte of its lane, the result is the top half of the product.
        let [a0, a1, b0, b1, a2, a3, b2, b3]: [i16; 8] =
            cast(u8x16::ZERO.interleave_low(low(*entries)));
        let entries = i16x8::from_array([a0, b0, a1, b1, a2, b2, a3, b3]);
        let (a, b) = (weights[usize::from(a)], weights[usize::from(b)]);
        let sums = entries.dot(cast(i32x4::splat(cast([a, b])))) + (1 << 15);

        let at = usize::from(slice & 0o66) / 2;
        let quad: i16x8 = cast([words[at], words[at + 4], [0; 2], [0; 2]]);
        [words[at], words[at + 4], _, _] = cast(quad + tops([sums; 2]));
    }
}
