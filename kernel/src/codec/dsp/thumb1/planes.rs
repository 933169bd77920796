//! Measuring planes.

use core::arch::asm;

use crate::codec::Plane;

#[inline(never)]
pub fn distance(plane: &Plane, base: &[u8; 64]) -> u32 {
    let mut negated = 0u32;
    for (samples, base) in plane.0.as_chunks::<32>().0.iter().zip(base.as_chunks::<32>().0) {
        for (&sample, &base) in samples.iter().zip(base) {
            // SAFETY: it touches only these registers and the flags.
            unsafe {
                // The complement of a negative difference is one too small; the borrow adds it.
                asm!(
                    "subs {a}, {b}", "sbcs {b}, {b}", "eors {a}, {b}", "sbcs {sum}, {a}",
                    a = inout(reg) u32::from(sample) => _, b = inout(reg) u32::from(base) => _,
                    sum = inout(reg) negated,
                    options(pure, nomem, nostack),
                );
            }
        }
    }
    negated.wrapping_neg()
}
