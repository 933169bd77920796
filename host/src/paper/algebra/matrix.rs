//! T-matrices, and their singular value decomposition.

use std::ops::{Add, Mul, Sub};

use anyhow::{Result, anyhow};
use faer::{Mat, c64};

use super::{Algebra, TScalar};
use crate::paper::pca::{Number, complex, real};

/// A matrix of t-scalars.
#[derive(Clone, Debug, PartialEq)]
pub struct TMatrix {
    algebra: Algebra,
    slices: Vec<Mat<c64>>,
}

/// A t-matrix of one column.
pub type TVector = TMatrix;

/// The thin TSVD of a t-matrix, which is `u` · `s` · `v`ᴴ.
#[derive(Clone, Debug)]
pub struct Tsvd {
    /// Its columns are orthonormal.
    pub u: TMatrix,
    /// Diagonal. In every slice its values are real, not negative, and in falling order.
    pub s: TMatrix,
    /// Its columns are orthonormal.
    pub v: TMatrix,
}

impl TMatrix {
    /// The t-matrix that has `element(row, column)` at each place.
    ///
    /// # Panics
    /// If an element is of another algebra.
    pub fn from_fn(
        algebra: &Algebra,
        rows: usize,
        columns: usize,
        mut element: impl FnMut(usize, usize) -> TScalar,
    ) -> Self {
        let mut slices = vec![Mat::zeros(rows, columns); algebra.distinct_slices()];
        for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |c| (row, c))) {
            let element = element(row, column);
            assert!(element.algebra == *algebra, "an element is of another algebra");
            for (slice, value) in slices.iter_mut().zip(element.slices) {
                slice[(row, column)] = value;
            }
        }
        Self::from_slices(algebra, slices)
    }

    pub(in crate::paper) fn from_slices(algebra: &Algebra, slices: Vec<Mat<c64>>) -> Self {
        Self { algebra: algebra.clone(), slices }
    }

    pub(in crate::paper) fn slices(&self) -> &[Mat<c64>] {
        &self.slices
    }

    /// The algebra of its elements.
    pub fn algebra(&self) -> &Algebra {
        &self.algebra
    }

    /// Its numbers of rows and of columns.
    pub fn size(&self) -> (usize, usize) {
        self.slices[0].shape()
    }

    /// One element.
    ///
    /// # Panics
    /// If there is no such row or column.
    pub fn get(&self, row: usize, column: usize) -> TScalar {
        let slices = self.slices.iter().map(|slice| slice[(row, column)]).collect();
        TScalar { algebra: self.algebra.clone(), slices }
    }

    /// Its conjugate transpose.
    pub fn adjoint(&self) -> Self {
        let slices = self.slices.iter().map(|slice| slice.adjoint().to_owned());
        Self::from_slices(&self.algebra, slices.collect())
    }

    /// `self.adjoint() * other`, without the copy.
    pub(in crate::paper) fn adjoint_times(&self, other: &Self) -> Self {
        let slices = self.slices.iter().zip(&other.slices).map(|(a, b)| a.adjoint() * b);
        Self::from_slices(&self.algebra, slices.collect())
    }

    /// Its TSVD: an SVD of each distinct slice.
    pub fn svd(&self) -> Result<Tsvd> {
        // A real slice needs real factors, or the factors' entries would not be real.
        let factors = self
            .algebra
            .slices()
            .iter()
            .zip(&self.slices)
            .map(|(slice, matrix)| if slice.real { svd(&real(matrix)) } else { svd(matrix) });
        let (u, s, v): (Vec<_>, Vec<_>, Vec<_>) = factors.collect::<Result<_>>()?;
        let [u, s, v] = [u, s, v].map(|slices| Self::from_slices(&self.algebra, slices));
        Ok(Tsvd { u, s, v })
    }
}

fn svd<T: Number>(matrix: &Mat<T>) -> Result<(Mat<c64>, Mat<c64>, Mat<c64>)> {
    let svd = matrix.thin_svd().map_err(|_| anyhow!("the SVD did not converge"))?;
    let values = svd.S().column_vector();
    let diagonal = |i, j| if i == j { values[i].into() } else { c64::ZERO };
    let s = Mat::from_fn(values.nrows(), values.nrows(), diagonal);
    Ok((complex(svd.U()), s, complex(svd.V())))
}

slice_by_slice!(TMatrix: Add::add, Sub::sub, Mul::mul);
