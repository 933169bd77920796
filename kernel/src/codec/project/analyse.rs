//! From a band's pixels to its features.

use super::Features;
use super::bases;
use super::filter::{Taps, Window};
use crate::codec::band::{Band, Job, Rows};
use crate::codec::dsp::PerFeature;
use crate::codec::{Plane, parts};

impl<const PARTS: u8> Job<'_, PARTS> {
    /// The features of `band`, whose pixels are among `rows`.
    #[inline(never)]
    pub(crate) fn features(&self, band: &Band<'_>, rows: &Rows<'_>, features: &mut Features) {
        let taps = self
            .model
            .uses(parts::FILTER)
            .then(|| self.estimate_filter(&rows.frame, &mut features.filter));
        if self.model.uses(parts::BASES) {
            let mut sums = [0; _];
            self.project(band, rows, taps.as_ref(), &mut sums);
            band.bases().solve(&sums, &mut features.bases);
        }
    }

    /// The same, quantised.
    pub(crate) fn feature_levels(&self, band: &Band<'_>, rows: &Rows<'_>, levels: &mut Features) {
        self.features(band, rows, levels);
        if self.model.uses(parts::FILTER) {
            self.step(0).quantise_features(&mut levels.filter);
        }
        if self.model.uses(parts::BASES) {
            self.step(0).quantise_features(
                levels.bases.get_mut(..band.bases().classes().len()).unwrap_or_default(),
            );
        }
    }

    /// Aᵀy, over the tiles that have probes.
    #[inline(always)]
    fn project(
        &self,
        band: &Band<'_>,
        rows: &Rows<'_>,
        taps: Option<&Taps>,
        sums: &mut PerFeature<i32>,
    ) {
        let (mut tile, mut window) = ([Plane::ZERO; 3], Window::ZERO);
        let (planes, columns) = (self.planes(), self.size.columns());
        let (mut row, mut column, mut plane, mut is_read) = (band.rows.start, 0, 0, false);
        for (gap, probes) in band.bases().probes {
            plane += gap;
            while plane >= planes {
                (plane, column, is_read) = (plane - planes, column + 1, false);
                if column == columns {
                    (row, column) = (row + 1, 0);
                }
            }
            if row >= band.rows.end {
                return;
            }
            if !core::mem::replace(&mut is_read, true) {
                self.read_tile(&rows.frame, column, row - rows.top, &mut tile);
            }
            // An unfiltered mean is the same in every frame, so it is part of the centre c.
            let place = (column, row, plane);
            let base = taps.map(|taps| self.filtered(taps, place, &mut window));
            bases::project(probes, &tile[plane % 3], base, sums);
            plane += 1;
        }
    }
}
