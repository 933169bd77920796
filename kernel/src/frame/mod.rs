//! Views of the caller's pixels.

pub(crate) mod format;
mod grey_tile;
mod layout;
mod rows;
mod unpack;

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
    unpack: Option<unpack::Unpack>,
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
            #[inline(always)]
            pub fn new(
                format: PixelFormat,
                data: $buffer,
                width: usize,
                height: usize,
            ) -> Result<Self, Error> {
                Self::view(format, Layout::new(format, data.len(), (width, height), None)?, data)
            }

            /// A frame whose rows begin `stride` bytes apart.
            #[inline(always)]
            pub fn with_stride(
                format: PixelFormat,
                data: $buffer,
                width: usize,
                height: usize,
                stride: usize,
            ) -> Result<Self, Error> {
                let layout = Layout::new(format, data.len(), (width, height), Some(stride))?;
                Self::view(format, layout, data)
            }

            /// The part of this frame whose top left pixel is (`x`, `y`).
            pub fn window(
                mut self,
                x: usize,
                y: usize,
                width: usize,
                height: usize,
            ) -> Result<Self, Error> {
                let (layout, start) = self.layout.window(x, y, width, height)?;
                (self.data, self.layout) = (self.data.$get(start..).unwrap_or_default(), layout);
                Ok(self)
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

            /// Fails unless the frame is `width` × `height`, with samples of at most 8 bits.
            pub(crate) fn expect_size(&self, width: u16, height: u16) -> Result<(), Error> {
                self.format().expect_shallow()?;
                self.expect_sides(width, height)
            }

            /// Fails unless the frame is `width` × `height`.
            pub(crate) fn expect_sides(&self, width: u16, height: u16) -> Result<(), Error> {
                let (actual, expected) = ((self.layout.width, self.layout.height), (width, height));
                if actual == expected { Ok(()) } else { Err(Error::FrameSize { actual, expected }) }
            }
        }
    };
}

view!(Frame, &'a [u8], get);
view!(FrameMut, &'a mut [u8], get_mut);

impl<'a> Frame<'a> {
    /// One black pixel.
    pub(crate) const BLACK_PIXEL: Self = match Layout::new(PixelFormat::Grey, 1, (1, 1), None) {
        Ok(layout) => Self { data: &[0], layout, unpack: None },
        Err(_) => panic!("one byte holds one grey pixel"),
    };

    /// It is inlined so that a constant `format` links only its own routine.
    #[inline(always)]
    fn view(format: PixelFormat, layout: Layout, data: &'a [u8]) -> Result<Self, Error> {
        Ok(Self { data, layout, unpack: unpack::routine(format) })
    }

    /// A frame in a format that pictures can be written in, which links no routine to unpack it.
    pub(crate) fn decoded(
        format: PixelFormat,
        data: &'a [u8],
        size: (usize, usize),
        stride: Option<usize>,
    ) -> Result<Self, Error> {
        Ok(Self { data, layout: Layout::new(format, data.len(), size, stride)?, unpack: None })
    }

    /// The bytes of row `y`, which is empty if there is no such row.
    pub fn row(&self, y: usize) -> &'a [u8] {
        let bytes = if y < self.height() { self.bytes_from(0, y) } else { &[] };
        bytes.get(..self.width() * self.pixel_bytes()).unwrap_or_default()
    }

    /// The buffer from pixel (`x`, `y`) on.
    #[inline(always)]
    pub(crate) fn bytes_from(&self, x: usize, y: usize) -> &'a [u8] {
        let (x, y) = self.layout.in_buffer(x, y);
        self.data.get(self.layout.offset(x, y)..).unwrap_or_default()
    }

    /// The same, if the frame has a whole tile there, and that does not split YUV pairs.
    #[inline(always)]
    pub(crate) fn tile(&self, x: usize, y: usize) -> Option<&'a [u8]> {
        self.data.get(self.layout.tile(x, y).filter(|_| !self.layout.splits_a_pair)?..)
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
    fn view(format: PixelFormat, layout: Layout, data: &'a mut [u8]) -> Result<Self, Error> {
        if format.pairs_columns() {
            return Err(Error::OutputFormat(format));
        }
        Ok(Self { data, layout })
    }

    /// The same pixels, to read.
    pub(crate) fn as_frame(&self) -> Frame<'_> {
        Frame { data: self.data, layout: self.layout, unpack: None }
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

    fn pixel(frame: &Frame<'_>, x: usize, y: usize) -> [u8; 3] {
        let mut pixel = [[0; 3]];
        frame.read_rgb(x, y, &mut pixel);
        pixel[0]
    }

    #[test]
    fn limited_range_reaches_black_and_white() {
        let cases: [(_, &[u8]); 3] = [
            (YuyvLimited, &[16, 128, 235, 128]),
            (UyvyLimited, &[128, 16, 128, 235]),
            (Nv12Limited, &[16, 235, 128, 128]),
        ];
        for (format, bytes) in cases {
            let (frame, mut luma) = (Frame::new(format, bytes, 2, 1).unwrap(), [9; 2]);
            frame.read_grey(0, 0, &mut luma);
            assert_eq!(
                (luma, pixel(&frame, 0, 0), pixel(&frame, 1, 0)),
                ([0, 255], [0; 3], [255; 3])
            );
        }
    }

    #[test]
    fn a_cell_s_pixels_share_its_colour() {
        // Red is Y 76, U 85, V 255 in full range, and Y 81, U 90, V 240 in limited range.
        let cases: [(_, &[u8], [u8; 3]); 6] = [
            (Nv12, &[76, 76, 76, 76, 85, 255], [255, 0, 0]),
            (Nv12Limited, &[81, 81, 81, 81, 90, 240], [255, 0, 0]),
            (BayerRggb, &[200, 100, 100, 10], [200, 100, 10]),
            (BayerGrbg, &[100, 200, 10, 100], [200, 100, 10]),
            (BayerGbrg, &[100, 10, 200, 100], [200, 100, 10]),
            (BayerBggr, &[10, 100, 100, 200], [200, 100, 10]),
        ];
        for (format, bytes, colour) in cases {
            assert_eq!(format.frame_bytes(2, 2), bytes.len());
            assert!(Frame::new(format, &bytes[1..], 2, 2).is_err());
            let frame = Frame::new(format, bytes, 2, 2).unwrap();
            for pixel in (0..4).map(|at| pixel(&frame, at % 2, at / 2)) {
                assert!(pixel.iter().zip(colour).all(|(a, b)| a.abs_diff(b) <= 1), "{format:?}");
            }
        }
    }

    #[test]
    fn a_window_of_a_window_has_the_frame_s_pixels() {
        let bytes: [u8; 96] = core::array::from_fn(|at| (at * at) as u8);
        for format in [Grey, Rgb565Le, Bgr888, Yuyv, UyvyLimited, Nv12, BayerGrbg] {
            let frame = Frame::new(format, &bytes, 8, 4).unwrap();
            for [outer, inner] in [[0, 1], [1, 0], [1, 1], [3, 2]] {
                let window = frame.window(outer, 1, 5, 3).unwrap().window(inner, 1, 3, 2).unwrap();
                for (x, y) in [(0, 0), (1, 0), (2, 1)] {
                    assert_eq!(pixel(&window, x, y), pixel(&frame, outer + inner + x, 2 + y));
                }
            }
        }
    }
}
