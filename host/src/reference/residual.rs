//! The quantisation of each tile's residual.

use tpca::codec::training::{BITS, DEAD_ZONE, LAMBDA, ROUNDING, TILE_BITS};

use super::Block;

/// What a tile tells the next one along an axis.
#[derive(Clone, Copy)]
struct Edge {
    coded: bool,
    /// The mean along the shared edge, in levels of the lowest slice.
    mean: f64,
}

/// Quantises the planes of a picture's tiles, in order.
pub struct Coder {
    columns: usize,
    planes: usize,
    steps: [f64; 3],
    /// The right and the bottom edge of each plane so far.
    edges: Vec<[Edge; 2]>,
}

/// One of the encoder's settings, which are in 256ths.
fn share(setting: impl Into<f64>) -> f64 {
    setting.into() / 256.0
}

impl Coder {
    pub fn new(columns: usize, planes: usize, steps: [f64; 3]) -> Self {
        Self { columns, planes, steps, edges: Vec::new() }
    }

    /// The next plane's slices, as they will be decoded. A predicted one has a `continuity`.
    pub fn next(&mut self, slices: &Block, continuity: Option<u8>) -> Block {
        let (index, row) = (self.edges.len(), self.columns * self.planes);
        let left = (index % row >= self.planes).then(|| self.edges[index - self.planes][0]);
        let above = (index >= row).then(|| self.edges[index - row][1]);
        let step = self.steps[index % self.planes];
        let slices = slices.map(|slice| slice / step);
        let (mut levels, worth) = choose(&slices);

        let lowest = (slices[0].abs() + share(ROUNDING)).floor();
        let beside_coded = left.iter().chain(&above).any(|edge| edge.coded);
        let price = share(LAMBDA * TILE_BITS[usize::from(beside_coded)]);
        if continuity.is_some() && worth + lowest * (2.0 * slices[0].abs() - lowest) <= price {
            self.edges.push([Edge { coded: false, mean: 0.0 }; 2]);
            return [0.0; 64];
        }

        // How far the first and the last edge along an axis are from the tile's mean.
        let [across, down] = [1, 8].map(|stride| {
            let (odd, even) =
                (1.5 * levels[stride] + 0.75 * levels[3 * stride], 1.25 * levels[2 * stride]);
            (even + odd, even - odd)
        });
        let guesses =
            [(left, across.0), (above, down.0)].map(|(edge, first)| Some(edge?.mean - first));
        let count = guesses.iter().flatten().count().max(1) as f64;
        let guess = guesses.iter().flatten().sum::<f64>() / count;
        let expected = (guess * f64::from(continuity.unwrap_or(16)) / 16.0 + 0.5).floor();
        let off = slices[0] - expected;
        levels[0] = expected + (off.abs() + share(ROUNDING)).floor().copysign(off);
        self.edges
            .push([across.1, down.1].map(|last| Edge { coded: true, mean: levels[0] + last }));
        levels.map(|level| level * step)
    }
}

/// The levels of all slices but the lowest, and the error that they save less the price of their bits.
fn choose(slices: &Block) -> (Block, f64) {
    let (mut levels, mut worth) = ([0.0; 64], 0.0);
    for at in (1..64).filter(|&at| slices[at].abs() > share(DEAD_ZONE)) {
        let (u, v, size) = (at % 8, at / 8, slices[at].abs());
        let level = (size + share(ROUNDING)).floor();
        let has_level = |at: usize| at == 0 || levels[at] != 0.0;
        let neighbours =
            usize::from(u > 0 && has_level(at - 1)) + usize::from(v > 0 && has_level(at - 8));
        let far = if neighbours == 0 { (u + v) as i32 / 4 } else { 0 };
        let gain = 2.0 * size - f64::from(level <= 1.0) - share(LAMBDA * (BITS[neighbours] + far));
        if gain > 0.0 && level > 0.0 {
            (levels[at], worth) = (level.copysign(slices[at]), worth + gain);
        }
    }
    (levels, worth)
}
