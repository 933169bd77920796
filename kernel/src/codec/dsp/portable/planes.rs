//! Copying, measuring and brightening planes.

use bytemuck::{Pod, cast_mut, cast_ref};

use crate::codec::dsp::Base;
use crate::codec::dsp::rows::{rows, write_rows};
use crate::codec::{Plane, TILE};

/// Whether the target moves a word at any address a byte at a time.
const NEEDS_ALIGNMENT: bool = cfg!(all(target_os = "none", not(arm_dsp)));

/// `sample` in each of a word's four places.
#[inline(always)]
pub const fn each(sample: u8) -> u32 {
    sample as u32 * 0x0101_0101
}

/// Copies a plane from rows that are `stride` apart.
#[inline(always)]
pub fn gather(bytes: &[u8], stride: usize, plane: &mut Plane) {
    #[inline(always)]
    fn copy<Row: Pod>(bytes: &[u8], stride: usize, to: &mut [Row; TILE]) -> Option<()> {
        to.iter_mut().zip(rows(bytes, stride)?).for_each(|(to, from)| *to = *from);
        Some(())
    }
    if NEEDS_ALIGNMENT && copy::<[u32; 2]>(bytes, stride, cast_mut(plane)).is_some() {
        // This keeps the compiler from merging the two ways into the slow one.
        return core::hint::black_box(());
    }
    copy::<[u8; TILE]>(bytes, stride, cast_mut(plane));
}

/// Copies a plane to rows that are `stride` apart.
#[inline(always)]
pub fn scatter(plane: &Plane, bytes: &mut [u8], stride: usize) {
    let (words, rows): (&[[u32; 2]; TILE], &[[u8; TILE]; TILE]) =
        (cast_ref(plane), cast_ref(plane));
    if NEEDS_ALIGNMENT && write_rows(bytes, stride, words.iter().copied()) {
        return core::hint::black_box(());
    }
    write_rows(bytes, stride, rows.iter().copied());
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

/// The lowest slice of a plane with no base, if its samples' distances from their mean sum to less
/// than `limit`.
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

/// How far the inverse transform of this lowest slice moves every sample.
#[inline(always)]
pub fn brightness(lowest: i16) -> i16 {
    ((i32::from(lowest) + 34) >> 6) as i16
}

/// The inverse transform of the lowest slice alone.
#[inline(never)]
pub fn brighten(base: Base<'_>, lowest: i16, out: &mut Plane) {
    let shift = brightness(lowest);
    let moved = |sample: u8| (i16::from(sample) + shift).clamp(0, 255) as u8;
    match base {
        None => *cast_mut(out) = [each(moved(128)); 16],
        // Seeing the stride, the compiler would call `memcpy`.
        Some(base) if shift == 0 => gather(base, core::hint::black_box(TILE), out),
        Some(base) => out.0.iter_mut().zip(base).for_each(|(out, &base)| *out = moved(base)),
    }
}
