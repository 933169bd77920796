//! Weighted sums of planes, and the products that find the weights.

use core::arch::asm;

use super::instructions::*;
use crate::codec::dsp::{Patch, Term, portable};
use crate::codec::{Plane, Slices};

#[inline(always)]
pub fn mix(terms: &[Term<'_>], start: i16, out: &mut Plane) {
    // Two sums share a word, which works unless the low one can wrap and carry into the high one.
    let widen = |[low, high]: [i32; 2], term: &Term<'_>| {
        [low + i32::from(term.weight.min(0)), high + i32::from(term.weight.max(0))]
    };
    let limits = terms.iter().fold([0; 2], widen).map(|weights| i32::from(start) + 255 * weights);
    if terms.is_empty() || limits[0] < -0x8000 || limits[1] > 0x7fff {
        return portable::mix(terms, start, out);
    }
    mix_in_halves(terms, i32::from(start).wrapping_mul(0x1_0001).wrapping_add(0x8000), out);
}

#[inline(never)]
fn mix_in_halves(terms: &[Term<'_>], start: i32, out: &mut Plane) {
    // SAFETY: it reads the terms, which are `repr(C)` and of which there is at least one, and their
    // planes. It writes `out`, which is aligned. It restores r4 to r11, lr and the stack.
    unsafe {
        asm!(
            include_str!("mix.s"),
            inout("r0") terms.as_ptr() => _, inout("r1") terms.as_ptr_range().end => _,
            inout("r2") start => _, inout("r3") out.0.as_mut_ptr() => _, out("r12") _,
        );
    }
}

#[inline(never)]
pub fn squared_distance(a: &Plane, b: &Plane) -> u32 {
    let [a, b]: [&[[u32; 8]; 2]; 2] = [a, b].map(bytemuck::cast_ref);
    let mut sum = 0;
    for half in crate::rolled(0..2).map(|half| half % 2) {
        for (&a, &b) in a[half].iter().zip(&b[half]) {
            let distances = uqsub8(a, b) | uqsub8(b, a);
            let (even, odd) = (even_unsigned(distances), odd_unsigned(distances));
            sum = smlad(odd, odd, smlad(even, even, sum));
        }
    }
    sum
}

#[inline(never)]
pub fn add_products(patch: &Patch, others: &[Patch], shift: u32, sums: &mut [i32]) {
    let words: [u32; 8] = bytemuck::cast(patch.0);
    for (sum, other) in crate::rolled(sums.iter_mut().zip(others)) {
        let other: [u32; 8] = bytemuck::cast(other.0);
        let product = words.into_iter().zip(other).fold(0, |sum, (a, b)| smlad(a, b, sum));
        *sum = sum.wrapping_add(product as i32 >> (shift % 32));
    }
}

#[inline(never)]
pub fn product(a: &Slices, b: &Slices) -> i32 {
    let [a, b]: [&[u32; 32]; 2] = [a, b].map(bytemuck::cast_ref);
    a.iter().zip(b).fold(0, |sum, (&a, &b)| smlad(a, b, sum)) as i32
}
