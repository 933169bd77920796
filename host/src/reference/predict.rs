//! A band's features, and the prediction that they give once quantised.

use std::array::from_fn;

use tpca::Size;
use tpca::codec::Quality;
use tpca::codec::training::{
    ANALYSIS_BITS, CONSTANT, OFFSETS, OUTLIERS, QUAD, SYNTHESIS_BITS, TAPS, sampled,
};

use super::{Block, transform};
use crate::layout::{Band, Layout, Pair, grid};

/// The prediction of each of the band's `tiles`. Features here are at the orthonormal scale.
pub fn band(
    layout: &Layout,
    band: usize,
    tiles: &[Block],
    step: f64,
    quality: Quality,
) -> Vec<Block> {
    let quantised =
        |features: &[f64]| features.iter().map(|f| (f / step).round() * step).collect::<Vec<_>>();
    let mean = |index: usize| {
        layout.mean.get(band * tiles.len() + index).map_or([128.0; 64], |m| m.map(f64::from))
    };
    let mut base: Vec<Block> = (0..tiles.len()).map(mean).collect();
    let mut prediction = base.clone();
    if let Some(size) = layout.size.filter(|_| !layout.filter.is_empty()) {
        let filter = Filter { layout, size };
        let features = filter.features(tiles);
        base = (0..tiles.len()).map(|index| filter.apply(&features, index)).collect();
        prediction =
            (0..tiles.len()).map(|index| filter.apply(&quantised(&features), index)).collect();
    }

    if let Some(band) = layout.bands.get(band) {
        let features = quantised(&project(band, tiles, &base, !layout.filter.is_empty()));
        let weights = features.iter().zip(&band.features).map(|(feature, record)| {
            feature * f64::from(record.gain) / 2f64.powi(32) + f64::from(record.offset) / 2048.0
        });
        let (weights, fine) = (weights.collect::<Vec<_>>(), quality.get() >= layout.fine_from);
        for (out, entries) in prediction.iter_mut().zip(&band.tiles) {
            let sum = transform::inverse(&combine(entries.pairs(fine), &weights));
            *out = from_fn(|i| out[i] + sum[i]);
        }
    }
    prediction
}

/// M (Aᵀy − c)
fn project(band: &Band, tiles: &[Block], base: &[Block], filtered: bool) -> Vec<f64> {
    let mut sums = vec![0.0; band.features.len()];
    for ((tile, base), entries) in tiles.iter().zip(base).zip(&band.tiles) {
        let residual: Block = from_fn(|i| tile[i] - base[i]);
        let quad = rough(if filtered { &residual } else { tile });
        for (feature, entries) in entries.probes.iter().flat_map(|pair| pair.blocks) {
            sums[usize::from(feature)] +=
                (0..4).map(|i| f64::from(entries[i]) * quad[i]).sum::<f64>();
        }
    }
    let centred = sums
        .iter()
        .zip(&band.features)
        .map(|(sum, f)| (sum - f64::from(f.centre)) / f64::from(f.shift_in).exp2());
    let centred: Vec<f64> = centred.map(|sum| sum.clamp(-32768.0, 32767.0)).collect();
    let dot = |row: &[i16]| {
        row.iter().zip(&centred).map(|(&entry, sum)| f64::from(entry) * sum).sum::<f64>()
    };
    band.features.iter().map(|f| dot(&f.row) / f64::from(f.shift_out).exp2() / 8.0).collect()
}

/// The 2×2 transform of the tile's quarters.
fn rough(tile: &Block) -> [f64; 4] {
    from_fn(|i| {
        let sign = |at: usize| {
            if (i % 2 == 1 && at % 8 >= 4) == (i >= 2 && at >= 32) { 1.0 } else { -1.0 }
        };
        (0..64).map(|at| sign(at) * tile[at]).sum::<f64>() / 8.0
    })
}

/// Uw, within one plane of one tile.
pub fn combine<'a>(pairs: impl Iterator<Item = &'a Pair>, weights: &[f64]) -> Block {
    let mut slices = [0.0; 64];
    for Pair { slice, blocks } in pairs {
        for (feature, entries) in blocks {
            for (offset, &entry) in QUAD.into_iter().zip(entries) {
                slices[usize::from(*slice) + offset] +=
                    weights[usize::from(*feature)] * f64::from(entry);
            }
        }
    }
    slices
}

struct Filter<'a> {
    layout: &'a Layout,
    size: Size,
}

impl Filter<'_> {
    /// Block `index` of the mean, through the filter of these features.
    fn apply(&self, features: &[f64], index: usize) -> Block {
        let [a, b, c, d, e, column @ .., constant]: [f64; TAPS] = from_fn(|tap| {
            let records = features.iter().zip(&self.layout.filter);
            let terms = records.map(|(f, derived)| 8.0 * f * f64::from(derived.synthesis[tap]));
            terms.sum::<f64>() / 2f64.powi(SYNTHESIS_BITS)
        });
        let across = [a, b, 1.0 + c + column.iter().sum::<f64>(), d, e];
        let [p, q, r, s] = column.map(|tap| (64.0 * tap).round() / 64.0);
        let down = [p, q, 1.0 - p - q - r - s, r, s];
        let is_mild = down.iter().map(|tap| tap.abs()).sum::<f64>() <= 4.0;
        let down = if is_mild { down } else { [0.0, 0.0, 1.0, 0.0, 0.0] };
        let is_luma = index.is_multiple_of(grid(self.size).2);
        let constant = if is_luma { constant * f64::from(CONSTANT) } else { 0.0 };
        from_fn(|at| {
            let row = |(dy, down): (isize, f64)| {
                let terms = (-2..)
                    .zip(across)
                    .map(|(dx, tap)| tap * self.layout.mean_near(self.size, index, at, (dx, dy)));
                down * terms.sum::<f64>()
            };
            let sum: f64 = (-2..).zip(down).map(row).sum();
            (128.0 + constant + sum).round().clamp(0.0, 255.0)
        })
    }

    fn features(&self, tiles: &[Block]) -> Vec<f64> {
        let (columns, rows, planes) = grid(self.size);
        let mut features = vec![0.0; self.layout.filter.len()];
        for limit in OUTLIERS.map(f64::from) {
            let mut sums = [0.0; TAPS];
            for (column, row) in sampled(columns, rows) {
                let index = (row * columns + column) * planes;
                for (at, base) in self.apply(&features, index).into_iter().enumerate() {
                    let residual = (tiles[index][at] - base).clamp(-limit, limit);
                    let samples = OFFSETS
                        .into_iter()
                        .map(|offset| self.layout.mean_near(self.size, index, at, offset));
                    for (sum, sample) in sums.iter_mut().zip(samples.chain([CONSTANT.into()])) {
                        *sum += residual * sample;
                    }
                }
            }
            for (feature, derived) in features.iter_mut().zip(&self.layout.filter) {
                let terms =
                    derived.analysis.iter().zip(sums).map(|(&entry, sum)| f64::from(entry) * sum);
                *feature += terms.sum::<f64>() / 2f64.powi(ANALYSIS_BITS) / 8.0;
            }
        }
        features
    }
}
