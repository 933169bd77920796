//! What the encoder makes of a plane's difference from its prediction: the slices that will be decoded.

use std::array::from_fn;

use tpca::codec::training::{QUAD, thresholds};

use super::{Block, transform};

/// One of the encoder's settings, which are in 256ths.
fn share(setting: u32) -> f64 {
    f64::from(setting) / 256.0
}

/// Whether these samples' distances from `level` sum to less than a share of the step.
fn is_within(samples: &Block, level: f64, step: f64, setting: u32) -> bool {
    let distance: f64 = samples.iter().map(|sample| (sample - level).abs()).sum();
    distance < (share(setting) * step).floor()
}

/// For a plane that is not predicted.
pub fn plain(difference: &Block, step: f64, chroma: bool) -> Block {
    let (mut slices, mean) =
        (transform::forward(difference), difference.iter().sum::<f64>() / 64.0);
    if chroma && is_within(difference, (mean + 0.5).floor(), step, thresholds::FLAT) {
        slices[1..].fill(0.0);
    }
    quantise(&slices, step, 0).slices
}

/// For a predicted plane, whose bases `reach` so many rows of slices. `None` if it is skipped.
pub fn predicted(difference: &Block, step: f64, reach: usize, beside_coded: bool) -> Option<Block> {
    if reach == 0 && is_within(difference, 0.0, step, thresholds::CLOSE) {
        return None;
    }
    let Quantised { slices, norm, worth } = quantise(&transform::forward(difference), step, reach);
    let price = share(thresholds::PLANE[usize::from(beside_coded)]);
    (norm >= share(thresholds::QUIET_PLANE) && worth > price).then_some(slices)
}

struct Quantised {
    slices: Block,
    /// Of the rows that were not dropped, in steps.
    norm: f64,
    /// The excess that is left once each quad is paid for, in steps.
    worth: f64,
}

/// The first `reach` rows are never dropped.
fn quantise(slices: &Block, step: f64, reach: usize) -> Quantised {
    let mut sizes = slices.map(|slice| slice.abs() / step);
    let norm = |sizes: &[f64]| sizes.iter().map(|size| size * size).sum::<f64>().sqrt();
    let rows = sizes.chunks_mut(8).skip(reach.max(1)).rev();
    rows.take_while(|row| norm(row) < share(thresholds::QUIET_ROW)).for_each(|row| row.fill(0.0));

    // Like the step, the dead zone is a whole number of eighths.
    let dead_zone = (8.0 * step * share(thresholds::DEAD_ZONE)).round() / (8.0 * step);
    let mut levels = [0.0; 64];
    levels[0] = sizes[0].round();
    let (mut worth, mut columns) = ((sizes[0] - 0.5).max(0.0), 0);
    for (v, u) in (0..16).rev().map(|quad| (quad / 4, quad % 4)) {
        let quad = QUAD.map(|at| 16 * v + 2 * u + at).map(|at| (at, sizes[at] - dead_zone));
        let kept = quad.into_iter().filter(|&(at, excess)| at != 0 && excess >= 0.0);
        let sum = kept.clone().map(|(_, excess)| excess).sum::<f64>();
        let outlying = u >= columns && u + v != 0;
        if kept.clone().next().is_some() && (!outlying || sum >= share(thresholds::OUTLYING_QUAD)) {
            kept.for_each(|(at, excess)| levels[at] = 1.0 + excess.floor());
            (worth, columns) = (worth + sum - share(thresholds::EACH_QUAD), columns.max(u + 1));
        }
    }
    let slices = from_fn(|at| (levels[at] * step).copysign(slices[at]));
    Quantised { slices, norm: norm(&sizes), worth }
}
