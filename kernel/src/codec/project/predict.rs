//! From a band's features to the prediction of each plane.

use super::bases::{Entries, Planes};
use super::filter::{Taps, Window};
use super::{Features, Scene};
use crate::codec::dsp::{self, Base, PerFeature};
use crate::codec::grid::{Grid, Place};
use crate::codec::quantise::{Residual, Step};
use crate::codec::{Plane, Slices, parts};

/// Predicts the planes of a band's tiles, in order.
pub(crate) struct Predictor<'a, const PARTS: u32> {
    grid: Grid<PARTS>,
    /// The mean's planes: all of them if there are `taps`, and otherwise those still to come.
    mean: core::slice::Iter<'a, [u8; 64]>,
    taps: Option<Taps>,
    window: Window,
    planes: Planes<'a>,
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

impl<'a, const PARTS: u32> Predictor<'a, PARTS> {
    /// Predicts grey until it is told otherwise.
    #[inline(always)]
    pub fn new(grid: Grid<PARTS>) -> Self {
        let (mean, planes) = Default::default();
        Self { grid, mean, taps: None, window: Window::ZERO, planes, fine: false, weights: [0; _] }
    }

    /// Predicts a band from the levels of its features. With a `sign` of −1, the bases subtract.
    #[inline(always)]
    pub fn follow(&mut self, scene: &Scene<'a, PARTS>, levels: &Features, step: Step, sign: i16) {
        // A model with a filter has one band, which starts at the mean's first plane.
        let first = self.grid.plane_number(Place { column: 0, row: scene.rows.start }, 0);
        self.mean = scene.mean.get(first..).unwrap_or_default().iter();
        if scene.has_filter() {
            self.taps = Some(scene.filter.taps(&levels.filter, Some(step)));
        }
        if scene.has_bases() {
            let bases = scene.bases();
            (self.planes, self.fine) = (bases.planes, scene.fine);
            bases.weights(&levels.bases, step, sign, &mut self.weights);
        }
    }

    #[inline(always)]
    pub fn next(&mut self, place: Place, plane: usize) -> Prediction<'_> {
        let base = match &self.taps {
            Some(taps) if PARTS & parts::FILTER != 0 => {
                Some(&self.window.filter(self.grid, self.mean.as_slice(), taps, place, plane).0)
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

impl<'p> Prediction<'p> {
    /// A prediction that is already samples.
    #[inline(always)]
    pub fn samples(plane: &'p Plane) -> Self {
        Self { base: Some(&plane.0), entries: Entries::default(), weights: &[0; _] }
    }

    /// The prediction plus the residual, whose slices are left at zero.
    #[inline(always)]
    pub fn reconstruct(&self, residual: &mut Residual, out: &mut Plane) {
        let extent = residual.extent();
        self.add(&mut residual.slices, extent, out);
    }

    /// The same for slices that are zero outside so many rows and columns, but for the DC.
    #[inline(always)]
    pub fn add(&self, slices: &mut Slices, [rows, columns]: [usize; 2], out: &mut Plane) {
        let (rows, columns) = (self.entries.rows().max(rows), self.entries.columns().max(columns));
        if columns == 0 {
            return dsp::brighten(self.base, core::mem::take(&mut slices.0[0]), out);
        }
        if !self.entries.is_empty() {
            dsp::combine(self.entries.pairs, self.weights, slices);
        }
        dsp::inverse(slices, dsp::Extent { rows, columns }, self.base, out);
    }
}
