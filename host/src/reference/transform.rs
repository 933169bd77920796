//! The 8×8 transform, with slices at 8 times the orthonormal scale.
//!
//! Along the rows it is the DCT, from its definition. Down the columns, the format defines the
//! encoder's pass by seven small integers, and the decoder's pass as the inverse of that. The
//! fixed-point tables that the format gives for a decoder are not used here.

use std::array::from_fn;
use std::f64::consts::{PI, SQRT_2};
use std::sync::LazyLock;

use faer::Mat;
use faer::linalg::solvers::DenseSolveCore;

use super::Block;

type Matrix = [[f64; 8]; 8];

/// The DCT, times √8. Entry `[k][n]` is frequency `k` at place `n`.
static ACROSS: LazyLock<Matrix> = LazyLock::new(|| {
    let cosine = |k: usize, n: usize| SQRT_2 * (PI * (k * (2 * n + 1)) as f64 / 16.0).cos();
    from_fn(|k| from_fn(|n| if k == 0 { 1.0 } else { cosine(k, n) }))
});

/// The same, with the format's number of fifteenths in place of each √2 cos(kπ/16).
static DOWN: LazyLock<Matrix> = LazyLock::new(|| {
    let replaced = |entry: f64| {
        let k = ((entry.abs() / SQRT_2).acos() * 16.0 / PI).round() as usize;
        f64::copysign([21.0, 20.0, 17.0, 15.0, 12.0, 8.0, 4.0][k - 1] / 15.0, entry)
    };
    ACROSS.map(|row| row.map(replaced))
});

/// The inverses of [`DOWN`] and [`ACROSS`].
static INVERSES: LazyLock<[Matrix; 2]> = LazyLock::new(|| {
    [&DOWN, &ACROSS].map(|matrix| {
        let inverse = Mat::from_fn(8, 8, |i, j| matrix[i][j]).partial_piv_lu().inverse();
        from_fn(|i| from_fn(|j| inverse[(i, j)]))
    })
});

/// A X Bᵀ
fn both_sides(a: &Matrix, x: &Block, b: &Matrix) -> Block {
    let left: Block = from_fn(|at| (0..8).map(|i| a[at / 8][i] * x[8 * i + at % 8]).sum());
    from_fn(|at| (0..8).map(|i| left[at / 8 * 8 + i] * b[at % 8][i]).sum())
}

pub fn forward(samples: &Block) -> Block {
    both_sides(&DOWN, samples, &ACROSS)
}

/// The samples of a plane with these slices.
pub fn inverse(slices: &Block) -> Block {
    let [down, across] = &*INVERSES;
    both_sides(down, slices, across)
}

/// A plane's samples three times: the least that a correct decoder can give each, those of the exact
/// transform, and the greatest.
pub struct Samples(pub [Block; 3]);

impl Samples {
    /// Samples that the format leaves in no doubt.
    pub fn of(samples: Block) -> Self {
        Self([samples; 3])
    }

    /// What the inverse transform of `slices` gives with these as its base.
    pub fn plus(&self, slices: &Block) -> Self {
        let (residual, tolerance) = (inverse(slices), inverse_tolerance(slices));
        Self(from_fn(|side| {
            from_fn(|at| {
                let margin = (side as f64 - 1.0) * tolerance[at % 8];
                (self.0[side][at] + residual[at] + margin + 0.5).floor().clamp(0.0, 255.0)
            })
        }))
    }
}

/// How far the format's fixed-point inverse can be from [`inverse`], in grey levels, before each
/// sample is rounded. It gives the bound for each column of samples.
///
/// Its first pass rounds twice in each column that has a slice, and so is off by at most one unit.
/// The second pass adds those columns up, with weights of a sixteenth of the DCT's entries. That
/// comes to at most 0.47. The rest is from the rounding of the two tables, to 2⁻¹⁴ and 2⁻¹².
fn inverse_tolerance(slices: &Block) -> [f64; 8] {
    let used = (0..8).filter(|&u| u == 0 || (0..8).any(|v| slices[8 * v + u] != 0.0));
    let magnitude = slices.iter().map(|slice| slice.abs()).sum::<f64>() / 64.0;
    let tables = magnitude * 1.5 * (0.5 / 16384.0 + 0.5 / 4096.0);
    from_fn(|x| used.clone().map(|u| ACROSS[u][x].abs() / 16.0).sum::<f64>() + tables)
}
