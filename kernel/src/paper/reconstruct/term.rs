//! One term of U·features, for each kind of table.

use crate::codec::dsp;
use crate::paper::tables::{Entry, F32, I16};

/// The most terms in one sum.
pub(super) const MAX_TERMS: usize = 64;

/// The arithmetic of a reconstruction from tables of such entries.
pub(super) trait Term: Entry {
    /// A part of a feature, scaled to lie within ±[`Self::FULL_SCALE`].
    type Factor: Copy + Default;
    type Sum: Copy + Default;
    const FULL_SCALE: f32;

    fn factor(scaled: f32) -> Self::Factor;

    /// Adds the product of each part of `u` with its factor.
    fn add<const PARTS: usize>(sum: Self::Sum, u: &[Self], f: [Self::Factor; PARTS]) -> Self::Sum;

    fn total(sum: Self::Sum) -> f32;
}

impl Term for F32 {
    type Factor = f32;
    type Sum = f32;
    const FULL_SCALE: f32 = 1.0;

    #[inline(always)]
    fn factor(scaled: f32) -> f32 {
        scaled
    }

    #[inline(always)]
    fn add<const PARTS: usize>(sum: f32, u: &[Self], f: [f32; PARTS]) -> f32 {
        u.iter().zip(f).fold(sum, |sum, (u, f)| sum + u.to_f32() * f)
    }

    #[inline(always)]
    fn total(sum: f32) -> f32 {
        sum
    }
}

/// Integers, which spare a processor with no FPU nearly all of its work.
impl Term for I16 {
    type Factor = i16;
    /// In units of [`MAX_TERMS`], so that so many cannot overflow it.
    type Sum = i32;
    const FULL_SCALE: f32 = 32767.0;

    #[inline(always)]
    fn factor(scaled: f32) -> i16 {
        (scaled as i16).max(-i16::MAX)
    }

    #[inline(always)]
    fn add<const PARTS: usize>(sum: i32, u: &[Self], f: [i16; PARTS]) -> i32 {
        // No factor is −2¹⁵, so two products fit.
        let product = |(&u, f)| i32::from(i16::from_le_bytes(u)) * i32::from(f);
        let products = match (u, &f[..]) {
            (&[u0, u1], &[f0, f1]) => dsp::dual_product([u0, u1], [f0, f1]),
            _ => u.iter().zip(f).map(product).sum::<i32>(),
        };
        sum + (products >> MAX_TERMS.ilog2())
    }

    #[inline(always)]
    fn total(sum: i32) -> f32 {
        sum as f32 * MAX_TERMS as f32
    }
}
