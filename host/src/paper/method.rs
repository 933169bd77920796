//! TPCA: fit, transform and inverse transform.

use std::slice;
use std::str::FromStr;

use anyhow::{Context, Error, Result, ensure};
use faer::{Col, c64};
use rayon::prelude::*;
use tpca::Size;
use tpca::paper::Shape;

use super::algebra::{Algebra, TMatrix, TVector};
use super::extend::{interleave, slice_of};
use super::pca::{Pca, real};
use crate::Picture;

/// The most samples, over all pictures, that are fitted at once. A slice of them takes 256 MB.
pub(super) const MAX_SAMPLES: usize = 1 << 24;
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
    /// The number that this comes to for these pictures.
    pub(super) fn count(self, pictures: &[Picture], shape: Shape) -> Result<usize> {
        match self.checked()? {
            Self::Count(dims) => Ok(dims),
            Self::Variance(share) => {
                let explained = Tpca::decompose(pictures, shape, 0)?.explained;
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

/// A fitted TPCA. See the [module](super) for an example.
#[derive(Clone, Debug)]
pub struct Tpca {
    pub(super) size: Size,
    pub(super) shape: Shape,
    pub(super) mean: TVector,
    pub(super) basis: TMatrix,
    pub(super) explained: Vec<f64>,
}

impl Tpca {
    /// Finds the mean and the basis of `pictures`, which are of one size.
    ///
    /// It is an error to ask for more features than any slice has directions of variance. A slice
    /// that has fewer than another gets basis vectors of zeros, so those features are zero there.
    pub fn fit(pictures: &[Picture], shape: Shape, dims: Dims) -> Result<Self> {
        Self::decompose(pictures, shape, dims.count(pictures, shape)?)
    }

    fn decompose(pictures: &[Picture], shape: Shape, dims: usize) -> Result<Self> {
        let most = check_training_set(pictures)?;
        let (count, samples) = (pictures.len(), pictures[0].samples().len());
        ensure!(
            dims <= most,
            "d is {dims}, but {count} images of {samples} samples allow at most {most}; \
             lower d or add images"
        );
        let algebra = Algebra::of(shape);
        ensure!(
            samples * dims <= MAX_BASIS / algebra.distinct_slices(),
            "a basis of d = {dims} for {samples} samples would take over 1 GB; lower d"
        );

        let fits = algebra
            .slices()
            .par_iter()
            .map(|slice| Pca::fit(slice_of(pictures, shape, slice), slice.real, dims));
        let mut fits: Vec<Pca> = fits.collect::<Result<_>>()?;
        let explained = explained(&algebra, &fits);
        let rank = explained.len();
        ensure!(
            dims.max(1) <= rank,
            "d is {dims}, but the images vary in only {rank} independent ways; \
             lower d or add different images"
        );

        for fit in &mut fits {
            (0..dims.min(fit.variances.len())).for_each(|k| settle(fit.basis.col_as_slice_mut(k)));
        }
        let (means, bases) = fits.into_iter().map(|fit| (fit.mean, fit.basis)).unzip();
        let [mean, basis] = [means, bases].map(|slices| TMatrix::from_slices(&algebra, slices));
        Ok(Self { size: pictures[0].size(), shape, mean, basis, explained })
    }

    /// The features of `picture`: Uᴴ(y − m), a t-vector of d t-scalars.
    pub fn transform(&self, picture: &Picture) -> Result<TVector> {
        check_size(picture, self.size).context("the image does not suit this model")?;
        let algebra = self.mean.algebra();
        let slices = algebra.slices().iter();
        let slices = slices.map(|slice| slice_of(slice::from_ref(picture), self.shape, slice));
        let extended = TVector::from_slices(algebra, slices.collect());
        Ok(self.basis.adjoint_times(&(&extended - &self.mean)))
    }

    /// The centre entries of U·features + m, in the order of [`Picture::samples`].
    pub fn inverse_transform(&self, features: &TVector) -> Result<Vec<f64>> {
        let (algebra, dims) = (self.mean.algebra(), self.dims());
        ensure!(
            features.algebra() == algebra && features.size() == (dims, 1),
            "the features must be a t-vector of {dims} t-scalars of shape {}",
            self.shape
        );
        let extended = &(&self.basis * features) + &self.mean;
        let mut centres = Col::zeros(extended.size().0);
        for (slice, values) in algebra.slices().iter().zip(extended.slices()) {
            centres += real(values).col(0) * algebra.share(slice);
        }
        Ok(interleave(centres.as_ref(), self.size.channels()))
    }

    /// What comes back from the picture's features, rounded and clamped to 8 bits as a device's is.
    pub fn round_trip(&self, picture: &Picture) -> Result<Picture> {
        Ok(super::rounded(picture, self.inverse_transform(&self.transform(picture)?)?))
    }

    /// The number of features: d.
    pub fn dims(&self) -> usize {
        self.basis.size().1
    }

    /// The mean of the extended pictures: m. It has a row for each pixel of each channel in turn.
    pub fn mean(&self) -> &TVector {
        &self.mean
    }

    /// The basis: U, with the rows of [`Self::mean`] and a column for each feature.
    pub fn basis(&self) -> &TMatrix {
        &self.basis
    }

    /// The share of the extended training pictures' variance that 1 feature explains, that 2 do,
    /// and so on up to the rank. It is empty after [`Self::from_model`].
    pub fn explained_variance(&self) -> &[f64] {
        &self.explained
    }
}

/// Chooses the phase of a direction, which PCA leaves open: its largest entry is real and positive.
fn settle(direction: &mut [c64]) {
    let larger = |a: c64, &b: &c64| if b.norm_sqr() > a.norm_sqr() { b } else { a };
    let largest = direction.iter().fold(c64::ZERO, larger);
    let turn = largest.conj() / largest.norm();
    direction.iter_mut().for_each(|entry| *entry *= turn);
}

fn explained(algebra: &Algebra, fits: &[Pca]) -> Vec<f64> {
    let mut sums = vec![0.0; fits.iter().map(|fit| fit.variances.len()).max().unwrap_or(0)];
    let mut total = 0.0;
    for (feature, sum) in sums.iter_mut().enumerate() {
        for (slice, fit) in algebra.slices().iter().zip(fits) {
            total += algebra.share(slice) * fit.variances.get(feature).unwrap_or(&0.0);
        }
        *sum = total;
    }
    sums.into_iter().map(|sum| sum / total).collect()
}

/// Checks that `pictures` can be fitted, and returns the most features that so many could give.
pub(super) fn check_training_set(pictures: &[Picture]) -> Result<usize> {
    let count = pictures.len();
    ensure!(count >= 2, "TPCA needs at least 2 images to train on, but has {count}");
    for (index, picture) in pictures.iter().enumerate() {
        check_size(picture, pictures[0].size())
            .with_context(|| format!("training image {} is unlike the first", index + 1))?;
    }
    let samples = pictures[0].samples().len();
    ensure!(
        count * samples <= MAX_SAMPLES,
        "{count} images of {samples} samples are more than the {MAX_SAMPLES} samples that TPCA \
         fits at once; use fewer or smaller images"
    );
    ensure!(
        pictures.iter().any(|picture| *picture != pictures[0]),
        "all {count} training images are the same, so there is no variance to learn"
    );
    Ok(samples.min(count - 1))
}

pub(super) fn check_size(picture: &Picture, expected: Size) -> Result<()> {
    ensure!(picture.size() == expected, "it is {}, not {expected}", picture.size());
    Ok(())
}
