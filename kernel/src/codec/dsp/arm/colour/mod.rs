//! Colour, four pixels at a time: each word here holds four samples.
//!
//! Each routine's own file has a macro for four pixels, which `tile.s` repeats.

use crate::codec::Tile;
use crate::codec::dsp::rows::has_rows;
use crate::frame::format::YUV_WEIGHTS;

/// Runs this file over a tile whose rows are `$row` bytes long.
macro_rules! convert {
    ($file:literal, $row:literal,
     $bytes:expr, $stride:ident, $swapped:ident, $tile:expr $(, $($constant:tt)+)?) => {
        if has_rows::<[u8; $row]>(&*$bytes, $stride) {
            // SAFETY: it touches only the eight rows at r0, which `has_rows` has checked, and the tile at
            // r3, and writes only the one that is mutable. It restores r4 to r11, lr and the stack.
            unsafe {
                core::arch::asm!(
                    include_str!("shared.s"), include_str!($file), include_str!("tile.s"),
                    HALF = const $row / 2, $($($constant)+,)?
                    inout("r0") core::ptr::NonNull::from($bytes).cast::<u8>().as_ptr() => _,
                    in("r1") $stride,
                    in("r2") u32::from($swapped),
                    inout("r3") $tile => _,
                    out("r12") _,
                );
            }
        }
    };
}

#[inline(never)]
pub fn read_rgb565(bytes: &[u8], stride: usize, swapped: bool, tile: &mut Tile) {
    convert!("read_rgb565.s", 16, bytes, stride, swapped, tile.as_mut_ptr());
}

#[inline(never)]
pub fn read_rgb888(bytes: &[u8], stride: usize, swapped: bool, tile: &mut Tile) {
    convert!("read_rgb888.s", 24, bytes, stride, swapped, tile.as_mut_ptr());
}

#[inline(never)]
pub fn read_yuv(bytes: &[u8], stride: usize, swapped: bool, tile: &mut Tile) {
    convert!(
        "read_yuv.s", 16, bytes, stride, swapped, tile.as_mut_ptr(),
        RED_V = const YUV_WEIGHTS[0][1], GREEN_U = const YUV_WEIGHTS[1][0],
        GREEN_V = const YUV_WEIGHTS[1][1], BLUE_U = const YUV_WEIGHTS[2][0]
    );
}

#[inline(never)]
pub fn write_rgb565(tile: &Tile, bytes: &mut [u8], stride: usize, swapped: bool) {
    convert!("write_rgb565.s", 16, bytes, stride, swapped, tile.as_ptr());
}

#[inline(never)]
pub fn write_rgb888(tile: &Tile, bytes: &mut [u8], stride: usize, swapped: bool) {
    convert!("write_rgb888.s", 24, bytes, stride, swapped, tile.as_ptr());
}
