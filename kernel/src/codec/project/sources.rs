//! The prediction of each tile in the bounded coder, as samples.

use super::bases::{Entries, Planes};
use super::light::Lighting;
use super::{Features, Prediction, Scene};
use crate::codec::dsp::{self, PerFeature};
use crate::codec::grid::{Grid, Place};
use crate::codec::quantise::Step;
use crate::codec::{Plane, Slices, Tile, parts};

/// Predicts a band's tiles in order. Each tile takes one call of [`Self::features`] or [`Self::pass`].
pub(crate) struct Sources<'a, const PARTS: u32> {
    grid: Grid<PARTS>,
    pub lighting: Lighting<'a, PARTS>,
    /// The bases' entries, or none if the band does without.
    planes: Planes<'a>,
    fine: bool,
    weights: PerFeature<i16>,
    /// Zero between calls.
    slices: Slices,
}

impl<'a, const PARTS: u32> Sources<'a, PARTS> {
    #[inline(always)]
    pub fn new(scene: &Scene<'a, PARTS>, levels: &'a Features) -> Self {
        Self {
            grid: scene.grid,
            lighting: Lighting::new(scene, &levels.light),
            planes: Planes::default(),
            fine: scene.fine,
            weights: [0; _],
            slices: Slices([0; _]),
        }
    }

    /// Adds the bases to each prediction, with features at these levels.
    #[inline(always)]
    pub fn add_bases(&mut self, scene: &Scene<'a, PARTS>, levels: &Features, step: Step) {
        if scene.has_bases() && levels.spread != 0 {
            let bases = scene.bases();
            self.planes = bases.planes;
            bases.weights(&levels.bases, step, 1, &mut self.weights);
        }
    }

    /// The next tile as the features predict it.
    #[inline(always)]
    pub fn features(&mut self, place: Place, out: &mut Tile) {
        for (plane, out) in out.iter_mut().enumerate().take(self.grid.planes()) {
            self.lighting.plane(place, plane, out);
            self.with_bases(out);
        }
    }

    /// Adds the bases to the next plane, which is already lit.
    #[inline(always)]
    pub fn with_bases(&mut self, plane: &mut Plane) {
        let entries = (PARTS & parts::BASES != 0).then(|| self.planes.next(self.fine));
        if let Some(entries) = entries.filter(|entries| !entries.is_empty()) {
            add(entries, &self.weights, &mut self.slices, plane);
        }
    }

    /// Goes past the next tile.
    #[inline(always)]
    pub fn pass(&mut self) {
        if PARTS & parts::BASES != 0 {
            (0..self.grid.planes()).for_each(|_| _ = self.planes.next(false));
        }
    }
}

#[inline(never)]
fn add(entries: Entries<'_>, weights: &PerFeature<i16>, slices: &mut Slices, plane: &mut Plane) {
    let lit = *plane;
    Prediction { base: Some(&lit.0), entries, weights }.add(slices, [0; 2], plane);
}

/// The sum of a plane's samples.
#[inline(never)]
pub(crate) fn sum(plane: &Plane) -> i32 {
    dsp::quarters(plane).iter().sum()
}

/// Sets each sample of a plane to their average.
#[inline(never)]
pub(crate) fn flatten(plane: &mut Plane) {
    dsp::brighten(None, (((sum(plane) + 32) & !63) - 64 * 128) as i16, plane);
}
