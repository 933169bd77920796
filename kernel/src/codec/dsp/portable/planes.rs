//! Measuring and brightening planes.

use bytemuck::{cast_mut, cast_ref};

use crate::codec::Plane;
use crate::codec::dsp::Base;
use crate::frame::copy;

/// `sample` in each of a word's four bytes.
#[inline(always)]
pub const fn splat(sample: u8) -> u32 {
    sample as u32 * 0x0101_0101
}

/// The sum of the absolute differences of two planes.
#[inline(never)]
pub fn distance(plane: &Plane, base: &[u8; 64]) -> u32 {
    plane.0.iter().zip(base).map(|(&a, &b)| (i32::from(a) - i32::from(b)).unsigned_abs()).sum()
}

/// The sums of a plane's four quarters.
#[inline(always)]
pub fn quarters(plane: &Plane) -> [i32; 4] {
    let words: &[u32; 16] = cast_ref(plane);
    let halves = |word: u32| (word & 0x00ff_00ff) + (word >> 8 & 0x00ff_00ff);
    let sum = |at: usize| (0..4).map(|y| halves(words[(at + 2 * y) % 16])).sum::<u32>();
    let quarter = |at: usize| (sum(at).wrapping_mul(0x1_0001) >> 16) as i32;
    [quarter(0), quarter(1), quarter(8), quarter(9)]
}

/// The DC coefficient of a plane with no base, if the plane is flat: if its samples' absolute
/// differences from their mean sum to less than `limit`.
#[inline(never)]
pub fn flat(plane: &Plane, limit: u32) -> Option<i16> {
    const LOWS: u32 = 0x00ff_00ff;
    // Each half of a word sums 32 samples.
    #[inline(always)]
    fn sum(plane: &Plane, of: impl Fn(u32) -> u32) -> u32 {
        let words = cast_ref::<_, [u32; 16]>(plane).iter();
        let halves: u32 = words.map(|word| of(word & LOWS) + of(word >> 8 & LOWS)).sum();
        halves.wrapping_mul(0x1_0001) >> 16
    }
    let total = sum(plane, |samples| samples);
    let mean = (total + 32) >> 6;
    // The barrier keeps the compiler from saving all those halves for this second sum.
    let above = sum(core::hint::black_box(plane), |samples| {
        let raised = samples + (256 - mean) * 0x1_0001;
        raised & ((raised >> 8 & LOWS) * 0xff)
    });
    (2 * above + 64 * mean - total < limit).then_some(total as i16 - 64 * 128)
}

/// How far the inverse transform of this DC coefficient moves every sample.
#[inline(always)]
pub fn brightness(dc: i16) -> i16 {
    ((i32::from(dc) + 34) >> 6) as i16
}

/// The inverse transform of the DC coefficient alone.
#[inline(never)]
pub fn brighten(base: Base<'_>, dc: i16, out: &mut Plane) {
    let shift = brightness(dc);
    let moved = |sample: u8| (i16::from(sample) + shift).clamp(0, 255) as u8;
    match base {
        None => *cast_mut(out) = [splat(moved(128)); 16],
        Some(base) if shift == 0 => copy(base, &mut out.0),
        Some(base) => out.0.iter_mut().zip(base).for_each(|(out, &base)| *out = moved(base)),
    }
}
