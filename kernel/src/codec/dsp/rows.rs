//! The rows of a colour tile in the caller's buffer, with one check for them all.

#![expect(unsafe_code, reason = "a check for each row would slow every conversion")]

use bytemuck::Pod;

use crate::codec::TILE;

/// Whether `bytes` hold a tile's rows of `T`, `stride` apart and aligned.
#[inline(always)]
pub fn has_rows<T>(bytes: &[u8], stride: usize) -> bool {
    stride <= usize::MAX / (2 * TILE)
        && (TILE - 1) * stride + size_of::<T>() <= bytes.len()
        && (bytes.as_ptr().addr() | stride).is_multiple_of(align_of::<T>())
}

/// A tile's rows, which begin `stride` apart in `bytes`. `None` if they are not there, or not aligned.
#[inline(always)]
pub fn rows<T: Pod>(bytes: &[u8], stride: usize) -> Option<impl Iterator<Item = &T>> {
    // SAFETY: `has_rows` has checked each row's place, and any bytes are a `T`.
    let row = move |y: usize| unsafe { &*bytes.as_ptr().add(y * stride).cast() };
    has_rows::<T>(bytes, stride).then(|| (0..TILE).map(row))
}
