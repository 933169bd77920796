//! From a band's pixels to its features.

use super::Features;
use super::bases::Layer;
use super::filter::{self, OUTLIER, TAPS, Taps};
use crate::codec::band::{Band, Job};
use crate::codec::dsp::PerFeature;
use crate::codec::{Plane, parts};
use crate::{Frame, rolled};

impl<const PARTS: u8> Job<'_, PARTS> {
    /// The features of `band`, whose pixels are `frame`.
    #[inline(never)]
    pub(crate) fn features(&self, band: &Band<'_>, frame: &Frame<'_>, features: &mut Features) {
        let mut taps = None;
        if self.model.uses(parts::FILTER) {
            for limit in rolled(&[255, OUTLIER]) {
                let sums = self.correlate(frame, taps.as_ref(), *limit);
                self.model.filter.solve(&sums, &mut features.filter);
                taps = Some(self.model.filter.taps(&features.filter, None));
            }
        }
        if self.model.uses(parts::BASES) {
            let mut sums = [0; _];
            self.project(
                band,
                frame,
                taps.as_ref().filter(|_| PARTS & parts::FILTER != 0),
                &mut sums,
            );
            band.bases.solve(&sums, &mut features.bases);
        }
    }

    /// The same, quantised.
    pub(crate) fn feature_levels(&self, band: &Band<'_>, frame: &Frame<'_>, levels: &mut Features) {
        self.features(band, frame, levels);
        if self.model.uses(parts::FILTER) {
            self.step(0).quantise_features(&mut levels.filter);
        }
        if self.model.uses(parts::BASES) {
            self.step(0).quantise_features(
                levels.bases.get_mut(..band.bases.classes().len()).unwrap_or_default(),
            );
        }
    }

    /// The correlation of what the filter leaves of the luma with each of its taps' samples.
    fn correlate(&self, frame: &Frame<'_>, taps: Option<&Taps>, limit: i32) -> [i64; TAPS] {
        let (columns, rows) = (self.size.columns(), self.size.rows());
        let (mut tile, mut sums) = ([Plane::ZERO; 3], [0; TAPS]);
        for row in 0..rows {
            for column in
                (0..columns).filter(|&column| filter::is_sampled(column, row, columns * rows))
            {
                self.read_tile(frame, column, row, &mut tile);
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

    /// Aᵀy, over the tiles that have probes.
    #[inline(always)]
    fn project(
        &self,
        band: &Band<'_>,
        frame: &Frame<'_>,
        taps: Option<&Taps>,
        sums: &mut PerFeature<i32>,
    ) {
        let (mut tile, mut filtered, mut tiles) = ([Plane::ZERO; 3], Plane::ZERO, band.bases.tiles);
        for (y, row) in band.rows.clone().enumerate() {
            for column in 0..self.size.columns() {
                let mut read = false;
                for plane in 0..self.planes() {
                    let probes = tiles.next(Layer::Probes);
                    if probes.is_empty() {
                        continue;
                    }
                    if !core::mem::replace(&mut read, true) {
                        self.read_tile(frame, column, y, &mut tile);
                    }
                    // An unfiltered mean is the same in every frame, so it is part of the centre c.
                    let base = taps.map(|taps| {
                        self.window(column, row, plane).filter(taps, plane == 0, &mut filtered);
                        &filtered
                    });
                    probes.project(&tile[plane % 3], base, sums);
                }
            }
        }
    }
}
