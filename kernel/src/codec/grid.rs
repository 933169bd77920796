//! How a picture is divided into tiles, and a tile into planes.

use core::ops::Range;

use super::{TILE, parts};
use crate::Size;

/// A tile's column and row.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Place {
    pub column: usize,
    pub row: usize,
}

/// The tiles of a picture. If only grey or only colour is linked, the compiler knows which it is.
#[derive(Clone, Copy)]
pub(crate) struct Grid<const PARTS: u32>(pub Size);

impl<const PARTS: u32> Grid<PARTS> {
    #[inline(always)]
    pub fn colour(self) -> bool {
        PARTS & parts::COLOUR != 0 && (PARTS & parts::GREY == 0 || self.0.colour)
    }

    pub fn planes(self) -> usize {
        if self.colour() { 3 } else { 1 }
    }

    pub fn columns(self) -> usize {
        self.0.columns()
    }

    pub fn rows(self) -> usize {
        self.0.rows()
    }

    pub fn tiles(self) -> usize {
        self.columns() * self.rows()
    }

    /// A tile's number, counted along each row from the top left.
    pub fn tile_number(self, place: Place) -> usize {
        place.row * self.columns() + place.column
    }

    /// A plane's number, counted through each tile in turn.
    pub fn plane_number(self, place: Place, plane: usize) -> usize {
        self.tile_number(place) * self.planes() + plane
    }

    /// The tiles of these rows, in the order of the stream.
    pub fn places(self, rows: Range<usize>) -> Places {
        Places {
            next: Place { column: 0, row: rows.start },
            columns: self.columns(),
            end: rows.end,
        }
    }

    /// Some tiles of these rows, spread evenly and in the order of the stream: 34 of a picture of
    /// 96×96, 80 of 320×240, and never over 128.
    pub fn sample(self, rows: Range<usize>) -> Sample {
        let (columns, tiles) = (self.columns(), self.columns() * rows.len());
        let count = (columns + rows.len() + 10).min((tiles / 4).max(12)).min(tiles).min(128);
        Sample { columns, first: rows.start * columns, tiles, count, indices: 0..count }
    }
}

/// A sample of tiles. It has one from each of `count` equal runs of the band's tiles.
pub(crate) struct Sample {
    columns: usize,
    first: usize,
    tiles: usize,
    count: usize,
    indices: Range<usize>,
}

impl Iterator for Sample {
    type Item = Place;

    #[inline(never)]
    fn next(&mut self) -> Option<Place> {
        let index = self.indices.next()?;
        let [start, end] = [index, index + 1].map(|run| run * self.tiles / self.count.max(1));
        // Its place in the run steps by the golden ratio, so that no pattern in the scene lines up.
        let tile = self.first + start + (((end - start) * ((158 * index + 128) & 255)) >> 8);
        Some(Place { column: tile % self.columns.max(1), row: tile / self.columns.max(1) })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.indices.size_hint()
    }
}

impl ExactSizeIterator for Sample {}

/// The tiles that are still to come.
pub(crate) struct Places {
    next: Place,
    columns: usize,
    end: usize,
}

impl Iterator for Places {
    type Item = Place;

    #[inline(always)]
    fn next(&mut self) -> Option<Place> {
        if self.next.column == self.columns {
            self.next = Place { column: 0, row: self.next.row + 1 };
            if self.next.row >= self.end {
                return None;
            }
        }
        let place = self.next;
        self.next.column += 1;
        Some(place)
    }
}

impl Size {
    /// Tiles across.
    pub(crate) const fn columns(self) -> usize {
        (self.width as usize).div_ceil(TILE)
    }

    /// Tiles down.
    pub(crate) const fn rows(self) -> usize {
        (self.height as usize).div_ceil(TILE)
    }

    pub(crate) const fn planes(self) -> usize {
        self.channels()
    }
}
