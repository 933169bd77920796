//! Extension: from the caller's pixels to tiles, and back.
//!
//! A tile that reaches past the right or the bottom of the frame repeats the last column or row.

use core::ops::Range;

use super::{Plane, TILE, Tile, dsp};
use crate::{Frame, FrameMut, PixelFormat, rolled};

/// Reads the tile whose top left pixel is (`x`, `y`): its luma, or in `COLOUR` all its planes.
#[inline(never)]
pub(super) fn read<const COLOUR: bool>(frame: &Frame<'_>, x: usize, y: usize, tile: &mut Tile) {
    use PixelFormat::*;
    let format = frame.format();
    if !COLOUR {
        if format == Grey
            && let Some(bytes) = frame.tile(x, y)
        {
            return dsp::gather(bytes, frame.stride(), &mut tile[0]);
        }
        return read_luma(frame, x, y, &mut tile[0]);
    }
    let (read, bytes): (fn(_, _, _, _), _) = match (format, frame.tile(x, y)) {
        (Rgb565Be | Rgb565Le, Some(bytes)) => (dsp::read_rgb565, bytes),
        (Rgb888 | Bgr888, Some(bytes)) => (dsp::read_rgb888, bytes),
        (Yuyv | Uyvy, Some(bytes)) => (dsp::read_yuv, bytes),
        _ => return read_colours(frame, x, y, tile),
    };
    read(bytes, frame.stride(), format.is_swapped(), tile);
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
    let mut buffer = [Plane::ZERO; 3];
    let pixels: &mut [[u8; 3]; TILE * TILE] = bytemuck::cast_mut(&mut buffer);
    for at in rolled(0..TILE * TILE).map(|at| at % (TILE * TILE)) {
        let (x, y) = (x + at % TILE, y + at / TILE);
        pixels[at] = if x < frame.width() && y < frame.height() {
            frame.pixel(x, y)
        } else {
            pixels[at.wrapping_sub(if y < frame.height() { 1 } else { TILE }) % (TILE * TILE)]
        };
    }
    dsp::read_rgb888(pixels.as_flattened(), 3 * TILE, false, tile);
}

/// Writes the part of a tile that is within the frame. Its top left pixel is (`x`, `y`).
#[inline(always)]
pub(super) fn write(tile: &Tile, colour: bool, x: isize, y: isize, frame: &mut FrameMut<'_>) {
    // A negative coordinate becomes too large for a whole tile.
    let (format, stride, left, top) = (frame.format(), frame.stride(), x as usize, y as usize);
    match (colour, format == PixelFormat::Grey) {
        (false, true) if let Some(bytes) = frame.tile(left, top) => {
            dsp::scatter(&tile[0], bytes, stride)
        }
        (true, false) if let Some(bytes) = frame.tile(left, top) => {
            write_colours(tile, format, bytes, stride)
        }
        (false, _) => paste(&tile[0].0, 1, x, y, frame),
        (true, _) => paste_colours(tile, x, y, frame),
    }
}

/// For a grey frame, this writes RGB888.
#[inline(always)]
fn write_colours(tile: &Tile, format: PixelFormat, bytes: &mut [u8], stride: usize) {
    if matches!(format, PixelFormat::Rgb565Be | PixelFormat::Rgb565Le) {
        dsp::write_rgb565(tile, bytes, stride, format.is_swapped());
    } else {
        dsp::write_rgb888(tile, bytes, stride, format.is_swapped());
    }
}

#[inline(never)]
fn paste_colours(tile: &Tile, x: isize, y: isize, frame: &mut FrameMut<'_>) {
    let size = if frame.format() == PixelFormat::Grey { 3 } else { frame.pixel_bytes() };
    let mut pixels = [Plane::ZERO; 3];
    let pixels = bytemuck::bytes_of_mut(&mut pixels);
    write_colours(tile, frame.format(), pixels, TILE * size);
    paste(pixels, size, x, y, frame);
}

/// The slower way, which serves any format and any place in the frame.
#[inline(never)]
fn paste(pixels: &[u8], size: usize, x: isize, y: isize, frame: &mut FrameMut<'_>) {
    let (rows, columns) = (visible(y, frame.height()), visible(x, frame.width()));
    for row in rolled(if columns.is_empty() { 0..0 } else { rows }) {
        let part = size * (TILE * row + columns.start)..size * (TILE * row + columns.end);
        let Some(part) = pixels.get(part) else { return };
        frame.write_row(x.max(0) as usize, row.wrapping_add_signed(y), part, size);
    }
}

/// The rows or columns of a tile at `start` that are within a side of `len` pixels.
pub(super) fn visible(start: isize, len: usize) -> Range<usize> {
    let clamp = |at: isize| at.clamp(0, TILE as isize) as usize;
    clamp(-start)..clamp(len as isize - start)
}
