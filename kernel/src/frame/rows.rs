//! Reading and writing part of a row, in any format.

use core::hint::black_box;

use super::format::{from_rgb565, luma, to_rgb565};
use super::unpack::Row;
use super::{Frame, FrameMut, PixelFormat};
use crate::rolled;
use crate::view::Range;

impl Frame<'_> {
    /// Fills `out` with the luma of row `y`, from column `x` on. The caller keeps within the row.
    #[doc(hidden)]
    #[inline(never)]
    pub fn read_grey(&self, x: usize, y: usize, out: &mut [u8]) {
        if let Some(unpack) = self.unpack {
            return unpack(self, x, y, Row::Grey(out));
        }
        let (bytes, order) = (self.bytes_from(x, y), Order::of(self.format()));
        match self.format() {
            PixelFormat::Grey => read(bytes, out),
            PixelFormat::Rgb565Be | PixelFormat::Rgb565Le => {
                map(bytes, out, |pixel| luma(from_rgb565(order.two(pixel))));
            }
            _ => map(bytes, out, |pixel| luma(order.three(pixel))),
        }
    }

    /// The same for 16-bit counts, which become their levels in `range`.
    #[inline(never)]
    pub(crate) fn read_counts(&self, x: usize, y: usize, range: Range, out: &mut [u8]) {
        let (order, sign) = (Order::of(self.format()), i32::from(range.is_signed()) << 15);
        // Flipping the sign bit and taking its weight away extends the sign.
        let count = |bytes: &_| (i32::from(u16::from_be_bytes(order.two(bytes))) ^ sign) - sign;
        map(self.bytes_from(x, y), out, |bytes| range.level(count(bytes)));
    }

    /// Fills `out` with the colours of row `y`, from column `x` on. The caller keeps within the row.
    #[doc(hidden)]
    #[inline(never)]
    pub fn read_rgb(&self, x: usize, y: usize, out: &mut [[u8; 3]]) {
        if let Some(unpack) = self.unpack {
            return unpack(self, x, y, Row::Rgb(out));
        }
        let (mut bytes, order) = (self.bytes_from(x, y), Order::of(self.format()));
        if cfg!(not(target_os = "none")) && self.format() == PixelFormat::Rgb888 {
            return copy(bytes, out.as_flattened_mut());
        }
        // One loop for all the formats is a third of the size of one for each.
        for out in rolled(out) {
            *out = match bytes.split_off(..black_box(self.pixel_bytes())) {
                Some(&[grey]) => [grey; 3],
                Some(&[a, b]) => from_rgb565(order.two(&[a, b])),
                Some(&[a, b, c]) => order.three(&[a, b, c]),
                _ => return,
            };
        }
    }

    /// Fills `out` with full-range YUYV from a YUV frame's row `y`. Column `x` begins a pair.
    #[inline(always)]
    pub(crate) fn read_pairs(&self, x: usize, y: usize, out: &mut [[u8; 4]]) {
        if let Some(unpack) = self.unpack {
            unpack(self, x, y, Row::Pairs(out));
        }
    }
}

impl FrameMut<'_> {
    /// Writes grey pixels into row `y`, from column `x` on. The caller keeps within the row.
    #[inline]
    pub(crate) fn write_grey(&mut self, x: usize, y: usize, pixels: &[u8]) {
        self.write_row(x, y, pixels, 1);
    }

    /// The same for colours.
    pub(crate) fn write_rgb(&mut self, x: usize, y: usize, pixels: &[[u8; 3]]) {
        self.convert(x, y, pixels.as_flattened(), 3);
    }

    /// The same for pixels of `size` bytes, which are in the frame's format if it has that size, and
    /// otherwise grey or RGB888.
    #[inline(always)]
    pub(crate) fn write_row(&mut self, x: usize, y: usize, pixels: &[u8], size: usize) {
        if size == self.pixel_bytes() {
            copy(pixels, self.bytes_from(x, y));
        } else {
            self.convert(x, y, pixels, size);
        }
    }

    /// Copies in `part`, which has this frame's format, with its first pixel at (`x`, `y`). The
    /// caller keeps within the frame.
    #[doc(hidden)]
    pub fn paste(&mut self, x: usize, y: usize, part: Frame<'_>) {
        for row in rolled(0..part.height()) {
            copy(part.row(row), self.bytes_from(x, y + row));
        }
    }

    /// Copies `N` bytes to each row from pixel (`x`, `y`) down. The caller keeps within the frame.
    #[inline(always)]
    pub(crate) fn write_column<const N: usize>(
        &mut self,
        x: usize,
        y: usize,
        rows: impl Iterator<Item = [u8; N]>,
    ) {
        let (stride, mut out) = (self.stride(), self.bytes_from(x, y));
        for row in rolled(rows) {
            let Some(start) = out.first_chunk_mut() else { return };
            *start = row;
            let Some(below) = out.get_mut(stride..) else { return };
            out = below;
        }
    }

    #[inline(never)]
    fn convert(&mut self, x: usize, y: usize, mut pixels: &[u8], size: usize) {
        let (order, out_size) = (Order::of(self.format()), self.pixel_bytes());
        let mut out = self.bytes_from(x, y);
        // One loop for all the cases is a third of the size of one for each.
        while let (Some(pixel), Some(out)) =
            (pixels.split_off(..size), out.split_off_mut(..black_box(out_size)))
        {
            let rgb = match *pixel {
                [grey] => [grey; 3],
                [r, g, b] => [r, g, b],
                _ => return,
            };
            match out {
                [grey] => *grey = luma(rgb),
                [a, b] => [*a, *b] = order.two(&to_rgb565(rgb)),
                [a, b, c] => [*a, *b, *c] = order.three(&rgb),
                _ => return,
            }
        }
    }
}

/// Whether a pixel's first and last bytes change places. It is an index that the compiler cannot see,
/// or each loop would be there twice.
#[derive(Clone, Copy)]
struct Order(usize);

impl Order {
    #[inline(always)]
    fn of(format: PixelFormat) -> Self {
        Self(black_box(usize::from(format.is_swapped())))
    }

    #[inline(always)]
    fn two(self, pixel: &[u8; 2]) -> [u8; 2] {
        [pixel[self.0 & 1], pixel[!self.0 & 1]]
    }

    #[inline(always)]
    fn three(self, pixel: &[u8; 3]) -> [u8; 3] {
        [pixel[2 * (self.0 & 1)], pixel[1], pixel[2 * (!self.0 & 1)]]
    }
}

#[inline(always)]
fn map<const N: usize, T>(bytes: &[u8], out: &mut [T], to: impl Fn(&[u8; N]) -> T) {
    rolled(out.iter_mut().zip(bytes.as_chunks().0)).for_each(|(out, pixel)| *out = to(pixel));
}

/// As [`copy`], with no unaligned access to the frame, which may be in SDRAM that faults on one.
#[inline(always)]
fn read(frame: &[u8], out: &mut [u8]) {
    if cfg!(target_os = "none") && !frame.as_ptr().cast::<u32>().is_aligned() {
        return map(frame, out, |&[byte]| black_box(byte));
    }
    copy(frame, out);
}

/// Copies the start of `from` over the start of `to`.
#[inline(never)]
pub(crate) fn copy(from: &[u8], to: &mut [u8]) {
    let len = from.len().min(to.len());
    let (from, to) = (&from[..len], &mut to[..len]);
    if cfg!(not(target_os = "none")) {
        return to.copy_from_slice(from);
    }
    // For a row of a tile this is quicker than `memcpy`, and a tenth of its size.
    let ((from_words, from), (to_words, to)) = (from.as_chunks::<4>(), to.as_chunks_mut());
    to_words.iter_mut().zip(from_words).for_each(|(to, from)| (*to, _) = (*from, black_box(())));
    to.iter_mut().zip(from).for_each(|(to, from)| (*to, _) = (*from, black_box(())));
}
