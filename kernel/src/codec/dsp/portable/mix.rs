//! Weighted sums of planes, and the products that find the weights.

use crate::codec::dsp::filter::{Around, SIDE};
use crate::codec::dsp::{Patch, Term};
use crate::codec::{Plane, Slices, TILE};

/// Each sample is `start` plus the terms' samples times their weights, all in 64ths. The sum wraps.
#[inline(never)]
pub fn mix(terms: &[Term<'_>], start: i16, out: &mut Plane) {
    let mut sums = [start; 64];
    for term in terms {
        for (sum, &sample) in sums.iter_mut().zip(term.plane) {
            *sum = sum.wrapping_add(term.weight.wrapping_mul(sample.into()));
        }
    }
    for (out, sum) in out.0.iter_mut().zip(sums) {
        *out = (sum >> 6).clamp(0, 255) as u8;
    }
}

/// The same with five terms: each sample, and those to its left, to its right, above and below.
#[inline(never)]
pub fn sway(around: &Around, taps: &[i16; 5], start: i16, out: &mut Plane) {
    for (y, out) in out.0.as_chunks_mut::<TILE>().0.iter_mut().enumerate() {
        let mut sums = [start; TILE];
        for (tap, offset) in taps.iter().zip([SIDE + 1, SIDE, SIDE + 2, 1, 2 * SIDE + 1]) {
            for (sum, &sample) in sums.iter_mut().zip(&around[SIDE * y + offset..][..TILE]) {
                *sum = sum.wrapping_add(tap.wrapping_mul(sample.into()));
            }
        }
        *out = sums.map(|sum| (sum >> 6).clamp(0, 255) as u8);
    }
}

/// The sum of the squared differences of two planes.
#[inline(never)]
pub fn squared_distance(a: &Plane, b: &Plane) -> u32 {
    let square = |(&a, &b): (&u8, &u8)| i32::from(i16::from(a) - i16::from(b)).pow(2) as u32;
    a.0.iter().zip(&b.0).map(square).sum()
}

/// Adds the product of `patch` with each of `others`, over 2 to the power `shift`, to `sums`.
/// The sums wrap.
#[inline(never)]
pub fn add_products(patch: &Patch, others: &[Patch], shift: u32, sums: &mut [i32]) {
    for (sum, other) in sums.iter_mut().zip(others) {
        let products = patch.0.iter().zip(&other.0).map(|(&a, &b)| i32::from(a) * i32::from(b));
        *sum = sum.wrapping_add(products.fold(0, i32::wrapping_add) >> (shift % 32));
    }
}

/// The sum of the products of two planes' slices. It wraps.
#[inline(never)]
pub fn product(a: &Slices, b: &Slices) -> i32 {
    let products = a.0.iter().zip(&b.0).map(|(&a, &b)| i32::from(a) * i32::from(b));
    products.fold(0, i32::wrapping_add)
}
