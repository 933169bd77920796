//! From the sensor's frame to the tiles of the coded picture.

use super::{MAX_SCALE, View};
use crate::codec::TILE;
use crate::{Error, Frame, PixelFormat, rolled};

/// Room for the pixels of one tile.
pub type TileBuffer = [u8; 3 * TILE * TILE];

/// The most pixels of the frame across one tile.
const SPAN: usize = TILE * MAX_SCALE as usize;

impl View<'_> {
    /// The pixels of a coded tile, as a frame of 8×8, or of less at the picture's edge. It is a
    /// window of `frame` if they need no converting. A spare tile is one mid-grey pixel.
    ///
    /// `frame` is the whole frame, or else the strip of it that holds the tile.
    #[doc(hidden)]
    #[inline(never)]
    pub fn tile<'f>(
        &self,
        frame: &Frame<'f>,
        column: usize,
        row: usize,
        buffer: &'f mut TileBuffer,
    ) -> Frame<'f> {
        let Some((column, row)) = self.locate(column, row) else { return Frame::GREY_PIXEL };
        let (x, y) = (column * TILE, row * TILE);
        let (width, height) = self.clip(x, y, TILE, TILE);
        let y = if self.is_whole(frame) { y } else { 0 };
        let tile = if self.scale == 1 && !frame.format().is_deep() {
            frame.window(x, y, width, height)
        } else {
            let colour = self.frame.colour && !frame.format().is_deep();
            let (format, channels) =
                if colour { (PixelFormat::Rgb888, 3) } else { (PixelFormat::Grey, 1) };
            for (y, out) in rolled((y..y + height).zip(buffer.as_chunks_mut::<{ 3 * TILE }>().0)) {
                self.read_row(frame, (x, y), width, channels, out);
            }
            Frame::with_stride(format, buffer, width, height, 3 * TILE)
        };
        // Only a tile outside the picture can fail, and `parse` allows none.
        tile.unwrap_or(Frame::GREY_PIXEL)
    }

    /// Whether `frame` is all of the sensor's frame, and not a strip of it.
    pub(crate) fn is_whole(&self, frame: &Frame<'_>) -> bool {
        frame.height() == usize::from(self.frame.height)
    }

    /// Refuses 16-bit counts unless there is a range for them.
    pub(crate) const fn expect_format(&self, format: PixelFormat) -> Result<(), Error> {
        if self.range.is_some() { Ok(()) } else { format.expect_shallow() }
    }

    /// Fills the start of `out` with `width` pixels of the picture, from (`x`, `y`) on.
    #[inline(always)]
    fn read_row(
        &self,
        frame: &Frame<'_>,
        (x, y): (usize, usize),
        width: usize,
        channels: usize,
        out: &mut [u8; 3 * TILE],
    ) {
        let scale = usize::from(self.scale);
        // Each column's sum over `scale` rows.
        let (mut sums, mut line) = ([0_u16; 3 * SPAN], [0; 3 * SPAN]);
        let Some(line) = line.get_mut(..width * scale * channels) else { return };
        for y in rolled(y * scale..(y + 1) * scale) {
            match self.range.filter(|_| frame.format().is_deep()) {
                Some(range) => frame.read_counts(x * scale, y, range, line),
                None if channels == 1 => frame.read_grey(x * scale, y, line),
                None => frame.read_rgb(x * scale, y, line.as_chunks_mut().0),
            }
            sums.iter_mut().zip(&*line).for_each(|(sum, &sample)| *sum += u16::from(sample));
        }
        // 2¹⁶ / scale², which is close enough that every mean is rounded to the nearest.
        let share = [65536, 16384, 7282, 4096][scale.wrapping_sub(1) % 4];
        for channel in rolled(0..channels) {
            let mut from = channel;
            for pixel in rolled(0..width) {
                let mut sum = 0;
                for _ in 0..scale {
                    sum += sums.get(from).map_or(0, |&sum| u32::from(sum));
                    from += channels;
                }
                if let Some(out) = out.get_mut(pixel * channels + channel) {
                    *out = ((sum * share + 0x8000) >> 16) as u8;
                }
            }
        }
    }
}
