//! Measuring slices.

use bytemuck::cast_mut;

use crate::codec::{Slices, dsp};

/// Whether the squares of the first `rows` of slices sum to less than `limit`, which is under 2³⁰.
#[inline(never)]
pub fn are_quiet(slices: &Slices, rows: usize, limit: u32) -> bool {
    let words: &[[u32; 4]; 8] = bytemuck::cast_ref(slices);
    let squares = |word: &u32| {
        let [low, high] = [*word as i16, (word >> 16) as i16].map(i32::from);
        (low * low) as u32 + (high * high) as u32
    };
    let spend =
        |left: u32, row: &[u32; 4]| row.iter().map(squares).try_fold(left, u32::checked_sub);
    words.iter().take(rows).try_fold(limit, spend).is_some_and(|left| left > 0)
}

/// Gives each quad that reaches into the first `rows`, which is not 0, its *pattern*: a bit for each slice
/// that is outside `-bound..bound`. Quad (u, v)'s is `out[8 v + u]`. `bound` is under 2¹⁵.
#[inline(never)]
pub fn find_patterns(slices: &Slices, rows: usize, bound: u16, out: &mut [u8; 32]) {
    for (v, [out, _]) in cast_mut::<_, [[[u8; 4]; 2]; 4]>(out).iter_mut().enumerate() {
        *out = dsp::patterns(slices, v, bound).to_le_bytes();
        if 2 * v + 2 >= rows {
            return;
        }
    }
}

/// The patterns of one row of quads, from 0 to 3, for [`find_patterns`].
#[inline(always)]
pub fn patterns(slices: &Slices, rows: usize, bound: u16) -> u32 {
    let words = &bytemuck::cast_ref::<_, [[u32; 8]; 4]>(slices)[rows % 4];
    let outside = |word: u32| {
        let word = if cfg!(target_endian = "big") { word.rotate_left(16) } else { word };
        let magnitudes = word ^ ((word >> 15 & 0x1_0001) * 0xffff);
        (magnitudes + (0x8000 - u32::from(bound % 0x8000)) * 0x1_0001) & 0x8000_8000
    };
    (0..4).rev().fold(0, |row, u| {
        let bits = outside(words[u]) >> 2 | outside(words[u + 4]);
        row << 8 | (bits | bits << 15) >> 28
    })
}
