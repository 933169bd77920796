//! Checks a stream's levels against the exact transform and projection of the original picture.
//!
//! Which coefficients are worth sending is the encoder's choice. So this asks only what holds for
//! any sound choice: that what is sent is right to a step, and that nothing large is left out. The
//! bounded coder may leave out whatever its bound allows, so `verify` checks the bound instead.

use std::array::from_fn;

use super::bands::{Band, Content, Residual};
use super::model::{Bases, BasisFeature, Model};
use super::planes::{Grid, Planes};
use super::predict::{Prediction, Predictor, Taps};
use super::stream::Stream;
use super::transform::Samples;
use super::{Block, transform};
use crate::Picture;

/// How far a fixed-point forward transform may be from the exact one, in a slice's units. That is
/// 5/8 of a grey level in one orthonormal coefficient.
const FORWARD_TOLERANCE: f64 = 5.0;

/// What a stream has that does not follow from its picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Miscoded {
    /// The planes of tiles whose levels are not those of the exact transform. For tiles of one
    /// pixel, the pixels that do not have their palette's level.
    pub planes: u64,
    /// The features whose levels are not those of the exact projection.
    pub features: u64,
}

pub fn check(model: &Model, stream: &Stream<'_>, original: &Picture) -> Miscoded {
    let mut miscoded = Miscoded::default();
    match &stream.content {
        Content::Pixels(samples) => {
            let quantised = |&sample: &u8| model.palette(stream.quality)?.quantised(sample);
            let pairs = original.samples().iter().map(quantised).zip(samples);
            miscoded.planes = pairs.filter(|&(wanted, &sent)| wanted != Some(sent)).count() as u64;
        }
        Content::Tiles(bands) => {
            let planes = Planes::of(original);
            for band in bands {
                miscoded.planes += wrong_planes(model, stream, band, &planes) as u64;
                miscoded.features += wrong_features(model, stream, band, &planes) as u64;
            }
        }
    }
    miscoded
}

fn residual(planes: &Planes, index: usize, base: &Block) -> Block {
    from_fn(|at| f64::from(planes.blocks[index][at]) - base[at])
}

/// A plane is wrong if a level other than 0 is more than a step from its coefficient. In the
/// dead-zone coder, it is also wrong if the root mean square of all 64 errors is.
fn wrong_planes(model: &Model, stream: &Stream<'_>, band: &Band, planes: &Planes) -> usize {
    let predictor = Predictor::new(model, stream, band);
    let is_wrong = |&(index, &Residual { levels, step, .. }): &(usize, &Residual)| {
        let Prediction { base: Samples([least, base, greatest]), slices } = predictor.plane(index);
        let exact = transform::forward(&residual(planes, index, &base));
        let errors: Block = from_fn(|at| exact[at] - slices[at] - f64::from(levels[at]) * step);
        // A base that has been through the inverse transform may differ by a level here and there.
        let doubt: f64 = (0..64).map(|at| greatest[at] - least[at]).sum();
        let limit = step + FORWARD_TOLERANCE + doubt;
        let energy: f64 = errors.iter().map(|error| error * error).sum();
        (0..64).any(|at| levels[at] != 0 && errors[at].abs() > limit)
            || model.bounded.is_none() && energy > 64.0 * limit * limit
    };
    band.planes.clone().zip(&band.residuals).filter(is_wrong).count()
}

/// A feature is wrong unless its level is the nearest, to within the rounding on the way to it.
fn wrong_features(model: &Model, stream: &Stream<'_>, band: &Band, planes: &Planes) -> usize {
    let Some(levels) = &band.features else { return 0 };
    let filter = filter_features(model, planes);
    let taps = Taps::new(model, &filter);
    let taken_off = |index: usize| match &levels.light {
        Some(light) => light.lit(&stream.references, &band.planes, index),
        None if model.filter.is_empty() => [0.0; 64],
        None => taps.base(model, index),
    };
    let rest = |plane: usize| {
        let index = band.planes.start + plane;
        residual(planes, index, &taken_off(index))
    };
    let bases = model.bases.get(band.number).map_or(Vec::new(), |bases| project(bases, rest));
    let exact = filter.iter().map(|&feature| (feature, 0.0)).chain(bases);

    let step = levels.step;
    let is_wrong = |&((feature, tolerance), &level): &((f64, f64), &i32)| {
        // An encoder may divide by multiplying with a reciprocal of 20 bits.
        let division = (feature.abs() + tolerance) * step / 2f64.powi(20);
        (f64::from(level) * step - feature).abs() > step / 2.0 + tolerance + division
    };
    exact.zip(levels.filter.iter().chain(&levels.bases)).filter(is_wrong).count()
}

/// The filter's features. Each round starts from the last one's taps, which the format rounds, so
/// the features are rounded as the format says too.
fn filter_features(model: &Model, planes: &Planes) -> Vec<f64> {
    let mut features = vec![0.0; model.filter.len()];
    let Some(mean) = model.mean.as_ref().filter(|_| !features.is_empty()) else { return features };
    let grid = Grid::of(planes.size);
    let place = |i: usize, stride: usize, side: usize| ((i * stride + 32768) % 65536 * side) >> 16;
    // Where in a window each of the first nine sums reads the mean.
    let offsets = [(0, 2), (1, 2), (2, 2), (3, 2), (4, 2), (2, 0), (2, 1), (2, 3), (2, 4)];
    for limit in [255.0, 24.0, 12.0] {
        let (taps, mut k) = (Taps::new(model, &features), [0.0; 10]);
        for i in 0..(grid.columns + grid.rows + 10).min(512) {
            let index = grid.index(place(i, 49472, grid.columns), place(i, 37345, grid.rows), 0);
            let (m, rest) = (mean.window(index), residual(planes, index, &taps.base(model, index)));
            for (at, rest) in rest.into_iter().enumerate() {
                let factors = offsets.map(|(x, y)| m[at / 8 + y][at % 8 + x]).into_iter();
                for (sum, factor) in k.iter_mut().zip(factors.chain([64.0])) {
                    *sum += rest.clamp(-limit, limit) * factor;
                }
            }
        }
        for (feature, record) in features.iter_mut().zip(&model.filter) {
            let terms = record.analysis.iter().zip(k).map(|(&entry, k)| f64::from(entry) * k);
            *feature += (terms.sum::<f64>() / 2f64.powi(26)).floor();
        }
    }
    features
}

/// The bases' features, M (Aᵀy − c), with no rounding. Each comes with the most that rounding y, and
/// the two shifts, could move it.
fn project(bases: &Bases, samples: impl Fn(usize) -> Block) -> Vec<(f64, f64)> {
    let mut sums = vec![(0.0, 0.0); bases.features.len()];
    for (plane, pairs) in &bases.probes {
        let y = hadamard(&samples(*plane));
        for (feature, entries) in pairs.iter().flat_map(|p| p.features.into_iter().zip(p.entries)) {
            let (sum, tolerance) = &mut sums[feature];
            for (entry, y) in entries.map(f64::from).into_iter().zip(y) {
                *sum += entry * y;
                *tolerance += entry.abs() / 2.0;
            }
        }
    }
    for ((sum, tolerance), record) in sums.iter_mut().zip(&bases.features) {
        let scale = f64::from(record.shift_in).exp2();
        *sum = ((*sum - f64::from(record.centre)) / scale).clamp(-32768.0, 32767.0);
        *tolerance = *tolerance / scale + 1.0;
    }
    let feature = |(row, record): (&Vec<i16>, &BasisFeature)| {
        let scale = f64::from(record.shift_out).exp2();
        let terms = row.iter().map(|&entry| f64::from(entry) / scale).zip(&sums);
        terms.fold((0.0, 1.0), |(feature, tolerance), (entry, sum)| {
            (feature + entry * sum.0, tolerance + entry.abs() * sum.1)
        })
    };
    bases.matrix.iter().zip(&bases.features).map(feature).collect()
}

/// The 2×2 Hadamard transform of the sums of a plane's quarters, over 8.
fn hadamard(plane: &Block) -> [f64; 4] {
    from_fn(|i| {
        let is_negative = |at: usize| (i % 2 == 1 && at % 8 >= 4) != (i >= 2 && at >= 32);
        (0..64).map(|at| if is_negative(at) { -plane[at] } else { plane[at] }).sum::<f64>() / 8.0
    })
}
