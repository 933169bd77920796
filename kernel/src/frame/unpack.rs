//! Reads rows of the formats that are neither plain grey nor RGB: YUV, Bayer and 16-bit counts.
//!
//! A frame points to its format's routine, so firmware links only that of the format that it names.

use super::format::{from_yuv, luma};
use super::{Frame, PixelFormat};
use crate::rolled;

/// Fills a row with a frame's pixels, from (`x`, `y`) on.
pub(super) type Unpack = fn(&Frame<'_>, usize, usize, Row<'_>);

/// Part of a row, to be filled.
pub(super) enum Row<'r> {
    Grey(&'r mut [u8]),
    Rgb(&'r mut [[u8; 3]]),
    /// Full-range YUYV, from a YUV frame and a pixel that begins a pair.
    Pairs(&'r mut [[u8; 4]]),
}

/// The routine for a format, unless the frame reads that itself.
#[inline(always)]
pub(super) const fn routine(format: PixelFormat) -> Option<Unpack> {
    use PixelFormat::*;
    match format {
        Yuyv | Uyvy => Some(interleaved::<false>),
        YuyvLimited | UyvyLimited => Some(interleaved::<true>),
        Nv12 => Some(planar::<false>),
        Nv12Limited => Some(planar::<true>),
        BayerRggb | BayerGrbg | BayerGbrg | BayerBggr => Some(bayer),
        Grey16Le | Grey16Be => Some(high_bytes),
        _ => None,
    }
}

fn interleaved<const LIMITED: bool>(frame: &Frame<'_>, x: usize, y: usize, out: Row<'_>) {
    let ((x, y), swap) = (frame.layout.in_buffer(x, y), frame.format().is_swapped());
    let in_order = |&[a, b, c, d]: &[u8; 4]| if swap { [b, a, d, c] } else { [a, b, c, d] };
    yuv::<LIMITED>(pairs(frame, x, y).iter().map(in_order), x, out);
}

fn planar<const LIMITED: bool>(frame: &Frame<'_>, x: usize, y: usize, out: Row<'_>) {
    let (x, y) = frame.layout.in_buffer(x, y);
    let chroma = pairs(frame, x, usize::from(frame.layout.chroma_row) + y / 2);
    let pairs = pairs(frame, x, y).iter().zip(chroma).map(|(&[y0, y1], &[u, v])| [y0, u, y1, v]);
    yuv::<LIMITED>(pairs, x, out);
}

/// Fills `out` from column `x` on, given Y₀ U Y₁ V of that column's pair and of those after it.
#[inline(always)]
fn yuv<const LIMITED: bool>(pairs: impl Iterator<Item = [u8; 4]>, x: usize, out: Row<'_>) {
    // Limited-range luma is 16 to 235, and chroma 16 to 240. The gains are 2¹⁶ · 255/219 and 255/224.
    let stretch = |value: u8, from: i32, to: i32, gain: i32| match LIMITED {
        true => ((i32::from(value) * gain + (to << 16) - from * gain + 0x8000) >> 16).clamp(0, 255)
            as u8,
        false => value,
    };
    let (luma, chroma) = (|y| stretch(y, 16, 0, 76309), |c| stretch(c, 128, 128, 74606));
    let pairs = pairs.map(|[y0, u, y1, v]| [luma(y0), chroma(u), luma(y1), chroma(v)]);
    match out {
        Row::Grey(out) => fill(out, x, pairs.map(|[y0, _, y1, _]| [y0, y1])),
        Row::Rgb(out) => {
            fill(out, x, pairs.map(|[y0, u, y1, v]| [from_yuv(y0, u, v), from_yuv(y1, u, v)]))
        }
        Row::Pairs(out) => out.iter_mut().zip(pairs).for_each(|(out, pair)| *out = pair),
    }
}

/// A pixel takes the colours that it lacks from its own cell of 2×2.
fn bayer(frame: &Frame<'_>, x: usize, y: usize, out: Row<'_>) {
    let (x, y) = frame.layout.in_buffer(x, y);
    // The formats are in the order of red's corner in the cell, row by row.
    let corner = (frame.format() as usize).wrapping_sub(PixelFormat::BayerRggb as usize);
    let (red_is_first, red_row) = (corner.is_multiple_of(2), corner / 2 % 2);
    let [reds, blues] = [red_row, 1 - red_row].map(|down| pairs(frame, x, (y & !1) + down));
    let colours = reds.iter().zip(blues).map(|(&[a, b], &[c, d])| {
        let [red, beside, below, blue] = if red_is_first { [a, b, c, d] } else { [b, a, d, c] };
        let mean = beside.midpoint(below);
        // The greens of this row's pixels in red's column, and in blue's.
        let (one, other) = if y % 2 == red_row { (mean, beside) } else { (below, mean) };
        let (first, second) = if red_is_first { (one, other) } else { (other, one) };
        [[red, first, blue], [red, second, blue]]
    });
    match out {
        Row::Grey(out) => fill(out, x, colours.map(|[first, second]| [luma(first), luma(second)])),
        Row::Rgb(out) => fill(out, x, colours),
        Row::Pairs(_) => {}
    }
}

/// With no range, the best that can be made of a count is its high byte.
fn high_bytes(frame: &Frame<'_>, x: usize, y: usize, out: Row<'_>) {
    let swap = frame.format().is_swapped();
    let levels =
        frame.bytes_from(x, y).as_chunks::<2>().0.iter().map(|&[a, b]| if swap { b } else { a });
    match out {
        Row::Grey(out) => rolled(out.iter_mut().zip(levels)).for_each(|(out, level)| *out = level),
        Row::Rgb(out) => {
            rolled(out.iter_mut().zip(levels)).for_each(|(out, level)| *out = [level; 3])
        }
        Row::Pairs(_) => {}
    }
}

/// Fills `out` from column `x` on, given the pixels of that column's pair and of those after it.
#[inline(always)]
fn fill<T>(out: &mut [T], x: usize, pairs: impl Iterator<Item = [T; 2]>) {
    let (mut out, mut takes_first) = (out.iter_mut(), x.is_multiple_of(2));
    for [first, second] in pairs {
        if takes_first && let Some(out) = out.next() {
            *out = first;
        }
        let Some(last) = out.next() else { return };
        (*last, takes_first) = (second, true);
        if out.len() == 0 {
            return;
        }
    }
}

/// The `N` bytes of each pair of columns in the buffer's row `y`, from that of column `x` on.
#[inline(always)]
fn pairs<'a, const N: usize>(frame: &Frame<'a>, x: usize, y: usize) -> &'a [[u8; N]] {
    frame.data.get(y.wrapping_mul(frame.stride()) + x / 2 * N..).unwrap_or_default().as_chunks().0
}
