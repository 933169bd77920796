//! A codec model as plain data, and its file.
//!
//! The trainer fills this in, and the reference reads it. The kernel reads the file in place.

mod read;
mod write;

use tpca::codec::training::TAPS;
use tpca::stream::Size;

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
    pub rungs: Vec<Rung>,
    pub hashes: Vec<u32>,
}

/// A feature derived from the mean.
#[derive(Clone)]
pub struct Derived {
    pub class: u8,
    /// From correlations to the feature, scaled by 2³⁰.
    pub analysis: [i32; TAPS],
    /// From the feature to taps, scaled by 2³⁶.
    pub synthesis: [i32; TAPS],
}

/// The trained bases of one band.
#[derive(Clone, Default)]
pub struct Band {
    pub features: Vec<Feature>,
    /// Each plane of each tile.
    pub tiles: Vec<Entries>,
}

/// The bases' entries in one plane of one tile.
#[derive(Clone)]
pub struct Entries {
    /// What the encoder projects on.
    pub probes: Vec<Pair>,
    pub coarse: Vec<Pair>,
    pub fine: Vec<Pair>,
}

impl Entries {
    /// The coarse pairs, and the `fine` ones if asked.
    pub fn pairs(&self, fine: bool) -> impl Iterator<Item = &Pair> + Clone {
        self.coarse.iter().chain(if fine { &self.fine[..] } else { &[] })
    }
}

/// A trained feature.
#[derive(Clone)]
pub struct Feature {
    pub centre: i32,
    /// What an entry of 1 stands for, scaled by 2³².
    pub gain: u32,
    pub offset: i16,
    pub shift_in: u8,
    pub shift_out: u8,
    pub class: u8,
    /// Its row of the matrix M.
    pub row: Vec<i16>,
}

/// The entries of two bases in one quad.
#[derive(Clone, Copy)]
pub struct Pair {
    /// The quad's top left slice.
    pub slice: u8,
    /// Each feature, with its entries.
    pub blocks: [(u8, [i8; 4]); 2],
}

/// Where a quad's slices are, from its first.
pub const QUAD: [usize; 4] = [0, 1, 8, 9];

/// The pixel coder's tables for a range of qualities.
#[derive(Clone, Default)]
pub struct Rung {
    pub top: u8,
    pub usual_bytes: (u16, u16),
    pub usual_error: u32,
    pub level_of: Vec<u8>,
    pub grey_of: [u8; 16],
    /// For each row, and each kind of gap, the chance that it has no mark.
    pub blank: Vec<[u8; 4]>,
    /// For each distance, and each kind of gap, the chance that its mark is no further.
    pub further: Vec<[u8; 4]>,
    /// What each cell adds to the map's column as WW and as W, and to its row as N and as NE.
    pub classes: Vec<[u8; 4]>,
    pub leaves: Vec<u8>,
    /// The length of the map's rows.
    pub stride: u8,
    pub map: Vec<u8>,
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
