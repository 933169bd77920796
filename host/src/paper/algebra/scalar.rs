//! T-scalars.

use std::ops::{Add, Mul, Sub};

use anyhow::{Result, ensure};
use faer::c64;

use super::Algebra;

/// A number of an [`Algebra`].
#[derive(Clone, Debug, PartialEq)]
pub struct TScalar {
    pub(super) algebra: Algebra,
    pub(super) slices: Vec<c64>,
}

impl TScalar {
    /// The t-scalar with these entries, the last axis changing fastest.
    pub fn new(algebra: &Algebra, entries: &[f64]) -> Result<Self> {
        let (len, needed) = (entries.len(), algebra.entries());
        ensure!(len == needed, "a t-scalar of this algebra has {needed} entries, not {len}");
        ensure!(entries.iter().all(|entry| entry.is_finite()), "an entry is not a finite number");

        let at = |frequency| algebra.wave(frequency).zip(entries).map(|(w, x)| w * x).sum::<c64>();
        let tolerance = 1e-10 * entries.iter().map(|entry| entry.abs()).sum::<f64>();
        let slices = algebra.slices().iter().map(|slice| {
            let value = at(&slice.frequencies[0]);
            ensure!(
                slice.frequencies[1..].iter().all(|other| (at(other) - value).norm() <= tolerance),
                "the entries lack a nested neighbourhood's symmetry; use `Algebra::new` for them"
            );
            Ok(if slice.real { value.re.into() } else { value })
        });
        Ok(Self { algebra: algebra.clone(), slices: slices.collect::<Result<_>>()? })
    }

    /// Its entries, the last axis changing fastest.
    pub fn entries(&self) -> Vec<f64> {
        let mut entries = vec![0.0; self.algebra.entries()];
        for (slice, value) in self.algebra.slices().iter().zip(&self.slices) {
            let share = self.algebra.share(slice) / slice.frequencies.len() as f64;
            for frequency in &slice.frequencies {
                for (entry, wave) in entries.iter_mut().zip(self.algebra.wave(frequency)) {
                    *entry += share * (value * wave.conj()).re;
                }
            }
        }
        entries
    }

    /// Its distinct slices. For [`Algebra::of`] a shape, they are in the kernel's order.
    pub fn slices(&self) -> &[c64] {
        &self.slices
    }

    /// Its conjugate: the entries mirrored about index 0.
    pub fn conj(&self) -> Self {
        Self { algebra: self.algebra.clone(), slices: self.slices.iter().map(c64::conj).collect() }
    }
}

slice_by_slice!(TScalar: Add::add, Sub::sub, Mul::mul);
