//! Products with the bases.

use crate::codec::Slices;
use crate::codec::dsp::{Pair, Pairs, PerFeature};

/// The offsets in a pair of its first feature's entries. Those of the second are two more.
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
