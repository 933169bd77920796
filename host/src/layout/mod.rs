//! A codec model as plain data, and its file.
//!
//! The trainer fills this in. The kernel reads the file in place.

mod bases;
mod file;
mod filter;
mod input;
mod palette;

use tpca::Size;

pub use bases::{Band, Entries, Feature, Pair};
pub use filter::Derived;
pub use palette::Palette;

/// One plane of one tile.
pub type Plane = [u8; 64];

/// A codec model. `docs/format.md` explains each field.
#[derive(Clone, Default)]
pub struct Layout {
    /// `None` for a model that takes any size.
    pub size: Option<Size>,
    pub strips: bool,
    pub deblock: bool,
    pub fine_from: u8,
    pub continuity: u8,
    pub usual_bytes: Vec<u32>,
    pub table: Vec<u8>,
    pub plain_table: Vec<u8>,
    pub classes: Vec<u8>,
    pub mean: Vec<Plane>,
    pub filter: Vec<Derived>,
    pub bands: Vec<Band>,
    pub palettes: Vec<Palette>,
    pub hashes: Vec<u32>,
    /// The view's section, or nothing. With a view, `size` is the coded picture's.
    pub view: Vec<u8>,
}

impl Layout {
    /// The mean less 128, at an offset from sample `at` of plane `index`. Beyond the tiles of a
    /// picture of this `size`, the nearest sample repeats.
    pub fn mean_near(&self, size: Size, index: usize, at: usize, (dx, dy): (isize, isize)) -> f64 {
        let (columns, rows, planes) = grid(size);
        let (tile, plane) = (index / planes, index % planes);
        let x = (tile % columns * 8 + at % 8).saturating_add_signed(dx).min(8 * columns - 1);
        let y = (tile / columns * 8 + at / 8).saturating_add_signed(dy).min(8 * rows - 1);
        f64::from(self.mean[(y / 8 * columns + x / 8) * planes + plane][y % 8 * 8 + x % 8]) - 128.0
    }
}

/// The tiles across and down a picture, and the planes of each.
pub fn grid(size: Size) -> (usize, usize, usize) {
    let tiles = |side: u16| usize::from(side).div_ceil(tpca::codec::TILE);
    (tiles(size.width), tiles(size.height), if size.colour { 3 } else { 1 })
}

/// The class of something whose root mean square is `size` grey levels.
pub fn class(size: f64) -> u8 {
    (13.0 * size.max(1.0).log2()).round() as u8
}
