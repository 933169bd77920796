//! Smoothing across the edges between tiles.

use core::arch::asm;

use crate::codec::Plane;
use crate::codec::dsp::Left;

#[inline(never)]
pub fn shift_and_smooth(
    plane: &Plane,
    left: &mut Left,
    above: &mut [u8; 8],
    [across, down]: [u8; 2],
    out: &mut Plane,
) {
    // SAFETY: it reads the plane at r0, and writes only `left`, `above` and `out`, of which only `above`
    // is taken to be unaligned. It restores r4 to r11, lr and the stack.
    unsafe {
        asm!(
            include_str!("shift_and_smooth.s"),
            inout("r0") plane.0.as_ptr() => _,
            inout("r1") left.as_mut_ptr() => _,
            inout("r2") above.as_mut_ptr() => _,
            inout("r3") out.0.as_mut_ptr() => _,
            inout("r12") u32::from(across) => _,
            in("r4") u32::from(down),
        );
    }
}
