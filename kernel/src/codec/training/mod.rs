//! What the host's trainer and reference need of the kernel. Not part of the stable interface.

mod stages;
mod tally;

use super::extend::Rows;
use super::grid::{Grid, Place};
use super::project::sources::Sources;
use super::project::{Features, bases};
use super::quantise::Step;
use super::walk::Job;
use super::{Model, Plane, Quality, Slices, TILE, dsp, encode, parts};
use crate::{Error, Frame, Size};

pub use super::entropy::modes::{MODE_TABLE_BYTES, MODE_TABLE_SHAPE};
pub use super::entropy::table::{TABLE_BYTES, TABLE_SHAPE};
pub use super::model::{flags, tags};
pub use super::pixels::*;
pub use super::project::filter::*;
pub use super::quantise::{QUAD, thresholds};
pub use stages::{Quantised, deblock, inverse, quantise};
pub use tally::Counts;

/// The most trained bases that a band can have.
pub const MAX_BASES: usize = super::project::MAX_BASES;

/// A plane's step, in 128ths of a grey level.
pub fn step(quality: Quality, colour: bool, plane: usize) -> i32 {
    Step::new(quality, colour, plane).value(16)
}

/// The planes of the tile at (`column`, `row`), as the encoder reads them.
pub fn planes(frame: &Frame<'_>, column: usize, row: usize, colour: bool) -> [[u8; 64]; 3] {
    let mut tile = [Plane::GREY; 3];
    let size = Size { width: frame.width() as u16, height: frame.height() as u16, colour };
    let rows = Rows::<{ parts::ALL }> { frame: *frame, grid: Grid(size), top: 0, view: None };
    rows.read(Place { column, row }, &mut tile);
    tile.map(|plane| plane.0)
}

/// The slices of `plane − base`, at 8 times the orthonormal scale.
pub fn transform(plane: &[u8; 64], base: &[u8; 64]) -> [i16; 64] {
    let mut slices = Slices([0; _]);
    dsp::forward(&Plane(*plane), Some(base), 0, TILE, &mut slices);
    slices.0
}

/// What a rough projection sees of `plane − base`.
pub fn rough_quad(plane: &[u8; 64], base: Option<&[u8; 64]>) -> [i16; 4] {
    bases::rough_quad(&Plane(*plane), base.map(|base| Plane(*base)).as_ref())
}

#[doc(hidden)]
impl Model<'_> {
    /// The prediction of each plane of each tile of `frame`, by a model of the bounded coder.
    pub fn prediction(&self, frame: &Frame<'_>, out: &mut [[u8; 64]]) -> Result<(), Error> {
        let job = Job { model: self, grid: Grid(self.size_of(frame)?), quality: Quality::MAX };
        for band in job.bands() {
            let (scene, mut levels) = (job.scene(&band), Features::ZERO);
            encode::measure(&job, &scene, *frame, &mut levels);
            levels.quantise(&scene, job.feature_step());
            levels.spread = 1;
            let mut sources = Sources::new(&scene, &levels);
            sources.add_bases(&scene, &levels, job.feature_step());
            for place in job.places(&band) {
                let mut tile = [Plane::GREY; 3];
                sources.features(place, &mut tile);
                for (plane, samples) in tile.into_iter().enumerate().take(job.grid.planes()) {
                    out[job.grid.plane_number(place, plane)] = samples.0;
                }
            }
        }
        Ok(())
    }
}
