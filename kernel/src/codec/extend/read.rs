//! From pixels to tiles. One that reaches past the right or the bottom of the frame repeats the last
//! column or row.

use crate::codec::grid::{Grid, Place};
use crate::codec::{Plane, TILE, Tile, dsp, parts};
use crate::frame::format::from_rgb565;
use crate::view::View;
use crate::{Frame, PixelFormat, rolled};

/// The rows of a picture that an encoder has been given.
pub struct Rows<'f, const PARTS: u32> {
    pub frame: Frame<'f>,
    pub grid: Grid<PARTS>,
    /// The row of tiles that they begin with.
    pub top: usize,
    /// Where the frame has each tile, if not in the tile's own place.
    pub view: Option<&'f View<'f>>,
}

impl<const PARTS: u32> Rows<'_, PARTS> {
    /// Whether they reach this row of tiles, which is not above them.
    pub fn holds(&self, row: usize) -> bool {
        match self.view() {
            Some(view) => row == self.top || view.is_whole(&self.frame),
            None => (row - self.top) * TILE < self.frame.height(),
        }
    }

    /// Calls `work` with a frame that has the tile at this place, and the tile's top left pixel in
    /// that frame. What the frame lacks of the tile is outside the picture.
    #[inline(always)]
    pub fn pixels<T>(&self, place: Place, work: impl FnOnce(&Frame<'_>, usize, usize) -> T) -> T {
        match self.view() {
            Some(view) => work(&view.tile(&self.frame, place.column, place.row, &mut [0; _]), 0, 0),
            None => work(&self.frame, place.column * TILE, (place.row - self.top) * TILE),
        }
    }

    /// Reads the tile at this place, and returns how many of its columns and rows are in the picture.
    #[inline(always)]
    pub fn read(&self, place: Place, tile: &mut Tile) -> [usize; 2] {
        self.pixels(place, |frame, x, y| {
            match self.grid.colour() {
                true => read::<true>(frame, x, y, tile),
                false => read::<false>(frame, x, y, tile),
            }
            visible(frame, x, y)
        })
    }

    /// The same, but in colour it gives the pixels as RGB888, row by row.
    #[inline(never)]
    pub fn samples(&self, place: Place, out: &mut [Plane; 3]) -> [usize; 2] {
        self.pixels(place, |frame, x, y| {
            let first = usize::from(frame.format().is_swapped());
            match (self.grid.colour(), frame.format(), frame.tile(x, y)) {
                (false, ..) => read::<false>(frame, x, y, out),
                (_, PixelFormat::Rgb565Be | PixelFormat::Rgb565Le, Some(bytes)) => {
                    let widen = |pixel: &[u8; 2]| from_rgb565([pixel[first], pixel[1 - first]]);
                    convert(bytes, frame.stride(), out, widen);
                }
                _ => read_rgb(frame, x, y, out),
            }
            visible(frame, x, y)
        })
    }

    #[inline(always)]
    fn view(&self) -> Option<&View<'_>> {
        self.view.filter(|_| PARTS & parts::VIEW != 0)
    }
}

#[inline(always)]
fn visible(frame: &Frame<'_>, x: usize, y: usize) -> [usize; 2] {
    [frame.width().wrapping_sub(x).min(TILE), frame.height().wrapping_sub(y).min(TILE)]
}

/// Reads the tile whose top left pixel is (`x`, `y`): its luma, or in `COLOUR` all its planes.
#[inline(never)]
fn read<const COLOUR: bool>(frame: &Frame<'_>, x: usize, y: usize, tile: &mut Tile) {
    use PixelFormat::*;
    let format = frame.format();
    if !COLOUR {
        return match frame.grey_tile(x, y) {
            Some(grey) => dsp::gather(grey, &mut tile[0]),
            None => read_luma(frame, x, y, &mut tile[0]),
        };
    }
    let (read, bytes): (fn(_, _, _, _), _) = match (format, frame.tile(x, y)) {
        (Rgb565Be | Rgb565Le, Some(bytes)) => (dsp::read_rgb565, bytes),
        (Rgb888 | Bgr888, Some(bytes)) => (dsp::read_rgb888, bytes),
        (Yuyv | Uyvy, Some(bytes)) => (dsp::read_yuv, bytes),
        (YuyvLimited | UyvyLimited | Nv12 | Nv12Limited, Some(_)) => {
            return read_pairs(frame, x, y, tile);
        }
        _ => return read_colours(frame, x, y, tile),
    };
    read(bytes, frame.stride(), format.is_swapped(), tile);
}

/// Reads a whole tile of a YUV format that first has to become full-range YUYV.
#[inline(never)]
fn read_pairs(frame: &Frame<'_>, x: usize, y: usize, tile: &mut Tile) {
    let mut buffer = [Plane::ZERO; 2];
    let rows: &mut [[[u8; 4]; TILE / 2]; TILE] = bytemuck::cast_mut(&mut buffer);
    rolled((y..).zip(rows)).for_each(|(y, row)| frame.read_pairs(x, y, row));
    dsp::read_yuv(bytemuck::bytes_of(&buffer), 2 * TILE, false, tile);
}

/// The slower way to the luma, which serves any format and any place in the frame.
#[inline(never)]
fn read_luma(frame: &Frame<'_>, x: usize, y: usize, plane: &mut Plane) {
    let last = frame.width().wrapping_sub(x + 1).min(TILE - 1);
    for (y, row) in rolled((y..).zip(plane.0.as_chunks_mut::<TILE>().0)) {
        frame.read_grey(x, y.min(frame.height() - 1), &mut row[..=last]);
        let edge = row[last];
        rolled(&mut row[last + 1..]).for_each(|sample| *sample = edge);
    }
}

/// The same for colour.
#[inline(never)]
fn read_colours(frame: &Frame<'_>, x: usize, y: usize, tile: &mut Tile) {
    let mut pixels = [Plane::ZERO; 3];
    read_rgb(frame, x, y, &mut pixels);
    dsp::read_rgb888(bytemuck::bytes_of(&pixels), 3 * TILE, false, tile);
}

/// A whole tile's pixels as RGB888, from rows that are `stride` apart.
#[inline(always)]
fn convert(bytes: &[u8], stride: usize, out: &mut [Plane; 3], to: impl Fn(&[u8; 2]) -> [u8; 3]) {
    let rows: &mut [[[u8; 3]; TILE]; TILE] = bytemuck::cast_mut(out);
    for (y, row) in rolled(rows).enumerate() {
        let pixels = bytes.get(y * stride..).unwrap_or_default().as_chunks().0;
        let Some(pixels) = pixels.first_chunk::<TILE>() else { return };
        row.iter_mut().zip(pixels).for_each(|(out, pixel)| *out = to(pixel));
    }
}

/// The same from any format and any place in the frame.
#[inline(never)]
fn read_rgb(frame: &Frame<'_>, x: usize, y: usize, pixels: &mut [Plane; 3]) {
    let rows: &mut [[[u8; 3]; TILE]; TILE] = bytemuck::cast_mut(pixels);
    let last = frame.width().wrapping_sub(x + 1).min(TILE - 1);
    for (y, row) in rolled((y..).zip(&mut *rows)) {
        frame.read_rgb(x, y.min(frame.height() - 1), &mut row[..=last]);
        let edge = row[last];
        rolled(&mut row[last + 1..]).for_each(|pixel| *pixel = edge);
    }
}
