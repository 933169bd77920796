//! A band's features, and the prediction that they give once quantised.

use std::array::from_fn;

use tpca::codec::Quality;
use tpca::codec::training::{CONSTANT, OFFSETS, OUTLIER, TAPS, is_sampled};
use tpca::stream::Size;

use super::planes::locate;
use super::{Block, transform};
use crate::layout::{Band, Layout, Pair, QUAD, grid};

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

/// Whether no basis has entries in a band's plane number `index`.
pub fn is_bare(layout: &Layout, band: usize, index: usize, quality: Quality) -> bool {
    layout.bands.get(band).is_none_or(|band| {
        band.tiles[index].pairs(quality.get() >= layout.fine_from).next().is_none()
    })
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
    /// What each tap multiplies at place `at` of block `index`.
    fn samples(&self, index: usize, at: usize) -> [f64; TAPS] {
        let (columns, rows, planes) = grid(self.size);
        let (tile, plane) = (index / planes, index % planes);
        from_fn(|tap| match OFFSETS.get(tap) {
            Some(&(dx, dy)) => {
                let x =
                    (tile % columns * 8 + at % 8).saturating_add_signed(dx).min(8 * columns - 1);
                let y = (tile / columns * 8 + at / 8).saturating_add_signed(dy).min(8 * rows - 1);
                let (block, at) = locate(self.size, x, y);
                f64::from(self.layout.mean[block + plane][at]) - 128.0
            }
            None => f64::from(CONSTANT * i32::from(plane == 0)),
        })
    }

    fn apply(&self, features: &[f64], index: usize) -> Block {
        let taps: [f64; TAPS] = from_fn(|tap| {
            let terms = features
                .iter()
                .zip(&self.layout.filter)
                .map(|(f, d)| 8.0 * f * f64::from(d.synthesis[tap]));
            f64::from(tap == 0) + terms.sum::<f64>() / 2f64.powi(36)
        });
        let sum = |at| {
            self.samples(index, at).iter().zip(taps).map(|(sample, tap)| sample * tap).sum::<f64>()
        };
        from_fn(|at| (128.0 + sum(at)).round().clamp(0.0, 255.0))
    }

    fn features(&self, tiles: &[Block]) -> Vec<f64> {
        let (columns, rows, planes) = grid(self.size);
        let mut features = vec![0.0; self.layout.filter.len()];
        for limit in [255.0, f64::from(OUTLIER)] {
            let mut sums = [0.0; TAPS];
            for tile in (0..columns * rows)
                .filter(|tile| is_sampled(tile % columns, tile / columns, columns * rows))
            {
                let (index, base) = (tile * planes, self.apply(&features, tile * planes));
                for at in 0..64 {
                    let (residual, samples) = (
                        (tiles[index][at] - base[at]).clamp(-limit, limit),
                        self.samples(index, at),
                    );
                    sums = from_fn(|tap| sums[tap] + residual * samples[tap]);
                }
            }
            for (feature, derived) in features.iter_mut().zip(&self.layout.filter) {
                let terms =
                    derived.analysis.iter().zip(sums).map(|(&entry, sum)| f64::from(entry) * sum);
                *feature += terms.sum::<f64>() / 2f64.powi(33);
            }
        }
        features
    }
}
