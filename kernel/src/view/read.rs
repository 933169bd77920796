//! From the sensor's frame to the tiles of the coded picture.

use core::hint::black_box;

use super::{MAX_SCALE, View};
use crate::codec::TILE;
use crate::frame::format::from_rgb565;
use crate::{Error, Frame, PixelFormat, rolled};

/// Room for the pixels of one tile.
pub type TileBuffer = [u8; 3 * TILE * TILE];

/// The most pixels of the frame across one tile.
const SPAN: usize = TILE * MAX_SCALE as usize;

impl View<'_> {
    /// The pixels of a coded tile, as a frame of 8×8, or of less at the picture's edge. It is a
    /// window of `frame` if they need no converting. A spare tile is one black pixel,
    /// which no change of light moves.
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
        let Some((column, row)) = self.locate(column, row) else { return Frame::BLACK_PIXEL };
        let (x, y) = (column * TILE, row * TILE);
        let (width, height) = self.clip(x, y, TILE, TILE);
        let y = if self.is_whole(frame) { y } else { 0 };
        let tile = if self.scale == 1 && !frame.format().is_deep() {
            frame.window(x, y, width, height)
        } else {
            let colour = self.frame.colour && !frame.format().is_deep();
            for (y, out) in rolled((y..y + height).zip(buffer.as_chunks_mut::<{ 3 * TILE }>().0)) {
                match colour {
                    true => self.read_rgb(frame, (x, y), width, out),
                    false => self.read_grey(frame, (x, y), width, out),
                }
            }
            let format = if colour { PixelFormat::Rgb888 } else { PixelFormat::Grey };
            Frame::with_stride(format, buffer, width, height, 3 * TILE)
        };
        // Only a tile outside the picture can fail, and `parse` allows none.
        tile.unwrap_or(Frame::BLACK_PIXEL)
    }

    /// Whether `frame` is all of the sensor's frame, and not a strip of it.
    pub(crate) fn is_whole(&self, frame: &Frame<'_>) -> bool {
        frame.height() == usize::from(self.frame.height)
    }

    /// Refuses 16-bit counts unless there is a range for them.
    pub(crate) const fn expect_format(&self, format: PixelFormat) -> Result<(), Error> {
        if self.range.is_some() { Ok(()) } else { format.expect_shallow() }
    }

    /// Fills the start of `out` with `width` pixels of the picture, from (`x`, `y`) on, in grey.
    #[inline(never)]
    fn read_grey(&self, frame: &Frame<'_>, (x, y): (usize, usize), width: usize, out: &mut [u8]) {
        let (scale, mut sums, mut line) = (usize::from(self.scale), [[0]; TILE], [0; SPAN]);
        let Some(line) = line.get_mut(..width * scale) else { return };
        for y in rolled(y * scale..(y + 1) * scale) {
            match self.range.filter(|_| frame.format().is_deep()) {
                Some(range) => frame.read_counts(x * scale, y, range, line),
                None => frame.read_grey(x * scale, y, line),
            }
            add(&mut sums, scale, line, |&grey| grey);
        }
        divide(sums.as_flattened(), scale, out);
    }

    /// The same in RGB.
    #[inline(never)]
    fn read_rgb(&self, frame: &Frame<'_>, (x, y): (usize, usize), width: usize, out: &mut [u8]) {
        use PixelFormat::*;
        let (scale, mut all, mut line) = (usize::from(self.scale), [[0; 3]; TILE], [[0; 3]; SPAN]);
        let (Some(sums), Some(line)) = (all.get_mut(..width), line.get_mut(..width * scale)) else {
            return;
        };
        let format = frame.format();
        for y in rolled(y * scale..(y + 1) * scale) {
            let mut bytes = frame.bytes_from(x * scale, y);
            match format {
                Rgb565Be => add(sums, scale, bytes, |&pixel| from_rgb565(pixel)),
                Rgb565Le => add(sums, scale, bytes, |&[low, high]| from_rgb565([high, low])),
                _ => {
                    if !matches!(format, Rgb888 | Bgr888) {
                        frame.read_rgb(x * scale, y, line);
                        bytes = line.as_flattened();
                    }
                    add(sums, scale, bytes, |&pixel| pixel);
                }
            }
        }
        if format == Bgr888 {
            rolled(sums).for_each(|pixel| pixel.swap(0, 2));
        }
        divide(all.as_flattened(), scale, out);
    }
}

/// Adds `scale` pixels of `N` bytes to each of `sums`. Sixteen samples fit in 16 bits.
#[inline(never)]
fn add<const N: usize, const CHANNELS: usize>(
    sums: &mut [[u16; CHANNELS]],
    scale: usize,
    bytes: &[u8],
    samples: impl Fn(&[u8; N]) -> [u8; CHANNELS],
) {
    let (mut pixels, scale) = (bytes.as_chunks().0, black_box(scale));
    for sums in rolled(sums) {
        let (mut total, Some(part)) = (*sums, pixels.split_off(..scale)) else { return };
        for pixel in part {
            // This keeps the loop from being unrolled.
            black_box(());
            let samples = samples(pixel);
            total = core::array::from_fn(|at| total[at].wrapping_add(samples[at].into()));
        }
        *sums = total;
    }
}

/// Fills `out` with the rounded means, given the `sums` of `scale` × `scale` samples.
#[inline(never)]
fn divide(sums: &[u16], scale: usize, out: &mut [u8]) {
    // 2¹⁶ / scale², which is close enough that every mean is rounded to the nearest.
    let share = [65536, 16384, 7282, 4096][scale.wrapping_sub(1) % 4];
    for (out, &sum) in rolled(out.iter_mut().zip(sums)) {
        *out = ((u32::from(sum) * share + 0x8000) >> 16) as u8;
    }
}
