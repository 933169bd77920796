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
    let whole = x + TILE <= frame.width() && y + TILE <= frame.height();
    let read = match frame.format() {
        Grey if whole && !COLOUR => {
            return dsp::gather(frame.bytes_from(x, y), frame.stride(), &mut tile[0]);
        }
        _ if !COLOUR => return read_luma(frame, x, y, &mut tile[0]),
        Rgb565Be | Rgb565Le if whole => dsp::read_rgb565,
        Rgb888 | Bgr888 if whole => dsp::read_rgb888,
        Yuyv | Uyvy if whole && frame.starts_a_pair() => dsp::read_yuv,
        _ => return read_colours(frame, x, y, tile),
    };
    read(frame.bytes_from(x, y), frame.stride(), frame.format().is_swapped(), tile);
}

#[inline(never)]
fn read_luma(frame: &Frame<'_>, x: usize, y: usize, plane: &mut Plane) {
    read_rows(frame, x, y, bytemuck::cast_mut(plane), Frame::read_grey);
}

#[inline(never)]
fn read_colours(frame: &Frame<'_>, x: usize, y: usize, tile: &mut Tile) {
    let mut pixels = [Plane::ZERO; 3];
    read_rows(frame, x, y, bytemuck::cast_mut(&mut pixels), Frame::read_rgb);
    dsp::read_rgb888(bytemuck::bytes_of(&pixels), 3 * TILE, false, tile);
}

/// The slower way, which serves any format and any place in the frame.
#[inline(always)]
fn read_rows<'f, Pixel: Copy>(
    frame: &Frame<'f>,
    x: usize,
    y: usize,
    rows: &mut [[Pixel; TILE]; TILE],
    read: impl Fn(&Frame<'f>, usize, usize, &mut [Pixel]),
) {
    let last = frame.width().wrapping_sub(x + 1).min(TILE - 1);
    for (y, row) in rolled((y..).zip(rows)) {
        read(frame, x, y.min(frame.height() - 1), &mut row[..=last]);
        let edge = row[last];
        rolled(&mut row[last + 1..]).for_each(|pixel| *pixel = edge);
    }
}

/// Writes the part of a tile that is within the frame. Its top left pixel is (`x`, `y`).
#[inline(always)]
pub(super) fn write(tile: &Tile, colour: bool, x: isize, y: isize, frame: &mut FrameMut<'_>) {
    let (left, top, format, stride) = (x as usize, y as usize, frame.format(), frame.stride());
    let whole = x | y >= 0 && left + TILE <= frame.width() && top + TILE <= frame.height();
    if !whole || colour == (format == PixelFormat::Grey) {
        if colour { paste_colours(tile, x, y, frame) } else { paste(&tile[0].0, 1, x, y, frame) }
    } else if colour {
        write_colours(tile, format, frame.bytes_from(left, top), stride);
    } else {
        dsp::scatter(&tile[0], frame.bytes_from(left, top), stride);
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
