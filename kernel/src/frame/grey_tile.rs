//! Proof that a buffer holds a tile's rows, so that copying them needs no check.

use core::marker::PhantomData;

/// Eight rows of eight bytes, within a `Buffer` that is borrowed for as long as this lasts.
pub struct GreyTile<Buffer> {
    start: *mut u8,
    stride: usize,
    buffer: PhantomData<Buffer>,
}

impl<Buffer> GreyTile<Buffer> {
    /// The tile that starts `offset` bytes into `buffer`.
    ///
    /// # Safety
    ///
    /// From there, eight rows of eight bytes that are `stride` apart lie within one buffer, and that
    /// buffer is borrowed as `Buffer` for as long as the tile lasts.
    #[expect(unsafe_code, reason = "safe functions read and write through the tile")]
    #[inline(always)]
    pub(super) unsafe fn at(buffer: *mut u8, offset: usize, stride: usize) -> Self {
        Self { start: buffer.wrapping_add(offset), stride, buffer: PhantomData }
    }

    /// The first row, and the bytes from each row to the next.
    #[inline(always)]
    pub fn rows(self) -> (*mut u8, usize) {
        (self.start, self.stride)
    }
}
