//! Pictures as tiles, and colour as YCoCg. The format defines the planes as 8-bit samples.

use std::array::from_fn;

use tpca::Size;

use super::Block;
use crate::Picture;
use crate::layout::grid;

/// Each plane of each tile.
pub fn of(picture: &Picture) -> Vec<Block> {
    let (columns, rows, planes) = grid(picture.size());
    let sample = |x: usize, y: usize, plane: usize| {
        let at =
            planes * (y.min(picture.height() - 1) * picture.width() + x.min(picture.width() - 1));
        if planes == 1 {
            return f64::from(picture.samples()[at]);
        }
        let [r, g, b] = from_fn(|channel| f64::from(picture.samples()[at + channel]));
        let t = ((r + b) / 2.0).floor();
        ([g + t, r - b + 255.0, g - t + 255.0][plane] / 2.0).ceil()
    };
    let block = |index: usize| {
        let (tile, plane) = (index / planes, index % planes);
        from_fn(|at| sample(tile % columns * 8 + at % 8, tile / columns * 8 + at / 8, plane))
    };
    (0..columns * rows * planes).map(block).collect()
}

/// Where a pixel's first plane is: its block, and its place there.
pub fn locate(size: Size, x: usize, y: usize) -> (usize, usize) {
    let (columns, _, planes) = grid(size);
    ((y / 8 * columns + x / 8) * planes, y % 8 * 8 + x % 8)
}

/// The picture that these planes stand for.
pub fn to_picture(blocks: &[Block], size: Size) -> Picture {
    let mut picture = Picture::blank(size);
    let (width, channels) = (picture.width(), picture.channels());
    for (index, pixel) in picture.samples_mut().chunks_mut(channels).enumerate() {
        let (block, at) = locate(size, index % width, index / width);
        let plane = |plane: usize| blocks[block + plane][at].round().clamp(0.0, 255.0);
        if size.colour {
            let (y, co, cg) = (plane(0), plane(1) - 128.0, plane(2) - 128.0);
            let t = (y - cg).clamp(0.0, 255.0);
            pixel.copy_from_slice(&[t + co, y + cg, t - co].map(|channel| channel as u8));
        } else {
            pixel[0] = plane(0) as u8;
        }
    }
    picture
}
