//! What a band's features predict: each plane's base, and the bases' share of its slices.
//!
//! The format defines the rounding of these, so they are whole numbers here too.

use std::array::from_fn;

use super::Block;
use super::levels::QUAD;
use super::model::{Bases, Model};
use super::stream::{Band, Stream};

/// The format's `(x + 2ⁿ⁻¹) >> n`.
fn rounded(x: f64, bits: i32) -> f64 {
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
        let Some(mean) = &model.mean else { return [128.0; 64] };
        if model.filter.is_empty() {
            return mean.blocks[index].map(f64::from);
        }
        let is_luma = !mean.size.colour || index.is_multiple_of(3);
        let (m, constant) = (mean.window(index), if is_luma { self.constant } else { 0.0 });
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
    band: &'a Band,
    /// `None` if the band is not predicted.
    taps: Option<Taps>,
    bases: Option<&'a Bases>,
    weights: Vec<f64>,
    fine: bool,
}

/// A plane's prediction is `base`, plus the inverse transform of `slices`.
pub struct Prediction {
    pub base: Block,
    pub slices: Block,
}

impl<'a> Predictor<'a> {
    pub fn new(model: &'a Model, stream: &Stream, band: &'a Band) -> Self {
        let (step, fine) = (stream.step(0), stream.quality >= model.fine_from);
        let mut predictor = Self { model, band, taps: None, bases: None, weights: vec![], fine };
        let Some(features) = &band.features else { return predictor };
        let values: Vec<_> = features.filter.iter().map(|&level| f64::from(level) * step).collect();
        predictor.taps = Some(Taps::new(model, &values));
        predictor.bases = model.bases.get(band.number);
        let records = predictor.bases.into_iter().flat_map(|bases| &bases.features);
        for (&level, record) in features.bases.iter().zip(records) {
            let scaled = rounded(f64::from(level) * step * f64::from(record.gain), 24);
            predictor.weights.push((scaled + f64::from(record.offset)).clamp(-32767.0, 32767.0));
        }
        predictor
    }

    /// The prediction of the plane with this number in plane order.
    pub fn plane(&self, index: usize) -> Prediction {
        let base = self.taps.as_ref().map_or([128.0; 64], |taps| taps.base(self.model, index));
        let mut slices = [0.0; 64];
        if let Some(bases) = self.bases {
            let (coarse, all) = &bases.planes[index - self.band.planes.start];
            for pair in if self.fine { all } else { &all[..*coarse] } {
                for (i, offset) in QUAD.into_iter().enumerate() {
                    let term =
                        |k: usize| self.weights[pair.features[k]] * f64::from(pair.entries[k][i]);
                    slices[pair.slice + offset] += rounded(term(0) + term(1), 8);
                }
            }
        }
        Prediction { base, slices }
    }
}
