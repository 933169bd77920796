//! The colour axis of the t-scalar, four pixels at a time: each word here holds four samples.
//!
//! The planes are YCoCg in 8 bits, which takes no multiplication. Grey passes through unchanged.
//!
//! ```text
//! t  = ⌊(R + B) / 2⌋               t = Y − (Cg − 128)
//! Y  = ⌈(G + t) / 2⌉               G = Y + (Cg − 128)
//! Co = ⌈(R − B + 255) / 2⌉         R = t + (Co − 128)
//! Cg = ⌈(G − t + 255) / 2⌉         B = t − (Co − 128)
//! ```

use core::array::from_fn;

use crate::codec::Tile;
use crate::codec::dsp::{average_bytes, offset_bytes};
use crate::frame::format::luma;
use crate::{Frame, FrameMut, PixelFormat};

/// `byte` in each of a word's four places.
const fn each(byte: u32) -> u32 {
    byte * 0x0101_0101
}

#[inline(always)]
fn to_planes([r, g, b]: [u32; 3]) -> [u32; 3] {
    let t = average_bytes(r, b);
    let not_g = !g;
    [!average_bytes(not_g, !t), !average_bytes(!r, b), !average_bytes(not_g, t)]
}

#[inline(always)]
fn from_planes([y, co, cg]: [u32; 3]) -> [u32; 3] {
    let not_t = offset_bytes(!y, cg);
    [offset_bytes(!not_t, co), offset_bytes(y, cg), !offset_bytes(not_t, co)]
}

/// Widens RGB565's high and low bytes by repeating each field's top bits.
#[inline(always)]
fn from_rgb565(high: u32, low: u32) -> [u32; 3] {
    [
        high & each(0xf8) | high >> 5 & each(0x07),
        high << 5 & each(0xe0) | low >> 3 & each(0x1c) | high >> 1 & each(0x03),
        low << 3 & each(0xf8) | low >> 2 & each(0x07),
    ]
}

/// RGB565's high and low bytes. Taking off the repeated bits first leaves room to round.
#[inline(always)]
fn to_rgb565([r, g, b]: [u32; 3]) -> [u32; 2] {
    let five = |x: u32| x - (x >> 5 & each(0x07)) + each(4);
    let g = g - (g >> 6 & each(0x03)) + each(2);
    [five(r) & each(0xf8) | g >> 5 & each(0x07), g << 3 & each(0xe0) | five(b) >> 3 & each(0x1f)]
}

/// Swaps the middle two quarters of a pair of words, in units of 16 and then of 8 bits: from four
/// two-byte pixels to their first and their second bytes. In the other order it goes back.
#[inline(always)]
fn swap<const BITS: u32>([a, b]: [u32; 2]) -> [u32; 2] {
    let low = if BITS == 16 { 0xffff } else { 0x00ff_00ff };
    [a & low | (b & low) << BITS, a >> BITS & low | b & !low]
}

/// Reads a tile that is wholly within the frame. False if the format has no fast way.
pub fn read(frame: &Frame<'_>, x: usize, y: usize, tile: &mut Tile) -> bool {
    let mut put = |row: usize, half: usize, rgb: [u32; 3]| {
        for (plane, samples) in tile.iter_mut().zip(to_planes(rgb)) {
            plane.0.as_chunks_mut().0[2 * row + half] = samples.to_le_bytes();
        }
    };
    match frame.format() {
        format @ (PixelFormat::Rgb565Be | PixelFormat::Rgb565Le) => {
            frame.rows::<16>(x, y, |row, pixels| {
                for half in 0..2 {
                    let words = from_fn(|i| u32::from_le_bytes(pixels.as_chunks().0[2 * half + i]));
                    let [a, b] = swap::<8>(swap::<16>(words));
                    let (high, low) = if format == PixelFormat::Rgb565Be { (a, b) } else { (b, a) };
                    put(row, half, from_rgb565(high, low));
                }
            });
        }
        format @ (PixelFormat::Rgb888 | PixelFormat::Bgr888) => {
            frame.rows::<24>(x, y, |row, pixels| {
                for (half, pixels) in pixels.as_chunks::<12>().0.iter().enumerate() {
                    let [a, g, c] = from_fn(|c| u32::from_le_bytes(from_fn(|i| pixels[3 * i + c])));
                    put(
                        row,
                        half,
                        if format == PixelFormat::Rgb888 { [a, g, c] } else { [c, g, a] },
                    );
                }
            });
        }
        _ => return false,
    }
    true
}

/// Writes a tile that is wholly within the frame.
pub fn write(tile: &Tile, x: usize, y: usize, frame: &mut FrameMut<'_>) {
    let rgb = |row: usize, half: usize| {
        from_planes(from_fn(|c| u32::from_le_bytes(tile[c].0.as_chunks().0[2 * row + half])))
    };
    match frame.format() {
        PixelFormat::Grey => frame.rows::<8>(x, y, |row, pixels| {
            for (half, pixels) in pixels.as_chunks_mut::<4>().0.iter_mut().enumerate() {
                let rgb = rgb(row, half).map(u32::to_le_bytes);
                *pixels = from_fn(|i| luma(from_fn(|c| rgb[c][i])));
            }
        }),
        format @ (PixelFormat::Rgb565Be | PixelFormat::Rgb565Le) => {
            frame.rows::<16>(x, y, |row, pixels| {
                for half in 0..2 {
                    let [high, low] = to_rgb565(rgb(row, half));
                    let bytes =
                        if format == PixelFormat::Rgb565Be { [high, low] } else { [low, high] };
                    for (i, word) in swap::<16>(swap::<8>(bytes)).into_iter().enumerate() {
                        pixels.as_chunks_mut().0[2 * half + i] = word.to_le_bytes();
                    }
                }
            });
        }
        format => frame.rows::<24>(x, y, |row, pixels| {
            for (half, pixels) in pixels.as_chunks_mut::<12>().0.iter_mut().enumerate() {
                let [r, g, b] = rgb(row, half);
                let channels = if format == PixelFormat::Rgb888 { [r, g, b] } else { [b, g, r] };
                *pixels = from_fn(|i| channels[i % 3].to_le_bytes()[i / 3]);
            }
        }),
    }
}
