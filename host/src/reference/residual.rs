//! The quantisation of a tile's residual.

use tpca::codec::training::{QUAD, thrift};

use super::Block;

/// One of the encoder's settings, which are in 256ths.
fn share(setting: u32) -> f64 {
    f64::from(setting) / 256.0
}

/// Whether a tile at this distance from its prediction is skipped unseen.
pub fn is_close(distance: f64, step: f64) -> bool {
    distance < (share(thrift::CLOSE) * step).floor()
}

/// Whether chroma that is not predicted sends its lowest level alone.
pub fn is_flat(plane: &Block, step: f64) -> bool {
    let mean = (plane.iter().sum::<f64>() / 64.0).round();
    let distance: f64 = plane.iter().map(|sample| (sample - mean).abs()).sum();
    distance < (share(thrift::FLAT) * step).floor()
}

/// The slices as they will be decoded, or `None` if the plane is skipped. The first `reach` rows are
/// never dropped. Only a predicted plane can be skipped: `beside_coded` is `None` for any other.
pub fn quantise(
    slices: &Block,
    step: f64,
    reach: usize,
    beside_coded: Option<bool>,
) -> Option<Block> {
    let mut sizes = slices.map(|slice| slice.abs() / step);
    let norm = |sizes: &[f64]| sizes.iter().map(|size| size * size).sum::<f64>().sqrt();
    let rows = sizes.chunks_mut(8).skip(reach.max(1)).rev();
    rows.take_while(|row| norm(row) < share(thrift::QUIET_ROW)).for_each(|row| row.fill(0.0));

    // Like the step, the dead zone is a whole number of eighths.
    let dead_zone = (8.0 * step * share(thrift::DEAD_ZONE)).round() / (8.0 * step);
    let mut levels = [0.0; 64];
    levels[0] = sizes[0].round();
    let (mut worth, mut columns) = ((sizes[0] - 0.5).max(0.0), 0);
    for (v, u) in (0..16).rev().map(|quad| (quad / 4, quad % 4)) {
        let excess = |at: usize| (at, sizes[at] - dead_zone);
        let quad = QUAD.map(|at| excess(16 * v + 2 * u + at));
        let kept = quad.into_iter().filter(|&(at, excess)| at != 0 && excess >= 0.0);
        let outlying = u >= columns && u + v != 0;
        let sum = kept.clone().map(|(_, excess)| excess).sum::<f64>();
        if kept.clone().next().is_some() && (!outlying || sum >= share(thrift::OUTLYING_QUAD)) {
            kept.for_each(|(at, excess)| levels[at] = 1.0 + excess.floor());
            (worth, columns) = (worth + sum - share(thrift::EACH_QUAD), columns.max(u + 1));
        }
    }
    let is_worth_coding = |beside_coded: bool| {
        norm(&sizes) >= share(thrift::QUIET_PLANE)
            && worth > share(thrift::PLANE[usize::from(beside_coded)])
    };
    beside_coded
        .is_none_or(is_worth_coding)
        .then(|| std::array::from_fn(|at| (levels[at] * step).copysign(slices[at])))
}
