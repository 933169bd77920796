//! From one band's sparse bases in floating point to the tables that the kernel reads.

use std::array::from_fn;

use anyhow::Result;
use faer::linalg::solvers::Solve;
use faer::{Mat, MatRef, Side};

use super::quad_slice;
use super::support::{Support, weighted};
use crate::layout::{Band, Feature, Pair, class};

/// Features of at least this size, in grey levels, do not saturate on their way through M.
const MIN_RANGE: f64 = 2000.0;

/// `rough` is what the encoder will project in place of `y`, if anything.
pub fn band(
    y: MatRef<'_, f32>,
    rough: Option<MatRef<'_, f32>>,
    bases: MatRef<'_, f32>,
    support: &[Support],
) -> Result<Band> {
    // The encoder measures a feature by its coarse entries, so one that has none is dropped.
    let (coarse, all) = (weighted(bases, support, [1.0, 0.0]), weighted(bases, support, [1.0; 2]));
    let kept: Vec<usize> = (0..bases.ncols()).filter(|&k| coarse.col(k).norm_max() > 0.0).collect();
    let largest: Vec<f32> = kept.iter().map(|&k| all.col(k).norm_max()).collect();
    let [coarse, all] = [coarse, all].map(|bases| {
        Mat::from_fn(y.nrows(), kept.len(), |row, k| {
            (bases[(row, kept[k])] * 127.0 / largest[k]).round()
        })
    });

    let pairs = |quad: usize, layer: usize| {
        let features = support[quad].layer(layer).iter();
        let features = features.filter_map(|&k| kept.binary_search(&k.into()).ok());
        let mut blocks: Vec<_> =
            features.map(|k| (k as u8, from_fn(|i| all[(4 * quad + i, k)] as i8))).collect();
        blocks.resize(blocks.len().next_multiple_of(2), (0, [0; 4]));
        let pair = |&blocks| Pair { slice: quad_slice(quad) as u8, blocks };
        blocks.as_chunks().0.iter().map(pair).collect::<Vec<_>>()
    };
    let tile =
        |tile: usize| from_fn(|layer| (0..16).flat_map(|i| pairs(16 * tile + i, layer)).collect());
    let tiles = (0..support.len() / 16).map(tile).collect();

    // What the encoder will sum up, and the features that would rebuild each image best.
    let sums = match rough {
        Some(rough) => {
            let lowest = Mat::from_fn(rough.nrows(), kept.len(), |row, k| {
                coarse[(row / 4 * 64 + row % 4, k)]
            });
            widen(lowest.as_ref()).transpose() * widen(rough)
        }
        None => widen((coarse.transpose() * y).as_ref()),
    };
    let norms: Vec<f32> = all.col_iter().map(|basis| basis.norm_l2()).collect();
    let unit = Mat::from_fn(y.nrows(), kept.len(), |row, k| all[(row, k)] / norms[k]);
    let gram = widen((unit.transpose() * &unit).as_ref());
    let best = solve(gram, 1e-3, widen((unit.transpose() * y).as_ref()))?;
    Ok(Band { exact: rough.is_none(), features: features(sums, best, &norms)?, tiles })
}

/// Fits M so that M (sums − c) is closest to the best features, about their own means.
fn features(mut sums: Mat<f64>, mut best: Mat<f64>, norms: &[f32]) -> Result<Vec<Feature>> {
    let (centres, means, images) = (centre(&mut sums), centre(&mut best), sums.ncols() as f64);
    let mut shifts = Vec::new();
    for (mut row, &norm) in sums.row_iter_mut().zip(norms) {
        let range = (4.0 * row.norm_max()).max(MIN_RANGE * f64::from(norm));
        shifts.push((range / 32767.0).log2().ceil().max(0.0));
        row /= shifts[shifts.len() - 1].exp2();
    }
    // The ridge stands for the rounding of each shifted sum, and keeps M tame.
    let matrix = solve(&sums * sums.transpose(), 16.0 * images, &sums * best.transpose())?;
    let features = matrix.transpose() * &sums;

    let feature = |k: usize| {
        // The row's magnitudes sum to under 2¹⁵, so its product with any sums fits 32 bits.
        let row = matrix.col(k) * 8.0;
        let shift_out = (32000.0 / row.norm_l1().max(1e-3)).log2().floor().max(0.0);
        let scale = 1.0 / f64::from(norms[k]);
        Feature {
            centre: centres[k].round() as i64 as i32,
            gain: (scale * 2f64.powi(32)).round() as u32,
            offset: (means[k] * 8.0 * scale * 256.0).round() as i16,
            shift_in: shifts[k] as u8,
            shift_out: shift_out as u8,
            class: class(features.row(k).norm_l2() / images.sqrt()),
            row: row.iter().map(|entry| (entry * shift_out.exp2()).round() as i16).collect(),
        }
    };
    Ok((0..norms.len()).map(feature).collect())
}

fn widen(matrix: MatRef<'_, f32>) -> Mat<f64> {
    Mat::from_fn(matrix.nrows(), matrix.ncols(), |row, column| matrix[(row, column)].into())
}

/// Takes each row's mean off it, and returns the means.
fn centre(matrix: &mut Mat<f64>) -> Vec<f64> {
    let means: Vec<f64> = matrix.row_iter().map(|row| row.sum() / row.ncols() as f64).collect();
    *matrix = Mat::from_fn(matrix.nrows(), matrix.ncols(), |row, i| matrix[(row, i)] - means[row]);
    means
}

/// (gram + ridge I)⁻¹ right
fn solve(mut gram: Mat<f64>, ridge: f64, right: Mat<f64>) -> Result<Mat<f64>> {
    (0..gram.nrows()).for_each(|i| gram[(i, i)] += ridge);
    Ok(gram.llt(Side::Lower)?.solve(right))
}
