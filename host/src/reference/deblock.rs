//! Smoothing the luma across the tiles' edges: the vertical ones first.

use tpca::Size;

use super::Block;
use super::planes::locate;
use crate::layout::grid;

pub fn smooth(blocks: &mut [Block], size: Size, step: f64) {
    let ((columns, rows, _), limit) = (grid(size), (0.375 * step / 4.0).round());
    blocks.as_flattened_mut().iter_mut().for_each(|sample| *sample = sample.round());
    for (vertical, across, along) in [(true, columns, rows), (false, rows, columns)] {
        for (edge, line) in
            (1..across).flat_map(|edge| (0..8 * along).map(move |line| (8 * edge, line)))
        {
            let [(a, i), (b, j)] = [edge - 1, edge]
                .map(|at| if vertical { locate(size, at, line) } else { locate(size, line, at) });
            let shift = (0.375 * (blocks[b][j] - blocks[a][i]) + 0.5).floor().clamp(-limit, limit);
            blocks[a][i] += shift;
            blocks[b][j] -= shift;
        }
    }
}
