//! The usual scene, and the components derived from it.

use std::array::from_fn;

use anyhow::{Context, Result};
use faer::linalg::solvers::DenseSolveCore;
use faer::{Mat, Side};
use rayon::prelude::*;
use tpca::codec::Model;
use tpca::codec::training::{ANALYSIS_BITS, CONSTANT, OFFSETS, SYNTHESIS_BITS, TAPS, sampled};

use super::sample::{planes, thin};
use crate::Picture;
use crate::layout::{Derived, Layout, Plane, class, grid};

/// The samples that the mean is made from.
const SAMPLES: usize = 48 << 20;

/// How to sum up the values that a pixel took.
#[derive(Clone, Copy, PartialEq)]
pub enum Average {
    /// The mean, from which bases are measured.
    Mean,
    /// The mean of the values near the median, which leaves out whatever passed through.
    Background,
}

impl Average {
    fn of(self, values: &mut [i16]) -> f32 {
        let (middle, mut reach) = (values.len() / 2, i16::MAX);
        let median = *values.select_nth_unstable(middle).1;
        if self == Self::Background {
            let distance = |value: &i16| (value - median).abs();
            reach = 3 * distance(values.select_nth_unstable_by_key(middle, distance).1) + 2;
        }
        let near = values.iter().filter(|&value| (value - median).abs() <= reach);
        let (sum, count) =
            near.fold((0, 0), |(sum, count), &value| (sum + i32::from(value), count + 1));
        sum as f32 / count as f32
    }

    /// Adds to `mean` the average of what each of `residuals` has there.
    fn add(self, residuals: &[Vec<[i16; 64]>], mean: &mut [Plane]) {
        mean.par_iter_mut().enumerate().for_each_init(Vec::new, |values, (index, plane)| {
            for (at, sample) in plane.iter_mut().enumerate() {
                values.clear();
                values.extend(residuals.iter().map(|residual| residual[index][at]));
                *sample = (f32::from(*sample) + self.of(values)).round() as u8;
            }
        });
    }
}

/// Gives `layout` a mean.
pub fn fit(layout: &mut Layout, pictures: &[&Picture], average: Average) -> Result<()> {
    let (columns, rows, planes) = grid(pictures[0].size());
    layout.mean = vec![[128; 64]; columns * rows * planes];
    refine(layout, pictures, average)
}

fn refine(layout: &mut Layout, pictures: &[&Picture], average: Average) -> Result<()> {
    let residuals = each_with_base(layout, &thin(pictures, SAMPLES), |planes, base| {
        let difference = |(a, b): (&Plane, &Plane)| from_fn(|i| i16::from(a[i]) - i16::from(b[i]));
        planes.iter().zip(base).map(difference).collect()
    })?;
    average.add(&residuals, &mut layout.mean);
    Ok(())
}

/// Calls `job` with each picture's planes, and with what `layout` predicts of them.
pub fn each_with_base<T: Send>(
    layout: &Layout,
    pictures: &[&Picture],
    job: impl Fn(&[Plane], &[Plane]) -> T + Sync,
) -> Result<Vec<T>> {
    let bytes = layout.to_bytes();
    let model: Model<'_> = Model::from_bytes(&bytes)?;
    let each = |picture: &&Picture| {
        let planes = planes(picture);
        let mut base = vec![[128; 64]; planes.len()];
        model.prediction(&picture.frame(), &mut base)?;
        Ok(job(&planes, &base))
    };
    pictures.par_iter().map(each).collect()
}

/// Gives `layout` the components derived from its mean, and sharpens the mean with their help.
/// The features' sizes are also taken from `others`.
pub fn fit_filter(
    layout: &mut Layout,
    pictures: &[&Picture],
    others: &[Picture],
    average: Average,
) -> Result<()> {
    let identity = Mat::identity(TAPS, TAPS);
    for _ in 0..2 {
        layout.filter = derive(layout, &identity, [0.0; TAPS])?;
        refine(layout, pictures, average)?;
    }

    // The principal components of the pictures' filters have the fewest features that matter.
    layout.filter = derive(layout, &identity, [0.0; TAPS])?;
    let bytes = layout.to_bytes();
    let model: Model<'_> = Model::from_bytes(&bytes)?;
    let pictures: Vec<_> = thin(pictures, SAMPLES / 4).into_iter().chain(others).collect();
    let features = pictures.par_iter().map(|picture| {
        let mut features = [0; TAPS];
        model.features(picture.frame(), &mut features)?;
        Ok(features)
    });
    let features = features.collect::<Result<Vec<_>>>()?;
    let features = Mat::from_fn(TAPS, features.len(), |tap, i| f64::from(features[i][tap]) / 8.0);
    let moments = &features * features.transpose() / pictures.len() as f64;
    let eigen =
        moments.self_adjoint_eigen(Side::Lower).ok().context("no principal filters were found")?;
    let sizes = from_fn(|k| eigen.S()[TAPS - 1 - k].max(0.0).sqrt());
    layout.filter = derive(layout, &eigen.U().reverse_cols().to_owned(), sizes)?;
    Ok(())
}

/// With G = L Lᵀ the Gram matrix of the taps' samples, the features of taps t are 8 Vᵀ Lᵀ t. They
/// are orthonormal pictures for any rotation V.
fn derive(layout: &Layout, rotation: &Mat<f64>, sizes: [f64; TAPS]) -> Result<Vec<Derived>> {
    // Keeps a featureless scene solvable, and the fixed-point entries in range.
    const RIDGE: f64 = 2000.0;
    let size = layout.size.context("only a model of one size has a mean")?;
    let (columns, rows, planes) = grid(size);
    let add = |gram: Mat<f64>, (column, row)| {
        let samples = Mat::from_fn(64, TAPS, |at, tap| match OFFSETS.get(tap) {
            Some(&offset) => layout.mean_near(size, (row * columns + column) * planes, at, offset),
            None => CONSTANT.into(),
        });
        gram + samples.transpose() * &samples
    };
    let ridge = Mat::<f64>::identity(TAPS, TAPS) * RIDGE;
    let tiles = (0..columns * rows).map(|tile| (tile % columns, tile / columns));
    let (whole, sampled) =
        (tiles.fold(ridge.clone(), add), sampled(columns, rows).fold(ridge, add));
    let to_features = rotation.transpose() * whole.llt(Side::Lower)?.L().transpose() * 8.0;
    let analysis = &to_features * sampled.llt(Side::Lower)?.inverse();
    let synthesis = to_features.partial_piv_lu().inverse();
    let feature = |k: usize| Derived {
        class: class(sizes[k]),
        analysis: from_fn(|tap| (analysis[(k, tap)] * 2f64.powi(ANALYSIS_BITS)).round() as i32),
        synthesis: from_fn(|tap| (synthesis[(tap, k)] * 2f64.powi(SYNTHESIS_BITS)).round() as i32),
    };
    Ok((0..TAPS).map(feature).collect())
}
