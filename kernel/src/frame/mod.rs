//! Views of the caller's pixels.

pub(crate) mod format;

use format::{from_rgb565, from_yuv, luma, to_rgb565};

use crate::Error;
pub use format::PixelFormat;

/// The longest side of a picture, in pixels.
pub const MAX_SIDE: usize = 8192;

/// Where a view's pixels are in its buffer. The buffer is known to hold them all.
#[derive(Clone, Copy, Debug)]
struct Layout {
    format: PixelFormat,
    /// The view's first column in the buffer's rows. YUV pairs are counted from the row's start.
    left: u16,
    width: u16,
    height: u16,
    stride: usize,
}

impl Layout {
    const fn new(
        format: PixelFormat,
        len: usize,
        (width, height): (usize, usize),
        stride: Option<usize>,
    ) -> Result<Self, Error> {
        if width == 0 || height == 0 || width > MAX_SIDE || height > MAX_SIDE {
            return Err(Error::Dimensions { width, height });
        }
        let row = format.row_bytes(width);
        let stride = if let Some(stride) = stride { stride } else { row };
        if stride < row {
            return Err(Error::Stride { stride, needed: row });
        }
        let needed = stride.saturating_mul(height - 1).saturating_add(row);
        if len < needed {
            return Err(Error::FrameTooShort { len, needed });
        }
        Ok(Self { format, left: 0, width: width as u16, height: height as u16, stride })
    }

    /// The layout of a window, and the offset of its first row.
    fn window(self, x: usize, y: usize, w: usize, h: usize) -> Result<(Self, usize), Error> {
        let (width, height) = (usize::from(self.width), usize::from(self.height));
        if w == 0 || h == 0 {
            return Err(Error::Dimensions { width: w, height: h });
        }
        if x.saturating_add(w) > width || y.saturating_add(h) > height {
            return Err(Error::Window { width, height });
        }
        let window = Self { left: self.left + x as u16, width: w as u16, height: h as u16, ..self };
        Ok((window, y * self.stride))
    }

    #[inline(always)]
    fn offset(&self, x: usize, y: usize) -> usize {
        y * self.stride + (usize::from(self.left) + x) * self.format.pixel_bytes()
    }
}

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
        bytes.get(..self.width() * self.format().pixel_bytes()).unwrap_or_default()
    }

    /// Fills `out` with the luma of row `y`, from column `x` on. The caller keeps within the row.
    pub fn read_grey(&self, x: usize, y: usize, out: &mut [u8]) {
        let bytes = self.bytes_from(x, y);
        match self.format() {
            PixelFormat::Grey => convert(bytes, out, |[grey]| grey),
            PixelFormat::Yuyv => convert(bytes, out, |[y, _]| y),
            PixelFormat::Uyvy => convert(bytes, out, |[_, y]| y),
            _ => (x..).zip(out).for_each(|(x, out)| *out = luma(self.pixel(x, y))),
        }
    }

    /// Fills `out` with the colours of row `y`, from column `x` on. The caller keeps within the row.
    pub fn read_rgb(&self, x: usize, y: usize, out: &mut [[u8; 3]]) {
        match self.format() {
            PixelFormat::Rgb888 => convert(self.bytes_from(x, y), out, |rgb| rgb),
            _ => (x..).zip(out).for_each(|(x, out)| *out = self.pixel(x, y)),
        }
    }

    /// The colour of one pixel.
    #[inline]
    pub(crate) fn pixel(&self, x: usize, y: usize) -> [u8; 3] {
        let second = usize::from(self.format().is_yuv()) & (usize::from(self.layout.left) + x);
        let bytes = self.data.get(self.layout.offset(x, y) - 2 * second..).unwrap_or_default();
        match (self.format(), bytes) {
            (PixelFormat::Grey, &[grey, ..]) => [grey; 3],
            (PixelFormat::Rgb888, &[r, g, b, ..]) | (PixelFormat::Bgr888, &[b, g, r, ..]) => {
                [r, g, b]
            }
            (PixelFormat::Rgb565Be, &[high, low, ..])
            | (PixelFormat::Rgb565Le, &[low, high, ..]) => {
                from_rgb565(u16::from_be_bytes([high, low]))
            }
            (PixelFormat::Yuyv, &[y0, u, y1, v, ..]) | (PixelFormat::Uyvy, &[u, y0, v, y1, ..]) => {
                from_yuv(if second == 0 { y0 } else { y1 }, u, v)
            }
            _ => [0; 3],
        }
    }

    /// False for a YUV window that begins at the second pixel of a pair.
    pub(crate) fn starts_a_pair(&self) -> bool {
        !self.format().is_yuv() || self.layout.left.is_multiple_of(2)
    }

    /// The buffer from pixel (`x`, `y`) on.
    #[inline(always)]
    pub(crate) fn bytes_from(&self, x: usize, y: usize) -> &'a [u8] {
        self.data.get(self.layout.offset(x, y)..).unwrap_or_default()
    }
}

#[inline(always)]
fn convert<const N: usize, T>(bytes: &[u8], out: &mut [T], to: impl Fn([u8; N]) -> T) {
    for (out, &pixel) in out.iter_mut().zip(bytes.as_chunks().0) {
        *out = to(pixel);
    }
}

impl<'a> FrameMut<'a> {
    fn view(layout: Layout, data: &'a mut [u8]) -> Result<Self, Error> {
        if layout.format.is_yuv() {
            return Err(Error::OutputFormat(layout.format));
        }
        Ok(Self { data, layout })
    }

    /// Writes grey pixels into row `y`, from column `x` on. The caller keeps within the row.
    pub(crate) fn write_grey(&mut self, x: usize, y: usize, pixels: &[u8]) {
        let (format, mut out) = (self.format(), self.bytes_from(x, y));
        if format == PixelFormat::Grey {
            return crate::rolled(out.iter_mut().zip(pixels)).for_each(|(out, grey)| *out = *grey);
        }
        for &grey in crate::rolled(pixels) {
            let rgb565 = to_rgb565([grey; 3]);
            match (out.split_off_mut(..format.pixel_bytes()), format) {
                (Some([high, low]), PixelFormat::Rgb565Be) | (Some([low, high]), _) => {
                    [*high, *low] = rgb565.to_be_bytes();
                }
                (Some([r, g, b]), _) => [*r, *g, *b] = [grey; 3],
                _ => return,
            }
        }
    }

    /// The same pixels, to read.
    pub fn as_frame(&self) -> Frame<'_> {
        Frame { data: self.data, layout: self.layout }
    }

    /// The buffer from pixel (`x`, `y`) on.
    #[inline(always)]
    pub(crate) fn bytes_from(&mut self, x: usize, y: usize) -> &mut [u8] {
        self.data.get_mut(self.layout.offset(x, y)..).unwrap_or_default()
    }
}
