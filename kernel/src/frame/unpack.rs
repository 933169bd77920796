//! Reads rows of limited-range YUV, NV12 and Bayer frames.
//!
//! A frame points to its format's routine, so firmware links only that of the format that it names.

use super::format::{from_yuv, luma};
use super::{Frame, PixelFormat};

/// Fills a row with a frame's pixels, from (`x`, `y`) on.
pub(super) type Unpack = fn(&Frame<'_>, usize, usize, Row<'_>);

/// Part of a row, to be filled with luma or with colours.
pub(super) enum Row<'r> {
    Grey(&'r mut [u8]),
    Rgb(&'r mut [[u8; 3]]),
}

/// The routine for a format, unless the frame reads that itself.
#[inline(always)]
pub(super) const fn routine(format: PixelFormat) -> Option<Unpack> {
    use PixelFormat::*;
    match format {
        YuyvLimited | UyvyLimited => Some(limited_pairs),
        Nv12 => Some(planar::<false>),
        Nv12Limited => Some(planar::<true>),
        BayerRggb | BayerGrbg | BayerGbrg | BayerBggr => Some(bayer),
        _ => None,
    }
}

fn limited_pairs(frame: &Frame<'_>, x: usize, y: usize, out: Row<'_>) {
    let (x, y) = frame.layout.in_buffer(x, y);
    let (pairs, swap) = (row(frame, y).as_chunks::<4>().0, frame.format().is_swapped());
    yuv::<true>(x, out, |x| {
        let [a, b, c, d] = pairs.get(x / 2).copied().unwrap_or_default();
        let [first, u, second, v] = if swap { [b, a, d, c] } else { [a, b, c, d] };
        [if x % 2 == 0 { first } else { second }, u, v]
    });
}

fn planar<const LIMITED: bool>(frame: &Frame<'_>, x: usize, y: usize, out: Row<'_>) {
    let (x, y) = frame.layout.in_buffer(x, y);
    let (lumas, chromas) =
        (row(frame, y), row(frame, usize::from(frame.layout.chroma_row) + y / 2));
    yuv::<LIMITED>(x, out, |x| {
        let [u, v] = chromas.as_chunks().0.get(x / 2).copied().unwrap_or_default();
        [lumas.get(x).copied().unwrap_or_default(), u, v]
    });
}

/// Fills `out` from column `x` on, given each column's Y, U and V.
#[inline(always)]
fn yuv<const LIMITED: bool>(x: usize, out: Row<'_>, sample: impl Fn(usize) -> [u8; 3]) {
    // Limited-range luma is 16 to 235, and chroma 16 to 240. The gains are 2¹⁶ · 255/219 and 255/224.
    let stretch = |value: u8, from: i32, to: i32, gain: i32| match LIMITED {
        true => (to + (((i32::from(value) - from) * gain + 0x8000) >> 16)).clamp(0, 255) as u8,
        false => value,
    };
    let (luma, chroma) = (|y| stretch(y, 16, 0, 76309), |c| stretch(c, 128, 128, 74606));
    match out {
        Row::Grey(out) => (x..).zip(out).for_each(|(x, out)| *out = luma(sample(x)[0])),
        Row::Rgb(out) => (x..).zip(out).for_each(|(x, out)| {
            let [y, u, v] = sample(x);
            *out = from_yuv(luma(y), chroma(u), chroma(v));
        }),
    }
}

/// A pixel takes the colours that it lacks from its own cell of 2×2.
fn bayer(frame: &Frame<'_>, x: usize, y: usize, out: Row<'_>) {
    let (x, y) = frame.layout.in_buffer(x, y);
    // The formats are in the order of red's corner in the cell, row by row.
    let corner = (frame.format() as usize).wrapping_sub(PixelFormat::BayerRggb as usize);
    let (red_x, red_y) = (corner % 2, corner / 2 % 2);
    let [reds, blues] =
        [red_y, 1 - red_y].map(|down| row(frame, (y & !1) + down).as_chunks::<2>().0);
    let colour = |x: usize| {
        let [red, blue] = [reds, blues].map(|row| row.get(x / 2).copied().unwrap_or_default());
        let green = match (x % 2 == red_x, y % 2 == red_y) {
            (false, true) => red[1 - red_x],
            (true, false) => blue[red_x],
            _ => red[1 - red_x].midpoint(blue[red_x]),
        };
        [red[red_x], green, blue[1 - red_x]]
    };
    match out {
        Row::Grey(out) => (x..).zip(out).for_each(|(x, out)| *out = luma(colour(x))),
        Row::Rgb(out) => (x..).zip(out).for_each(|(x, out)| *out = colour(x)),
    }
}

/// The buffer from the start of its row `y` on.
#[inline(always)]
fn row<'a>(frame: &Frame<'a>, y: usize) -> &'a [u8] {
    frame.data.get(y.wrapping_mul(frame.stride())..).unwrap_or_default()
}
