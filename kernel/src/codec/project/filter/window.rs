//! One tile of the mean, with the samples around it that the filter reaches.

use super::convolve::convolve;
use super::{CONSTANT, OFFSETS, TAPS, Taps};
use crate::codec::band::Job;
use crate::codec::{Plane, TILE};
use crate::rolled;

const REACH: usize = 2;
pub(super) const SIDE: usize = TILE + 2 * REACH;

/// Where each tap of the cross reads for the tile's first sample.
static STARTS: [u8; TAPS - 1] = {
    let (mut starts, mut tap) = ([0; _], 0);
    while tap < TAPS - 1 {
        let (dx, dy) = OFFSETS[tap];
        starts[tap] = (SIDE * REACH.wrapping_add_signed(dy) + REACH.wrapping_add_signed(dx)) as u8;
        tap += 1;
    }
    starts
};

/// Room to filter a tile in.
#[repr(C)]
pub(crate) struct Window {
    pub(super) samples: [[u8; SIDE]; SIDE],
    pub(super) filtered: Plane,
}

impl<const PARTS: u8> Job<'_, PARTS> {
    /// One plane of one tile of the mean, through the filter.
    #[inline(never)]
    pub(crate) fn filtered<'w>(
        &self,
        taps: &Taps,
        (column, row, plane): (usize, usize, usize),
        window: &'w mut Window,
    ) -> &'w Plane {
        let (columns, rows) = (self.size.columns(), self.size.rows());
        // How far away the planes to the left, the right, above and below are. 0 if there is none.
        let (across, down) = (self.planes(), self.planes() * columns);
        let steps = [
            if column > 0 { across } else { 0 },
            if column + 1 < columns { across } else { 0 },
            if row > 0 { down } else { 0 },
            if row + 1 < rows { down } else { 0 },
        ];
        window.read(self.model.mean, row * down + column * across + plane, steps);
        if steps.contains(&0) {
            window.repeat_edges(steps.map(|step| step == 0));
        }
        convolve(window, taps, taps.start(plane == 0));
        &window.filtered
    }
}

impl Window {
    pub const ZERO: Self = Self { samples: [[0; _]; _], filtered: Plane::ZERO };

    /// Copies in the plane at `index`, and the rims of the eight around it.
    #[inline(always)]
    fn read(&mut self, mean: &[[u8; 64]], index: usize, steps: [usize; 4]) {
        let [left, right, up, down] = steps;
        let mut copy = |index: usize, from: usize, to: usize, count: usize| {
            let planes = [index - left, index, index + right].map(|index| mean.get(index));
            let [Some(left), Some(middle), Some(right)] = planes else { return };
            for y in 0..count {
                let (out, start) = (&mut self.samples[to + y], TILE * (from + y));
                out[..REACH].copy_from_slice(&left[start..][TILE - REACH..TILE]);
                out[REACH..][..TILE].copy_from_slice(&middle[start..][..TILE]);
                out[REACH + TILE..].copy_from_slice(&right[start..][..REACH]);
            }
        };
        copy(index - up, TILE - REACH, 0, REACH);
        copy(index, 0, REACH, TILE);
        copy(index + down, 0, REACH + TILE, REACH);
    }

    /// Repeats the tile's own samples over each side that is missing.
    #[cold]
    #[inline(never)]
    fn repeat_edges(&mut self, [left, right, above, below]: [bool; 4]) {
        let rows = &mut self.samples;
        for row in rolled(&mut *rows) {
            if left {
                [row[0], row[1]] = [row[REACH]; REACH];
            }
            if right {
                [row[SIDE - 2], row[SIDE - 1]] = [row[SIDE - 1 - REACH]; REACH];
            }
        }
        if above {
            [rows[0], rows[1]] = [rows[REACH]; REACH];
        }
        if below {
            [rows[SIDE - 2], rows[SIDE - 1]] = [rows[SIDE - 1 - REACH]; REACH];
        }
    }

    /// Takes the tile last filtered off `plane`, and clamps the rest to ±`limit`. Adds its
    /// correlation with what each tap multiplies, which is within ±2²¹, to `sums`.
    #[inline(never)]
    pub(super) fn correlate(&self, plane: &Plane, limit: u8, sums: &mut [i32; TAPS]) {
        let (limit, mut residual, mut total) = (i16::from(limit), [0; 64], 0);
        for (at, rest) in residual.iter_mut().enumerate() {
            *rest =
                (i16::from(plane.0[at]) - i16::from(self.filtered.0[at])).max(-limit).min(limit);
            total += i32::from(*rest);
        }
        for (sum, &start) in rolled(sums.iter_mut().zip(&STARTS)) {
            let samples =
                &self.samples.as_flattened()[usize::from(start).min(2 * REACH * (SIDE + 1))..];
            let mut product = 0;
            for (y, rest) in rolled(residual.as_chunks::<TILE>().0).enumerate().take(TILE) {
                let term = |x: usize| i32::from(samples[SIDE * y + x]) * i32::from(rest[x]);
                product += (0..TILE).map(term).sum::<i32>();
            }
            *sum += product - 128 * total;
        }
        sums[TAPS - 1] += CONSTANT * total;
    }
}
