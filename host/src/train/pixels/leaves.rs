//! Lets contexts with like probabilities share a leaf.

use std::array::from_fn;
use std::cmp::Reverse;

use super::classes::{Context, Weights, normalised};

const ROUNDS: usize = 6;
/// What a leaf's shares add up to.
const WHOLE: usize = 255;

/// At most `count` leaves, and each context's leaf. This is k-means, with bits for distance.
pub fn cluster(contexts: &[Context], levels: usize, count: usize) -> (Vec<Vec<u8>>, Vec<usize>) {
    let weights: Vec<Weights> = contexts.iter().map(Context::weights).collect();
    let mut busiest: Vec<usize> = (0..contexts.len()).collect();
    busiest.sort_by_key(|&at| Reverse(contexts[at].cases.len()));
    let mut centres: Vec<Weights> = busiest.iter().take(count).map(|&at| weights[at]).collect();
    let mut leaf_of = Vec::new();
    for _ in 0..ROUNDS {
        let costs = |centre: &Weights| normalised(*centre).map(|share| -(share + 1e-3).log2());
        let costs: Vec<Weights> = centres.iter().map(costs).collect();
        let nearest = |weights: &Weights| {
            let bits = |costs: &Weights| (0..levels).map(|i| weights[i] * costs[i]).sum::<f32>();
            let best = costs.iter().map(bits).enumerate().min_by(|a, b| a.1.total_cmp(&b.1));
            best.map_or(0, |(leaf, _)| leaf)
        };
        leaf_of = weights.iter().map(nearest).collect();
        // A trace of the old centre keeps a leaf that no context chose.
        centres.iter_mut().for_each(|centre| *centre = normalised(*centre));
        for at in (0..contexts.len()).filter(|&at| !contexts[at].cases.is_empty()) {
            let centre = &mut centres[leaf_of[at]];
            *centre = from_fn(|level| centre[level] + weights[at][level]);
        }
    }
    (centres.iter().map(|centre| leaf(&centre[..levels])).collect(), leaf_of)
}

/// Where each level's share starts, and where the last ends. No share is empty.
fn leaf(weights: &[f32]) -> Vec<u8> {
    let mut shares = vec![1u8; weights.len()];
    for _ in weights.len()..WHOLE {
        let claim = |level: &usize| weights[*level] / (f32::from(shares[*level]) + 0.5);
        let neediest = (0..weights.len()).max_by(|a, b| claim(a).total_cmp(&claim(b)));
        shares[neediest.unwrap_or(0)] += 1;
    }
    (0..=shares.len()).map(|level| shares[..level].iter().sum()).collect()
}
