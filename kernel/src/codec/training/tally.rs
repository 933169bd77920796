//! Reads a stream without making its pixels, to count its answers.

use core::cell::Cell;

use crate::Error;
use crate::codec::Model;
use crate::codec::entropy::range::{Reader, Source};
use crate::codec::entropy::table::TABLE_BYTES;
use crate::codec::entropy::{Coder, features};
use crate::codec::grid::Grid;
use crate::codec::walk::{BandHeader, Job, Levels};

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

    fn bit(&mut self, probability_of_no: &u8, value: bool) -> bool {
        let value = self.reader.bit(probability_of_no, value);
        self.count(probability_of_no, value);
        value
    }

    fn sign(&mut self, value: bool) -> bool {
        self.reader.sign(value)
    }

    fn symbol<const N: usize>(&mut self, cumulative: &[u8; N], value: usize) -> usize {
        let value = self.reader.symbol(cumulative, value);
        self.count(&cumulative[value], true);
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
        let (job, source) = (Job { model: self, grid: Grid(size), quality }, Source::new(payload));
        let table = core::ptr::from_ref(self.table.get()).addr();
        let counts = Cell::from_mut(counts.as_flattened_mut()).as_slice_of_cells();
        let mut tally = Tally { reader: Reader::new(&source), table, counts };
        if self.has_pixels(quality, payload) {
            visit(features::predicted(&mut tally, self.table.get(), true));
            return Ok(());
        }
        let (mut header, mut levels) = (BandHeader::PLAIN, Levels::ZERO);
        scratch.fill(0);
        for band in job.bands() {
            job.code_header(&mut tally, &band, &mut header);
            visit(header.predicted);
            job.walk(&band, &header, scratch).run(&mut tally, job.places(&band), &mut levels);
        }
        Ok(())
    }
}
