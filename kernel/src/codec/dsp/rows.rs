//! The rows of a tile in the caller's buffer, with one check for them all.

#![expect(unsafe_code, reason = "a check for each row would double the cost of copying a tile")]

use bytemuck::Pod;

use crate::codec::TILE;

/// Whether `bytes` hold a tile's rows of `T`, `stride` apart, aligned and not overlapping.
#[inline(always)]
pub fn hold<T>(bytes: &[u8], stride: usize) -> bool {
    (size_of::<T>()..=usize::MAX / TILE).contains(&stride)
        && (TILE - 1) * stride + size_of::<T>() <= bytes.len()
        && (bytes.as_ptr().addr() | stride).is_multiple_of(align_of::<T>())
}

/// A tile's rows, which begin `stride` apart in `bytes`. `None` if they are not there, or not aligned.
#[inline(always)]
pub fn rows<T: Pod>(bytes: &[u8], stride: usize) -> Option<impl Iterator<Item = &T>> {
    // SAFETY: `hold` has checked each row's place, and any bytes are a `T`.
    let row = move |y: usize| unsafe { &*bytes.as_ptr().add(y * stride).cast() };
    hold::<T>(bytes, stride).then(|| (0..TILE).map(row))
}

/// The same, to write.
#[inline(always)]
pub fn rows_mut<T: Pod>(bytes: &mut [u8], stride: usize) -> Option<impl Iterator<Item = &mut T>> {
    let (held, start) = (hold::<T>(bytes, stride), bytes.as_mut_ptr());
    // SAFETY: as above, and each row is given out once.
    let row = move |y: usize| unsafe { &mut *start.add(y * stride).cast() };
    held.then(|| (0..TILE).map(row))
}
