//! The inner product uᴴy, for each kind of table.

use crate::codec::dsp::{self, WordAligned};
use crate::paper::MAX_RUN;
use crate::paper::tables::{Entry, F32, I16};

/// One slice of a run of samples.
pub(super) type Run<T> = WordAligned<[T; 2 * MAX_RUN]>;

/// The arithmetic of a projection onto tables of such entries.
pub(super) trait Dot: Entry {
    type Number: Copy + Default;

    /// `y` less `mean`.
    fn less(y: f32, mean: Self) -> Self::Number;

    /// The real and imaginary parts of uᴴy, over the length of `u`. If `PARTS` is 1, the numbers
    /// are real, and only the first result has a meaning.
    fn dot<const PARTS: usize>(u: &[Self], y: &Run<Self::Number>) -> [f32; 2];
}

impl Dot for F32 {
    type Number = f32;

    #[inline(always)]
    fn less(y: f32, mean: Self) -> f32 {
        y - mean.to_f32()
    }

    #[inline(always)]
    fn dot<const PARTS: usize>(u: &[Self], y: &Run<f32>) -> [f32; 2] {
        // Four sums side by side, which a processor with vectors takes as one.
        let (mut straight, mut crossed) = ([0.0; 4], [0.0; 4]);
        let mut add = |u: &[Self], y: &[f32; 4]| {
            for (lane, u) in u.iter().enumerate().take(4) {
                straight[lane] += u.to_f32() * y[lane];
                crossed[lane] += u.to_f32() * y[lane ^ 1];
            }
        };
        let ((blocks, rest), ys) = (u.as_chunks::<4>(), y.0.as_chunks().0);
        blocks.iter().zip(ys).for_each(|(u, y)| add(u, y));
        if let Some(y) = ys.get(blocks.len()) {
            add(rest, y);
        }
        let ([a, b, c, d], [e, f, g, h]) = (straight, crossed);
        [(a + b) + (c + d), (e - f) + (g - h)]
    }
}

impl Dot for I16 {
    type Number = i16;

    /// The trainer chooses a step with which no picture's difference wraps.
    #[inline(always)]
    fn less(y: f32, mean: Self) -> i16 {
        // Adding 1.5 × 2²³ rounds `y` to a whole number, and leaves that in the low bits.
        ((y + 12_582_912.0).to_bits() as i16).wrapping_sub(i16::from_le_bytes(mean))
    }

    #[inline(always)]
    fn dot<const PARTS: usize>(u: &[Self], y: &Run<i16>) -> [f32; 2] {
        // A run has 2⁸ products of at most 2³⁰, so this fits an `i32`, which converts to `f32` in
        // one instruction.
        dsp::inner_product::<PARTS>(u, y).map(|sum| (sum >> 8) as i32 as f32 * 256.0)
    }
}
