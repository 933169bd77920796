//! Smooths the luma across the edges between decoded tiles, without a frame buffer.
//!
//! The two samples at an edge move towards each other by 3/8 of their difference, and at most
//! 3/32 of the step. A tile's right and bottom edges wait for the next tile, so
//! tiles come out shifted: left by half a tile, which keeps words whole, and up by one row.

use super::Piece;
use crate::codec::dsp::{self, Left};
use crate::codec::quantise::Step;
use crate::codec::{Plane, TILE, Tile};
use crate::{Size, rolled};

/// The scratch for one row of samples.
pub(crate) const fn carry_bytes(size: Size) -> usize {
    (size.columns() + 1) * size.planes() * TILE
}

pub(crate) struct Deblocker<'s> {
    columns: usize,
    rows: usize,
    /// The most that a sample moves.
    limit: u8,
    /// For each column of tiles, the last row of each plane above.
    carry: &'s mut [[u8; TILE]],
    /// The right halves of the last tile's rows.
    left: [Left; 3],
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
            self.finish_row(tile, row, put);
        }
    }

    /// Past the picture's edge, what stands in for a tile is never seen.
    #[inline(never)]
    fn finish_row(&mut self, tile: &[Plane], row: usize, put: &mut dyn FnMut(Piece<'_>)) {
        let below = if row + 1 == self.rows { self.columns + 1 } else { 0 };
        for at in rolled(0..=below) {
            let (column, row) = if at == 0 { (self.columns, row) } else { (at - 1, self.rows) };
            self.shift(tile, column, row, put);
        }
    }

    /// Puts the shifted tile at the top left corner of `tile`.
    #[inline(always)]
    fn shift(&mut self, tile: &[Plane], column: usize, row: usize, put: &mut dyn FnMut(Piece<'_>)) {
        let (at, [left, left_chroma @ ..], [out, out_chroma @ ..]) =
            (column * tile.len(), &mut self.left, &mut self.out);
        let (Some(luma), Some(above)) = (tile.first(), self.carry.get_mut(at)) else { return };
        // The picture's own edges are left alone.
        let limit =
            |at: usize, count: usize| if at.wrapping_sub(1) < count - 1 { self.limit } else { 0 };
        dsp::shift_and_smooth(
            luma,
            left,
            above,
            [limit(column, self.columns), limit(row, self.rows)],
            out,
        );

        if let Some([_, chroma @ ..]) = tile.as_array::<3>()
            && let Some(above) = self.carry.get_mut(at + 1..at + 3)
        {
            for plane in 0..2 {
                dsp::shift(
                    &chroma[plane],
                    &mut left_chroma[plane],
                    &mut above[plane],
                    &mut out_chroma[plane],
                );
            }
        }
        put(Piece::Tile(&self.out, (column * TILE) as isize - 4, (row * TILE) as isize - 1));
    }
}
