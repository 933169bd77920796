//! Which features have entries in which quads.
//!
//! The best entries are kept until the flash is full. As many of those as the device has time for are
//! *coarse*, and always used. The others are *fine*, and are used only at bounds tighter than the default.

use faer::{Mat, MatRef};
use rayon::prelude::*;

use crate::train::budget::{PAIR, PLANE};

const PAIR_BYTES: usize = 11;
/// The most pairs of a quad, which keeps those of a plane under 256.
const MAX_PAIRS: usize = 15;

#[derive(Clone, Copy)]
pub struct Budget {
    pub bytes: usize,
    /// For the coarse pairs of one frame.
    pub instructions: f32,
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

    /// What the first `count` pairs save, as far as that is more than `price`.
    fn above(&self, count: usize, price: f32) -> impl Iterator<Item = f32> {
        self.gains.iter().take(count).copied().take_while(move |&gain| gain > price)
    }
}

/// Makes those kept pairs of one plane coarse that save more than `price`, if together they also pay
/// for the plane's transform. Returns their instructions.
fn keep_coarse(quads: &mut [Support], price: f32) -> f32 {
    let gains = quads.iter().flat_map(|quad| quad.above(quad.ends[1], price));
    let open = gains.map(|gain| gain - price).sum::<f32>() > price * PLANE / PAIR;
    for quad in quads.iter_mut() {
        quad.ends[0] = if open { quad.above(quad.ends[1], price).count() } else { 0 };
    }
    if open { PLANE + PAIR * pairs(quads, 0) as f32 } else { 0.0 }
}

/// The coarse pairs (0), or all that are kept (1).
fn pairs(quads: &[Support], layer: usize) -> usize {
    quads.iter().map(|quad| quad.ends[layer]).sum()
}

/// Calls `fits` with ever closer guesses at the lowest price from `least` up for which it is true,
/// and last with that price.
fn settle(least: f32, mut fits: impl FnMut(f32) -> bool) {
    let (mut low, mut high) = (least, 1e14);
    for _ in 0..12 {
        let middle = (low * high).sqrt();
        *if fits(middle) { &mut high } else { &mut low } = middle;
    }
    fits(high);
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
        let gains = features
            .as_chunks()
            .0
            .iter()
            .take(MAX_PAIRS)
            .map(|[a, b]| a.0 + b.0 - 4.0 * chance)
            .collect();
        Support {
            features: features.iter().map(|feature| feature.1).collect(),
            gains,
            ends: [0; 2],
        }
    };
    let mut quads: Vec<_> = energies.par_iter().enumerate().map(rank).collect();

    // A pair has to save a quarter of a grey level squared on each image.
    let (least, room) = (images as f32 / 4.0, budget.bytes / PAIR_BYTES);
    settle(least, |price| {
        quads.iter_mut().for_each(|quad| quad.ends[1] = quad.above(MAX_PAIRS, price).count());
        pairs(&quads, 1) <= room
    });
    settle(least / PLANE, |price| {
        quads.chunks_mut(16).map(|quads| keep_coarse(quads, price)).sum::<f32>()
            <= budget.instructions
    });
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
