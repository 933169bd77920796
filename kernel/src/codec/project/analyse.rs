//! From a band's pixels to its features.

use super::Features;
use super::bases;
use super::filter::{Taps, Window};
use crate::Frame;
use crate::codec::band::{Band, Job};
use crate::codec::dsp::PerFeature;
use crate::codec::{Plane, parts};

impl<const PARTS: u8> Job<'_, PARTS> {
    /// The features of `band`, whose pixels are `frame`.
    #[inline(never)]
    pub(crate) fn features(&self, band: &Band<'_>, frame: &Frame<'_>, features: &mut Features) {
        let taps = self
            .model
            .uses(parts::FILTER)
            .then(|| self.estimate_filter(frame, &mut features.filter));
        if self.model.uses(parts::BASES) {
            let mut sums = [0; _];
            self.project(band, frame, taps.as_ref(), &mut sums);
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

    /// Aᵀy, over the tiles that have probes.
    #[inline(always)]
    fn project(
        &self,
        band: &Band<'_>,
        frame: &Frame<'_>,
        taps: Option<&Taps>,
        sums: &mut PerFeature<i32>,
    ) {
        let (mut tile, mut window) = ([Plane::ZERO; 3], Window::ZERO);
        let (planes, columns) = (self.planes(), self.size.columns());
        let (mut y, mut column, mut plane, mut is_read) = (0, 0, 0, false);
        for (gap, probes) in band.bases.probes {
            plane += gap;
            while plane >= planes {
                (plane, column, is_read) = (plane - planes, column + 1, false);
                if column == columns {
                    (y, column) = (y + 1, 0);
                }
            }
            if y >= band.rows.len() {
                return;
            }
            if !core::mem::replace(&mut is_read, true) {
                self.read_tile(frame, column, y, &mut tile);
            }
            // An unfiltered mean is the same in every frame, so it is part of the centre c.
            let place = (column, band.rows.start + y, plane);
            let base = taps.map(|taps| self.filtered(taps, place, &mut window));
            bases::project(probes, &tile[plane % 3], base, sums);
            plane += 1;
        }
    }
}
