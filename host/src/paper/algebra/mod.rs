//! The t-algebra: numbers that are small real arrays, whose product is circular convolution.
//!
//! Everything is held as its distinct Fourier slices, where that product is the ordinary one.
//! Operators take references, and panic if sizes or algebras do not match.
//!
//! ```
//! use tpca_host::paper::algebra::{Algebra, TScalar};
//!
//! let algebra = Algebra::new(&[3])?;
//! let a = TScalar::new(&algebra, &[1.0, 2.0, 3.0])?;
//! let shift = TScalar::new(&algebra, &[0.0, 1.0, 0.0])?;
//! let product: Vec<_> = (&a * &shift).entries().into_iter().map(f64::round).collect();
//! assert_eq!(product, [3.0, 1.0, 2.0]);
//! # Ok::<(), anyhow::Error>(())
//! ```

/// Implements operators that work on each slice alone.
macro_rules! slice_by_slice {
    ($type:ident: $($operator:ident::$method:ident),*) => {$(
        impl $operator for &$type {
            type Output = $type;

            fn $method(self, other: Self) -> $type {
                assert!(self.algebra == other.algebra, "the operands' algebras differ");
                let slices = self.slices.iter().zip(&other.slices).map(|(a, b)| a.$method(b));
                $type { algebra: self.algebra.clone(), slices: slices.collect() }
            }
        }
    )*};
}

mod matrix;
mod scalar;

use std::f64::consts::TAU;
use std::sync::Arc;

use anyhow::{Result, ensure};
use faer::c64;
pub use matrix::{TMatrix, TVector, Tsvd};
pub use scalar::TScalar;
use tpca::paper::Shape;

/// The most entries that a t-scalar may have. Their transform takes time as the square of this.
const MAX_ENTRIES: usize = 4096;

/// The t-scalars of one shape. Cloning it is cheap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Algebra {
    sides: Arc<[usize]>,
    slices: Arc<[Slice]>,
}

/// One distinct slice.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Slice {
    /// The frequencies at which it occurs, each with a number for each axis.
    pub frequencies: Vec<Vec<usize>>,
    /// If it is not real, its conjugate occurs at the opposite frequencies.
    pub real: bool,
}

impl Slice {
    /// How many of a t-scalar's slices are this one or its conjugate.
    pub fn count(&self) -> usize {
        self.frequencies.len() * if self.real { 1 } else { 2 }
    }
}

impl Algebra {
    /// All real arrays with these sides.
    pub fn new(sides: &[usize]) -> Result<Self> {
        let entries = sides.iter().fold(1_usize, |entries, &side| entries.saturating_mul(side));
        ensure!(
            (1..=MAX_ENTRIES).contains(&entries),
            "a t-scalar must have 1 to {MAX_ENTRIES} entries, but the sides are {sides:?}"
        );
        let slices = indices(sides).filter_map(|frequency| {
            let opposite: Vec<_> = frequency.iter().zip(sides).map(|(f, n)| (n - f) % n).collect();
            let real = frequency == opposite;
            (frequency <= opposite).then(|| Slice { frequencies: vec![frequency], real })
        });
        Ok(Self { sides: sides.into(), slices: slices.collect() })
    }

    /// The t-scalars that TPCA meets with this shape. The axes are down and across for each level
    /// in turn, and index 0 is the centre, so that offset −1 is the last index.
    ///
    /// Nested offsets add, so these t-scalars stay the same when two levels' indices down, or
    /// across, are swapped. Sums and products keep that symmetry, and it makes slices repeat.
    pub fn of(shape: Shape) -> Self {
        let sides = vec![shape.side(); 2 * shape.depth()];
        let in_bin = |frequency: &[usize], axis: usize, bin: usize| {
            let mut levels: Vec<_> =
                frequency[axis..].iter().step_by(2).map(|&f| f as u8).collect();
            levels.sort_unstable();
            levels == shape.frequencies(bin)
        };
        let all: Vec<_> = indices(&sides).collect();
        let slices = shape.slices().map(|slice| {
            let [down, across] = slice.bins;
            let frequencies = all.iter().filter(|f| in_bin(f, 0, down) && in_bin(f, 1, across));
            Slice { frequencies: frequencies.cloned().collect(), real: slice.parts == 1 }
        });
        Self { slices: slices.collect(), sides: sides.into() }
    }

    /// The number of entries in a t-scalar.
    pub fn entries(&self) -> usize {
        self.sides.iter().product()
    }

    /// The number of slices that are held and computed.
    pub fn distinct_slices(&self) -> usize {
        self.slices.len()
    }

    pub(super) fn slices(&self) -> &[Slice] {
        &self.slices
    }

    /// A slice's weight in the entry at index 0, which is the mean of all slices.
    pub(super) fn share(&self, slice: &Slice) -> f64 {
        slice.count() as f64 / self.entries() as f64
    }

    /// The Fourier kernel at `frequency`, for each entry.
    fn wave(&self, frequency: &[usize]) -> impl Iterator<Item = c64> {
        indices(&self.sides).map(move |index| {
            let axes = index.iter().zip(frequency).zip(self.sides.iter());
            c64::cis(-TAU * axes.map(|((i, f), &n)| (i * f % n) as f64 / n as f64).sum::<f64>())
        })
    }
}

/// Every index into an array with these sides, the last axis changing fastest.
fn indices(sides: &[usize]) -> impl Iterator<Item = Vec<usize>> {
    (0..sides.iter().product()).map(move |mut entry: usize| {
        let mut index = vec![0; sides.len()];
        for (index, side) in index.iter_mut().zip(sides).rev() {
            (entry, *index) = (entry / side, entry % side);
        }
        index
    })
}
