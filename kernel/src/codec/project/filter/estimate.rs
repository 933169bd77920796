//! From a frame to the features of its filter.
//!
//! The encoder finds them by least squares, from the correlation of the residual with the mean at
//! each offset of the cross. A cross is only close to the true filter, and things pass through the
//! scene, so it then corrects them twice from the residual that is left.

use super::{CONSTANT, Filter, TAPS, Taps, Window};
use crate::codec::Plane;
use crate::codec::dsp::correlate;
use crate::codec::extend::Rows;
use crate::codec::grid::Place;
use crate::rolled;

/// What each round of the estimate clamps the residual to, so that something passing through the
/// scene does not tilt the filter.
pub const OUTLIERS: [u8; 3] = [255, 24, 12];

/// The column and row of each tile that the estimate reads: 80 for 320×240, and never over 512.
///
/// They step by the reciprocals of the plastic number and of its square, which spreads any number
/// of them evenly.
pub fn sampled(columns: usize, rows: usize) -> impl Iterator<Item = (usize, usize)> {
    let place = |i: usize, step: usize, side: usize| (((i * step + 0x8000) & 0xffff) * side) >> 16;
    (0..(columns + rows + 10).min(512))
        .map(move |i| (place(i, 49_472, columns), place(i, 37_345, rows)))
}

impl Filter<'_> {
    /// Finds the filter's features from the luma of a whole frame, and returns their taps.
    #[inline(never)]
    pub fn estimate<const PARTS: u32>(
        &self,
        mean: &[[u8; 64]],
        frame: &Rows<'_, PARTS>,
        features: &mut [i32; TAPS],
    ) -> Taps {
        let (grid, mut tile, mut window) = (frame.grid, [Plane::ZERO; 3], Window::ZERO);
        for &limit in rolled(&OUTLIERS) {
            let (taps, mut sums) = (self.taps(features, None), [0; TAPS]);
            for (column, row) in sampled(grid.columns(), grid.rows()) {
                frame.read(Place { column, row }, &mut tile);
                window.filter(grid, mean, &taps, Place { column, row }, 0);
                let [cross @ .., constant] = &mut sums;
                *constant += CONSTANT * correlate(&window, &tile[0], limit, cross);
            }
            self.solve(&sums, features);
        }
        self.taps(features, None)
    }
}
