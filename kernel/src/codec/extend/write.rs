//! From tiles to pixels.

use core::ops::Range;

use crate::codec::{Plane, TILE, Tile, dsp};
use crate::{FrameMut, PixelFormat, rolled};

/// Writes the part of a tile that is within the frame. Its top left pixel is (`x`, `y`).
#[inline(always)]
pub fn write(tile: &Tile, colour: bool, x: isize, y: isize, frame: &mut FrameMut<'_>) {
    if colour {
        return write_colours(tile, x, y, frame);
    }
    // A negative coordinate becomes too large for a whole tile.
    match frame.grey_tile(x as usize, y as usize) {
        Some(grey) => dsp::scatter(&tile[0], grey),
        None => paste_grey(&tile[0], x, y, frame),
    }
}

#[inline(never)]
fn write_colours(tile: &Tile, x: isize, y: isize, frame: &mut FrameMut<'_>) {
    let (format, stride) = (frame.format(), frame.stride());
    match frame.tile(x as usize, y as usize) {
        Some(bytes) if format != PixelFormat::Grey => convert(tile, format, bytes, stride),
        _ => paste_colours(tile, x, y, frame),
    }
}

/// Deblocking leaves part of a tile at every edge. Most are a whole tile or half of one across.
#[inline(never)]
fn paste_grey(plane: &Plane, x: isize, y: isize, frame: &mut FrameMut<'_>) {
    let (rows, columns) = (visible(y, frame.height()), visible(x, frame.width()));
    let halves: &[[[u8; TILE / 2]; 2]; TILE] = bytemuck::cast_ref(plane);
    let rows = halves.get(rows).unwrap_or_default().iter();
    let (left, top) = (x.max(0) as usize, y.max(0) as usize);
    match (frame.format(), columns.start, columns.end) {
        (PixelFormat::Grey, 0, TILE) => {
            frame.write_column::<TILE>(left, top, rows.map(|&row| bytemuck::cast(row)));
        }
        (PixelFormat::Grey, 0, 4) | (PixelFormat::Grey, 4, TILE) => {
            frame.write_column(left, top, rows.map(move |row| row[columns.start / 4 % 2]));
        }
        _ => paste(&plane.0, 1, x, y, frame),
    }
}

/// For a grey frame, this writes RGB888.
#[inline(always)]
fn convert(tile: &Tile, format: PixelFormat, bytes: &mut [u8], stride: usize) {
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
    convert(tile, frame.format(), pixels, TILE * size);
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
pub fn visible(start: isize, len: usize) -> Range<usize> {
    let clamp = |at: isize| at.clamp(0, TILE as isize) as usize;
    clamp(-start)..clamp(len as isize - start)
}
