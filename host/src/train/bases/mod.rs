//! Sparse bases: TPCA in which each basis keeps only the quads of slices that pay for themselves.
//!
//! With the training images' slices as the columns of Y, this minimises ‖Y − U Sᵀ‖² over
//! orthonormal scores S and sparse bases U. It starts from PCA, and alternates two exact steps:
//! keep the best quads of U = Y S ([`support`]), and turn S towards Yᵀ U. The second step makes the
//! bases more local, which is worth about 1 dB over merely cutting PCA's.

mod fixed_point;
mod probes;
mod support;

use std::array::from_fn;

use anyhow::{Context, Result};
use faer::{Mat, MatRef, Side};
use rayon::prelude::*;
use tpca::Size;
use tpca::codec::training::{self, MAX_BASES, QUAD};

use super::mean::{each_with_base, tile_errors};
use super::sample::thin;
use super::{Limits, budget};
use crate::Picture;
use crate::layout::{Layout, Plane, grid};
use support::{Budget, Support};

/// The slices that the bases are fitted on.
const SAMPLES: usize = 32 << 20;
const MAX_IMAGES: usize = 1000;
/// The multiplications, and the turns, that a fit may take. A thorough one has three times as many.
const EFFORT: usize = 60 << 30;
const MAX_TURNS: usize = 80;

/// The first slice of each quad, in the order of Y's rows.
fn quad_slice(quad: usize) -> usize {
    quad % 16 / 4 * 16 + quad % 4 * 2
}

/// The most bases that a band is worth, with so many `images` to fit them on.
pub fn most(size: Size, strips: bool, images: usize) -> usize {
    let (columns, rows, _) = grid(size);
    let by_pixels = (64 * columns * if strips { 1 } else { rows }).isqrt() / 2;
    MAX_BASES.min(by_pixels).min(images.div_ceil(2))
}

/// Gives each band of `layout` at most `count` bases, or none if the `limits` leave no room. Those
/// are of the bases alone.
pub fn fit(
    layout: &mut Layout,
    pictures: &[&Picture],
    count: usize,
    Limits { flash, instructions, .. }: Limits,
    thorough: bool,
) -> Result<()> {
    let (columns, rows, planes) = grid(pictures[0].size());
    let (bands, slices) = (if layout.strips { rows } else { 1 }, 64 * columns * rows * planes);
    let pictures = thin(pictures, SAMPLES.min(MAX_IMAGES * slices));

    // Each plane has at most two heads, and a probe takes half a pair.
    let (heads, probes) =
        (6 * slices / 64, 6 * probes::per_feature(columns * rows / bands, planes));
    let overhead =
        |count: usize| bands * (9 + count * (13 + 2 * count.next_multiple_of(4) + probes)) + heads;
    let most = count.min(pictures.len().div_ceil(2));
    let count = (1..=most).rev().find(|&count| overhead(count) < heads + flash / 4).unwrap_or(0);
    let Some(bytes) = flash.checked_sub(overhead(count)).filter(|_| count > 0) else {
        return Ok(());
    };
    // At worst, each plane that has probes needs a filler.
    let fillers = (slices / 64).min(bands * count * probes / 6) * 11 / 2;
    // The probes take some of the instructions, and at most half.
    let instructions = instructions * (64 * columns * rows) as f32;
    let probing = (bands * count * probes / 6) as f32 * (budget::PAIR / 2.0 + 100.0);
    let budget = Budget {
        bytes: bytes.saturating_sub(fillers),
        instructions: instructions - probing.min(instructions / 2.0),
    };

    let weights = importance(layout, &pictures)?;
    let columns = each_with_base(layout, &pictures, measure)?;
    let y = Mat::from_fn(slices, columns.len(), |slice, i| {
        weights[slice / 64] * f32::from(columns[i].0[slice]) / 8.0
    });
    let rough = Mat::from_fn(slices / 16, columns.len(), |at, i| f32::from(columns[i].1[at]));
    drop(columns);

    let turns = (EFFORT / (slices * (y.ncols() + 500) * count)).clamp(4, MAX_TURNS);
    let turns = if thorough { 3 * turns } else { turns };
    let Fit { bases, scores, support } = sparse_bases(y.as_ref(), bands, count, budget, turns)?;
    let band = |band: usize| {
        let rows = |matrix: &Mat<f32>| (band * matrix.nrows() / bands, matrix.nrows() / bands);
        let ((first, height), (rough_first, rough_height)) = (rows(&y), rows(&rough));
        let rough = rough.subrows(rough_first, rough_height);
        let probes = probes::choose(rough, scores[band].as_ref(), planes)?;
        let support = &support[first / 4..(first + height) / 4];
        fixed_point::band(
            y.subrows(first, height),
            rough,
            probes.as_ref(),
            bases.subrows(first, height),
            support,
            &weights[first / 64..],
        )
    };
    layout.bands = (0..bands).into_par_iter().map(band).collect::<Result<_>>()?;
    // The fine pairs are past the budget of instructions, so they begin well above the default bound.
    layout.fine_from = layout.bounded.as_ref().map_or(0, |bounded| bounded.step + 5);
    if layout.bands.iter().all(|band| band.features.is_empty()) {
        layout.bands.clear();
    }
    Ok(())
}

/// How much an error in each plane matters, as a factor of the error.
///
/// An error costs nothing in a tile that stays within the bound anyway, so the bases should spend
/// themselves on the tiles that do not.
fn importance(layout: &Layout, pictures: &[&Picture]) -> Result<Vec<f32>> {
    let (errors, planes) = (tile_errors(layout, pictures)?, grid(pictures[0].size()).2);
    // The mean squared error at 33 dB.
    const BOUND: f64 = 32.0;
    // Far over the bound, bytes grow more slowly than the error.
    let matters = |share: f64| if share < 1.0 { share * share } else { share.powf(-0.25) };
    let weight = |tile: usize| {
        let sum: f64 = errors.iter().map(|errors| matters(errors[tile] / BOUND)).sum();
        (0.02 + sum / errors.len() as f64).sqrt() as f32
    };
    let weights: Vec<f32> = (0..errors[0].len()).map(weight).collect();
    let most = weights.iter().copied().fold(0.0, f32::max);
    Ok(weights
        .into_iter()
        .flat_map(|weight| {
            [1.0, 0.8, 1.0].into_iter().take(planes).map(move |plane| plane * weight / most)
        })
        .collect())
}

/// A picture's slices, quad by quad, and what the encoder's probes see of each plane.
fn measure(planes: &[Plane], base: &[Plane]) -> (Vec<i16>, Vec<i16>) {
    let slices = planes.iter().zip(base).flat_map(|(plane, base)| {
        let slices = training::transform(plane, base);
        from_fn::<_, 64, _>(|i| slices[quad_slice(i / 4) + QUAD[i % 4]])
    });
    let rough = |(plane, base)| training::rough_quad(plane, Some(base));
    (slices.collect(), planes.iter().zip(base).flat_map(rough).collect())
}

struct Fit {
    /// The dense bases, band above band.
    bases: Mat<f32>,
    /// Each band's scores.
    scores: Vec<Mat<f32>>,
    /// The quads to keep of the bases.
    support: Vec<Support>,
}

fn sparse_bases(
    y: MatRef<'_, f32>,
    bands: usize,
    count: usize,
    budget: Budget,
    mut turns: usize,
) -> Result<Fit> {
    let height = y.nrows() / bands;
    let of_band = |band: usize| y.subrows(band * height, height);
    let principal = |band| {
        let gram = of_band(band).transpose() * of_band(band);
        // The solver loses accuracy on a matrix with large entries.
        let gram = &gram / f64::from(gram.norm_max().max(1.0));
        let eigen = gram.self_adjoint_eigen(Side::Lower).ok().context("PCA did not converge")?;
        Ok(eigen.U().reverse_cols().subcols(0, count).to_owned())
    };
    let mut scores: Vec<Mat<f32>> =
        (0..bands).into_par_iter().map(principal).collect::<Result<_>>()?;
    let energies: Vec<f32> =
        (0..y.nrows() / 4).map(|quad| y.subrows(4 * quad, 4).squared_norm_l2()).collect();

    loop {
        let parts: Vec<Mat<f32>> =
            scores.par_iter().enumerate().map(|(band, s)| of_band(band) * s).collect();
        let bases = Mat::from_fn(y.nrows(), count, |row, k| parts[row / height][(row % height, k)]);
        let support = support::choose(bases.as_ref(), &energies, y.ncols(), budget);
        if turns == 0 {
            return Ok(Fit { bases, scores, support });
        }
        turns -= 1;
        // The coarse quads count twice: once alone, and once with the fine ones.
        let kept = support::weighted(bases.as_ref(), &support, [2.0, 1.0]);
        scores.par_iter_mut().enumerate().try_for_each(|(band, scores)| -> Result<()> {
            let pull = of_band(band).transpose() * kept.subrows(band * height, height);
            let svd = pull.thin_svd().ok().context("the bases did not converge")?;
            *scores = svd.U() * svd.V().transpose();
            Ok(())
        })?;
    }
}
