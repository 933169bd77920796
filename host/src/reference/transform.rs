//! The 8×8 transform: the orthonormal DCT along the rows, and the format's near copy of it down the
//! columns.

use std::array::from_fn;
use std::f64::consts::PI;
use std::sync::LazyLock;

use faer::Mat;
use faer::linalg::solvers::DenseSolveCore;

use super::Block;

/// Entry `[k][n]` is frequency `k` at place `n`.
type Matrix = [[f64; 8]; 8];

/// What stands for 15 √2 cos(kπ/16) down the columns, for k from 1 to 7.
const WHOLE_COSINES: [f64; 7] = [21.0, 20.0, 17.0, 15.0, 12.0, 8.0, 4.0];

static ACROSS: LazyLock<Matrix> = LazyLock::new(|| {
    let scale = |k: usize| if k == 0 { 0.125f64.sqrt() } else { 0.5 };
    from_fn(|k| from_fn(|n| scale(k) * (PI * k as f64 * (2 * n + 1) as f64 / 16.0).cos()))
});

static DOWN: LazyLock<Matrix> = LazyLock::new(|| {
    let whole = |entry: f64| {
        let k = ((2.0 * entry.abs()).acos() * 16.0 / PI).round() as usize;
        (WHOLE_COSINES[k - 1] / 15.0 / 8f64.sqrt()).copysign(entry)
    };
    ACROSS.map(|row| row.map(whole))
});

/// The inverse of [`DOWN`], transposed.
static UP: LazyLock<Matrix> = LazyLock::new(|| {
    let inverse = Mat::from_fn(8, 8, |k, n| DOWN[k][n]).partial_piv_lu().inverse();
    from_fn(|k| from_fn(|n| inverse[(n, k)]))
});

/// A X Bᵀ
fn both_sides(
    a: impl Fn(usize, usize) -> f64,
    x: &Block,
    b: impl Fn(usize, usize) -> f64,
) -> Block {
    let left: Block = from_fn(|at| (0..8).map(|i| a(at / 8, i) * x[8 * i + at % 8]).sum());
    from_fn(|at| (0..8).map(|i| left[at / 8 * 8 + i] * b(at % 8, i)).sum())
}

pub fn forward(samples: &Block) -> Block {
    let (down, across) = (&*DOWN, &*ACROSS);
    both_sides(|k, n| down[k][n], samples, |k, n| across[k][n])
}

pub fn inverse(slices: &Block) -> Block {
    let (up, across) = (&*UP, &*ACROSS);
    both_sides(|n, k| up[k][n], slices, |n, k| across[k][n])
}
