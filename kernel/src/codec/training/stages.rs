//! The stages on their own, for the benchmarks.

use crate::Size;
use crate::codec::decode::deblock::Deblocker;
use crate::codec::entropy::range::{Interval, Sink, Writer};
use crate::codec::entropy::tiles::TileCoder;
use crate::codec::grid::{Grid, Place};
use crate::codec::quantise::{Residual, Step};
use crate::codec::walk::{BandHeader, Job, Visitor};
use crate::codec::{Model, Plane, Quality, Slices, TILE, dsp};

/// The levels of one grey tile.
pub struct Quantised(Residual);

impl Default for Quantised {
    fn default() -> Self {
        Self(Residual::PASSING)
    }
}

/// Chooses the levels of grey tiles.
pub fn quantise(tiles: &[[i16; 64]], quality: Quality, out: &mut [Quantised]) {
    let step = Step::new(quality, false, 0);
    for (slices, Quantised(levels)) in tiles.iter().zip(out) {
        (levels.slices, levels.step) = (Slices(*slices), step);
        levels.choose(TILE);
    }
}

/// `base` plus the inverse transform of `slices`.
pub fn inverse(slices: &[i16; 64], base: &[u8; 64]) -> [u8; 64] {
    let mut plane = Plane::ZERO;
    dsp::inverse(
        &mut Slices(*slices),
        dsp::Extent { rows: TILE, columns: TILE },
        Some(base),
        &mut plane,
    );
    plane.0
}

/// Smooths the edges of a grey picture's tiles, and drops the result.
pub fn deblock(size: Size, quality: Quality, tiles: &[[u8; 64]], scratch: &mut [u8]) {
    let mut deblocker = Deblocker::new(size, Step::new(quality, false, 0), scratch);
    for (index, &tile) in tiles.iter().enumerate() {
        let (column, row) = (index % size.columns(), index / size.columns());
        deblocker.push(&[Plane(tile)], column, row, &mut |piece| _ = core::hint::black_box(piece));
    }
}

/// The levels of a picture that has so many columns of tiles.
struct Tiles<'a>(&'a mut [Quantised], usize);

impl Visitor for Tiles<'_> {
    fn residual(&mut self, place: Place, _: usize, _: &TileCoder<'_>) -> &mut Residual {
        &mut self.0[place.row * self.1 + place.column].0
    }
}

#[doc(hidden)]
impl Model<'_> {
    /// Entropy-codes the tiles of a grey picture that is not predicted, and counts the bytes.
    pub fn write_levels(
        &self,
        size: Size,
        quality: Quality,
        tiles: &mut [Quantised],
        scratch: &mut [u8],
        out: &mut [u8],
    ) -> usize {
        scratch.fill(0);
        let (job, sink) = (Job { model: self, grid: Grid(size), quality }, Sink::new(out));
        let mut writer = Writer { interval: Interval::WHOLE, sink: &sink };
        let mut tiles = Tiles(tiles, size.columns());
        for band in job.bands() {
            job.walk(&band, &BandHeader::PLAIN, scratch).run(
                &mut writer,
                job.places(&band),
                &mut tiles,
            );
        }
        sink.len.get()
    }
}
