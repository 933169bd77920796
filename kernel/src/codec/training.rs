//! What the trainer needs of the kernel. This is not part of the stable interface.

use super::band::{Head, Job};
use super::entropy::Coder;
use super::entropy::range::{Reader, Source};
use super::entropy::tiles::Levels;
use super::{Model, Plane, Slices, extend};
use crate::{Error, Frame};

pub use super::entropy::pixels::{LEAF, MAX_DEPTH};
pub use super::model::flags;
pub use super::project::filter::{CONSTANT, OFFSETS, OUTLIER, TAPS, is_sampled};

/// The most trained bases that a band can have.
pub const MAX_BASES: usize = super::project::MAX_BASES;
/// The size of a table of probabilities.
pub const TABLE_BYTES: usize = size_of::<super::entropy::Table>();

/// How often each decision of a table was "no" and "yes".
pub type Counts = [[u32; 2]; TABLE_BYTES];

/// The planes of the tile at (`column`, `row`), as the encoder reads them.
pub fn planes(frame: &Frame<'_>, column: usize, row: usize, colour: bool) -> [[u8; 64]; 3] {
    let mut tile = [Plane::GREY; 3];
    extend::read(frame, column * super::TILE, row * super::TILE, colour, &mut tile);
    tile.map(|plane| plane.0)
}

/// The slices of `plane − base`, at 8 times the orthonormal scale.
pub fn transform(plane: &[u8; 64], base: &[u8; 64]) -> [i16; 64] {
    let mut slices = Slices::ZERO;
    super::dsp::forward_columns(&Plane(*plane), base, &mut slices);
    slices.0.as_chunks_mut().0.iter_mut().for_each(super::dsp::forward_row);
    slices.0
}

/// A reader that counts the answers to one table's questions.
struct Tally<'s, 'a> {
    reader: Reader<'s, 'a>,
    table: usize,
    counts: &'s mut Counts,
}

impl Coder for Tally<'_, '_> {
    const DECODES: bool = true;

    fn bit(&mut self, chance_of_no: &u8, value: bool) -> bool {
        let value = self.reader.bit(chance_of_no, value);
        let index = core::ptr::from_ref(chance_of_no).addr().wrapping_sub(self.table);
        if let Some(counts) = self.counts.get_mut(index) {
            counts[usize::from(value)] += 1;
        }
        value
    }

    fn even_bit(&mut self, value: bool) -> bool {
        self.reader.even_bit(value)
    }
}

impl Model<'_> {
    /// Adds the decisions that a stream of tiles makes with the model's first table to `counts`.
    pub fn tally(
        &self,
        stream: &[u8],
        scratch: &mut [u8],
        counts: &mut Counts,
    ) -> Result<(), Error> {
        let (size, quality, payload) = self.open(stream)?;
        let (job, mut source) = (Job { model: self, size, quality }, Source::new(payload));
        let table = self.table.as_ptr().addr();
        let mut tally = Tally { reader: Reader::new(&mut source), table, counts };
        let (mut band, mut head) = (job.band_after(None), Head::PLAIN);
        scratch.fill(0);
        while let Some(this) = band {
            job.code_head(&mut tally, &this, &mut head);
            let mut coder = job.tile_coder(head.predicted, scratch);
            for row in this.rows.clone() {
                coder.start_row();
                for slot in 0..size.columns() * size.planes() {
                    let place =
                        job.place(head.predicted, slot / size.planes(), row, slot % size.planes());
                    coder.code(&mut tally, place, &mut { Levels::NONE }, |_| 0);
                }
            }
            band = job.band_after(Some(&this));
        }
        Ok(())
    }

    /// The mean through the filter that the encoder finds for `frame`, plane by plane.
    pub fn filtered_mean(&self, frame: &Frame<'_>, out: &mut [[u8; 64]]) {
        let Some(size) = self.size() else { return };
        let job = Job { model: self, size, quality: super::Quality::MAX };
        let Some(band) = job.band_after(None) else { return };
        let mut features = super::project::Features::ZERO;
        job.features(&band, frame, &mut features);
        let taps = self.filter.taps(&features.filter, None);
        for (index, out) in out.iter_mut().enumerate() {
            let (tile, plane, mut filtered) =
                (index / size.planes(), index % size.planes(), Plane::GREY);
            job.window(tile % size.columns(), tile / size.columns(), plane).filter(
                &taps,
                plane == 0,
                &mut filtered,
            );
            *out = filtered.0;
        }
    }
}
