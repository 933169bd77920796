//! Reads a stream without making its pixels, to count its answers.

use core::cell::Cell;
use core::ptr::from_ref;

use crate::Error;
use crate::codec::Model;
use crate::codec::entropy::modes::MODE_TABLE_BYTES;
use crate::codec::entropy::range::{Reader, Source};
use crate::codec::entropy::table::{CheckedTable, TABLE_BYTES};
use crate::codec::entropy::{Coder, features};
use crate::codec::grid::Grid;
use crate::codec::walk::{BandHeader, Job, Levels};

/// For each byte of a model's tables, how often its question got "no" and "yes", or its symbol was
/// sent. The first table is followed by the plain one, and then by that of the modes.
pub type Counts = [[u32; 2]; 2 * TABLE_BYTES + MODE_TABLE_BYTES];

/// A reader that counts the answers to the tables' questions.
#[derive(Clone, Copy)]
struct Tally<'s, 'a> {
    reader: Reader<'s, 'a>,
    /// The address and the size of each table.
    tables: &'s [(usize, usize); 3],
    counts: &'s [Cell<u32>],
}

impl Tally<'_, '_> {
    fn count(&mut self, entry: &u8, answer: bool) {
        let place = |(nth, &(start, size)): (usize, &(usize, usize))| {
            let offset = from_ref(entry).addr().wrapping_sub(start);
            (offset < size).then(|| nth * TABLE_BYTES + offset)
        };
        let index = self.tables.iter().enumerate().find_map(place);
        if let Some(counts) = index.and_then(|index| self.counts.as_chunks::<2>().0.get(index)) {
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
    /// Adds the answers in a stream's tiles to `counts`.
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
        let address = |table: CheckedTable<'_>| (from_ref(table.get()).addr(), TABLE_BYTES);
        let modes =
            self.bounded().map(|bounded| (from_ref(bounded.table.get()).addr(), MODE_TABLE_BYTES));
        let tables = &[address(self.table), address(self.plain_table), modes.unwrap_or_default()];
        let counts = Cell::from_mut(counts.as_flattened_mut()).as_slice_of_cells();
        let mut tally = Tally { reader: Reader::new(&source), tables, counts };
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
