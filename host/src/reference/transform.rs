//! The orthonormal 8×8 DCT, from its definition.

use std::array::from_fn;
use std::f64::consts::PI;
use std::sync::LazyLock;

use super::Block;

/// Entry `[k][n]` is frequency `k` at place `n`.
static COSINES: LazyLock<[[f64; 8]; 8]> = LazyLock::new(|| {
    let scale = |k: usize| if k == 0 { 0.125f64.sqrt() } else { 0.5 };
    from_fn(|k| from_fn(|n| scale(k) * (PI * k as f64 * (2 * n + 1) as f64 / 16.0).cos()))
});

/// A X Aᵀ
fn both_sides(a: impl Fn(usize, usize) -> f64, x: &Block) -> Block {
    let left: Block = from_fn(|at| (0..8).map(|i| a(at / 8, i) * x[8 * i + at % 8]).sum());
    from_fn(|at| (0..8).map(|i| left[at / 8 * 8 + i] * a(at % 8, i)).sum())
}

pub fn forward(samples: &Block) -> Block {
    let cosines = &*COSINES;
    both_sides(|k, n| cosines[k][n], samples)
}

pub fn inverse(slices: &Block) -> Block {
    let cosines = &*COSINES;
    both_sides(|n, k| cosines[k][n], slices)
}
