//! From the coded picture to the places of its tiles, and blank pixels around them.

use super::View;
use crate::codec::TILE;
use crate::{Frame, PixelFormat, rolled};

/// Is given pixels, and the place of the first.
type Draw<'d> = &'d mut dyn FnMut(usize, usize, Frame<'_>);

impl View<'_> {
    /// Passes on a rectangle of the coded picture, of at most 8×8, cut where its tiles part. For a
    /// 16-bit `format`, the `pixels` are grey levels and become counts; otherwise they have it.
    #[doc(hidden)]
    #[inline(never)]
    pub fn place(
        &self,
        x: usize,
        y: usize,
        pixels: Frame<'_>,
        format: PixelFormat,
        draw: Draw<'_>,
    ) {
        let mut buffer = [[[0; 2]; TILE]; TILE];
        let mut pixels = pixels;
        if let Some(range) = self.range.filter(|_| format.is_deep()) {
            for (row, out) in rolled(buffer.iter_mut().enumerate()) {
                for (out, &level) in out.iter_mut().zip(pixels.row(row)) {
                    *out = format.count_bytes(range.count(level) as u16);
                }
            }
            let (bytes, size) =
                (buffer.as_flattened().as_flattened(), (pixels.width(), pixels.height()));
            let Ok(counts) = Frame::decoded(format, bytes, size, Some(2 * TILE)) else { return };
            pixels = counts;
        }

        // The start and the length of the part in the first tile, and of the rest.
        let cut = |at: usize, len: usize| {
            let first = len.min(TILE - at % TILE);
            [(0, first), (first, len - first)]
        };
        for (top, height) in rolled(cut(y, pixels.height())) {
            for (left, width) in rolled(cut(x, pixels.width())) {
                let (x, y) = (x + left, y + top);
                let Some((column, row)) = self.locate(x / TILE, y / TILE) else { continue };
                let (x, y) = (column * TILE + x % TILE, row * TILE + y % TILE);
                let (width, height) = self.clip(x, y, width, height);
                if let Ok(part) = pixels.window(left, top, width, height) {
                    draw(x, y, part);
                }
            }
        }
    }

    /// Draws each tile that is in no region: black, or the lowest count that 16 bits hold.
    #[doc(hidden)]
    #[inline(never)]
    pub fn blank(&self, format: PixelFormat, draw: Draw<'_>) {
        let signed = format.is_deep() && self.range.is_some_and(|range| range.is_signed());
        let word = format.count_bytes(if signed { i16::MIN.cast_unsigned() } else { 0 });
        let (buffer, size) = ([word; 3 * TILE * TILE / 2], self.picture_size());
        for y in rolled(0..size.rows()).map(|row| row * TILE) {
            for x in rolled(0..size.columns()).map(|column| column * TILE) {
                let size = self.clip(x, y, TILE, TILE);
                if !self.shows(x, y)
                    && let Ok(tile) = Frame::decoded(format, buffer.as_flattened(), size, None)
                {
                    draw(x, y, tile);
                }
            }
        }
    }

    /// The size of the part of a rectangle that is within the picture.
    pub(super) fn clip(&self, x: usize, y: usize, width: usize, height: usize) -> (usize, usize) {
        let size = self.picture_size();
        let left = |side: u16, at: usize| usize::from(side).saturating_sub(at);
        (width.min(left(size.width, x)), height.min(left(size.height, y)))
    }
}
