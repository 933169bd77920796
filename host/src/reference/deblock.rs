//! Smoothing the luma across the tiles' edges: the vertical ones first.

use tpca::stream::Size;

use super::Block;
use super::planes::locate;
use crate::layout::grid;

pub fn smooth(blocks: &mut [Block], size: Size, step: f64) {
    let (columns, rows, _) = grid(size);
    blocks.as_flattened_mut().iter_mut().for_each(|sample| *sample = sample.round());
    for (vertical, across, along) in [(true, columns, rows), (false, rows, columns)] {
        for (edge, line) in
            (1..across).flat_map(|edge| (0..8 * along).map(move |line| (8 * edge, line)))
        {
            let places = [edge - 2, edge - 1, edge, edge + 1]
                .map(|at| if vertical { locate(size, at, line) } else { locate(size, line, at) });
            let [a, b, c, d] = places.map(|(block, at)| blocks[block][at]);
            let jump = (3.0 * (c - b) - (d - a)).clamp(-step / 2.0, step / 2.0);
            for ((block, at), part) in places.into_iter().zip([1.0, 3.0, -3.0, -1.0]) {
                blocks[block][at] =
                    (blocks[block][at] + part * jump / 16.0).round().clamp(0.0, 255.0);
            }
        }
    }
}
