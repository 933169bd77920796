//! Products with the bases.

use core::arch::asm;

use crate::codec::Slices;
use crate::codec::dsp::{Pair, Pairs, PerFeature};

#[inline(never)]
pub fn combine(pairs: Pairs<'_>, weights: &PerFeature<i16>, slices: &mut Slices) {
    let Some(last) = pairs.0.len().checked_sub(size_of::<Pair>()) else { return };
    // SAFETY: it reads the pairs, of which there is at least one, and weights by a byte's index. It
    // writes only a quad of `slices`, whose place it masks. It restores r6 to r8 and the stack.
    unsafe {
        asm!(
            include_str!("combine.s"),
            inout("r0") pairs.0.as_ptr() => _,
            inout("r1") pairs.0.as_ptr().wrapping_add(last) => _,
            inout("r2") weights.as_ptr() => _,
            inout("r3") slices.0.as_mut_ptr() => _,
            out("r4") _, out("r5") _, out("r12") _, out("lr") _,
        );
    }
}
