//! Extension: from the caller's pixels to tiles, and back.
//!
//! A tile that reaches past the right or the bottom of the frame repeats the last column or row.

mod colour;

use super::{TILE, Tile};
use crate::{Frame, FrameMut, PixelFormat};

/// Reads the tile whose top left pixel is (`x`, `y`): its luma, or in `colour` all its planes.
#[inline(always)]
pub(super) fn read(frame: &Frame<'_>, x: usize, y: usize, colour: bool, tile: &mut Tile) {
    let whole = x + TILE <= frame.width() && y + TILE <= frame.height();
    if colour {
        if !(whole && colour::read(frame, x, y, tile)) {
            read_any_colour(frame, x, y, tile);
        }
    } else if whole && frame.format() == PixelFormat::Grey {
        let rows = tile[0].0.as_chunks_mut::<TILE>().0;
        frame.rows(x, y, |row, pixels| rows[row] = *pixels);
    } else {
        read_any_grey(frame, x, y, tile);
    }
}

fn read_any_grey(frame: &Frame<'_>, x: usize, y: usize, tile: &mut Tile) {
    padded(frame, x, y, tile[0].0.as_chunks_mut().0, Frame::read_grey);
}

fn read_any_colour(frame: &Frame<'_>, x: usize, y: usize, tile: &mut Tile) {
    let mut rgb = [[[0; 3]; TILE]; TILE];
    padded(frame, x, y, &mut rgb, Frame::read_rgb);
    if let Ok(frame) =
        Frame::new(PixelFormat::Rgb888, rgb.as_flattened().as_flattened(), TILE, TILE)
    {
        colour::read(&frame, 0, 0, tile);
    }
}

#[inline(always)]
fn padded<'a, T: Copy>(
    frame: &Frame<'a>,
    x: usize,
    y: usize,
    rows: &mut [[T; TILE]],
    read: impl Fn(&Frame<'a>, usize, usize, &mut [T]),
) {
    let width = frame.width().saturating_sub(x).clamp(1, TILE);
    for (y, row) in (y..).zip(rows) {
        read(frame, x, y.min(frame.height() - 1), &mut row[..width]);
        for x in width..TILE {
            row[x] = row[x - 1];
        }
    }
}

/// Writes the part of a tile that is within the frame. Its top left pixel is (`x`, `y`).
#[inline(always)]
pub(super) fn write(tile: &Tile, colour: bool, x: isize, y: isize, frame: &mut FrameMut<'_>) {
    let (left, top) = (x as usize, y as usize);
    let whole = x | y >= 0 && left + TILE <= frame.width() && top + TILE <= frame.height();
    match (colour, whole) {
        (true, true) => colour::write(tile, left, top, frame),
        (true, false) => write_any_colour(tile, x, y, frame),
        (false, true) if frame.format() == PixelFormat::Grey => {
            let rows = tile[0].0.as_chunks::<TILE>().0;
            frame.rows(left, top, |row, pixels| *pixels = rows[row]);
        }
        (false, _) => write_any_grey(tile, x, y, frame),
    }
}

fn write_any_grey(tile: &Tile, x: isize, y: isize, frame: &mut FrameMut<'_>) {
    let (rows, columns) = (tile[0].0.as_chunks::<TILE>().0, visible(x, frame.width()));
    for row in visible(y, frame.height()) {
        let pixels = rows[row % TILE].get(columns.clone()).unwrap_or_default();
        frame.write_grey(x.max(0) as usize, row.wrapping_add_signed(y), pixels);
    }
}

/// Converts the whole tile beside the frame, and copies in what is visible.
fn write_any_colour(tile: &Tile, x: isize, y: isize, frame: &mut FrameMut<'_>) {
    let (format, mut buffer) = (frame.format(), [0; 3 * TILE * TILE]);
    let Ok(mut whole) = FrameMut::new(format, &mut buffer, TILE, TILE) else { return };
    colour::write(tile, 0, 0, &mut whole);
    let columns = visible(x, frame.width());
    for row in visible(y, frame.height()) {
        let to = frame.bytes_from(x.max(0) as usize, row.wrapping_add_signed(y));
        let from = whole.bytes_from(columns.start, row);
        for (to, from) in to.iter_mut().zip(from).take(columns.len() * format.pixel_bytes()) {
            *to = *from;
        }
    }
}

/// The rows or columns of a tile at `start` that are within a side of `len` pixels.
pub(super) fn visible(start: isize, len: usize) -> core::ops::Range<usize> {
    let clamp = |at: isize| at.clamp(0, TILE as isize) as usize;
    clamp(-start)..clamp(len as isize - start)
}
