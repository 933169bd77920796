//! One tile of the mean, with the samples around it that the filter reaches.

use crate::codec::dsp::convolve;
use crate::codec::dsp::filter::{MARGIN, SIDE, Taps, Window};
use crate::codec::grid::{Grid, Place};
use crate::codec::{Plane, TILE};
use crate::rolled;

impl Window {
    pub const ZERO: Self = Self { samples: [[0; _]; _], filtered: Plane::ZERO };

    /// One plane of one tile of `picture`, through the filter.
    #[inline(always)]
    pub fn filter<const PARTS: u32>(
        &mut self,
        grid: Grid<PARTS>,
        picture: &[[u8; 64]],
        taps: &Taps,
        place: Place,
        plane: usize,
    ) -> &Plane {
        self.load(grid, picture, place, plane);
        convolve(self, taps, taps.start(plane == 0));
        &self.filtered
    }

    /// Copies in one plane of one tile of `picture`, with its margins.
    #[inline(never)]
    pub fn load<const PARTS: u32>(
        &mut self,
        grid: Grid<PARTS>,
        picture: &[[u8; 64]],
        Place { column, row }: Place,
        plane: usize,
    ) {
        let (columns, rows) = (grid.columns(), grid.rows());
        // How far away the planes to the left, the right, above and below are. 0 if there is none.
        let (across, down) = (grid.planes(), grid.planes() * columns);
        let steps = [
            if column > 0 { across } else { 0 },
            if column + 1 < columns { across } else { 0 },
            if row > 0 { down } else { 0 },
            if row + 1 < rows { down } else { 0 },
        ];
        self.read(picture, row * down + column * across + plane, steps);
        if steps.contains(&0) {
            self.repeat_edges(steps.map(|step| step == 0));
        }
    }

    /// Copies in the plane at `index`, and the rims of the eight that are these `steps` from it.
    #[inline(always)]
    fn read(&mut self, mean: &[[u8; 64]], index: usize, steps: [usize; 4]) {
        let [left, right, up, down] = steps;
        let mut copy = |index: usize, from: usize, to: usize, count: usize| {
            let planes = [index - left, index, index + right].map(|index| mean.get(index));
            let [Some(left), Some(middle), Some(right)] = planes else { return };
            for y in 0..count {
                let (out, start) = (&mut self.samples[to + y], TILE * (from + y));
                out[..MARGIN].copy_from_slice(&left[start..][TILE - MARGIN..TILE]);
                out[MARGIN..][..TILE].copy_from_slice(&middle[start..][..TILE]);
                out[MARGIN + TILE..].copy_from_slice(&right[start..][..MARGIN]);
            }
        };
        copy(index - up, TILE - MARGIN, 0, MARGIN);
        copy(index, 0, MARGIN, TILE);
        copy(index + down, 0, MARGIN + TILE, MARGIN);
    }

    /// Repeats the tile's own samples over each side that is missing.
    #[cold]
    #[inline(never)]
    fn repeat_edges(&mut self, [left, right, above, below]: [bool; 4]) {
        let rows = &mut self.samples;
        for row in rolled(&mut *rows) {
            if left {
                [row[0], row[1]] = [row[MARGIN]; MARGIN];
            }
            if right {
                [row[SIDE - 2], row[SIDE - 1]] = [row[SIDE - 1 - MARGIN]; MARGIN];
            }
        }
        if above {
            [rows[0], rows[1]] = [rows[MARGIN]; MARGIN];
        }
        if below {
            [rows[SIDE - 2], rows[SIDE - 1]] = [rows[SIDE - 1 - MARGIN]; MARGIN];
        }
    }
}
