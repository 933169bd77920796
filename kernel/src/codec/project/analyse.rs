//! From a band's pixels to its features.

use super::filter::{self, OUTLIER, TAPS, Taps};
use super::{Features, MAX_BASES, bases};
use crate::Frame;
use crate::codec::band::{Band, Job};
use crate::codec::{Plane, Slices, TILE, dsp, extend, parts};

impl<const PARTS: u8> Job<'_, PARTS> {
    /// The features of `band`, whose pixels are `frame`.
    #[inline(never)]
    pub(crate) fn features(&self, band: &Band<'_>, frame: &Frame<'_>, features: &mut Features) {
        let mut taps = None;
        if self.model.uses(parts::FILTER) {
            for limit in [255, OUTLIER] {
                let sums = self.correlate(frame, taps.as_ref(), limit);
                self.model.filter.solve(&sums, &mut features.filter);
                taps = Some(self.model.filter.taps(&features.filter, None));
            }
        }
        if self.model.uses(parts::BASES) {
            band.bases.solve(&self.project(band, frame, taps.as_ref()), &mut features.bases);
        }
    }

    /// The same, quantised.
    pub(crate) fn feature_levels(&self, band: &Band<'_>, frame: &Frame<'_>, levels: &mut Features) {
        self.features(band, frame, levels);
        let (step, filter) =
            (self.step(0), levels.filter.iter_mut().take(self.model.filter.0.len()));
        for level in filter.chain(levels.bases.iter_mut().take(band.bases.classes().count())) {
            *level = step.feature_level(*level);
        }
    }

    /// The correlation of what the filter leaves of the luma with each of its taps' samples.
    fn correlate(&self, frame: &Frame<'_>, taps: Option<&Taps>, limit: i32) -> [i64; TAPS] {
        let (columns, rows) = (self.size.columns(), self.size.rows());
        let (mut tile, mut sums) = ([Plane::GREY; 3], [0; TAPS]);
        for row in 0..rows {
            for column in
                (0..columns).filter(|&column| filter::is_sampled(column, row, columns * rows))
            {
                extend::read(frame, column * TILE, row * TILE, self.colour(), &mut tile);
                let (window, mut base) =
                    (self.window(column, row, 0), Plane(*self.mean(column, row, 0)));
                if let Some(taps) = taps {
                    window.filter(taps, true, &mut base);
                }
                window.correlate(&tile[0], &base, limit, &mut sums);
            }
        }
        sums
    }

    /// Uᵀy, over the coarse entries of the bases.
    #[inline(always)]
    fn project(&self, band: &Band<'_>, frame: &Frame<'_>, taps: Option<&Taps>) -> [i32; MAX_BASES] {
        let (mut tile, mut filtered, mut slices) = ([Plane::GREY; 3], Plane::GREY, Slices::ZERO);
        let (mut tiles, mut sums) = (band.bases.tiles, [0; MAX_BASES]);
        for (y, row) in band.rows.clone().enumerate() {
            for column in 0..self.size.columns() {
                let mut read = false;
                for plane in 0..self.planes() {
                    let runs = tiles.next(false);
                    if runs.is_empty() {
                        continue;
                    }
                    if !core::mem::replace(&mut read, true) {
                        extend::read(frame, column * TILE, y * TILE, self.colour(), &mut tile);
                    }
                    let base = taps.map(|taps| {
                        self.window(column, row, plane).filter(taps, plane == 0, &mut filtered);
                        &filtered
                    });
                    if band.bases.exact {
                        let base = base.map_or(self.mean(column, row, plane), |base| &base.0);
                        dsp::forward_columns(&tile[plane], base, &mut slices);
                        slices.0.as_chunks_mut().0.iter_mut().for_each(dsp::forward_row);
                        runs.project(&slices, &mut sums);
                    } else {
                        // The mean's own sums are constant, so they are part of the centre c.
                        runs.project_roughly(bases::rough_quad(&tile[plane], base), &mut sums);
                    }
                }
            }
        }
        sums
    }
}
