//! From samples to slices.

use crate::codec::dsp::Base;
use crate::codec::dsp::cosines::*;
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
    // at r2. The search for quiet rows stops at r4, which is past the first row. It restores r6 to
    // r9 and the stack.
    unsafe {
        transform_asm!(
            "forward.s", FORWARD_DOWN, FORWARD_ACROSS,
            inout("r0") plane.0.as_ptr() => end,
            inout("r1") base.map_or(core::ptr::null(), core::ptr::from_ref) => _,
            inout("r2") start => _,
            inout("r3") row_energy(quiet) => _,
            inout("r4") start.wrapping_add(8 * min_rows.clamp(1, 8)) => _,
            out("r5") _, out("r12") _, out("lr") _,
        );
    }
    (end - start.addr()) / 16
}
