//! Fitting TPCA: the PCA of every slice, and how many features to keep.

use std::str::FromStr;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Error, Result, ensure};
use faer::{Mat, c64};
use rayon::prelude::*;

use super::extend::Filter;
use super::pca::{Pca, TrainingSet};
use crate::Progress;

/// The most complex numbers that a basis may have: 1 GB.
const MAX_BASIS: usize = 1 << 26;

/// How many features to keep: d.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dims {
    /// This many.
    Count(usize),
    /// The fewest that explain this share of the variance, which is above 0 and at most 1.
    Variance(f64),
}

impl Dims {
    /// The number that this comes to for a training set.
    pub(super) fn count(
        self,
        set: &TrainingSet,
        filters: &[Filter],
        progress: Progress<'_>,
    ) -> Result<usize> {
        match self.checked()? {
            Self::Count(dims) => Ok(dims),
            Self::Variance(share) => {
                let explained = Fit::new(set, filters, 0, progress)?.explained();
                Ok(explained.len().min(1 + explained.partition_point(|&sum| sum < share)))
            }
        }
    }

    fn checked(self) -> Result<Self> {
        match self {
            Self::Count(dims) => ensure!(dims > 0, "d must be at least 1"),
            Self::Variance(share) => ensure!(
                share > 0.0 && share <= 1.0,
                "the variance to explain must be above 0% and at most 100%"
            ),
        }
        Ok(self)
    }
}

/// Reads `16` or `95%`.
impl FromStr for Dims {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let dims = match text.strip_suffix('%') {
            Some(percent) => percent.parse().ok().map(|p: f64| Self::Variance(p / 100.0)),
            None => text.parse().ok().map(Self::Count),
        };
        dims.context("d is a whole number, as in 16, or a share of the variance, as in 95%")?
            .checked()
    }
}

/// The principal components of all slices.
pub(super) struct Fit {
    /// The basis of each slice.
    pub bases: Vec<Mat<c64>>,
    /// The variance of each feature up to the rank, as a mean over the slices of its t-scalar.
    pub variances: Vec<f64>,
}

impl Fit {
    /// Finds `dims` basis vectors in the slice of each filter. With none, it finds only variances.
    pub fn new(
        set: &TrainingSet,
        filters: &[Filter],
        dims: usize,
        progress: Progress<'_>,
    ) -> Result<Self> {
        let (samples, count, most) = (set.samples(), set.count(), set.most_dims());
        ensure!(
            dims <= most,
            "d is {dims}, but {count} images of {samples} samples allow at most {most}; \
             lower d or add images"
        );
        ensure!(
            samples * dims <= MAX_BASIS / filters.len(),
            "a basis of d = {dims} for {samples} samples would take over 1 GB; lower d"
        );

        let started = AtomicUsize::new(0);
        let slices = filters.par_iter().map(|filter| {
            let done = started.fetch_add(1, Ordering::Relaxed) as f32 / filters.len() as f32;
            progress("decomposing each slice", done);
            Pca::fit(set, filter, dims)
        });
        let slices: Vec<Pca> = slices.collect::<Result<_>>()?;

        let rank = slices.iter().map(|slice| slice.variances.len()).max().unwrap_or(0);
        ensure!(rank > 0, "all {count} images are the same, so there is no variance to learn");
        ensure!(
            dims <= rank,
            "d is {dims}, but the images vary in only {rank} independent ways; \
             lower d or add different images"
        );
        let (mut variances, mut bases) = (vec![0.0; rank], Vec::new());
        for (filter, mut slice) in filters.iter().zip(slices) {
            for (sum, variance) in variances.iter_mut().zip(&slice.variances) {
                *sum += filter.share * variance;
            }
            for column in 0..dims.min(slice.variances.len()) {
                fix_phase(slice.basis.col_as_slice_mut(column));
            }
            bases.push(slice.basis);
        }
        Ok(Self { bases, variances })
    }

    /// The share of the variance that 1 feature explains, that 2 do, and so on up to the rank.
    pub fn explained(&self) -> Vec<f64> {
        let mut total = 0.0;
        let add = |variance: &f64| {
            total += variance;
            total
        };
        let sums: Vec<f64> = self.variances.iter().map(add).collect();
        sums.into_iter().map(|sum| sum / total).collect()
    }
}

/// Chooses the phase of a direction, which PCA leaves open: its largest entry is real and positive.
fn fix_phase(direction: &mut [c64]) {
    let larger = |a: c64, &b: &c64| if b.norm_sqr() > a.norm_sqr() { b } else { a };
    let largest = direction.iter().fold(c64::ZERO, larger);
    let turn = largest.conj() / largest.norm();
    direction.iter_mut().for_each(|entry| *entry *= turn);
}
