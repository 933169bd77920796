//! The colour axis of the t-scalar, four pixels at a time: each word here holds four samples.
//!
//! The planes are YCoCg in 8 bits, which takes no multiplication. Grey passes through unchanged.
//!
//! ```text
//! t  = ⌊(R + B) / 2⌋               t = Y − (Cg − 128)
//! Y  = ⌈(G + t) / 2⌉               G = Y + (Cg − 128)
//! Co = ⌊(R − B) / 2⌋ + 128         R = t + (Co − 128)
//! Cg = ⌊(G − t) / 2⌋ + 128         B = t − (Co − 128)
//! ```

use core::array::from_fn;

use crate::codec::{TILE, Tile, dsp};
use crate::frame::format::luma;
use crate::{PixelFormat, rolled};

/// `byte` in each of a word's four places.
const fn each(byte: u32) -> u32 {
    byte * 0x0101_0101
}

/// Widens RGB565's high and low bytes by repeating each field's top bits. `sevens` is `each(7)`.
#[inline(always)]
fn from_rgb565([high, low]: [u32; 2], sevens: u32) -> [u32; 3] {
    let (green, blue) = ((high & sevens) << 3 | low >> 5 & sevens, low & each(0x1f));
    [
        high & !sevens | high >> 5 & sevens,
        green << 2 | (high & each(6)) >> 1,
        blue << 3 | blue >> 2 & sevens,
    ]
}

/// The nearest RGB565's high and low bytes. Taking off the repeated bits leaves room to round.
#[inline(always)]
fn to_rgb565([r, g, b]: [u32; 3], sevens: u32) -> [u32; 2] {
    let five = |x: u32| (x - (x >> 5 & sevens) + each(3)) & !sevens;
    let g = g - ((g & each(0xc0)) >> 6) + each(1);
    [five(r) | g >> 5 & sevens, (g >> 2 & sevens) << 5 | five(b) >> 3]
}

/// Swaps the two bytes of each pixel, `if_so`.
#[inline(always)]
fn swapped(words: [u32; 4], if_so: bool) -> [u32; 4] {
    if if_so { words.map(|word| word.swap_bytes().rotate_left(16)) } else { words }
}

#[inline(never)]
fn to_lumas(row: &[[u32; 3]; 2], out: &mut [u32; 2]) {
    for (&[r, g, b], out) in rolled(row).zip(out) {
        *out = u32::from_le_bytes(from_fn(|i| {
            luma([r >> (8 * i), g >> (8 * i), b >> (8 * i)].map(|x| x as u8))
        }));
    }
}

/// Reads a tile whose rows are `stride` apart in `bytes`. The format is not grey.
#[inline(never)]
pub fn read<const COLOUR: bool>(format: PixelFormat, bytes: &[u8], stride: usize, tile: &mut Tile) {
    let (sevens, swap) =
        (dsp::in_register(each(7)), matches!(format, PixelFormat::Rgb565Le | PixelFormat::Uyvy));
    let unzipped = |row: &[u8; 16]| {
        let [a, b, c, d] = swapped(from_fn(|i| u32::from_le_bytes(row.as_chunks().0[i])), swap);
        [[a, b], [c, d]].map(dsp::unzip)
    };
    match format {
        PixelFormat::Rgb565Be | PixelFormat::Rgb565Le => {
            read_with::<COLOUR, _, _>(bytes, stride, tile, unzipped, |bytes| {
                from_rgb565(bytes, sevens)
            });
        }
        PixelFormat::Yuyv | PixelFormat::Uyvy if COLOUR => {
            read_with::<COLOUR, _, _>(bytes, stride, tile, unzipped, dsp::from_yuv);
        }
        _ => {
            let channels = |row: &[u8; 24]| {
                from_fn(|half| {
                    from_fn(|c| u32::from_le_bytes(from_fn(|i| row[12 * half + 3 * i + c])))
                })
            };
            let ordered = |[a, g, c]: [u32; 3]| {
                if format == PixelFormat::Rgb888 { [a, g, c] } else { [c, g, a] }
            };
            read_with::<COLOUR, _, _>(bytes, stride, tile, channels, ordered);
        }
    }
}

/// `halves` splits the `N` bytes of a row into two lots of four pixels, for `to_rgb`.
#[inline(always)]
fn read_with<const COLOUR: bool, const N: usize, T>(
    mut bytes: &[u8],
    stride: usize,
    tile: &mut Tile,
    halves: impl Fn(&[u8; N]) -> [T; 2],
    to_rgb: impl Fn(T) -> [u32; 3],
) {
    let [lumas, oranges, greens]: &mut [[[u32; 2]; TILE]; 3] = bytemuck::cast_mut(tile);
    for ((y, co), cg) in lumas.iter_mut().zip(oranges).zip(greens) {
        let Some(row) = bytes.first_chunk() else { return };
        let [left, right] = halves(row);
        let rgb = [to_rgb(left), to_rgb(right)];
        if COLOUR {
            for (half, rgb) in rgb.into_iter().enumerate() {
                [y[half], co[half], cg[half]] = dsp::to_planes(rgb);
            }
        } else {
            to_lumas(&rgb, y);
        }
        let Some(rest) = bytes.get(stride..) else { return };
        bytes = rest;
    }
}

/// Writes a tile whose rows are `stride` apart in `bytes`. The format is not YUV.
#[inline(never)]
pub fn write(tile: &Tile, format: PixelFormat, bytes: &mut [u8], stride: usize) {
    let sevens = dsp::in_register(each(7));
    match format {
        PixelFormat::Grey => write_with::<8>(tile, bytes, stride, |rgb| {
            let mut lumas = [0; 2];
            to_lumas(&rgb, &mut lumas);
            bytemuck::cast(lumas.map(u32::to_le))
        }),
        PixelFormat::Rgb565Be | PixelFormat::Rgb565Le => {
            write_with::<16>(tile, bytes, stride, |rgb| {
                let [[a, b], [c, d]] = rgb.map(|rgb| dsp::zip(to_rgb565(rgb, sevens)));
                bytemuck::cast(
                    swapped([a, b, c, d], format == PixelFormat::Rgb565Le).map(u32::to_le),
                )
            })
        }
        _ => write_with::<24>(tile, bytes, stride, |[left, right]| {
            let interleaved = |[r, g, b]: [u32; 3]| {
                let (a, c) = if format == PixelFormat::Rgb888 { (r, b) } else { (b, r) };
                let ([a0, a1, a2, a3], [c0, c1, c2, c3]) = (a.to_le_bytes(), c.to_le_bytes());
                let [g0, g1, g2, g3] = g.to_le_bytes();
                [a0, g0, c0, a1, g1, c1, a2, g2, c2, a3, g3, c3]
            };
            bytemuck::cast([interleaved(left), interleaved(right)])
        }),
    }
}

/// `from_rgb` makes the `N` bytes of a row from its two lots of four pixels.
#[inline(always)]
fn write_with<const N: usize>(
    tile: &Tile,
    mut bytes: &mut [u8],
    stride: usize,
    from_rgb: impl Fn([[u32; 3]; 2]) -> [u8; N],
) {
    let [lumas, oranges, greens]: &[[[u32; 2]; TILE]; 3] = bytemuck::cast_ref(tile);
    for ((y, co), cg) in lumas.iter().zip(oranges).zip(greens) {
        let Some(row) = bytes.first_chunk_mut() else { return };
        *row = from_rgb(from_fn(|half| dsp::from_planes([y[half], co[half], cg[half]])));
        let Some(rest) = bytes.get_mut(stride..) else { return };
        bytes = rest;
    }
}
