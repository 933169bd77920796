//! What the bounded encoder decides for a whole band: its features, and whether they are of use.

use super::error::Original;
use super::noise::Histogram;
use crate::codec::extend::Rows;
use crate::codec::project::light::Estimator;
use crate::codec::project::sources::{Sources, flatten};
use crate::codec::project::{Features, Scene};
use crate::codec::walk::{Band, BandHeader, Job};
use crate::codec::{Plane, log8};
use crate::rolled;

/// Fills in the header of a band that may be predicted, and adds a sample of its tiles' errors to
/// `histogram`. `mean_square` is the bound.
#[inline(never)]
pub(super) fn survey<'m, const PARTS: u32>(
    job: &Job<'m, PARTS>,
    band: &Band<'m>,
    rows: &Rows<'_, PARTS>,
    mean_square: u32,
    header: &mut BandHeader,
    histogram: &mut Histogram,
) {
    let (scene, levels) = (&job.scene(band), &mut header.levels);
    measure(job, scene, rows, mean_square, levels);
    if scene.has_bases() {
        levels.quantise(scene, job.feature_step());
        levels.spread = spread(job, scene, levels);
    }

    histogram.fade();
    let [lit, with_bases, flat] = sample(job, scene, rows, mean_square, levels, histogram);
    let uses_bases = scene.has_bases() && with_bases.cost <= lit.cost;
    let best = if uses_bases { with_bases } else { lit };
    levels.spread *= u8::from(uses_bases);
    header.predicted = best.cost <= flat.cost;
    *histogram = best.histogram;
}

/// A band's features, before those of the bases are quantised.
#[inline(always)]
pub(crate) fn measure<const PARTS: u32>(
    job: &Job<'_, PARTS>,
    scene: &Scene<'_, PARTS>,
    rows: &Rows<'_, PARTS>,
    mean_square: u32,
    levels: &mut Features,
) {
    let sway_price = job.model.bounded().map_or(0, |bounded| bounded.sway_price);
    Estimator { scene, rows, mean_square, sway_price }.estimate(&mut levels.light);
    if scene.has_bases() {
        levels.measure_lit(scene, rows);
    }
}

/// The spread at which these levels take about the fewest bits.
fn spread<const PARTS: u32>(
    job: &Job<'_, PARTS>,
    scene: &Scene<'_, PARTS>,
    levels: &Features,
) -> u8 {
    let cost = |spread: &u8| -> i32 {
        let shift = i32::from(job.feature_quality().get()) - 108 + Features::class_shift(*spread);
        let bits = |(class, level): (u8, &i32)| {
            // A Laplace distribution whose mean size is `usual` 16ths of a step, in eighths of a bit.
            let octaves = ((i32::from(class) + shift) * 10 / 65 + 8).clamp(4, 40) as u32;
            let usual = (2 + octaves % 2) << (octaves / 2) >> 1;
            log8(usual + 4) + (level.unsigned_abs().min(1 << 16) * 16 * 16 / (usual + 4)) as i32
        };
        rolled(scene.bases().classes().zip(&levels.bases)).map(bits).sum()
    };
    rolled(1..=5).min_by_key(cost).unwrap_or(1)
}

/// How one kind of prediction does on the sample.
#[derive(Clone, Copy)]
struct Outcome {
    /// Grows as the bytes of the sampled tiles would.
    cost: i32,
    histogram: Histogram,
}

/// The outcomes of the light alone, of the light with the bases, and of no prediction.
#[inline(never)]
fn sample<'m, const PARTS: u32>(
    job: &Job<'m, PARTS>,
    scene: &Scene<'m, PARTS>,
    rows: &Rows<'_, PARTS>,
    mean_square: u32,
    levels: &Features,
    earlier: &Histogram,
) -> [Outcome; 3] {
    let (sources, original) =
        (&mut Sources::new(scene, levels), &mut Original::new(rows, mean_square));
    sources.add_bases(scene, levels, job.feature_step());
    let mut outcomes = [Outcome { cost: 0, histogram: *earlier }; 3];
    let (planes, mut tile) = (scene.grid.planes(), [Plane::ZERO; 3]);
    let mut next = scene.rows.start * scene.grid.columns();
    for place in scene.sample() {
        original.read(place);
        rolled(next..scene.grid.tile_number(place)).for_each(|_| sources.pass());
        next = scene.grid.tile_number(place) + 1;
        let bound = original.bound();
        for (kind, outcome) in rolled(outcomes.iter_mut().enumerate()) {
            for (plane, out) in rolled(tile.iter_mut().enumerate().take(planes)) {
                match kind {
                    0 => sources.lighting.plane(place, plane, out),
                    1 => sources.with_bases(out),
                    _ => {
                        *out = original.planes[plane % 3];
                        flatten(out);
                    }
                }
            }
            let error = original.errors(&tile).total(planes);
            // With no prediction, even a flat tile has to send its brightness.
            let least = if kind == 2 { 4 } else { 0 };
            outcome.cost += log8(error + bound / 2) - log8(bound / 2) + least;
            outcome.histogram.add(error);
        }
    }
    outcomes
}
