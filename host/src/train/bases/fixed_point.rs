//! From one band's sparse bases in floating point to the tables that the kernel reads.

use std::array::from_fn;

use anyhow::Result;
use faer::linalg::solvers::Solve;
use faer::{Mat, MatRef, Side};

use super::quad_slice;
use super::support::{Support, weighted};
use crate::layout::{Band, Entries, Feature, Pair, class};

/// A change of this many grey levels along a probe does not saturate on its way through M.
const MIN_RANGE: f64 = 1000.0;

/// One band's tables. `rough` is what the encoder sees of `y`, and `probes` what it multiplies that by.
/// Each plane of `y` and of `bases` has been multiplied by its `importance`.
pub fn band(
    y: MatRef<'_, f32>,
    rough: MatRef<'_, f32>,
    probes: MatRef<'_, f32>,
    bases: MatRef<'_, f32>,
    support: &[Support],
    importance: &[f32],
) -> Result<Band> {
    let all = weighted(bases, support, [1.0; 2]);
    let all = Mat::from_fn(all.nrows(), all.ncols(), |row, k| all[(row, k)] / importance[row / 64]);
    let kept: Vec<usize> = (0..bases.ncols()).filter(|&k| all.col(k).norm_max() > 0.0).collect();
    let [all, probes] = [all.as_ref(), probes].map(|matrix| {
        let scales: Vec<f32> =
            kept.iter().map(|&k| 127.0 / matrix.col(k).norm_max().max(1e-20)).collect();
        Mat::from_fn(matrix.nrows(), kept.len(), |row, k| {
            (matrix[(row, kept[k])] * scales[k]).round()
        })
    });

    // The pairs of these features, in the quad at rows 4 × `at` of `matrix`.
    let pairs = |matrix: &Mat<f32>, at: usize, slice: usize, features: Vec<usize>| {
        let block = |k: usize| (k as u8, from_fn(|i| matrix[(4 * at + i, k)] as i8));
        let mut blocks: Vec<_> =
            features.into_iter().map(block).filter(|block| block.1 != [0; 4]).collect();
        blocks.resize(blocks.len().next_multiple_of(2), (0, [0; 4]));
        blocks
            .as_chunks()
            .0
            .iter()
            .map(|&blocks| Pair { slice: slice as u8, blocks })
            .collect::<Vec<_>>()
    };
    let layer = |plane: usize, layer: usize| {
        let features = |quad: usize| {
            support[quad].layer(layer).iter().filter_map(|&k| kept.binary_search(&k.into()).ok())
        };
        (16 * plane..16 * plane + 16)
            .flat_map(|quad| pairs(&all, quad, quad_slice(quad), features(quad).collect()))
            .collect()
    };
    let entries = |plane: usize| Entries {
        probes: pairs(&probes, plane, 0, (0..kept.len()).collect()),
        coarse: layer(plane, 0),
        fine: layer(plane, 1),
    };
    let tiles = (0..support.len() / 16).map(entries).collect();

    // What the encoder will sum up, and the features that would rebuild each image best.
    let sums = widen(probes.as_ref()).transpose() * widen(rough);
    let all = Mat::from_fn(all.nrows(), all.ncols(), |row, k| all[(row, k)] * importance[row / 64]);
    let norms: Vec<f32> = all.col_iter().map(|basis| basis.norm_l2()).collect();
    let unit = Mat::from_fn(y.nrows(), kept.len(), |row, k| all[(row, k)] / norms[k]);
    let gram = widen((unit.transpose() * &unit).as_ref());
    let best = solve(gram, 1e-3, widen((unit.transpose() * y).as_ref()))?;
    Ok(Band { features: features(sums, best, &norms, probes.as_ref())?, tiles })
}

/// Fits M so that M (sums − c) is closest to the best features, about their own means.
fn features(
    mut sums: Mat<f64>,
    mut best: Mat<f64>,
    norms: &[f32],
    probes: MatRef<'_, f32>,
) -> Result<Vec<Feature>> {
    let (centres, means, images) = (centre(&mut sums), centre(&mut best), sums.ncols() as f64);
    let mut shifts = Vec::new();
    for (mut row, probe) in sums.row_iter_mut().zip(probes.col_iter()) {
        let range = (4.0 * row.norm_max()).max(MIN_RANGE * f64::from(probe.norm_l2()));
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
