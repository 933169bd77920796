//! Products with the bases.

use core::arch::asm;

use super::instructions::*;
use crate::codec::Slices;
use crate::codec::dsp::{Pair, Pairs, PerFeature};

#[inline(always)]
pub fn project(pair: &Pair, quad: [i16; 4], sums: &mut PerFeature<i32>) {
    let [top, bottom]: [u32; 2] = bytemuck::cast(quad);
    let (left, right) = (lows(top, bottom), highs(top, bottom));
    let (first, second) = (word(pair, 3), word(pair, 7));
    for (feature, entries) in [(pair[1], lows(first, second)), (pair[2], highs(first, second))] {
        let sum = &mut sums[usize::from(feature)];
        let partial = smlad(even_signed(entries), left, *sum as u32);
        *sum = smlad(odd_signed(entries), right, partial) as i32;
    }
}

#[inline(never)]
pub fn combine(pairs: Pairs<'_>, weights: &PerFeature<i16>, slices: &mut Slices) {
    let Some(last) = pairs.0.len().checked_sub(size_of::<Pair>()) else { return };
    // SAFETY: it reads the pairs, of which there is at least one, and weights by a byte's index. It
    // writes only a quad of `slices`, whose place it masks. It restores r4 to r10 and the stack.
    unsafe {
        asm!(
            include_str!("combine.s"),
            inout("r0") pairs.0.as_ptr() => _,
            in("r1") pairs.0.as_ptr().wrapping_add(last),
            in("r2") weights.as_ptr(),
            in("r3") slices.0.as_mut_ptr(),
            out("r12") _,
        );
    }
}

pub fn dot(row: &[[u8; 8]], values: &[i16]) -> i32 {
    row.iter().zip(values.as_chunks::<4>().0).fold(0, |sum, (a, &b)| {
        let [low, high]: [u32; 2] = bytemuck::cast(b);
        smlad(word(a, 0), low, smlad(word(a, 4), high, sum))
    }) as i32
}
