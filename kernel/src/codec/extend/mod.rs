//! Extension: from the caller's pixels to tiles, and back.
//!
//! A tile that reaches past the right or the bottom of the frame repeats the last column or row.

mod colour;

use core::ops::Range;

use super::{Plane, TILE, Tile, dsp};
use crate::{Frame, FrameMut, PixelFormat, rolled};

/// Reads the tile whose top left pixel is (`x`, `y`): its luma, or in `COLOUR` all its planes.
#[inline(never)]
pub(super) fn read<const COLOUR: bool>(frame: &Frame<'_>, x: usize, y: usize, tile: &mut Tile) {
    let (format, whole) = (frame.format(), x + TILE <= frame.width() && y + TILE <= frame.height());
    if format == PixelFormat::Grey && whole && !COLOUR {
        dsp::gather(frame.bytes_from(x, y), frame.stride(), &mut tile[0]);
    } else {
        read_other::<COLOUR>(frame, x, y, whole, tile);
    }
}

#[inline(never)]
fn read_other<const COLOUR: bool>(
    frame: &Frame<'_>,
    x: usize,
    y: usize,
    whole: bool,
    tile: &mut Tile,
) {
    let (format, last) = (frame.format(), (frame.width() - 1, frame.height() - 1));
    if format == PixelFormat::Grey || format.is_yuv() && !COLOUR {
        let (first, size) = (usize::from(format == PixelFormat::Uyvy), format.pixel_bytes());
        let end = first + size * last.0.saturating_sub(x);
        for (y, row) in rolled(y..).zip(tile[0].0.as_chunks_mut::<TILE>().0) {
            let bytes = frame.bytes_from(x, y.min(last.1));
            for (x, sample) in rolled(row).enumerate() {
                *sample = bytes.get((first + size * x).min(end)).map_or(0, |&luma| luma);
            }
        }
        if COLOUR {
            (tile[1], tile[2]) = (Plane::GREY, Plane::GREY);
        }
    } else if whole && frame.starts_a_pair() {
        colour::read::<COLOUR>(format, frame.bytes_from(x, y), frame.stride(), tile);
    } else {
        let mut rgb = [[0; 3]; TILE * TILE];
        for (at, rgb) in rolled(&mut rgb).enumerate() {
            *rgb = frame.pixel((x + at % TILE).min(last.0), (y + at / TILE).min(last.1));
        }
        colour::read::<COLOUR>(PixelFormat::Rgb888, rgb.as_flattened(), 3 * TILE, tile);
    }
}

/// Writes the part of a tile that is within the frame. Its top left pixel is (`x`, `y`).
#[inline(always)]
pub(super) fn write(tile: &Tile, colour: bool, x: isize, y: isize, frame: &mut FrameMut<'_>) {
    let (left, top, format, stride) = (x as usize, y as usize, frame.format(), frame.stride());
    let whole = x | y >= 0 && left + TILE <= frame.width() && top + TILE <= frame.height();
    match (colour, whole) {
        (true, true) => colour::write(tile, format, frame.bytes_from(left, top), stride),
        (true, false) => write_any_colour(tile, x, y, frame),
        (false, true) if format == PixelFormat::Grey => {
            dsp::scatter(&tile[0], frame.bytes_from(left, top), stride)
        }
        (false, _) => write_any_grey(&tile[0], x, y, frame),
    }
}

#[inline(never)]
fn write_any_grey(plane: &Plane, x: isize, y: isize, frame: &mut FrameMut<'_>) {
    let (rows, columns) = (plane.0.as_chunks::<TILE>().0, visible(x, frame.width()));
    for row in visible(y, frame.height()) {
        let pixels = rows[row % TILE].get(columns.clone()).unwrap_or_default();
        frame.write_grey(x.max(0) as usize, row.wrapping_add_signed(y), pixels);
    }
}

/// Converts the whole tile beside the frame, and copies in what is visible.
#[inline(never)]
fn write_any_colour(tile: &Tile, x: isize, y: isize, frame: &mut FrameMut<'_>) {
    let (size, mut rows) = (frame.format().pixel_bytes(), [[0; 3 * TILE]; TILE]);
    colour::write(tile, frame.format(), rows.as_flattened_mut(), 3 * TILE);
    let columns = visible(x, frame.width());
    for row in visible(y, frame.height()) {
        let from =
            rows[row % TILE].get(size * columns.start..size * columns.end).unwrap_or_default();
        let to = frame.bytes_from(x.max(0) as usize, row.wrapping_add_signed(y));
        rolled(to.iter_mut().zip(from)).for_each(|(to, from)| *to = *from);
    }
}

/// The rows or columns of a tile at `start` that are within a side of `len` pixels.
pub(super) fn visible(start: isize, len: usize) -> Range<usize> {
    let clamp = |at: isize| at.clamp(0, TILE as isize) as usize;
    clamp(-start)..clamp(len as isize - start)
}
