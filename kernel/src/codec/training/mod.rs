//! What the host's trainer and reference need of the kernel. Not part of the stable interface.

mod stages;
mod tally;

use super::band::{Head, Job, Rows};
use super::project::{Features, Predictor, bases};
use super::quantise::{Residual, Step};
use super::{Model, Plane, Quality, Slices, TILE, dsp, extend};
use crate::{Error, Frame};

pub use super::entropy::pixels::*;
pub use super::entropy::table::{PREDICTED_BYTES, TABLE_BYTES, TABLE_SHAPE};
pub use super::model::flags;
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
    let read = if colour { extend::read::<true> } else { extend::read::<false> };
    read(frame, column * TILE, row * TILE, &mut tile);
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
    /// The prediction of each plane of each tile of `frame`, at the highest quality.
    pub fn prediction(&self, frame: &Frame<'_>, out: &mut [[u8; 64]]) -> Result<(), Error> {
        let job = Job { model: self, size: self.size_of(frame)?, quality: Quality::MAX };
        let (mut band, mut out) = (job.band_after(None), out.iter_mut());
        let (columns, planes) = (job.size.columns(), job.size.planes());
        while let Some(this) = band {
            let mut head = Head { predicted: true, levels: Features::ZERO };
            job.feature_levels(&this, &Rows { frame: *frame, top: 0 }, &mut head.levels);
            let mut predictor = Predictor::new(&job);
            predictor.follow(&this, &head, 1);
            for (index, out) in
                (this.rows.start * columns * planes..this.rows.end * columns * planes).zip(&mut out)
            {
                let (tile, mut plane) = (index / planes, Plane::GREY);
                let prediction = predictor.next(tile % columns, tile / columns, index % planes);
                prediction.reconstruct(&mut { Residual::ZERO }, &mut plane);
                *out = plane.0;
            }
            band = job.band_after(Some(&this));
        }
        Ok(())
    }
}
