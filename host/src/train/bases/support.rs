//! Which features have entries in which quads.
//!
//! The *coarse* entries are as many as the device has time for, and are always used. The *fine* ones
//! fill the rest of the flash, and are used only at qualities where they save enough bytes.

use faer::{Mat, MatRef};
use rayon::prelude::*;
use tpca::codec::Quality;
use tpca::codec::training::{LAMBDA, step};

/// Coarse entries for each pixel of a grey frame, and for each of a colour one.
const COARSE_ENTRIES: [f32; 2] = [2.4, 4.0];
/// What the start of a run costs in time, and in flash, beside one pair.
const RUN_COST: [f32; 2] = [0.8, 0.2];
const PAIR_BYTES: f32 = 10.0;
/// What a pair costs in time, over what one bit of the stream is held to be worth.
const BITS_A_PAIR: f32 = 0.1;

#[derive(Clone, Copy)]
pub struct Budget {
    pub bytes: usize,
    pub pixels: usize,
    pub planes: usize,
}

/// The features of one quad.
pub struct Support {
    /// Best first. There is an even number, so the last may be a filler that is past the last basis.
    features: Vec<u8>,
    /// The squared error that each pair of them saves on the training images, less what is chance.
    gains: Vec<f32>,
    /// How many pairs are coarse, and how many are kept in all.
    ends: [usize; 2],
}

impl Support {
    /// The features of the coarse layer (0) or the fine one (1).
    pub fn layer(&self, layer: usize) -> &[u8] {
        &self.features[2 * layer * self.ends[0]..2 * self.ends[layer]]
    }

    /// How many pairs to keep in all, if the layer's pairs have to save `price` each.
    fn end(&self, layer: usize, price: f32) -> usize {
        let start = layer * self.ends[0];
        let gains = self.gains[start..].iter().take_while(|&&gain| gain > price);
        let (profit, count) =
            gains.fold((0.0, 0), |(sum, count), gain| (sum + gain - price, count + 1));
        start + if profit > price * RUN_COST[layer] { count } else { 0 }
    }
}

/// The best quads of `bases` within the budget. `energies` are the quads' own, over all `images`.
pub fn choose(
    bases: MatRef<'_, f32>,
    energies: &[f32],
    images: usize,
    budget: Budget,
) -> Vec<Support> {
    let rank = |(quad, energy): (usize, &f32)| {
        let square = |k: usize| (0..4).map(|i| bases[(4 * quad + i, k)].powi(2)).sum::<f32>();
        let mut features: Vec<_> = (0..bases.ncols()).map(|k| (square(k), k as u8)).collect();
        // An entry fitted to noise gains this much on these images, and loses as much on others.
        let explained: f32 = features.iter().map(|feature| feature.0).sum();
        let chance = (energy - explained).max(0.0) / (images - bases.ncols()).max(1) as f32;
        features.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        features.resize(features.len().next_multiple_of(2), (2.0 * chance, u8::MAX));
        let gains = features.as_chunks().0.iter().map(|[a, b]| a.0 + b.0 - 4.0 * chance).collect();
        Support {
            features: features.iter().map(|feature| feature.1).collect(),
            gains,
            ends: [0; 2],
        }
    };
    let mut quads: Vec<_> = energies.par_iter().enumerate().map(rank).collect();

    // Both limits are in pairs. A pair has to save a quarter of a grey level squared on each image.
    let time = budget.pixels as f32 * COARSE_ENTRIES[usize::from(budget.planes > 1)] / 8.0;
    let mut room = budget.bytes as f32 / PAIR_BYTES;
    for layer in 0..2 {
        let cost = |price: f32| {
            let counts = quads.iter().map(|quad| quad.end(layer, price) - layer * quad.ends[0]);
            let (pairs, runs) =
                counts.fold((0, 0), |(pairs, runs), n| (pairs + n, runs + n.min(1)));
            (pairs as f32, pairs as f32 + runs as f32 * RUN_COST[1])
        };
        let (mut low, mut high) = (images as f32 / 4.0, 1e14);
        for _ in 0..14 {
            let middle = (low * high).sqrt();
            let (pairs, space) = cost(middle);
            *if space <= room && (layer == 1 || pairs <= time) { &mut high } else { &mut low } =
                middle;
        }
        room -= cost(high).1;
        for quad in &mut quads {
            quad.ends[layer] = quad.end(layer, high);
        }
    }
    quads
}

/// The kept entries of `bases`, those of each layer times its weight.
pub fn weighted(bases: MatRef<'_, f32>, support: &[Support], weights: [f32; 2]) -> Mat<f32> {
    let mut kept = Mat::zeros(bases.nrows(), bases.ncols());
    for (quad, support) in support.iter().enumerate() {
        for (layer, weight) in weights.into_iter().enumerate() {
            let features = support.layer(layer).iter().map(|&k| usize::from(k));
            for k in features.filter(|&k| k < bases.ncols()) {
                (4 * quad..4 * quad + 4).for_each(|row| kept[(row, k)] = weight * bases[(row, k)]);
            }
        }
    }
    kept
}

/// The lowest quality at which the error that the fine pairs save is worth their time.
pub fn fine_from(support: &[Support], images: usize, planes: usize) -> u8 {
    let gains = || support.iter().flat_map(|quad| &quad.gains[quad.ends[0]..quad.ends[1]]);
    let (saved, cost) =
        (gains().sum::<f32>() / images as f32, gains().count() as f32 * BITS_A_PAIR);
    let pays = |&quality: &u8| {
        let step = Quality::new(quality)
            .map_or(0.0, |quality| step(quality, planes > 1, 0) as f32 / 128.0);
        saved >= cost * step * step * LAMBDA as f32 / 256.0
    };
    (0..=100).find(pays).unwrap_or(100)
}
