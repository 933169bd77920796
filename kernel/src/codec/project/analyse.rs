//! From a band's pixels to its features.

use super::Features;
use super::bases::{self, Layer};
use super::filter::{self, OUTLIER, TAPS, Taps};
use crate::Frame;
use crate::codec::band::{Band, Job};
use crate::codec::dsp::PerFeature;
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
            let mut sums = [0; _];
            self.project(band, frame, taps.as_ref(), &mut sums);
            band.bases.solve(&sums, &mut features.bases);
        }
    }

    /// The same, quantised.
    pub(crate) fn feature_levels(&self, band: &Band<'_>, frame: &Frame<'_>, levels: &mut Features) {
        self.features(band, frame, levels);
        let (step, filter) =
            (self.step(0), levels.filter.iter_mut().take(self.model.filter.0.len()));
        for level in filter.chain(levels.bases.iter_mut().take(band.bases.classes().len())) {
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
    fn project(
        &self,
        band: &Band<'_>,
        frame: &Frame<'_>,
        taps: Option<&Taps>,
        sums: &mut PerFeature<i32>,
    ) {
        let (mut tile, mut filtered, mut slices) = ([Plane::ZERO; 3], Plane::ZERO, Slices::ZERO);
        let (mut tiles, exact) = (band.bases.tiles, band.bases.exact);
        for (y, row) in band.rows.clone().enumerate() {
            for column in 0..self.size.columns() {
                let mut read = false;
                for plane in 0..self.planes() {
                    let entries = tiles.next(if exact { Layer::Coarse } else { Layer::Lowest });
                    if entries.pairs.is_empty() {
                        continue;
                    }
                    if !core::mem::replace(&mut read, true) {
                        extend::read(frame, column * TILE, y * TILE, self.colour(), &mut tile);
                    }
                    let base = taps.filter(|_| PARTS & parts::FILTER != 0).map(|taps| {
                        self.window(column, row, plane).filter(taps, plane == 0, &mut filtered);
                        &filtered
                    });
                    if exact {
                        let base = base.map_or(self.mean(column, row, plane), |base| &base.0);
                        dsp::forward(&tile[plane % 3], base, u32::MAX, entries.rows(), &mut slices);
                        entries.project(&slices, sums);
                    } else {
                        // The mean's own sums are constant, so they are part of the centre c.
                        entries.project_lowest(bases::rough_quad(&tile[plane % 3], base), sums);
                    }
                }
            }
        }
    }
}
