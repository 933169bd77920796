//! Copying a grey tile out of a frame, and into one.

#![expect(unsafe_code, reason = "checking each tile's place would nearly double the cost")]

use bytemuck::{Pod, cast_mut, cast_ref};

use crate::codec::{Plane, TILE};
use crate::frame::GreyTile;

/// Whether to copy aligned words. Byte by byte, a microcontroller may take four times as long.
#[inline(always)]
fn in_words(start: *mut u8, stride: usize) -> bool {
    cfg!(target_os = "none") && (start.addr() | stride).is_multiple_of(align_of::<u32>())
}

/// Copies a tile to a plane.
#[inline(always)]
pub fn gather(tile: GreyTile<&[u8]>, plane: &mut Plane) {
    #[inline(always)]
    fn copy<Row: Pod>(start: *mut u8, stride: usize, plane: &mut [Row; TILE]) {
        for (y, row) in plane.iter_mut().enumerate() {
            // SAFETY: the tile has this row, which is aligned for the type that is chosen below.
            *row = unsafe { start.add(y * stride).cast::<Row>().read() };
        }
    }
    let (start, stride) = tile.rows();
    if in_words(start, stride) {
        copy::<[u32; 2]>(start, stride, cast_mut(plane));
        // This keeps the compiler from merging the two branches into the slower one.
        return core::hint::black_box(());
    }
    copy::<[u8; TILE]>(start, stride, cast_mut(plane));
}

/// Copies a plane to a tile.
#[inline(always)]
pub fn scatter(plane: &Plane, tile: GreyTile<&mut [u8]>) {
    #[inline(always)]
    fn copy<Row: Pod>(plane: &[Row; TILE], start: *mut u8, stride: usize) {
        for (y, &row) in plane.iter().enumerate() {
            // SAFETY: as in `gather`, and the buffer is mutable.
            unsafe { start.add(y * stride).cast::<Row>().write(row) };
        }
    }
    let (start, stride) = tile.rows();
    if in_words(start, stride) {
        copy::<[u32; 2]>(cast_ref(plane), start, stride);
        return core::hint::black_box(());
    }
    copy::<[u8; TILE]>(cast_ref(plane), start, stride);
}
