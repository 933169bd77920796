//! TPCA: fit, transform and inverse transform.

use std::slice;

use anyhow::{Context, Result, ensure};
use faer::{Col, Mat, c64};
use tpca::Size;
use tpca::paper::Shape;

use super::algebra::{Algebra, TMatrix, TVector};
use super::extend::Filter;
use super::fit::Fit;
use super::pca::{TrainingSet, real};
use super::stack::columns;
use super::{Dims, Geometry};
use crate::Picture;

/// The most samples, over all pictures, that are fitted at once. A slice of them takes 256 MB.
pub(super) const MAX_SAMPLES: usize = 1 << 24;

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
        Self::fit_set(&training_set(pictures)?, pictures[0].size(), shape, dims)
    }

    pub(super) fn fit_set(set: &TrainingSet, size: Size, shape: Shape, dims: Dims) -> Result<Self> {
        let (filters, quiet) = (Filter::all(shape, size.into()), &|_: &str, _| {});
        let fit = Fit::new(set, &filters, dims.count(set, &filters, quiet)?, quiet)?;
        Ok(Self { explained: fit.explained(), ..Self::new(size, shape, &set.mean, fit.bases) })
    }

    /// The TPCA with this mean picture, and this basis in each slice.
    pub(super) fn new(size: Size, shape: Shape, mean: &Mat<f64>, bases: Vec<Mat<c64>>) -> Self {
        let algebra = Algebra::of(shape);
        let mean = extend(&algebra, shape, size, mean);
        let basis = TMatrix::from_slices(&algebra, bases);
        Self { size, shape, mean, basis, explained: Vec::new() }
    }

    /// The features of `picture`: Uᴴ(y − m), a t-vector of d t-scalars.
    pub fn transform(&self, picture: &Picture) -> Result<TVector> {
        check_size(picture, self.size).context("the image does not suit this model")?;
        let column = columns(slice::from_ref(picture));
        let extended = extend(self.mean.algebra(), self.shape, self.size, &column);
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
        Ok(Geometry::from(self.size).interleave(|row| centres[row]))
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

/// A picture's column as a t-vector: each sample becomes its neighbourhood.
fn extend(algebra: &Algebra, shape: Shape, size: Size, column: &Mat<f64>) -> TVector {
    let filters = Filter::all(shape, size.into());
    TVector::from_slices(algebra, filters.iter().map(|filter| filter.apply(column)).collect())
}

/// Checks that `pictures` can be fitted.
pub(super) fn training_set(pictures: &[Picture]) -> Result<TrainingSet> {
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
    Ok(TrainingSet::new(columns(pictures)))
}

pub(super) fn check_size(picture: &Picture, expected: Size) -> Result<()> {
    ensure!(picture.size() == expected, "it is {}, not {expected}", picture.size());
    Ok(())
}
