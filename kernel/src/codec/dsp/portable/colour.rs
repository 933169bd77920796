//! Colour conversion: from a tile's pixels to its planes, and back.
//!
//! The planes are YCoCg in 8 bits, which takes no multiplication. Grey passes through unchanged.
//!
//! ```text
//! t  = ⌊(R + B) / 2⌋               t = Y − (Cg − 128)
//! Y  = ⌈(G + t) / 2⌉               G = Y + (Cg − 128)
//! Co = ⌊(R − B) / 2⌋ + 128         R = t + (Co − 128)
//! Cg = ⌊(G − t) / 2⌋ + 128         B = t − (Co − 128)
//! ```
//!
//! A tile's rows begin `stride` apart in `bytes`. A format is `swapped` if its bytes are in the
//! other order: RGB565 with the low byte first, BGR888 or UYVY.

use core::array::from_fn;

use crate::codec::dsp::rows::rows;
use crate::codec::{TILE, Tile};
use crate::frame::format::{from_rgb565, from_yuv, to_rgb565};

/// Packs 4 Y, 4 Cg and 2 Co into one word, ten bits apart. [`OFFSETS`] adds their constant terms.
#[inline(always)]
const fn sums([r, g, b]: [u8; 3]) -> i32 {
    let (r, g, b) = (r as i32, g as i32, b as i32);
    (2 * g + r + b) + ((2 * g - r - b) << 10) + ((r - b) << 20)
}

const OFFSETS: i32 = 2 + (513 << 10) + (256 << 20);

/// Fills a tile from the [`sums`] and [`OFFSETS`] of each two pixels, which take `N` bytes.
#[inline(always)]
fn read<const N: usize>(
    bytes: &[u8],
    stride: usize,
    tile: &mut Tile,
    sums: impl Fn(&[u8; N]) -> [i32; 2],
) where
    [[u8; N]; TILE / 2]: bytemuck::Pod,
{
    let Some(rows) = rows::<[[u8; N]; TILE / 2]>(bytes, stride) else { return };
    let [y_rows, co_rows, cg_rows]: &mut [[[u8; TILE]; TILE]; 3] = bytemuck::cast_mut(tile);
    for (((y, co), cg), row) in y_rows.iter_mut().zip(co_rows).zip(cg_rows).zip(rows) {
        for (pair, pixels) in row.iter().enumerate() {
            for (x, sums) in (2 * pair..).zip(sums(pixels)) {
                [y[x], cg[x], co[x]] = [2, 12, 21].map(|shift| (sums >> shift) as u8);
            }
        }
    }
}

/// What RGB565's high and low bytes each add to the sums. Green's repeated bits are all in the high one.
pub static RGB565_SUMS: [[i32; 256]; 2] = {
    let (mut tables, mut byte) = ([[0; 256]; 2], 0);
    while byte < 256 {
        tables[0][byte] = sums(from_rgb565([byte as u8, 0])) + OFFSETS;
        tables[1][byte] = sums(from_rgb565([0, byte as u8]));
        byte += 1;
    }
    tables
};

/// Fills a tile from RGB565.
#[inline(never)]
pub fn read_rgb565(bytes: &[u8], stride: usize, swapped: bool, tile: &mut Tile) {
    let [first, second] = [swapped, !swapped].map(|low| &RGB565_SUMS[usize::from(low)]);
    let sums = |a: u8, b: u8| first[usize::from(a)] + second[usize::from(b)];
    read(bytes, stride, tile, |&[a, b, c, d]| [sums(a, b), sums(c, d)]);
}

/// Fills a tile from RGB888.
#[inline(never)]
pub fn read_rgb888(bytes: &[u8], stride: usize, swapped: bool, tile: &mut Tile) {
    let sums = |a, g, c| sums(if swapped { [c, g, a] } else { [a, g, c] }) + OFFSETS;
    read(bytes, stride, tile, |&[a, b, c, d, e, f]| [sums(a, b, c), sums(d, e, f)]);
}

/// Fills a tile from YUYV.
#[inline(never)]
pub fn read_yuv(bytes: &[u8], stride: usize, swapped: bool, tile: &mut Tile) {
    read(bytes, stride, tile, |pair: &[u8; 4]| {
        let [y0, u, y1, v] = from_fn(|at| pair[at ^ usize::from(swapped)]);
        [sums(from_yuv(y0, u, v)) + OFFSETS, sums(from_yuv(y1, u, v)) + OFFSETS]
    });
}

/// A pixel's R, G and B.
#[inline(always)]
fn colour(y: u8, co: u8, cg: u8) -> [u8; 3] {
    let (y, co, cg) = (i32::from(y), i32::from(co) - 128, i32::from(cg) - 128);
    // If R and B are in range, so is t.
    let [r, g, b] = [y - cg + co, y + cg, y - cg - co];
    if (r | g | b) >> 8 == 0 { [r as u8, g as u8, b as u8] } else { clamped(y, co, cg) }
}

#[cold]
#[inline(never)]
fn clamped(y: i32, co: i32, cg: i32) -> [u8; 3] {
    let t = (y - cg).clamp(0, 255);
    [t + co, y + cg, t - co].map(|sample| sample.clamp(0, 255) as u8)
}

/// Writes a tile from each pixel's colour.
#[inline(always)]
fn write<const N: usize>(
    tile: &Tile,
    mut bytes: &mut [u8],
    stride: usize,
    put: impl Fn([u8; 3], &mut [u8; N]),
) {
    let [y_rows, co_rows, cg_rows]: &[[[u8; TILE]; TILE]; 3] = bytemuck::cast_ref(tile);
    for ((y, co), cg) in y_rows.iter().zip(co_rows).zip(cg_rows) {
        let Some(row) = bytes.get_mut(..N * TILE) else { return };
        for x in 0..TILE {
            put(colour(y[x], co[x], cg[x]), &mut row.as_chunks_mut().0[x]);
        }
        bytes = bytes.get_mut(stride..).unwrap_or_default();
    }
}

/// Writes a tile as RGB565.
#[inline(never)]
pub fn write_rgb565(tile: &Tile, bytes: &mut [u8], stride: usize, swapped: bool) {
    write::<2>(tile, bytes, stride, |rgb, pixel| {
        [pixel[usize::from(swapped)], pixel[usize::from(!swapped)]] = to_rgb565(rgb);
    });
}

/// Writes a tile as RGB888.
#[inline(never)]
pub fn write_rgb888(tile: &Tile, bytes: &mut [u8], stride: usize, swapped: bool) {
    write(tile, bytes, stride, |[r, g, b], pixel| {
        *pixel = if swapped { [b, g, r] } else { [r, g, b] }
    });
}
