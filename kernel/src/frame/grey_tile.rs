//! Proof that a buffer holds a tile's rows, so that copying them needs no check.

use core::marker::PhantomData;

/// Eight rows of eight bytes, within a `Buffer` that is borrowed for as long as this lasts.
pub struct GreyTile<Buffer> {
    start: *mut u8,
    stride: usize,
    buffer: PhantomData<Buffer>,
}

impl<Buffer> GreyTile<Buffer> {
    /// For a frame, whose layout shows that the rows are there. Unsafe code relies on that.
    #[inline(always)]
    pub(super) fn at(buffer: *mut u8, offset: usize, stride: usize) -> Self {
        Self { start: buffer.wrapping_add(offset), stride, buffer: PhantomData }
    }

    /// The first row, and the bytes from each row to the next.
    #[inline(always)]
    pub fn rows(self) -> (*mut u8, usize) {
        (self.start, self.stride)
    }
}
