//! RGB888, two rows at a time.
//!
//! A perfect shuffle of their 48 bytes moves byte i to 2i mod 47. Four shuffles move channel c
//! of pixel p from 3p + c to 16c + p, which is a vector for each channel.

use core::array::from_fn;

use bytemuck::{cast, cast_mut, cast_ref};
use wide::{i8x16, i16x8, u8x16, u16x8, u64x2};

use super::low;
use crate::codec::Tile;
use crate::codec::dsp::rows::rows;

#[inline(always)]
fn shuffle([a, b, c]: [u8x16; 3]) -> [u8x16; 3] {
    let high =
        |bytes: u8x16| cast::<u64x2, u8x16>(u64x2::interleave_high(cast(bytes), cast(bytes)));
    [a.interleave_low(high(b)), high(a).interleave_low(c), b.interleave_low(high(c))]
}

#[inline(always)]
fn unshuffle(bytes: [u8x16; 3]) -> [u8x16; 3] {
    let [a, b, c]: [u16x8; 3] = cast(bytes);
    let byte = u16x8::splat(0xff);
    let halves: [[i16x8; 2]; 3] = cast([a & byte, b & byte, c & byte, a >> 8, b >> 8, c >> 8]);
    from_fn(|at| u8x16::narrow_i16x8(halves[at][0], halves[at][1]))
}

/// ⌈(a + b) / 2⌉
#[inline(always)]
fn mean(a: u8x16, b: u8x16) -> u8x16 {
    let (a, b) = (a.to_array(), b.to_array());
    u8x16::from_array(from_fn(|at| ((u16::from(a[at]) + u16::from(b[at]) + 1) >> 1) as u8))
}

pub fn read_rgb888(bytes: &[u8], stride: usize, swapped: bool, tile: &mut Tile) {
    let Some(mut rows) = rows::<[[u8; 8]; 3]>(bytes, stride) else { return };
    let [y_rows, co_rows, cg_rows]: &mut [[[u8; 16]; 4]; 3] = cast_mut(tile);
    for ((y, co), cg) in y_rows.iter_mut().zip(co_rows).zip(cg_rows) {
        let (Some([a, b, c]), Some([d, e, f])) = (rows.next(), rows.next()) else { return };
        let shuffled = |a: &[u8; 8], b: &[u8; 8]| low(*a).interleave_low(low(*b));
        let [first, g, last] =
            shuffle(shuffle(shuffle([shuffled(a, d), shuffled(b, e), shuffled(c, f)])));
        let (r, b) = if swapped { (last, first) } else { (first, last) };
        let not_t = mean(!r, !b);
        [*y, *co, *cg] = cast([mean(g, !not_t), mean(r, !b), mean(g, not_t)]);
    }
}

pub fn write_rgb888(tile: &Tile, bytes: &mut [u8], stride: usize, swapped: bool) {
    let mut rows = [[[0u8; 24]; 2]; 4];
    let [y_rows, co_rows, cg_rows]: &[[[i8; 16]; 4]; 3] = cast_ref(tile);
    // Only signed bytes can be clamped at both ends.
    let signs = i8x16::splat(i8::MIN);
    for (((&y, &co), &cg), two) in y_rows.iter().zip(co_rows).zip(cg_rows).zip(&mut rows) {
        let [y, co, cg] = [y, co, cg].map(|samples| i8x16::from_array(samples) ^ signs);
        let (t, g) = (y.saturating_sub(cg), y.saturating_add(cg));
        let (r, b) = (t.saturating_add(co), t.saturating_sub(co));
        let (first, last) = if swapped { (b, r) } else { (r, b) };
        let channels = cast([first ^ signs, g ^ signs, last ^ signs]);
        *two = cast(unshuffle(unshuffle(unshuffle(unshuffle(channels)))));
    }
    for (y, row) in rows.as_flattened().iter().enumerate() {
        let Some(out) = bytes.get_mut(y * stride..).and_then(|b| b.first_chunk_mut()) else {
            return;
        };
        *out = *row;
    }
}
