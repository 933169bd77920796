//! Measuring slices.

use bytemuck::cast;
use wide::{i16x8, i32x4};

use super::energy;
use crate::codec::Slices;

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
