//! Reads a stream without making its pixels, to count its answers.

use core::cell::Cell;

use crate::Error;
use crate::codec::Model;
use crate::codec::band::{Head, Job};
use crate::codec::entropy::Coder;
use crate::codec::entropy::range::{Reader, Source};
use crate::codec::entropy::table::TABLE_BYTES;
use crate::codec::quantise::Residual;

/// For each byte of a table, how often its question got "no" and "yes", or its symbol was sent.
pub type Counts = [[u32; 2]; TABLE_BYTES];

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

#[doc(hidden)]
impl Model<'_> {
    /// Adds the answers that a stream's tiles give with the model's first table to `counts`.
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
            if head.predicted && job.palette().is_some() {
                break;
            }
            let mut coder = job.tile_coder(&this, head.predicted, scratch);
            for _ in this.rows.clone() {
                coder.start_row();
                for slot in 0..size.columns() * size.planes() {
                    coder.code(&mut tally, head.predicted, slot % size.planes(), &mut residual);
                }
            }
            band = job.band_after(Some(&this));
        }
        Ok(())
    }
}
