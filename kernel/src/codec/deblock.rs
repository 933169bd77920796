//! Smooths the edges between decoded tiles, without a frame buffer.
//!
//! Tiles come out shifted up and left by half a tile, so that each has the corner of four decoded
//! tiles at its centre. The bottom halves of one row of tiles wait in the scratch for the next.

use super::decode::Piece;
use super::quantise::Step;
use super::{Plane, TILE, Tile};
use crate::stream::Size;

const HALF: usize = TILE / 2;

/// The scratch for one row of half tiles.
pub(super) const fn carry_bytes(size: Size) -> usize {
    (size.columns() + 1) * size.planes() * HALF * TILE
}

pub(super) struct Deblocker<'s> {
    size: Size,
    /// The largest correction, in quarters of a grey level.
    limit: i32,
    carry: &'s mut [[u8; HALF * TILE]],
    /// The right halves of the last tile's rows.
    left: [[[u8; HALF]; TILE]; 3],
}

impl<'s> Deblocker<'s> {
    pub fn new(size: Size, step: Step, carry: &'s mut [u8]) -> Self {
        Self {
            size,
            limit: step.value(1) / 8,
            carry: carry.as_chunks_mut().0,
            left: Default::default(),
        }
    }

    /// Takes the next tile, and gives `put` those that it completes.
    #[inline(always)]
    pub fn push(
        &mut self,
        tile: &Tile,
        planes: usize,
        column: usize,
        row: usize,
        put: &mut dyn FnMut(Piece<'_>),
    ) {
        let (columns, rows) = (self.size.columns(), self.size.rows());
        self.shift(tile, planes, column, row, put);
        if column + 1 == columns {
            self.shift(tile, planes, columns, row, put);
            for column in 0..if row + 1 == rows { columns + 1 } else { 0 } {
                self.shift(tile, planes, column, rows, put);
            }
        }
    }

    /// Puts the shifted tile around the top left corner of `tile`. Past the picture's edge, what
    /// stands in for a tile is never seen.
    #[inline(never)]
    fn shift(
        &mut self,
        tile: &Tile,
        planes: usize,
        column: usize,
        row: usize,
        put: &mut dyn FnMut(Piece<'_>),
    ) {
        let mut out = [Plane::GREY; 3];
        for plane in 0..planes.min(3) {
            let Some(carry) = self.carry.get_mut(column * planes + plane) else { return };
            let (left, halves) = (&mut self.left[plane], tile[plane].0.as_chunks::<HALF>().0);
            let mut rows = [[0; TILE]; TILE];
            for y in 0..TILE {
                rows[y][..HALF].copy_from_slice(&left[y]);
                rows[y][HALF..].copy_from_slice(&halves[2 * y]);
                left[y] = halves[2 * y + 1];
            }
            if plane == 0 && (1..self.size.columns()).contains(&column) {
                rows.iter_mut().for_each(|row| smooth(row, 1, self.limit));
            }

            let out = &mut out[plane].0;
            out[..HALF * TILE].copy_from_slice(carry);
            out[HALF * TILE..].copy_from_slice(rows[..HALF].as_flattened());
            carry.copy_from_slice(rows[HALF..].as_flattened());
            if plane == 0 && (1..self.size.rows()).contains(&row) {
                (0..TILE).for_each(|x| smooth(&mut out[x..], TILE, self.limit));
            }
        }
        let corner = |tiles: usize| (tiles * TILE) as isize - HALF as isize;
        put(Piece::Tile(&out, corner(column), corner(row)));
    }
}

/// Spreads out the jump in the middle of a line of eight samples, `stride` apart.
#[inline(always)]
fn smooth(line: &mut [u8], stride: usize, limit: i32) {
    let [a, b, c, d] = [2, 3, 4, 5].map(|i| i32::from(line[i * stride]));
    let jump = (3 * (c - b) - (d - a)).clamp(-limit / 2, limit / 2);
    let (near, far) = ((3 * jump + 8) >> 4, (jump + 8) >> 4);
    for (i, value) in [(2, a + far), (3, b + near), (4, c - near), (5, d - far)] {
        line[i * stride] = value.clamp(0, 255) as u8;
    }
}
