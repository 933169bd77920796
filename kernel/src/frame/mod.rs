//! Views of the caller's pixels.

pub(crate) mod format;
mod grey_tile;
mod layout;
mod rows;

use crate::Error;
pub use format::PixelFormat;
pub(crate) use grey_tile::GreyTile;
use layout::Layout;
pub(crate) use rows::copy;

/// The longest side of a picture, in pixels.
pub const MAX_SIDE: usize = 8192;

/// A picture to read, in the caller's buffer. The buffer needs no alignment.
///
/// ```
/// use tpca::{Frame, PixelFormat};
///
/// let buffer = [0; 320 * 240 * 2];
/// let dial = Frame::new(PixelFormat::Rgb565Be, &buffer, 320, 240)?.window(100, 60, 96, 96)?;
/// assert_eq!(dial.width(), 96);
/// # Ok::<(), tpca::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    data: &'a [u8],
    layout: Layout,
}

/// A picture to write, in the caller's buffer. The buffer needs no alignment.
#[derive(Debug)]
pub struct FrameMut<'a> {
    data: &'a mut [u8],
    layout: Layout,
}

/// The constructors and accessors that the two views have in common.
macro_rules! view {
    ($view:ident, $buffer:ty, $get:ident) => {
        impl<'a> $view<'a> {
            /// A frame whose rows follow one another without a gap.
            pub fn new(
                format: PixelFormat,
                data: $buffer,
                width: usize,
                height: usize,
            ) -> Result<Self, Error> {
                Self::view(Layout::new(format, data.len(), (width, height), None)?, data)
            }

            /// A frame whose rows begin `stride` bytes apart.
            pub fn with_stride(
                format: PixelFormat,
                data: $buffer,
                width: usize,
                height: usize,
                stride: usize,
            ) -> Result<Self, Error> {
                Self::view(Layout::new(format, data.len(), (width, height), Some(stride))?, data)
            }

            /// The part of this frame whose top left pixel is (`x`, `y`).
            pub fn window(
                self,
                x: usize,
                y: usize,
                width: usize,
                height: usize,
            ) -> Result<Self, Error> {
                let (layout, start) = self.layout.window(x, y, width, height)?;
                Ok(Self { data: self.data.$get(start..).unwrap_or_default(), layout })
            }

            /// The layout of the pixels.
            pub const fn format(&self) -> PixelFormat {
                self.layout.format
            }

            /// Pixels across.
            pub const fn width(&self) -> usize {
                self.layout.width as usize
            }

            /// Pixels down.
            pub const fn height(&self) -> usize {
                self.layout.height as usize
            }

            /// The bytes from one pixel to the next.
            pub(crate) const fn pixel_bytes(&self) -> usize {
                self.layout.pixel_bytes as usize
            }

            /// The bytes from one row to the next.
            pub(crate) const fn stride(&self) -> usize {
                self.layout.stride
            }

            /// Fails unless the frame is `width` × `height`.
            pub(crate) fn expect_size(&self, width: u16, height: u16) -> Result<(), Error> {
                let (actual, expected) = ((self.layout.width, self.layout.height), (width, height));
                if actual == expected { Ok(()) } else { Err(Error::FrameSize { actual, expected }) }
            }
        }
    };
}

view!(Frame, &'a [u8], get);
view!(FrameMut, &'a mut [u8], get_mut);

impl<'a> Frame<'a> {
    fn view(layout: Layout, data: &'a [u8]) -> Result<Self, Error> {
        Ok(Self { data, layout })
    }

    /// The bytes of row `y`, which is empty if there is no such row.
    pub fn row(&self, y: usize) -> &'a [u8] {
        let bytes = if y < self.height() { self.bytes_from(0, y) } else { &[] };
        bytes.get(..self.width() * self.pixel_bytes()).unwrap_or_default()
    }

    /// The buffer from pixel (`x`, `y`) on.
    #[inline(always)]
    fn bytes_from(&self, x: usize, y: usize) -> &'a [u8] {
        let x = x + usize::from(self.layout.splits_a_pair);
        self.data.get(self.layout.offset(x, y)..).unwrap_or_default()
    }

    /// The same, if the frame has a whole tile there, and that does not split YUV pairs.
    #[inline(always)]
    pub(crate) fn tile(&self, x: usize, y: usize) -> Option<&'a [u8]> {
        let splits_a_pair = self.format().is_yuv() && self.layout.splits_a_pair;
        self.data.get(self.layout.tile(x, y).filter(|_| !splits_a_pair)?..)
    }

    /// The tile whose top left pixel is (`x`, `y`), if it is whole and grey.
    #[inline(always)]
    pub(crate) fn grey_tile(&self, x: usize, y: usize) -> Option<GreyTile<&[u8]>> {
        let offset = self.layout.grey_tile(x, y)?;
        // SAFETY: the layout has this whole tile, and the buffer has every pixel of the layout.
        #[expect(unsafe_code, reason = "checking each row would nearly double the cost of a copy")]
        Some(unsafe { GreyTile::at(self.data.as_ptr().cast_mut(), offset, self.stride()) })
    }
}

impl<'a> FrameMut<'a> {
    fn view(layout: Layout, data: &'a mut [u8]) -> Result<Self, Error> {
        if layout.format.is_yuv() {
            return Err(Error::OutputFormat(layout.format));
        }
        Ok(Self { data, layout })
    }

    /// The same pixels, to read.
    pub(crate) fn as_frame(&self) -> Frame<'_> {
        Frame { data: self.data, layout: self.layout }
    }

    /// The buffer from pixel (`x`, `y`) on.
    #[inline(always)]
    fn bytes_from(&mut self, x: usize, y: usize) -> &mut [u8] {
        self.data.get_mut(self.layout.offset(x, y)..).unwrap_or_default()
    }

    /// The same, if the frame has a whole tile there.
    #[inline(always)]
    pub(crate) fn tile(&mut self, x: usize, y: usize) -> Option<&mut [u8]> {
        self.data.get_mut(self.layout.tile(x, y)?..)
    }

    /// The tile whose top left pixel is (`x`, `y`), if it is whole and grey.
    #[inline(always)]
    pub(crate) fn grey_tile(&mut self, x: usize, y: usize) -> Option<GreyTile<&mut [u8]>> {
        let offset = self.layout.grey_tile(x, y)?;
        // SAFETY: the layout has this whole tile, and the buffer has every pixel of the layout.
        #[expect(unsafe_code, reason = "checking each row would nearly double the cost of a copy")]
        Some(unsafe { GreyTile::at(self.data.as_mut_ptr(), offset, self.stride()) })
    }
}

#[cfg(test)]
mod tests {
    use super::PixelFormat::*;
    use super::*;

    #[test]
    fn a_window_of_a_window_has_the_frame_s_pixels() {
        let bytes: [u8; 96] = core::array::from_fn(|at| (at * at) as u8);
        for format in [Grey, Rgb565Le, Bgr888, Yuyv, Uyvy] {
            let frame = Frame::new(format, &bytes, 8, 4).unwrap();
            for [outer, inner] in [[0, 1], [1, 0], [1, 1], [3, 2]] {
                let window = frame.window(outer, 1, 5, 3).unwrap().window(inner, 1, 3, 2).unwrap();
                for (x, y) in [(0, 0), (1, 0), (2, 1)] {
                    assert_eq!(window.pixel(x, y), frame.pixel(outer + inner + x, 2 + y));
                }
            }
        }
    }
}
