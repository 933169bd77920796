//! What the host's trainer and reference need of the kernel. Not part of the stable interface.

mod stages;

use core::cell::Cell;

use super::band::{Head, Job, Rows};
use super::entropy::Coder;
use super::entropy::range::{Reader, Source};
use super::project::{Features, Predictor, bases};
use super::quantise::{Residual, Step};
use super::{Model, Plane, Quality, Slices, TILE, dsp, extend};
use crate::{Error, Frame};

pub use super::entropy::pixels::*;
pub use super::entropy::table::{TABLE_BYTES, TABLE_SHAPE};
pub use super::model::flags;
pub use super::project::filter::*;
pub use super::quantise::{QUAD, thrift};
pub use stages::{Quantised, deblock, inverse, quantise};

/// The most trained bases that a band can have.
pub const MAX_BASES: usize = super::project::MAX_BASES;

/// For each byte of a table, how often its question got "no" and "yes", or its symbol was sent.
pub type Counts = [[u32; 2]; TABLE_BYTES];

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

/// A reader that counts the answers to one table's questions.
#[derive(Clone, Copy)]
struct Tally<'s, 'a> {
    reader: Reader<'s, 'a>,
    table: usize,
    counts: &'s [Cell<u32>],
}

impl Tally<'_, '_> {
    fn count(&mut self, entry: &u8, answer: bool) {
        let index = core::ptr::from_ref(entry).addr().wrapping_sub(self.table);
        if let Some(counts) = self.counts.as_chunks::<2>().0.get(index) {
            counts[usize::from(answer)].update(|count| count + 1);
        }
    }
}

impl Coder for Tally<'_, '_> {
    const DECODES: bool = true;

    fn bit(&mut self, chance_of_no: &u8, value: bool) -> bool {
        let value = self.reader.bit(chance_of_no, value);
        self.count(chance_of_no, value);
        value
    }

    fn sign(&mut self, value: bool) -> bool {
        self.reader.sign(value)
    }

    fn symbol<const N: usize>(&mut self, starts: &[u8; N], value: usize) -> usize {
        let value = self.reader.symbol(starts, value);
        self.count(&starts[value], true);
        value
    }
}

impl Model<'_> {
    /// Adds the decisions that a stream's tiles make with the model's first table to `counts`.
    pub fn tally(
        &self,
        stream: &[u8],
        scratch: &mut [u8],
        counts: &mut Counts,
    ) -> Result<(), Error> {
        self.walk(stream, scratch, counts, &mut |_| {})
    }

    /// Tells `visit` whether each of a stream's bands is predicted.
    pub fn bands_predicted(
        &self,
        stream: &[u8],
        scratch: &mut [u8],
        visit: &mut dyn FnMut(bool),
    ) -> Result<(), Error> {
        self.walk(stream, scratch, &mut [], visit)
    }

    fn walk(
        &self,
        stream: &[u8],
        scratch: &mut [u8],
        counts: &mut [[u32; 2]],
        visit: &mut dyn FnMut(bool),
    ) -> Result<(), Error> {
        let (size, quality, payload) = self.open(stream)?;
        let (job, source) = (Job { model: self, size, quality }, Source::new(payload));
        let table = core::ptr::from_ref(self.table.get()).addr();
        let counts = Cell::from_mut(counts.as_flattened_mut()).as_slice_of_cells();
        let mut tally = Tally { reader: Reader::new(&source), table, counts };
        let (mut band, mut head, mut residual) =
            (job.band_after(None), Head::PLAIN, Residual::PASSING);
        scratch.fill(0);
        while let Some(this) = band {
            job.code_head(&mut tally, &this, &mut head);
            visit(head.predicted);
            if head.predicted && job.rung().is_some() {
                break;
            }
            let mut coder = job.tile_coder(&this, head.predicted, scratch);
            for _ in this.rows.clone() {
                coder.start_row();
                for slot in 0..size.columns() * size.planes() {
                    coder.code(&mut tally, slot % size.planes(), &mut residual);
                }
            }
            band = job.band_after(Some(&this));
        }
        Ok(())
    }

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
