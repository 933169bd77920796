//! From a frame to the levels of its light.
//!
//! They are found by least squares, on sixteen pixels from each of a sample of tiles. A tile counts
//! for less the further it is over the bound. That is how its bytes grow, and it keeps something
//! that passes through the scene from tilting the light.

use core::array::from_fn;

use super::least_squares::{Normal, SIZE};
use super::{Light, whole_pixels};
use crate::codec::dsp::filter::{SIDE, Window};
use crate::codec::dsp::{self, Patch};
use crate::codec::extend::Rows;
use crate::codec::grid::Place;
use crate::codec::project::Scene;
use crate::codec::project::sources::sum;
use crate::codec::{Plane, TILE, Tile, log8};
use crate::rolled;

/// The most rounds of weighting the tiles and solving. One is enough while the light is as usual.
const ROUNDS: usize = 4;
/// A round is the last if it moves no level that matters by more than this.
const SETTLED: u8 = 3;
/// The most references beside the anchor that get a weight. The oldest of nine does not.
const OTHERS: usize = SIZE - 9;
/// The regressor of an offset.
const CONSTANT: i16 = 64;

/// The column and the row of a patch's sample: every second pixel, in staggered rows.
const fn position(sample: usize) -> (usize, usize) {
    (2 * (sample % 4) + sample / 4 % 2, 2 * (sample / 4) + sample % 2)
}

#[inline(never)]
fn patch(plane: &[u8; 64]) -> Patch {
    Patch(from_fn(|sample| plane[position(sample).0 + TILE * position(sample).1].into()))
}

/// Finds the light of one band.
pub(crate) struct Estimator<'e, 'm, const PARTS: u32> {
    pub scene: &'e Scene<'m, PARTS>,
    pub rows: &'e Rows<'e, PARTS>,
    /// The bound on a tile's mean squared error, in 256ths.
    pub mean_square: u32,
    /// What following the sway has to save, as a multiple of what any feature has to.
    pub sway_price: u8,
}

/// The regressors of one tile, and what is known of their coefficients.
struct Fit {
    patches: [Patch; SIZE],
    normal: Normal,
    units: [u8; SIZE],
    levels: [i8; SIZE],
}

impl<const PARTS: u32> Estimator<'_, '_, PARTS> {
    #[inline(never)]
    pub fn estimate(&self, light: &mut Light) {
        let mut tile = [Plane::ZERO; 3];
        *light = Light { anchor: self.nearest_reference(&mut tile), ..Light::NEUTRAL };
        let fit = &mut Fit {
            patches: [Patch([0; _]); _],
            normal: Normal { sums: [[0; _]; _], unknowns: 0 },
            units: [0; _],
            levels: [0; _],
        };
        self.fit_luma(fit, &mut tile, light);
        for plane in rolled(1..self.scene.grid.planes()) {
            self.fit_chroma(fit, &mut tile, plane, light);
        }
    }

    /// The reference whose luma is most like the frame's, whatever the brightness.
    fn nearest_reference(&self, tile: &mut Tile) -> u8 {
        let references = self.scene.references();
        if references.count() == 1 {
            return 0;
        }
        let mut costs = [0; super::MAX_REFERENCES];
        for place in self.scene.sample() {
            self.rows.read(place, tile);
            let number = self.scene.grid.plane_number(place, 0);
            for (reference, cost) in rolled(costs.iter_mut().take(references.count())).enumerate() {
                let (plane, mut lit) = (references.plane(reference, number), Plane::ZERO);
                let brighter = sum(&tile[0]) - dsp::distance(&Plane::ZERO, plane) as i32;
                dsp::brighten(Some(plane), brighter as i16, &mut lit);
                *cost += log8(dsp::distance(&tile[0], &lit.0) + 64);
            }
        }
        // The mean has no noise, and the bases go with it, so another has to be nearer by a third.
        if !references.mean.is_empty() {
            costs[0] -= 5 * self.scene.sample().len() as i32;
        }
        let costs = rolled(&costs).take(references.count()).zip(0..);
        costs.min_by_key(|&(cost, _)| cost).map_or(0, |(_, reference)| reference)
    }

    /// The unknowns are the offset, the gain, the other references' weights, the two slopes, the
    /// two shifts and the two blurs.
    fn fit_luma(&self, fit: &mut Fit, tile: &mut Tile, light: &mut Light) {
        let others = self.scene.references().count().saturating_sub(1).min(OTHERS);
        let (slopes, sway, unknowns) = (2 + others, 4 + others, 8 + others);
        fit.units = [4; _];
        [fit.units[0], fit.units[1], fit.units[slopes], fit.units[slopes + 1]] = [5, 6, 6, 6];
        [fit.units[sway], fit.units[sway + 1]] = [5, 5];

        let (mut window, mut whole) = (Window::ZERO, [0; 2]);
        for round in rolled(0..ROUNDS) {
            fit.normal.reset(unknowns);
            for place in self.scene.sample() {
                self.rows.read(place, tile);
                self.luma_patches(place, &tile[0], light.anchor, whole, &mut window, fit);
                fit.add(self.mean_square);
            }
            self.find_gains(&fit.normal, light);
            fit.normal.eliminate();
            let saving: i64 = rolled(sway..unknowns).map(|i| fit.normal.saving(i)).sum();
            let sways =
                whole != [0; 2] || saving > i64::from(self.price()) * i64::from(self.sway_price);
            let levels =
                fit.normal.solve(if sways { unknowns } else { sway }, &fit.units, self.price());
            // After the first round, only the offset and the gain can still change the weights much.
            let watched = if round == 0 { SIZE } else { 2 };
            let moved = rolled(levels.iter().zip(&fit.levels).take(watched))
                .map(|(a, b)| a.abs_diff(*b))
                .max();
            fit.levels = levels;

            [light.offset, light.gain] = [levels[0], levels[1]];
            light.slopes = [levels[slopes], levels[slopes + 1]];
            for (reference, &level) in rolled(self.others(light.anchor).zip(&levels[2..])) {
                light.weights[reference % super::MAX_REFERENCES] = level;
            }
            // The sway was found as a change of the picture, which the gain scales.
            let unlit =
                |i: usize| 64 * i32::from(levels[sway + i]) / (64 + i32::from(light.gain)).max(16);
            let parts = [unlit(0).clamp(-16, 16), unlit(1).clamp(-16, 16)];
            light.shifts = from_fn(|axis| (16 * i32::from(whole[axis]) + parts[axis]) as i8);
            // Interpolation blurs a little by itself.
            light.blurs = from_fn(|axis| match levels[sway + 2 + axis] {
                0 => 0,
                _ => (unlit(2 + axis) - ((parts[axis].pow(2) + 8) >> 4)).clamp(-8, 16) as i8,
            });

            let nearest = light.shifts.map(whole_pixels);
            if nearest != whole {
                (whole, fit.levels[sway], fit.levels[sway + 1]) = (nearest, 0, 0);
            } else if moved <= Some(SETTLED) {
                return;
            }
        }
    }

    /// The references but the anchor.
    fn others(&self, anchor: u8) -> impl Iterator<Item = usize> {
        (0..self.scene.references().count())
            .filter(move |&other| other != usize::from(anchor))
            .take(OTHERS)
    }

    /// The regressors of a tile's luma, about the anchor when it is shifted by `whole` pixels.
    #[inline(never)]
    fn luma_patches(
        &self,
        place: Place,
        luma: &Plane,
        anchor: u8,
        whole: [i8; 2],
        window: &mut Window,
        fit: &mut Fit,
    ) {
        let (scene, references) = (self.scene, self.scene.references());
        let number = scene.grid.plane_number(place, 0);
        let [constant, gain, rest @ ..] = &mut fit.patches;
        let mut rest = rest.iter_mut();
        if references.count() > 1 {
            let base = patch(references.plane(anchor.into(), number));
            for (other, out) in self.others(anchor).zip(&mut rest) {
                *out = patch(references.plane(other, number));
                out.0.iter_mut().zip(base.0).for_each(|(out, base)| *out -= base);
            }
        }
        let Some([across, down, dx, dy, dxx, dyy, target]) = rest.into_slice().first_chunk_mut()
        else {
            return;
        };

        window.load(scene.grid, references.picture(anchor.into()), place, 0);
        let around = window.around(whole);
        // From −1 at one edge of the band to 1 at the other, in 128ths.
        let ramp = |at: usize, count: usize| ((256 * at + 128) / count.max(1)) as i16 - 128;
        let x = ramp(place.column, scene.grid.columns());
        let y = ramp(place.row.wrapping_sub(scene.rows.start), scene.rows.len());
        (*constant, *target) = (Patch([CONSTANT; _]), patch(&luma.0));
        for i in 0..16 {
            let at = position(i).0 + 1 + SIDE * (position(i).1 + 1);
            let [middle, left, right, above, below] =
                [at, at - 1, at + 1, at - SIDE, at + SIDE].map(|at| i16::from(around[at]));
            (gain.0[i], across.0[i], down.0[i]) = (middle, (middle * x) >> 7, (middle * y) >> 7);
            (dx.0[i], dy.0[i]) = (right - left, below - above);
            (dxx.0[i], dyy.0[i]) =
                (((left + right) >> 1) - middle, ((above + below) >> 1) - middle);
            target.0[i] -= middle;
        }
    }

    /// Each reference's gain is the frame's brightness over its own. The first row of the equations
    /// has the sums that it takes.
    fn find_gains(&self, normal: &Normal, light: &mut Light) {
        let sums = normal.sums[0].map(|sum| sum >> 6);
        let frame = sums[1] + sums[normal.unknowns % SIZE];
        let others = self.others(light.anchor).zip(sums[2..].iter().map(|more| sums[1] + more));
        for (reference, sum) in rolled(others.chain([(light.anchor.into(), sums[1])])) {
            let level = (3 * 32 * (frame - sum) / sum.max(1)).clamp(-96, 300);
            light.gains[reference % super::MAX_REFERENCES] = ((level + level.signum()) / 3) as i8;
        }
    }

    /// The unknowns are the offset, the gain and the tint.
    fn fit_chroma(&self, fit: &mut Fit, tile: &mut Tile, plane: usize, light: &mut Light) {
        let (references, anchor) = (self.scene.references(), usize::from(light.anchor));
        fit.normal.reset(3);
        fit.levels = [0; _];
        [fit.units[0], fit.units[1], fit.units[2]] = [6, 4, 6];
        for place in self.scene.sample() {
            self.rows.read(place, tile);
            let number = self.scene.grid.plane_number(place, 0);
            let base = patch(references.plane(anchor, number + plane));
            let mut known = base.0.map(|base| (64 + i32::from(light.gain)) * i32::from(base - 128));
            for (other, &weight) in rolled(&light.weights).enumerate().filter(|(_, w)| **w != 0) {
                let other = patch(references.plane(other, number + plane));
                for (known, (other, base)) in
                    rolled(known.iter_mut().zip(other.0.iter().zip(&base.0)))
                {
                    *known += 4 * i32::from(weight) * i32::from(other - base);
                }
            }
            let [constant, gain, tint, target, ..] = &mut fit.patches;
            (*tint, *target) = (patch(references.plane(anchor, number)), patch(&tile[plane % 3].0));
            for (i, known) in rolled(&known).enumerate().map(|(i, known)| (i % 16, known)) {
                (constant.0[i], gain.0[i], tint.0[i]) =
                    (CONSTANT, base.0[i] - 128, tint.0[i] - 128);
                target.0[i] -= (128 + ((known + 32) >> 6)).clamp(0, 255) as i16;
            }
            fit.add(self.mean_square);
        }
        fit.normal.eliminate();
        let [offset, gain, tint, ..] = fit.normal.solve(3, &fit.units, self.price());
        light.chroma[(plane + 1) % 2] = [offset, gain, tint];
    }

    /// The squared error that a feature has to save on the sample. Part of it pays for the feature's
    /// bits, and part keeps it from following noise.
    fn price(&self) -> u32 {
        let tiles = self.scene.grid.columns() * self.scene.rows.len();
        let sixteenths = 24 + 64 * self.scene.sample().len() / tiles.max(1);
        ((self.mean_square >> 4) * sixteenths as u32) >> 8
    }
}

impl Fit {
    /// Adds the patches to the equations, weighted by the error that the last solution leaves.
    #[inline(never)]
    fn add(&mut self, mean_square: u32) {
        // Two samples share each word, in 64ths. What one borrows from the other is too little to matter.
        let words = |i: usize| -> [i32; 8] { bytemuck::cast(self.patches[i % SIZE].0) };
        let mut left = words(self.normal.unknowns).map(|target| target.wrapping_mul(64));
        for (i, &level) in rolled(self.levels.iter().take(self.normal.unknowns)).enumerate() {
            if level != 0 {
                let coefficient = (i32::from(level) << 6) >> (self.units[i % SIZE] % 8);
                for (left, word) in left.iter_mut().zip(words(i)) {
                    *left = left.wrapping_sub(coefficient.wrapping_mul(word));
                }
            }
        }
        let squares = |word: &i32| ((word << 16 >> 22).pow(2) + (word >> 22).pow(2)) as u32;
        let error: u32 = rolled(&left).map(squares).sum();
        // Three times the mean squared error, over the bound.
        let over = 48 * error / mean_square.max(1);
        self.normal.add(&self.patches, (over | 1).ilog2().min(7));
    }
}
