//! From a band's pixels to its features.

use super::filter::Window;
use super::light::Lighting;
use super::{Features, Scene, bases};
use crate::codec::Plane;
use crate::codec::dsp::{Pairs, PerFeature};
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
            let mut window = Window::ZERO;
            project(scene, rows, &mut self.bases, |probes, place, plane, samples, sums| {
                // An unfiltered mean is the same in every frame, so it is part of the centre c.
                let base = taps
                    .as_ref()
                    .map(|taps| window.filter(scene.grid, scene.mean, taps, place, plane));
                bases::project(probes, samples, base, sums);
            });
        }
    }

    /// Measures the bases' features in the bounded coder, from what the light leaves.
    #[inline(never)]
    pub fn measure_lit<const PARTS: u32>(
        &mut self,
        scene: &Scene<'_, PARTS>,
        rows: &Rows<'_, PARTS>,
    ) {
        let (mut lighting, mut lit) = (Lighting::new(scene, &self.light), Plane::ZERO);
        project(scene, rows, &mut self.bases, |probes, place, plane, samples, sums| {
            lighting.plane(place, plane, &mut lit);
            bases::project(probes, samples, Some(&lit), sums);
        });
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

/// Finds the bases' `features`. `add` adds one plane's part of Aᵀy, for each plane that has probes.
#[inline(always)]
fn project<const PARTS: u32>(
    scene: &Scene<'_, PARTS>,
    rows: &Rows<'_, PARTS>,
    features: &mut [i32],
    mut add: impl FnMut(Pairs<'_>, Place, usize, &Plane, &mut PerFeature<i32>),
) {
    let (mut tile, mut sums) = ([Plane::ZERO; 3], [0; _]);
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
            break;
        }
        let place = Place { column, row };
        if !core::mem::replace(&mut is_read, true) {
            rows.read(place, &mut tile);
        }
        add(probes, place, plane, &tile[plane % 3], &mut sums);
        plane += 1;
    }
    scene.bases().solve(&sums, features);
}
