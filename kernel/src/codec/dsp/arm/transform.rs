//! From samples to slices, and back.

use crate::codec::dsp::cosines::*;
use crate::codec::dsp::{Base, Extent};
use crate::codec::{Plane, Slices};

#[inline(never)]
pub fn forward(
    plane: &Plane,
    base: Base<'_>,
    quiet: u32,
    min_rows: usize,
    out: &mut Slices,
) -> usize {
    let (start, end): (*mut i16, usize);
    start = out.0.as_mut_ptr();
    // SAFETY: it reads 64 aligned bytes at r0 and 64 at r1 if that is not null, and writes only the 128
    // at r2. The search for quiet rows stops at r12, which is past the first row. It restores r4 to
    // r11, lr and the stack.
    unsafe {
        transform_asm!(
            "forward.s", FORWARD_DOWN, FORWARD_ACROSS,
            inout("r0") plane.0.as_ptr() => end,
            inout("r1") base.map_or(core::ptr::null(), core::ptr::from_ref) => _,
            inout("r2") start => _,
            inout("r3") row_energy(quiet) => _,
            inout("r12") start.wrapping_add(8 * min_rows.clamp(1, 8)) => _,
        );
    }
    (end - start.addr()) / 16
}

#[inline(never)]
pub fn inverse(slices: &mut Slices, extent: Extent, base: Base<'_>, out: &mut Plane) {
    slices.0[0] = biased_dc(slices.0[0], base);
    // SAFETY: it writes only the 128 bytes at r0 and the 64 at r2, both aligned, and reads 64 at r1 if
    // that is not null. r3 is within a row. It restores r4 to r11, lr and the stack.
    unsafe {
        transform_asm!(
            "inverse.s", INVERSE_DOWN, INVERSE_ACROSS,
            inout("r0") slices.0.as_mut_ptr() => _,
            inout("r1") base.map_or(core::ptr::null(), core::ptr::from_ref) => _,
            inout("r2") out.0.as_mut_ptr() => _,
            inout("r3") extent.columns.min(8) => _,
            inout("r12") extent.rows => _,
        );
    }
}
