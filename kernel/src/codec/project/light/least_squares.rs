//! Weighted least squares in integers, whose solution is in whole levels.

use crate::codec::dsp::{self, Patch};
use crate::rolled;

/// The most unknowns, with one more for the target.
pub(super) const SIZE: usize = 16;

/// Coefficients are scaled by 2 to this power.
const FRACTION: u32 = 12;

/// The normal equations: the products of each regressor with itself, the later ones and the target.
///
/// Samples are within ±255 and there are at most 2¹¹ of them, so the sums are within ±2²⁷.
pub(super) struct Normal {
    pub sums: [[i32; SIZE]; SIZE],
    /// The number of unknowns, which is also the target's column.
    pub unknowns: usize,
}

impl Normal {
    /// Starts again with no samples. The diagonal starts above zero, which keeps a featureless scene
    /// solvable. This works in place, since a second copy would take a kilobyte of stack.
    #[inline(always)]
    pub fn reset(&mut self, unknowns: usize) {
        self.sums.as_flattened_mut().fill(0);
        rolled(0..SIZE).for_each(|i| self.sums[i % SIZE][i % SIZE] = 256);
        self.unknowns = unknowns % SIZE;
    }

    /// Adds a patch of each regressor, then of the target, with a weight of 2 to the power −`shift`.
    pub fn add(&mut self, patches: &[Patch; SIZE], shift: u32) {
        let patches = &patches[..=self.unknowns % SIZE];
        for (i, row) in rolled(self.sums.iter_mut().take(self.unknowns).enumerate()) {
            if let (Some(later @ [patch, ..]), Some(sums)) = (patches.get(i..), row.get_mut(i..)) {
                dsp::add_products(patch, later, shift, sums);
            }
        }
    }

    /// Gaussian elimination. Each row is then about what its regressor adds to those before it.
    #[inline(never)]
    pub fn eliminate(&mut self) {
        let mut rest = &mut self.sums[..self.unknowns % SIZE];
        for i in rolled(0..self.unknowns).map(|i| i % SIZE) {
            let Some(pivot) = rest.split_off_first_mut() else { return };
            for (row, j) in rolled(rest.iter_mut().zip(i + 1..SIZE)) {
                let factor = divide(i64::from(pivot[j % SIZE]) << 24, pivot[i]);
                for (sum, &above) in row.iter_mut().zip(&*pivot).take(self.unknowns + 1).skip(j) {
                    *sum = sum.wrapping_sub((factor.wrapping_mul(above.into()) >> 24) as i32);
                }
            }
        }
    }

    /// The squared error that unknown `i` saves beyond those before it, after [`Self::eliminate`].
    pub fn saving(&self, i: usize) -> i64 {
        let row = &self.sums[i % SIZE];
        divide(i64::from(row[self.unknowns % SIZE]).pow(2), row[i % SIZE])
    }

    /// Solves for the first `count` unknowns, after [`Self::eliminate`], with the others at zero.
    ///
    /// One level of unknown `i` is a coefficient of 2 to the power −`units[i]`. Each is rounded in
    /// turn, so the earlier ones make up for it. One that saves less than `price` is left at zero.
    #[inline(never)]
    pub fn solve(&self, count: usize, units: &[u8; SIZE], price: u32) -> [i8; SIZE] {
        let (mut levels, mut coefficients) = ([0; SIZE], [0i32; SIZE]);
        for i in rolled((0..count).rev()).map(|i| i % SIZE) {
            let (row, unit) = (&self.sums[i], (FRACTION - u32::from(units[i] % 8)) % 32);
            let terms = rolled(row.iter().zip(&coefficients));
            let known: i64 = terms.map(|(&sum, &c)| i64::from(sum) * i64::from(c)).sum();
            let left = (i64::from(row[self.unknowns % SIZE]) << FRACTION) - known;
            let exact = divide(left, row[i]).clamp(-1 << 15, 1 << 15) as i32;
            if (i64::from(exact).pow(2) * i64::from(row[i])) >> (2 * FRACTION) > price.into() {
                levels[i] = ((exact + (1 << unit >> 1)) >> unit).clamp(-127, 127) as i8;
                coefficients[i] = i32::from(levels[i]) << unit;
            }
        }
        levels
    }
}

/// A quotient whose divisor may have been rounded down to nothing.
#[inline(never)]
fn divide(dividend: i64, divisor: i32) -> i64 {
    dividend / i64::from(divisor.max(64))
}
