//! Where a view's pixels are in its buffer.

use super::PixelFormat;
use crate::{Error, Size};

/// The buffer is known to hold every pixel.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    pub format: PixelFormat,
    /// The format's, which saves each tile a look-up.
    pub pixel_bytes: u8,
    /// The view's first column in the buffer's rows. YUV pairs are counted from the row's start.
    pub left: u16,
    pub width: u16,
    pub height: u16,
    pub stride: usize,
}

impl Layout {
    /// With no `stride`, rows follow one another without a gap.
    pub const fn new(
        format: PixelFormat,
        len: usize,
        (width, height): (usize, usize),
        stride: Option<usize>,
    ) -> Result<Self, Error> {
        if let Err(error) = Size::new(width, height, false) {
            return Err(error);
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
        let (pixel_bytes, width, height) =
            (format.pixel_bytes() as u8, width as u16, height as u16);
        Ok(Self { format, pixel_bytes, left: 0, width, height, stride })
    }

    /// The layout of a window, and the offset of its first row.
    pub fn window(self, x: usize, y: usize, w: usize, h: usize) -> Result<(Self, usize), Error> {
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
    pub fn offset(&self, x: usize, y: usize) -> usize {
        y * self.stride + (usize::from(self.left) + x) * usize::from(self.pixel_bytes)
    }
}
