//! Ordinary PCA of one slice.

use std::cell::LazyCell;

use anyhow::{Result, anyhow};
use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{self, ComputeEigenvectors, SelfAdjointEvdParams};
use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::traits::ComplexField;
use faer::{Accum, Auto, Mat, MatRef, Par, c64};

use super::extend::Filter;

/// A deviation below this share of the largest sample is rounding error.
const SAMPLE_FLOOR: f64 = 1e-10;
/// The least share of the largest variance that is found well from products of the samples.
const GRAM_FLOOR: f64 = 1e-11;
/// The same for an SVD, which does not square the samples.
const SVD_FLOOR: f64 = GRAM_FLOOR * GRAM_FLOOR;
/// The rounding error of a filtered covariance, as a share of the most that its trace can be.
const FILTER_FLOOR: f64 = 1e-14;

/// What the PCAs of all slices share.
pub(super) struct TrainingSet {
    /// The mean image, as one column.
    pub mean: Mat<f64>,
    /// X: a column for each image, less the mean.
    centred: Mat<f64>,
    /// XXᵀ, unless XᵀX is the smaller. A slice FX has the product F·XXᵀ·Fᴴ, so the images are
    /// multiplied only once.
    scatter: Option<Mat<f64>>,
    least_variance: f64,
}

impl TrainingSet {
    /// Takes a column for each of at least two images.
    pub fn new(mut images: Mat<f64>) -> Self {
        let (samples, count) = images.shape();
        let least_variance = (SAMPLE_FLOOR * images.norm_max()).powi(2);
        let mean = &images * Mat::full(count, 1, 1.0 / count as f64);
        subtract(&mut images, &mean);
        let scatter = (samples <= count).then(|| {
            let lower = lower_product(&images, false);
            Mat::from_fn(samples, samples, |i, j| lower[(i.max(j), i.min(j))])
        });
        Self { mean, centred: images, scatter, least_variance }
    }

    pub fn samples(&self) -> usize {
        self.centred.nrows()
    }

    pub fn count(&self) -> usize {
        self.centred.ncols()
    }

    /// The most directions of variance that so many images can have.
    pub fn most_dims(&self) -> usize {
        self.samples().min(self.count() - 1)
    }

    /// The variances of the leading `sums_of_squares` that are more than rounding error. `floor` is
    /// a share of the first.
    fn variances(&self, sums_of_squares: impl Iterator<Item = f64>, floor: f64) -> Vec<f64> {
        let freedom = (self.count() - 1) as f64;
        let mut variances: Vec<_> = sums_of_squares.map(|sum| sum / freedom).collect();
        let least = self.least_variance.max(floor * variances[0]);
        variances.retain(|&variance| variance > least);
        variances.truncate(self.most_dims());
        variances
    }
}

/// The principal components of one slice.
pub(super) struct Pca {
    /// The variance along every direction that has any, the largest first.
    pub variances: Vec<f64>,
    /// The leading directions, then columns of zeros if there are too few.
    pub basis: Mat<c64>,
}

impl Pca {
    /// Finds a basis of `dims` columns. The basis of a real slice is real.
    pub fn fit(set: &TrainingSet, filter: &Filter, dims: usize) -> Result<Self> {
        let mut pca = match filter.real {
            true => Self::fit_in::<f64>(set, filter, dims)?,
            false => Self::fit_in::<c64>(set, filter, dims)?,
        };
        pca.basis.resize_with(set.samples(), dims, |_, _| c64::ZERO);
        Ok(pca)
    }

    /// For the slice Y = FX, YYᴴ and YᴴY have the same eigenvalues but for zeros, and an eigenvector
    /// v of YᴴY gives the direction Yv. Decomposing the smaller is quicker than an SVD of Y, which
    /// is left for when a wanted direction is too faint to be found that way.
    fn fit_in<T: Number>(set: &TrainingSet, filter: &Filter, dims: usize) -> Result<Self> {
        let slice = LazyCell::new(|| T::narrow(filter.apply(&set.centred)));
        let (product, noise) = match &set.scatter {
            Some(scatter) => {
                let product = filter.apply::<c64>(&filter.apply(scatter).adjoint().to_owned());
                let most = filter.gain().powi(2) * scatter.diagonal().column_vector().sum();
                (T::narrow(product), FILTER_FLOOR * most)
            }
            None => (lower_product(&*slice, true), 0.0),
        };
        let (values, vectors) = eigen(product, dims > 0)?;
        let values = values.iter().rev().map(|&value| if value > noise { value } else { 0.0 });
        let variances = set.variances(values, GRAM_FLOOR);

        if variances.len() < dims {
            let svd =
                slice.thin_svd().map_err(|_| anyhow!("the SVD of a slice did not converge"))?;
            let variances =
                set.variances(svd.S().column_vector().iter().map(T::abs2_impl), SVD_FLOOR);
            let basis = complex(svd.U().subcols(0, dims.min(variances.len())));
            return Ok(Self { variances, basis });
        }

        let mut leading = vectors.reverse_cols().subcols(0, dims).to_owned();
        if set.scatter.is_none() {
            for (mut v, variance) in leading.col_iter_mut().zip(&variances) {
                v *= 1.0 / (variance * (set.count() - 1) as f64).sqrt();
            }
            leading = &*slice * leading;
        }
        Ok(Self { variances, basis: T::widen(leading) })
    }
}

/// Takes `mean` from each column.
pub(super) fn subtract(images: &mut Mat<f64>, mean: &Mat<f64>) {
    for mut column in images.col_iter_mut() {
        column -= mean.col(0);
    }
}

/// The numbers of a slice: `f64` or `c64`.
pub(super) trait Number:
    ComplexField<Real = f64, Canonical = Self> + Copy + Into<c64>
{
    /// Drops the imaginary parts, if this type has none.
    fn narrow(matrix: Mat<c64>) -> Mat<Self>;
    fn widen(matrix: Mat<Self>) -> Mat<c64>;
}

impl Number for f64 {
    fn narrow(matrix: Mat<c64>) -> Mat<Self> {
        real(&matrix)
    }

    fn widen(matrix: Mat<Self>) -> Mat<c64> {
        complex(matrix.as_ref())
    }
}

impl Number for c64 {
    fn narrow(matrix: Mat<c64>) -> Mat<Self> {
        matrix
    }

    fn widen(matrix: Mat<Self>) -> Mat<c64> {
        matrix
    }
}

/// The lower half of XᴴX if `inner`, and of XXᴴ if not.
fn lower_product<T: Number>(x: &Mat<T>, inner: bool) -> Mat<T> {
    let (lower, whole) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
    let order = if inner { x.ncols() } else { x.nrows() };
    let (mut out, one) = (Mat::zeros(order, order), T::one_impl());
    if inner {
        matmul(&mut out, lower, Accum::Replace, x.adjoint(), whole, x, whole, one, Par::Seq);
    } else {
        matmul(&mut out, lower, Accum::Replace, x, whole, x.adjoint(), whole, one, Par::Seq);
    }
    out
}

/// The eigenvalues of a Hermitian matrix in rising order, and its eigenvectors if they are wanted.
fn eigen<T: Number>(mut lower: Mat<T>, with_vectors: bool) -> Result<(Vec<f64>, Mat<T>)> {
    // The library's tolerances suit a norm of about 1. At 10⁹, as here, it loses four digits.
    let (order, norm) = (lower.nrows(), lower.norm_l2().max(1e-300));
    lower /= norm;
    let mut values = Diag::<T>::zeros(order);
    let mut vectors = Mat::zeros(order, if with_vectors { order } else { 0 });

    // Divide and conquer is the quicker down to smaller blocks than the library's default.
    let params = SelfAdjointEvdParams { recursion_threshold: 32, ..Auto::<T>::auto() }.into();
    let room =
        evd::self_adjoint_evd_scratch::<T>(order, ComputeEigenvectors::Yes, Par::Seq, params);
    let (mut room, u) = (MemBuffer::new(room), with_vectors.then(|| vectors.as_mut()));
    let stack = MemStack::new(&mut room);
    evd::self_adjoint_evd(lower.as_ref(), values.as_mut(), u, Par::Seq, stack, params)
        .map_err(|_| anyhow!("the eigenvalues of a slice did not converge"))?;
    Ok((values.column_vector().iter().map(|v| norm * T::real_part_impl(v)).collect(), vectors))
}

pub(super) fn real(matrix: &Mat<c64>) -> Mat<f64> {
    Mat::from_fn(matrix.nrows(), matrix.ncols(), |i, j| matrix[(i, j)].re)
}

pub(super) fn complex<T: Number>(matrix: MatRef<'_, T>) -> Mat<c64> {
    Mat::from_fn(matrix.nrows(), matrix.ncols(), |i, j| matrix[(i, j)].into())
}
