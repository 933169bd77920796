//! From a frame to the features of its filter.
//!
//! The encoder finds them by least squares, from the correlation of the residual with the mean at
//! each offset of the cross. A cross is only close to the true filter, and things pass through the
//! scene, so it then corrects them twice from the residual that is left.

use super::{CONSTANT, TAPS, Taps, Window};
use crate::codec::Plane;
use crate::codec::band::Job;
use crate::codec::dsp::correlate;
use crate::{Frame, rolled};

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

impl<const PARTS: u8> Job<'_, PARTS> {
    /// Finds the features derived from the mean, from the luma, and returns their filter.
    #[inline(never)]
    pub(crate) fn estimate_filter(&self, frame: &Frame<'_>, features: &mut [i32; TAPS]) -> Taps {
        let (filter, mut tile, mut window) = (self.model.filter, [Plane::ZERO; 3], Window::ZERO);
        for &limit in rolled(&OUTLIERS) {
            let (taps, mut sums) = (filter.taps(features, None), [0; TAPS]);
            for (column, row) in sampled(self.size.columns(), self.size.rows()) {
                self.read_tile(frame, column, row, &mut tile);
                self.filtered(&taps, (column, row, 0), &mut window);
                let [cross @ .., constant] = &mut sums;
                *constant += CONSTANT * correlate(&window, &tile[0], limit, cross);
            }
            filter.solve(&sums, features);
        }
        filter.taps(features, None)
    }
}
