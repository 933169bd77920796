//! Extension and FFT in one: a slice of the extended picture is the picture through a filter.

use std::f64::consts::TAU;
use std::ops::Range;

use faer::traits::pulp::Arch;
use faer::{Mat, c64};
use tpca::paper::Shape;

use super::Geometry;
use super::algebra::{Algebra, Slice};
use super::pca::Number;

/// The sums that are kept in vector registers at a time.
const LANES: usize = 16;

/// A plane's real parts and its imaginary parts. Apart, they suit vector instructions.
type Parts = [Vec<f64>; 2];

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
    pub fn apply<T: Number>(&self, pictures: &Mat<T>) -> Mat<c64> {
        let Geometry { width, height, .. } = self.geometry;
        // Zeros lie between the rows and around them, so that each pass is one run over the plane.
        let (beside, above) = (self.across.weights.len(), self.down.weights.len());
        let stride = width + beside;
        let (start, len) = (above * stride, (height * stride).next_multiple_of(LANES));
        let [mut input, mut half, mut output] =
            [(); 3].map(|()| [(); 2].map(|()| vec![0.0; start + len + start]));
        let rows = (start..).step_by(stride).take(height);

        let mut matrix = Mat::zeros(pictures.nrows(), pictures.ncols());
        for column in 0..pictures.ncols() {
            let planes = pictures.col_as_slice(column).chunks(width * height);
            let slices = matrix.col_as_slice_mut(column).chunks_mut(width * height);
            for (plane, slice) in planes.zip(slices) {
                for (at, row) in rows.clone().zip(plane.chunks(width)) {
                    let [re, im] = &mut input;
                    for ((re, im), &sample) in re[at..].iter_mut().zip(&mut im[at..]).zip(row) {
                        c64 { re: *re, im: *im } = sample.into();
                    }
                }
                on_widest_vectors(
                    #[inline(always)]
                    || {
                        self.down.filter(&input, T::IS_REAL, stride, start..start + len, &mut half);
                        self.across.filter(&half, false, 1, start..start + len, &mut output);
                    },
                );
                for (at, row) in rows.clone().zip(slice.chunks_mut(width)) {
                    let parts = output[0][at..].iter().zip(&output[1][at..]);
                    row.iter_mut().zip(parts).for_each(|(to, (&re, &im))| *to = c64::new(re, im));
                }
            }
        }
        matrix
    }
}

/// Runs `work`, and all that is inlined in it, on the widest vectors that the processor has.
///
/// The bound matters: a closure of another kind is called through a shim, which is not inlined.
fn on_widest_vectors(work: impl FnOnce()) {
    Arch::new().dispatch(work);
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

    /// Writes the filtered `input` to a `span` of `to`. Neighbours are `stride` apart.
    #[inline(always)]
    fn filter(&self, input: &Parts, real: bool, stride: usize, span: Range<usize>, to: &mut Parts) {
        for at in span.step_by(LANES) {
            let (mut re, mut im) = ([0.0; LANES], [0.0; LANES]);
            let first = at.wrapping_add_signed(self.first * stride as isize);
            for (tap, weight) in self.weights.iter().enumerate() {
                let [x, y] = input.each_ref().map(|part| &part[first + tap * stride..][..LANES]);
                for lane in 0..LANES {
                    re[lane] += weight.re * x[lane];
                    im[lane] += weight.im * x[lane];
                }
                if !real {
                    for lane in 0..LANES {
                        re[lane] -= weight.im * y[lane];
                        im[lane] += weight.re * y[lane];
                    }
                }
            }
            to[0][at..][..LANES].copy_from_slice(&re);
            to[1][at..][..LANES].copy_from_slice(&im);
        }
    }
}
