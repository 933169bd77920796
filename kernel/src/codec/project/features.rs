//! From a band's pixels to its features.

use super::filter::{Taps, Window};
use super::{Features, Scene, bases};
use crate::codec::Plane;
use crate::codec::dsp::PerFeature;
use crate::codec::extend::Rows;
use crate::codec::grid::Place;
use crate::codec::quantise::Step;

impl Features {
    /// Measures the features of a band, whose pixels are among `rows`.
    #[inline(always)]
    pub fn measure<const PARTS: u32>(&mut self, scene: &Scene<'_, PARTS>, rows: &Rows<'_, PARTS>) {
        let estimate = || scene.filter.estimate(scene.mean, rows, &mut self.filter);
        let taps = scene.has_filter().then(estimate);
        if scene.has_bases() {
            let mut sums = [0; _];
            project(scene, rows, taps.as_ref(), &mut sums);
            scene.bases().solve(&sums, &mut self.bases);
        }
    }

    /// Replaces each feature with its nearest level.
    pub fn quantise<const PARTS: u32>(&mut self, scene: &Scene<'_, PARTS>, step: Step) {
        if scene.has_filter() {
            step.quantise_features(&mut self.filter);
        }
        if scene.has_bases() {
            let count = scene.bases().classes().len();
            step.quantise_features(self.bases.get_mut(..count).unwrap_or_default());
        }
    }
}

/// Aᵀy, over the tiles that have probes.
#[inline(always)]
fn project<const PARTS: u32>(
    scene: &Scene<'_, PARTS>,
    rows: &Rows<'_, PARTS>,
    taps: Option<&Taps>,
    sums: &mut PerFeature<i32>,
) {
    let (mut tile, mut window) = ([Plane::ZERO; 3], Window::ZERO);
    let (planes, columns) = (scene.grid.planes(), scene.grid.columns());
    let (mut row, mut column, mut plane, mut is_read) = (scene.rows.start, 0, 0, false);
    for (gap, probes) in scene.bases().probes {
        plane += gap;
        while plane >= planes {
            (plane, column, is_read) = (plane - planes, column + 1, false);
            if column == columns {
                (row, column) = (row + 1, 0);
            }
        }
        if row >= scene.rows.end {
            return;
        }
        let place = Place { column, row };
        if !core::mem::replace(&mut is_read, true) {
            rows.read(place, &mut tile);
        }
        // An unfiltered mean is the same in every frame, so it is part of the centre c.
        let base = taps.map(|taps| window.filter(scene.grid, scene.mean, taps, place, plane));
        bases::project(probes, &tile[plane % 3], base, sums);
        plane += 1;
    }
}
