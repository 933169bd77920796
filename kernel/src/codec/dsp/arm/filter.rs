//! Filtering a tile of the mean, and correlating the residual with it.

use crate::codec::Plane;
use crate::codec::dsp::filter::{Cross, TAP_INDICES, Taps, Window};

#[inline(never)]
pub fn convolve(window: &mut Window, taps: &Taps, start: i32) {
    // SAFETY: it reads `taps` and the first 145 bytes of `window`, and writes the last 64. Both
    // are `repr(C)`. It restores the stack, and each register that is not named here.
    unsafe {
        core::arch::asm!(
            include_str!("convolve.s"),
            inout("r0") core::ptr::from_mut(window) => _, inout("r1") taps => _,
            inout("r2") start => _, out("r3") _, out("r12") _,
        );
    }
}

#[inline(never)]
pub fn correlate(window: &Window, plane: &Plane, limit: u8, sums: &mut Cross<i32>) -> i32 {
    let total: usize;
    // SAFETY: it reads `window`, which is `repr(C)`, `plane` and `TAP_INDICES`, and writes only the nine
    // `sums`. It restores the stack, and each register that is not named here.
    unsafe {
        core::arch::asm!(
            include_str!("correlate.s"),
            inout("r0") core::ptr::from_ref(window).expose_provenance() => total, inout("r1") plane => _,
            inout("r2") u32::from(limit) * 0x0101_0101 => _,
            in("r3") sums.as_mut_ptr(), in("r12") &TAP_INDICES,
        );
    }
    total as i32
}
