//! Smooths the luma across the edges between decoded tiles, without a frame buffer.
//!
//! The two samples at an edge move towards each other by 3/8 of their difference, which is first
//! limited to a quarter of the step. A tile's right and bottom edges wait for the next tile, so
//! tiles come out shifted: left by half a tile, which keeps words whole, and up by one row.

use super::decode::Piece;
use super::dsp::{self, Limits, Margins};
use super::quantise::Step;
use super::{Plane, TILE, Tile};
use crate::stream::Size;

/// The scratch for one row of samples.
pub(super) const fn carry_bytes(size: Size) -> usize {
    (size.columns() + 1) * size.planes() * TILE
}

pub(super) struct Deblocker<'s> {
    columns: usize,
    rows: usize,
    /// The most that a sample moves.
    limit: u8,
    /// The last row of the tiles above.
    carry: &'s mut [[u8; TILE]],
    /// The right halves of the last tile's rows.
    left: [[u32; TILE]; 3],
    out: Tile,
}

impl<'s> Deblocker<'s> {
    pub fn new(size: Size, step: Step, carry: &'s mut [u8]) -> Self {
        let (columns, rows, limit) =
            (size.columns(), size.rows(), ((step.value(3) + 128) >> 8) as u8);
        Self {
            columns,
            rows,
            limit,
            carry: carry.as_chunks_mut().0,
            left: [[0; TILE]; 3],
            out: [Plane::ZERO; 3],
        }
    }

    /// Takes the next tile, and gives `put` those that it completes.
    #[inline(always)]
    pub fn push(
        &mut self,
        tile: &[Plane],
        column: usize,
        row: usize,
        put: &mut dyn FnMut(Piece<'_>),
    ) {
        self.shift(tile, column, row, put);
        if column + 1 == self.columns {
            self.shift(tile, self.columns, row, put);
            for column in 0..if row + 1 == self.rows { self.columns + 1 } else { 0 } {
                self.shift(tile, column, self.rows, put);
            }
        }
    }

    /// Puts the shifted tile at the top left corner of `tile`. Past the picture's edge, what stands
    /// in for a tile is never seen.
    #[inline(never)]
    fn shift(&mut self, tile: &[Plane], column: usize, row: usize, put: &mut dyn FnMut(Piece<'_>)) {
        let carry = self.carry.get_mut(column * tile.len()..).unwrap_or_default();
        let planes = tile.iter().zip(carry).zip(self.left.iter_mut().zip(&mut self.out));
        // Chroma, and the picture's own edges, are left alone.
        let limit = |at: usize, count: usize| (1..count).contains(&at).then_some(self.limit);
        let mut limits =
            Limits { across: limit(column, self.columns), down: limit(row, self.rows) };
        for ((plane, above), (left, out)) in planes {
            dsp::shift(plane, Margins { left, above }, core::mem::take(&mut limits), out);
        }
        put(Piece::Tile(&self.out, (column * TILE) as isize - 4, (row * TILE) as isize - 1));
    }
}
