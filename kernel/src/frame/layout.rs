//! Where a frame's pixels are in its buffer.

use super::PixelFormat;
use crate::codec::TILE;
use crate::{Error, Size};

/// The buffer is known to hold every pixel, and [`super::GreyTile`] relies on it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    pub format: PixelFormat,
    /// The format's, which saves each tile a look-up.
    pub pixel_bytes: u8,
    /// The buffer begins at the first pixel, or at the pair of pixels of which that is the second.
    pub splits_a_pair: bool,
    /// The same for a pair of rows.
    splits_rows: bool,
    pub width: u16,
    pub height: u16,
    /// In how many columns, and in how many rows, a whole tile can begin.
    corners: [usize; 2],
    pub stride: usize,
    /// The row of the buffer in which NV12's chroma begins.
    pub chroma_row: u16,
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
        let needed = stride.saturating_mul(format.rows(height) - 1).saturating_add(row);
        if len < needed {
            return Err(Error::FrameTooShort { len, needed });
        }
        let (pixel_bytes, width, height) =
            (format.pixel_bytes() as u8, width as u16, height as u16);
        Ok(Self {
            format,
            pixel_bytes,
            splits_a_pair: false,
            splits_rows: false,
            width,
            height,
            corners: corners(width, height),
            stride,
            chroma_row: height,
        })
    }

    /// The layout of a window, and the offset at which its buffer begins.
    pub fn window(self, x: usize, y: usize, w: usize, h: usize) -> Result<(Self, usize), Error> {
        let (width, height) = (usize::from(self.width), usize::from(self.height));
        if w == 0 || h == 0 {
            return Err(Error::Dimensions { width: w, height: h });
        }
        if x.saturating_add(w) > width || y.saturating_add(h) > height {
            return Err(Error::Window { width, height });
        }
        let ((x, y), width, height) = (self.in_buffer(x, y), w as u16, h as u16);
        let splits_a_pair = self.format.pairs_columns() && x % 2 == 1;
        let splits_rows = self.format.pairs_rows() && y % 2 == 1;
        let start = self.offset(x - usize::from(splits_a_pair), y - usize::from(splits_rows));
        // The buffer's start moves down twice as many rows as the chroma's.
        let chroma_row = self.chroma_row.wrapping_sub((y / 2) as u16);
        let corners = corners(width, height);
        Ok((Self { splits_a_pair, splits_rows, width, height, corners, chroma_row, ..self }, start))
    }

    /// A pixel's column and row, counted from the start of the buffer.
    #[inline(always)]
    pub fn in_buffer(&self, x: usize, y: usize) -> (usize, usize) {
        (x + usize::from(self.splits_a_pair), y + usize::from(self.splits_rows))
    }

    /// The offset of the tile whose top left pixel is (`x`, `y`), if all of it is in the frame.
    #[inline(always)]
    pub fn tile(&self, x: usize, y: usize) -> Option<usize> {
        let [across, down] = self.corners;
        (x < across && y < down).then(|| self.offset(x, y))
    }

    /// The same, if the frame is grey.
    #[inline(always)]
    pub fn grey_tile(&self, x: usize, y: usize) -> Option<usize> {
        let [across, down] = self.corners;
        if self.format != PixelFormat::Grey || x >= across || y >= down {
            return None;
        }
        Some(y * self.stride + x)
    }

    /// Where the buffer has its pixel (`x`, `y`).
    #[inline(always)]
    pub fn offset(&self, x: usize, y: usize) -> usize {
        y * self.stride + x * usize::from(self.pixel_bytes)
    }
}

const fn corners(width: u16, height: u16) -> [usize; 2] {
    [(width as usize).saturating_sub(TILE - 1), (height as usize).saturating_sub(TILE - 1)]
}
