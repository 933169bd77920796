//! The quantisation of a tile's residual.

use std::sync::LazyLock;

use tpca::codec::training::thrift;

use super::Block;

/// The slices in zigzag order, without the lowest.
static ZIGZAG: LazyLock<Vec<usize>> = LazyLock::new(|| {
    let mut slices: Vec<usize> = (1..64).collect();
    slices.sort_by_key(|at| {
        let (u, v) = (at % 8, at / 8);
        (u + v, if (u + v) % 2 == 1 { v } else { u })
    });
    slices
});

/// One of the encoder's settings, which are in 256ths.
fn share(setting: i32) -> f64 {
    f64::from(setting) / 256.0
}

/// Whether a tile at this distance from its prediction is skipped unseen.
pub fn is_close(distance: f64, step: f64) -> bool {
    distance < (share(thrift::CLOSE) * step).floor()
}

/// The slices as they will be decoded, or `None` if the tile is skipped. Only a predicted tile can
/// be, and more readily if no tile beside it was coded.
pub fn quantise(slices: &Block, step: f64, predicted: bool, beside_coded: bool) -> Option<Block> {
    let (mut levels, sizes) = ([0.0; 64], slices.map(|slice| slice.abs() / step));
    levels[0] = sizes[0].round();
    let mut worth = if levels[0] > 0.0 { 2.0 * sizes[0] - 1.0 } else { 0.0 };

    // Levels count only once a later one, or they themselves, are large enough to be the last.
    let (mut gap, mut waiting) = (0, Vec::new());
    for &at in ZIGZAG.iter() {
        if sizes[at] < share(thrift::least(gap)) {
            gap += 1;
            continue;
        }
        waiting.push(at);
        if sizes[at] >= share(thrift::least_last(gap)) {
            for at in waiting.drain(..) {
                levels[at] = (sizes[at] + share(thrift::ROUNDING)).floor();
                worth += 2.0 * sizes[at] - 1.0 - share(thrift::LAMBDA * thrift::LEVEL_BITS);
            }
        }
        gap = 0;
    }
    let price = share(thrift::LAMBDA * thrift::TILE_BITS[usize::from(beside_coded)]);
    (!predicted || worth > price)
        .then(|| std::array::from_fn(|at| (levels[at] * step).copysign(slices[at])))
}
