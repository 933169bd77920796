//! The few entries that the encoder projects on, to measure the features.
//!
//! Reading every slice of every tile would double the encoder's time. A handful of numbers for each
//! feature does nearly as well, if they are where the feature stands out most from the noise.

use anyhow::Result;
use faer::linalg::solvers::Solve;
use faer::{Mat, MatRef, Side};

/// The share of a band's tiles that the encoder reads, in grey and in colour, but at least this many.
const TILES: [f32; 2] = [0.45, 0.4];
const MIN_TILES: usize = 32;
/// The most planes that a feature is measured in.
const PLANES: [usize; 2] = [20, 36];

/// The planes that each feature is measured in, for a band of `tiles`.
pub fn per_feature(tiles: usize, planes: usize) -> usize {
    PLANES[usize::from(planes > 1)].min(tiles * planes)
}

/// A matched filter for each feature, over what the encoder sees of each plane: four rows of `rough`.
pub fn choose(rough: MatRef<'_, f32>, scores: MatRef<'_, f32>, planes: usize) -> Result<Mat<f32>> {
    let (count, images) = (scores.ncols(), rough.ncols() as f32);
    let means: Vec<f32> = rough.row_iter().map(|row| row.sum() / images).collect();
    let rough = Mat::from_fn(rough.nrows(), rough.ncols(), |row, i| rough[(row, i)] - means[row]);
    let signals = &rough * scores;
    let left = &rough - &signals * scores.transpose();
    let noise = |plane: usize| left.subrows(4 * plane, 4).squared_norm_l2() / images + 4.0;
    let noises: Vec<f32> = (0..rough.nrows() / 4).map(noise).collect();
    let clarity = Mat::from_fn(noises.len(), count, |plane, k| {
        signals.col(k).subrows(4 * plane, 4).squared_norm_l2() / noises[plane]
    });

    let read = tiles_to_read(clarity.as_ref(), planes);
    let mut filters = Mat::zeros(rough.nrows(), count);
    for k in 0..count {
        let mut best: Vec<usize> = (0..noises.len()).filter(|plane| read[plane / planes]).collect();
        best.sort_by(|&a, &b| clarity[(b, k)].total_cmp(&clarity[(a, k)]));
        best.truncate(per_feature(read.len(), planes));
        let rows: Vec<usize> =
            best.into_iter().flat_map(|plane| 4 * plane..4 * plane + 4).collect();
        // Noise that shows in several places can be cancelled. With few images its covariance is
        // half guesswork, so it is shrunk towards the diagonal.
        let seen = Mat::from_fn(rows.len(), rough.ncols(), |row, i| left[(rows[row], i)]);
        let mut covariance = &seen * seen.transpose() / f64::from(images);
        (0..rows.len()).for_each(|i| covariance[(i, i)] += noises[rows[i] / 4]);
        let filter = covariance
            .llt(Side::Lower)?
            .solve(Mat::from_fn(rows.len(), 1, |row, _| signals[(rows[row], k)]));
        rows.iter().enumerate().for_each(|(i, &row)| filters[(row, k)] = filter[(i, 0)]);
    }
    Ok(filters)
}

/// Picks tiles greedily. A feature gains the root of the share of it that is read, so each gets some.
fn tiles_to_read(clarity: MatRef<'_, f32>, planes: usize) -> Vec<bool> {
    let (tiles, count) = (clarity.nrows() / planes, clarity.ncols());
    let totals: Vec<f32> = clarity.col_iter().map(|column| column.sum().max(1e-9)).collect();
    let shares = Mat::from_fn(tiles, count, |tile, k| {
        clarity.col(k).subrows(tile * planes, planes).sum() / totals[k]
    });
    let wanted = ((tiles as f32 * TILES[usize::from(planes > 1)]) as usize).max(MIN_TILES);
    let (mut read, mut seen, batch) = (vec![false; tiles], vec![0.0; count], tiles / 200 + 1);
    for _ in 0..wanted.div_ceil(batch) {
        let gain =
            |tile: usize| (0..count).map(|k| (seen[k] + shares[(tile, k)]).sqrt()).sum::<f32>();
        let mut best: Vec<_> =
            (0..tiles).filter(|&tile| !read[tile]).map(|tile| (gain(tile), tile)).collect();
        best.sort_by(|a, b| b.0.total_cmp(&a.0));
        for &(_, tile) in best.iter().take(batch) {
            read[tile] = true;
            (0..count).for_each(|k| seen[k] += shares[(tile, k)]);
        }
    }
    read
}
