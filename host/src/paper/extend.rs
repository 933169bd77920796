//! Extension and FFT in one: a slice of the extended picture is the picture through a filter.

use std::f64::consts::TAU;
use std::ops::Mul;

use faer::{Mat, c64};
use tpca::paper::Shape;

use super::Geometry;
use super::algebra::{Algebra, Slice};

/// The linear map F from a picture to one slice of its extension. It is separable.
pub(super) struct Filter {
    geometry: Geometry,
    down: Taps,
    across: Taps,
    /// Whether the slice of a real picture is real.
    pub real: bool,
    /// The slice's weight in the centre entry of a t-scalar.
    pub share: f64,
}

impl Filter {
    /// The filter of each distinct slice of `shape`.
    pub fn all(shape: Shape, geometry: Geometry) -> Vec<Self> {
        let algebra = Algebra::of(shape);
        let filter = |slice: &Slice| {
            let [down, across] = [0, 1].map(|axis| Taps::new(shape, &slice.frequencies[0][axis..]));
            Self { geometry, down, across, real: slice.real, share: algebra.share(slice) }
        };
        algebra.slices().iter().map(filter).collect()
    }

    /// Fᴴ.
    pub fn adjoint(&self) -> Self {
        Self { down: self.down.adjoint(), across: self.across.adjoint(), ..*self }
    }

    /// The most that a slice's value can change when no pixel changes by more than 1.
    pub fn gain(&self) -> f64 {
        self.down.gain() * self.across.gain()
    }

    /// Filters each of the [`Geometry::columns`] of `pictures`.
    pub fn apply<T: Copy>(&self, pictures: &Mat<T>) -> Mat<c64>
    where
        c64: Mul<T, Output = c64>,
    {
        let Geometry { width, height, .. } = self.geometry;
        let mut matrix = Mat::zeros(pictures.nrows(), pictures.ncols());
        let mut half = vec![c64::ZERO; width * height];
        for column in 0..pictures.ncols() {
            let planes = pictures.col_as_slice(column).chunks(half.len());
            for (plane, out) in planes.zip(matrix.col_as_slice_mut(column).chunks_mut(half.len())) {
                half.fill(c64::ZERO);
                self.down.add(plane, width, &mut half);
                for (row, out) in half.chunks(width).zip(out.chunks_mut(width)) {
                    self.across.add::<c64>(row, 1, out);
                }
            }
        }
        matrix
    }
}

/// The weight of each neighbour along one axis.
struct Taps {
    /// The offset of the first neighbour.
    first: isize,
    weights: Vec<c64>,
}

impl Taps {
    /// `frequency` has a number for each level, at every second place. Offsets add from level to
    /// level, so the levels' Fourier kernels are convolved.
    fn new(shape: Shape, frequency: &[usize]) -> Self {
        let (side, centre) = (shape.side(), shape.centre() as f64);
        let mut weights = vec![c64::ONE];
        for &f in frequency.iter().step_by(2) {
            let mut wider = vec![c64::ZERO; weights.len() + side - 1];
            for t in 0..side {
                let wave = c64::cis(-TAU * f as f64 * (t as f64 - centre) / side as f64);
                wider[t..].iter_mut().zip(&weights).for_each(|(sum, tap)| *sum += tap * wave);
            }
            weights = wider;
        }
        Self { first: -((shape.depth() * shape.centre()) as isize), weights }
    }

    fn adjoint(&self) -> Self {
        let last = self.first + self.weights.len() as isize - 1;
        Self { first: -last, weights: self.weights.iter().rev().map(c64::conj).collect() }
    }

    fn gain(&self) -> f64 {
        self.weights.iter().map(|weight| weight.norm()).sum()
    }

    /// Adds the filtered `input` to `out`. Neighbours are `stride` apart, and zero past the ends.
    fn add<T: Copy>(&self, input: &[T], stride: usize, out: &mut [c64])
    where
        c64: Mul<T, Output = c64>,
    {
        for (offset, &weight) in (self.first..).zip(&self.weights) {
            let shift = (offset.unsigned_abs() * stride).min(input.len());
            let (from, to) = if offset < 0 { (0, shift) } else { (shift, 0) };
            out[to..].iter_mut().zip(&input[from..]).for_each(|(sum, &x)| *sum += weight * x);
        }
    }
}
