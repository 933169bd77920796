//! Copying a grey tile out of a frame, and into one. The frame's rows may be unaligned.

use crate::codec::Plane;
use crate::frame::GreyTile;

/// Runs these instructions for each two rows of a tile, which are at r0 and r0 + r1. The plane is at r2.
macro_rules! each_two_rows {
    ($tile:expr, $plane:expr, $($line:literal),+) => {{
        let (start, stride) = $tile.rows();
        // SAFETY: it touches the tile's eight rows and the aligned plane, and writes only the one that
        // is mutable.
        unsafe {
            core::arch::asm!(
                $($line,)+ "add r0, r0, r1, lsl #1",
                $($line,)+ "add r0, r0, r1, lsl #1",
                $($line,)+ "add r0, r0, r1, lsl #1",
                $($line,)+
                inout("r0") start => _, in("r1") stride, in("r12") stride.wrapping_add(4),
                inout("r2") $plane => _,
                out("r3") _, out("r4") _, out("r5") _, out("lr") _,
                options(nostack),
            );
        }
    }};
}

#[inline(always)]
pub fn gather(tile: GreyTile<&[u8]>, plane: &mut Plane) {
    each_two_rows!(
        tile,
        plane.0.as_mut_ptr(),
        "ldr r3, [r0]",
        "ldr r4, [r0, #4]",
        "ldr r5, [r0, r1]",
        "ldr lr, [r0, r12]",
        "stm r2!, {{r3, r4, r5, lr}}"
    );
}

#[inline(always)]
pub fn scatter(plane: &Plane, tile: GreyTile<&mut [u8]>) {
    each_two_rows!(
        tile,
        plane.0.as_ptr(),
        "ldm r2!, {{r3, r4, r5, lr}}",
        "str r3, [r0]",
        "str r4, [r0, #4]",
        "str r5, [r0, r1]",
        "str lr, [r0, r12]"
    );
}
