//! Solves the kernel's erasure code for the blocks that were lost.

use tpca::packet::receiving::{add_scaled, divide, multiply, repair_point, weight};

/// Works out `width` bytes of each `lost` block of one group, from all its other blocks of `data`
/// and as many for `repair`. Each comes with its number in the group.
pub(super) fn solve(
    lost: &[usize],
    data: &[(usize, &[u8])],
    repair: &[(usize, &[u8])],
    width: usize,
) -> Vec<Vec<u8>> {
    // With what is known taken out, each repair block is Σ lostᵢ / (xⱼ + yᵢ).
    let remainder = |&(j, bytes): &(usize, &[u8])| {
        let mut sum = bytes[..width].to_vec();
        for &(i, bytes) in data {
            add_scaled(&mut sum, weight(j, i), bytes.iter().copied());
        }
        sum
    };
    let sums: Vec<_> = repair.iter().map(remainder).collect();

    // The inverse of a Cauchy matrix is its transpose, with each row and each column scaled.
    let xs: Vec<_> = repair.iter().map(|&(j, _)| repair_point(j)).collect();
    let ys: Vec<_> = lost.iter().map(|&i| i as u8).collect();
    let x_scales: Vec<_> = xs.iter().map(|&x| scale(x, &xs, &ys)).collect();
    let block = |&y: &u8| {
        let (mut block, y_scale) = (vec![0; width], scale(y, &ys, &xs));
        for ((x, &x_scale), sum) in xs.iter().zip(&x_scales).zip(&sums) {
            add_scaled(&mut block, divide(multiply(x_scale, y_scale), x ^ y), sum.iter().copied());
        }
        block
    };
    ys.iter().map(block).collect()
}

/// Π (`point` + b) over the `other` points, over the same product for the rest of its `own`.
fn scale(point: u8, own: &[u8], other: &[u8]) -> u8 {
    let product = |points: &[u8]| {
        points.iter().map(|each| each ^ point).filter(|&sum| sum != 0).fold(1, multiply)
    };
    divide(product(other), product(own))
}
