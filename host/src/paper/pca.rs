//! Ordinary PCA of one slice.

use anyhow::{Result, anyhow};
use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{self, ComputeEigenvectors, SelfAdjointEvdParams};
use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::traits::ComplexField;
use faer::{Accum, Auto, Mat, MatRef, Par, c64};

/// A variance below this, in grey levels squared, is rounding error.
const LEAST_VARIANCE: f64 = 1e-12;
/// The least share of the largest variance that is found well from products of the samples.
const GRAM_FLOOR: f64 = 1e-11;
/// The same for an SVD, which does not square the samples.
const SVD_FLOOR: f64 = GRAM_FLOOR * GRAM_FLOOR;

/// The principal components of a matrix's columns.
pub(super) struct Pca {
    pub mean: Mat<c64>,
    /// The variance along every direction that has any, the largest first.
    pub variances: Vec<f64>,
    /// The leading directions, then columns of zeros if there are too few.
    pub basis: Mat<c64>,
}

impl Pca {
    /// Finds a basis of `dims` columns. If `is_real`, the samples are, and so the basis will be.
    pub fn fit(mut samples: Mat<c64>, is_real: bool, dims: usize) -> Result<Self> {
        let count = samples.ncols();
        let mean = &samples * Mat::full(count, 1, c64::from(1.0 / count as f64));
        subtract(&mut samples, &mean);

        let (variances, mut basis) = if is_real {
            let (variances, basis) = directions(&real(&samples), dims)?;
            (variances, complex(basis.as_ref()))
        } else {
            directions(&samples, dims)?
        };
        basis.resize_with(samples.nrows(), dims, |_, _| c64::ZERO);
        Ok(Self { mean, variances, basis })
    }
}

/// Takes `mean` from each column.
pub(super) fn subtract(samples: &mut Mat<c64>, mean: &Mat<c64>) {
    for mut column in samples.col_iter_mut() {
        column -= mean.col(0);
    }
}

/// `f64` or `c64`.
pub(super) trait Number:
    ComplexField<Real = f64, Canonical = Self> + Copy + Into<c64>
{
}
impl Number for f64 {}
impl Number for c64 {}

/// The variances of the centred columns of `x`, and up to `dims` leading directions.
///
/// XXᴴ and XᴴX have the same eigenvalues but for zeros, and an eigenvector v of XᴴX gives the
/// direction Xv. Decomposing the smaller is quicker than an SVD of X, which is left for when a
/// wanted direction is too faint to be found that way.
fn directions<T: Number>(x: &Mat<T>, dims: usize) -> Result<(Vec<f64>, Mat<T>)> {
    let (few_columns, freedom) = (x.ncols() < x.nrows(), (x.ncols() - 1) as f64);
    let (values, vectors) = eigen(lower_product(x, few_columns), dims > 0)?;
    let variances = significant(values.iter().rev().map(|value| value / freedom), GRAM_FLOOR);

    if variances.len() < dims {
        let svd = x.thin_svd().map_err(|_| anyhow!("the SVD of a slice did not converge"))?;
        let values = svd.S().column_vector().iter().map(|s| T::abs2_impl(s) / freedom);
        let variances = significant(values, SVD_FLOOR);
        let basis = svd.U().subcols(0, dims.min(variances.len())).to_owned();
        return Ok((variances, basis));
    }

    let mut leading = vectors.reverse_cols().subcols(0, dims).to_owned();
    if !few_columns {
        return Ok((variances, leading));
    }
    for (mut v, variance) in leading.col_iter_mut().zip(&variances) {
        v *= 1.0 / (variance * freedom).sqrt();
    }
    Ok((variances, x * leading))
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
    let (order, norm) = (lower.nrows(), lower.norm_l2().max(1.0));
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

/// Those of the falling `variances` that are more than rounding error.
fn significant(variances: impl Iterator<Item = f64>, floor: f64) -> Vec<f64> {
    let mut variances: Vec<_> = variances.collect();
    let least = LEAST_VARIANCE.max(floor * variances[0]);
    variances.retain(|&variance| variance > least);
    variances
}

pub(super) fn real(matrix: &Mat<c64>) -> Mat<f64> {
    Mat::from_fn(matrix.nrows(), matrix.ncols(), |i, j| matrix[(i, j)].re)
}

pub(super) fn complex<T: Number>(matrix: MatRef<'_, T>) -> Mat<c64> {
    Mat::from_fn(matrix.nrows(), matrix.ncols(), |i, j| matrix[(i, j)].into())
}
