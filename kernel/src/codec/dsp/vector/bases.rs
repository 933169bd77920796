//! Products with the bases.

use bytemuck::cast;
use wide::{i16x8, i32x4, u8x16};

use super::{high_halves, low};
use crate::codec::Slices;
use crate::codec::dsp::{Pairs, PerFeature};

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
        [words[at], words[at + 4], _, _] = cast(quad + high_halves([sums; 2]));
    }
}
