//! From a band's features to the prediction of each plane.

use super::bases::{Entries, Planes};
use super::filter::{Taps, Window};
use crate::codec::band::{Band, Head, Job};
use crate::codec::dsp::{Base, PerFeature};
use crate::codec::parts;

/// Predicts the planes of a band's tiles, in order.
pub(crate) struct Predictor<'j, const PARTS: u8> {
    job: &'j Job<'j, PARTS>,
    /// The mean's planes still to come.
    mean: core::slice::Iter<'j, [u8; 64]>,
    taps: Option<Taps>,
    window: Window,
    planes: Planes<'j>,
    /// Whether the bases' fine pairs are used.
    fine: bool,
    weights: PerFeature<i16>,
}

/// A plane's prediction: `base`, plus the inverse transform of `entries` times `weights`.
pub(crate) struct Prediction<'p> {
    pub base: Base<'p>,
    pub entries: Entries<'p>,
    pub weights: &'p PerFeature<i16>,
}

impl<'j, const PARTS: u8> Predictor<'j, PARTS> {
    /// Predicts grey until it is told otherwise.
    #[inline(always)]
    pub fn new(job: &'j Job<'j, PARTS>) -> Self {
        let ((mean, planes), fine) = (Default::default(), job.quality.get() >= job.model.fine_from);
        Self { job, mean, taps: None, window: Window::ZERO, planes, fine, weights: [0; _] }
    }

    /// Predicts `band` from its head. With a `sign` of −1, the bases subtract from slices.
    #[inline(always)]
    pub fn follow(&mut self, band: &Band<'j>, head: &Head, sign: i16) {
        let (job, model) = (self.job, self.job.model);
        if !job.predicts_tiles(head) {
            return;
        }
        self.mean = model.mean.get(job.index(0, band.rows.start, 0)..).unwrap_or_default().iter();
        if model.uses(parts::FILTER) {
            self.taps = Some(model.filter.taps(&head.levels.filter, Some(job.step(0))));
        }
        if model.uses(parts::BASES) {
            let bases = band.bases();
            self.planes = bases.planes;
            bases.weights(&head.levels.bases, job.step(0), sign, &mut self.weights);
        }
    }

    #[inline(always)]
    pub fn next(&mut self, column: usize, row: usize, plane: usize) -> Prediction<'_> {
        let base = match &self.taps {
            Some(taps) if PARTS & parts::FILTER != 0 => {
                Some(&self.job.filtered(taps, (column, row, plane), &mut self.window).0)
            }
            _ if PARTS & parts::MEAN != 0 => self.mean.next(),
            _ => None,
        };
        if PARTS & parts::BASES == 0 {
            return Prediction { base, entries: Entries::default(), weights: &[0; _] };
        }
        Prediction { base, entries: self.planes.next(self.fine), weights: &self.weights }
    }
}
