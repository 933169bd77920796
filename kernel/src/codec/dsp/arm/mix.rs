//! Weighted sums of planes, and the products that find the weights.

use core::arch::asm;

use super::instructions::*;
use crate::codec::dsp::filter::{Around, SIDE};
use crate::codec::dsp::{Patch, Term, portable};
use crate::codec::{Plane, Slices};

/// What two sums that share a word start from, with a bias that keeps the low one positive. `None`
/// if that one could wrap with these `weights`, and so carry into the high one.
#[inline(always)]
fn in_halves(start: i16, weights: impl Iterator<Item = i16>) -> Option<i32> {
    let (mut low, mut high) = (i32::from(start), i32::from(start));
    for weight in weights {
        *if weight < 0 { &mut low } else { &mut high } += 255 * i32::from(weight);
    }
    (low >= -0x8000 && high < 0x8000)
        .then_some(i32::from(start).wrapping_mul(0x1_0001).wrapping_add(0x8000))
}

#[inline(never)]
pub fn mix(terms: &[Term<'_>], start: i16, out: &mut Plane) {
    let weights = crate::rolled(terms).map(|term| term.weight);
    let Some(start) = in_halves(start, weights).filter(|_| !terms.is_empty()) else {
        return portable::mix(terms, start, out);
    };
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
pub fn sway(around: &Around, taps: &[i16; 5], start: i16, out: &mut Plane) {
    let Some(start) = in_halves(start, taps.iter().copied()) else {
        return portable::sway(around, taps, start, out);
    };
    // SAFETY: it reads `taps`, and from one row before r0 to one after the tile, which is within
    // `around`. It writes `out`, which is aligned. It restores r4 to r11, lr and the stack.
    unsafe {
        asm!(
            include_str!("sway.s"),
            inout("r0") around.as_ptr().wrapping_add(SIDE + 1) => _, inout("r1") taps => _,
            in("r2") start, inout("r3") out.0.as_mut_ptr() => _, out("r12") _,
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
    let count = others.len().min(sums.len());
    if count == 0 {
        return;
    }
    // SAFETY: it reads `patch` and `count` of the `others`, which are aligned, and changes `count`
    // of the `sums`. It restores r4 to r11, lr and the stack.
    unsafe {
        asm!(
            include_str!("add_products.s"),
            inout("r0") patch => _, inout("r1") others.as_ptr() => _,
            inout("r2") sums.as_mut_ptr() => _, inout("r3") (count << 8) | (shift % 32) as usize => _,
            out("r12") _,
        );
    }
}

#[inline(never)]
pub fn product(a: &Slices, b: &Slices) -> i32 {
    let [a, b]: [&[u32; 32]; 2] = [a, b].map(bytemuck::cast_ref);
    a.iter().zip(b).fold(0, |sum, (&a, &b)| smlad(a, b, sum)) as i32
}
