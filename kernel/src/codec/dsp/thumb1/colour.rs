//! From a tile's pixels to its planes.

use core::arch::asm;

use crate::codec::Tile;
use crate::codec::dsp::portable::RGB565_SUMS;
use crate::codec::dsp::rows::has_rows;

#[inline(always)]
pub fn read_rgb565(bytes: &[u8], stride: usize, swapped: bool, tile: &mut Tile) {
    if has_rows::<[u8; 16]>(bytes, stride) {
        // SAFETY: `has_rows` has checked the rows.
        unsafe { read_rgb565_unchecked(bytes.as_ptr(), stride, swapped, tile) }
    }
}

/// This is a function of its own because the compiler sizes assembly by its lines, with macros not
/// expanded, and would misjudge the length of a branch across it.
///
/// # Safety
///
/// There are eight rows of 16 bytes, `stride` apart, at `rows`.
#[inline(never)]
unsafe fn read_rgb565_unchecked(rows: *const u8, stride: usize, swapped: bool, tile: &mut Tile) {
    // SAFETY: it reads those rows, and the tables by a byte's index. It writes only the tile, and
    // restores r6, r7 and the stack.
    unsafe {
        asm!(
            include_str!("read_rgb565.s"),
            inout("r0") rows => _,
            in("r1") &RGB565_SUMS[usize::from(swapped)],
            in("r2") &RGB565_SUMS[usize::from(!swapped)],
            inout("r3") tile.as_mut_ptr() => _,
            inout("r4") stride => _,
            out("r5") _, out("r12") _, out("lr") _,
        );
    }
}
