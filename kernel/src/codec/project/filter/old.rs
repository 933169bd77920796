//! The calls that `Job::filtered` replaces. This file goes with their last use.

use core::array::from_fn;

use super::{Taps, Window};
use crate::codec::{Plane, TILE};

impl Window {
    pub fn gather(tiles: [[Option<&[u8; 64]>; 3]; 3]) -> Self {
        let sample = |x: usize, y: usize| {
            tiles[y / TILE % 3][x / TILE % 3].map_or(0, |tile| tile[y % TILE * TILE + x % TILE])
        };
        let samples = from_fn(|y| from_fn(|x| sample(x + 6, y + 6)));
        let mut window = Self { samples, ..Self::ZERO };
        let [[_, above, _], [left, _, right], [_, below, _]] = tiles;
        window.repeat_edges([left, right, above, below].map(|tile| tile.is_none()));
        window
    }

    pub fn filter(mut self, taps: &Taps, luma: bool, out: &mut Plane) {
        super::convolve::convolve(&mut self, taps, taps.start(luma));
        *out = self.filtered;
    }

    #[cfg(feature = "training")]
    pub fn rows(&self, y: usize) -> impl Iterator<Item = [i32; TILE]> {
        super::OFFSETS.into_iter().map(move |(dx, dy)| {
            let row = self.samples[(y + 2).wrapping_add_signed(dy)];
            from_fn(|x| i32::from(row[(x + 2).wrapping_add_signed(dx)]) - 128)
        })
    }
}
