//! From a band's pixels to its features.

use super::Features;
use super::bases::Layer;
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
        let (mut tile, mut window, mut tiles) = ([Plane::ZERO; 3], Window::ZERO, band.bases.tiles);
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
                    let base =
                        taps.map(|taps| self.filtered(taps, (column, row, plane), &mut window));
                    probes.project(&tile[plane % 3], base, sums);
                }
            }
        }
    }
}
