//! What a band's features predict: each plane's base, and the bases' share of its slices.
//!
//! The format defines the rounding of these, so they are whole numbers here too. Only what goes
//! through the inverse transform has a tolerance.

use std::array::from_fn;

use super::Block;
use super::bands::{Band, Features};
use super::levels::QUAD;
use super::model::Model;
use super::modes::Source;
use super::planes::Planes;
use super::stream::Stream;
use super::transform::Samples;

/// The format's `(x + 2ⁿ⁻¹) >> n`.
pub fn rounded(x: f64, bits: i32) -> f64 {
    (x / 2f64.powi(bits) + 0.5).floor()
}

/// The separable filter of the mean.
pub struct Taps {
    across: [f64; 5],
    down: [f64; 5],
    /// What is added to the luma.
    constant: f64,
}

impl Taps {
    /// The taps for features of these values.
    pub fn new(model: &Model, features: &[f64]) -> Self {
        let c: [f64; 10] = from_fn(|t| {
            let terms = features.iter().zip(&model.filter);
            rounded(terms.map(|(value, f)| value * f64::from(f.synthesis[t])).sum(), 24)
        });
        let across = [c[0], c[1], 4096.0 + c[2] + c[5] + c[6] + c[7] + c[8], c[3], c[4]];
        let [p, q, r, s] = from_fn(|t| rounded(c[5 + t], 6));
        let mut down = [p, q, 64.0 - p - q - r - s, r, s];
        if down.iter().map(|tap| tap.abs()).sum::<f64>() > 256.0 {
            down = [0.0, 0.0, 64.0, 0.0, 0.0];
        }
        Self { across, down, constant: 4096.0 * c[9] }
    }

    /// The base of the plane with this number in plane order: the filtered mean, or else grey.
    pub fn base(&self, model: &Model, index: usize) -> Block {
        match &model.mean {
            None => [128.0; 64],
            Some(mean) if model.filter.is_empty() => mean.blocks[index].map(f64::from),
            Some(mean) => self.filter(mean, index),
        }
    }

    /// One plane of `picture`, through the filter.
    fn filter(&self, picture: &Planes, index: usize) -> Block {
        let is_luma = !picture.size.colour || index.is_multiple_of(3);
        let (m, constant) = (picture.window(index), if is_luma { self.constant } else { 0.0 });
        from_fn(|at| {
            let term =
                |i: usize, j: usize| self.across[i] * self.down[j] * m[at / 8 + j][at % 8 + i];
            let sum: f64 = (0..25).map(|tap| term(tap % 5, tap / 5)).sum();
            (128.0 + rounded(sum + constant, 18)).clamp(0.0, 255.0)
        })
    }
}

/// Predicts the planes of one band.
pub struct Predictor<'a> {
    model: &'a Model,
    references: &'a [&'a Planes],
    band: &'a Band,
    taps: Taps,
    weights: Vec<f64>,
}

/// A plane's prediction is `base`, plus the inverse transform of `slices`.
pub struct Prediction {
    pub base: Samples,
    pub slices: Block,
}

impl<'a> Predictor<'a> {
    pub fn new(model: &'a Model, stream: &'a Stream<'_>, band: &'a Band) -> Self {
        let values = |levels: fn(&Features) -> &[i32]| -> Vec<f64> {
            let features = band.features.iter();
            features
                .flat_map(|f| levels(f).iter().map(|&level| f64::from(level) * f.step))
                .collect()
        };
        let records = model.bases.get(band.number).into_iter().flat_map(|bases| &bases.features);
        let weights = values(|f| &f.bases).into_iter().zip(records).map(|(value, record)| {
            let scaled = rounded(value * f64::from(record.gain), 24);
            (scaled + f64::from(record.offset)).clamp(-32767.0, 32767.0)
        });
        let (references, taps) = (&stream.references, Taps::new(model, &values(|f| &f.filter)));
        Self { model, references, band, taps, weights: weights.collect() }
    }

    /// The prediction of the plane with this number in plane order.
    pub fn plane(&self, index: usize) -> Prediction {
        let whole = |base: Samples| Prediction { base, slices: [0.0; 64] };
        let Some(features) = &self.band.features else { return whole(Samples::of([128.0; 64])) };
        let slices = self.share(features.fine, index);
        let Some(light) = &features.light else {
            return Prediction { base: Samples::of(self.taps.base(self.model, index)), slices };
        };
        let lit = || Samples::of(light.lit(self.references, &self.band.planes, index));
        whole(match self.band.residuals[index - self.band.planes.start].source {
            Source::Features => lit().plus(&slices),
            Source::Flat => {
                let Samples(sides) = lit().plus(&slices);
                Samples(sides.map(|side| [rounded(side.iter().sum(), 6); 64]))
            }
            Source::Reference(k) => Samples::of(light.alone(self.references, k, index)),
        })
    }

    /// The bases' share of a plane's slices.
    fn share(&self, fine: bool, index: usize) -> Block {
        let mut slices = [0.0; 64];
        if self.weights.is_empty() {
            return slices;
        }
        let (coarse, all) =
            &self.model.bases[self.band.number].planes[index - self.band.planes.start];
        for pair in if fine { all } else { &all[..*coarse] } {
            for (i, offset) in QUAD.into_iter().enumerate() {
                let term =
                    |k: usize| self.weights[pair.features[k]] * f64::from(pair.entries[k][i]);
                slices[pair.slice + offset] += rounded(term(0) + term(1), 8);
            }
        }
        slices
    }
}
