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
    /// `None` for the dead-zone coder.
    pub bounded: Option<Bounded>,
    /// The view's section, or nothing. With a view, `size` is the coded picture's.
    pub view: Vec<u8>,
}

/// The settings and the table of the bounded coder.
#[derive(Clone)]
pub struct Bounded {
    pub step: u8,
    pub coarser_features: u8,
    pub sway_price: u8,
    pub table: Vec<u8>,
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
