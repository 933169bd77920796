//! From a stream to segments: the same levels, coded so that each segment can be decoded alone.
//!
//! ```text
//! segment  [tag  lead  [memory]]  code of: [first tile]  [band's header]  tiles
//! ```
//!
//! A segment's tiles know nothing of those before it. What they all need, the picture's *head*, is
//! sent at least twice: the tag, the stream's lead and, if the picture is one band, its features.
//! If the stream uses remembered pictures, the head also has what it takes to read it without them.

use super::body::Pointer;
use super::wire::{TAG_BYTES, Tag};
use crate::codec::entropy::Coder;
use crate::codec::entropy::range::{Interval, Reader, Sink, Source, Writer};
use crate::codec::grid::Grid;
use crate::codec::quantise::Residual;
use crate::codec::walk::{Band, BandHeader, Job};
use crate::stream::size_bytes;

/// A new segment costs four or five bytes, so among small blocks one begins about this often.
const SEGMENT_BYTES: usize = 64;
/// But it begins within this many, since a loss costs all the rest of a segment.
const SEGMENT_BLOCKS: usize = 6;
/// Copies of the head are at most this many times its size apart.
const HEAD_SPACING: usize = 32;
/// How far a reader looks past the bytes that the writer had put out.
const LOOKAHEAD: usize = 4;

/// Whether a segment holds this band's header. Unless the band is the whole picture, all do.
pub(super) fn repeats<const PARTS: u32>(
    grid: Grid<PARTS>,
    band: &Band<'_>,
    has_head: bool,
) -> bool {
    has_head || band.rows.len() < grid.rows()
}

/// Codes the number of a segment's first tile, in a picture of so many `tiles`.
pub(super) fn code_start(coder: &mut impl Coder, tiles: usize, tile: usize) -> usize {
    coder.even_bits(0, usize::BITS - tiles.leading_zeros(), tile as u32) as usize
}

/// Whether segments are worth their cost. Where a quarter of the stream is the head, a repair
/// packet protects more in fewer bytes than a second head.
pub(super) fn is_worthwhile<const PARTS: u32>(job: &Job<'_, PARTS>, payload: &[u8]) -> bool {
    let Some(band) = job.band_after(None) else { return false };
    let (mut header, count) = (BandHeader::PLAIN, Sink::new(&mut []));
    job.code_header(&mut Reader::new(&Source::new(payload)), &band, &mut header);
    job.code_header(&mut Writer { interval: Interval::WHOLE, sink: &count }, &band, &mut header);
    4 * (TAG_BYTES + LOOKAHEAD + count.len.get()) < payload.len()
}

/// Writes the segments to the start of `out`, and the blocks' pointers backwards from its end.
/// Returns the size of each. If their sum is more than `out` holds, it holds nothing of use.
///
/// `scratch` is two rows of what the tile coder knows of the row above.
pub(super) fn cut<const PARTS: u32>(
    job: &Job<'_, PARTS>,
    (lead, payload): (&[u8], &[u8]),
    tag: Tag,
    block_bytes: usize,
    scratch: &mut [u8],
    out: &mut [u8],
) -> (usize, usize) {
    scratch.fill(0);
    let (stream_above, segment_above) = scratch.split_at_mut(scratch.len() / 2);
    let (source, sink) = (Source::new(payload), Sink::new(out));
    let mut reader = Reader::new(&source);
    let mut writer = Writer { interval: Interval::WHOLE, sink: &sink };
    let mut cutter = Cutter::new(tag, lead, block_bytes, payload.len());
    let (mut header, mut residual) = (BandHeader::PLAIN, Residual::PASSING);

    for band in job.bands() {
        job.code_header(&mut reader, &band, &mut header);
        let mut from = job.walk(&band, &header, stream_above);
        let mut to = job.walk(&band, &header, segment_above);
        for (nth, place) in job.places(&band).enumerate() {
            if nth + band.rows.start == 0 || cutter.is_due(&writer) {
                cutter.begin(job, &mut writer, job.grid.tile_number(place), &band, &mut header);
                to.forget();
            } else if nth == 0 {
                job.code_header(&mut writer, &band, &mut header);
            }
            from.copy_tile(&mut reader, (&mut to, &mut writer), place, &mut residual);
        }
        if band.rows.end == job.grid.rows() && cutter.heads < 2 {
            cutter.add_head(job, &mut writer, &band, &mut header);
        }
    }
    writer.sink.finish(writer.interval);
    cutter.point(&sink, Pointer::NONE);
    (sink.len.get(), cutter.pointers)
}

/// Decides where segments begin, and which hold the head. Places are counted in the body's bytes,
/// without the pointers.
struct Cutter<'a> {
    tag: Tag,
    /// The stream's lead.
    lead: &'a [u8],
    /// The bytes of a block after its pointer.
    each: usize,
    /// Half the stream: the furthest apart that copies of the head are.
    half: usize,
    /// Where the next segment would begin if blocks were no matter.
    ideal: usize,
    /// The start of a block. The next segment begins as soon as it can after this.
    due: usize,
    /// The first block that the last head does not need.
    after_head: usize,
    /// The next segment after this holds the head.
    head_due: usize,
    heads: usize,
    pointers: usize,
}

impl<'a> Cutter<'a> {
    fn new(tag: Tag, lead: &'a [u8], block_bytes: usize, stream_bytes: usize) -> Self {
        let (each, half) = (block_bytes - 1, stream_bytes / 2);
        Self {
            tag,
            lead,
            each,
            half,
            ideal: 0,
            due: 0,
            after_head: 0,
            head_due: 0,
            heads: 0,
            pointers: 0,
        }
    }

    /// The block that holds this place, and the offset in it.
    fn locate(&self, at: usize) -> (usize, usize) {
        (at / self.each.max(1), at % self.each.max(1))
    }

    /// Whether a pointer can point here. A segment never ends with its block: if it did, a
    /// receiver without the next block might take it to go on, and read tiles that are not in it.
    fn can_begin(&self, at: usize) -> bool {
        (1..Pointer::NONE.into()).contains(&self.locate(at).1)
    }

    /// Whether the segment should end before the next tile.
    #[inline(always)]
    fn is_due(&self, writer: &Writer<'_, '_>) -> bool {
        if writer.sink.len.get() + LOOKAHEAD <= self.due {
            return false;
        }
        let end = Sink { out: &[], len: writer.sink.len.clone() };
        end.finish(writer.interval);
        end.len.get() > self.due && self.can_begin(end.len.get())
    }

    /// Ends the segment, and begins one at `tile`.
    #[inline(never)]
    fn begin<const PARTS: u32>(
        &mut self,
        job: &Job<'_, PARTS>,
        writer: &mut Writer<'_, '_>,
        tile: usize,
        band: &Band<'_>,
        header: &mut BandHeader,
    ) {
        writer.sink.finish(core::mem::replace(&mut writer.interval, Interval::WHOLE));
        let start = writer.sink.len.get();
        let (block, offset) = self.locate(start);
        let has_head = start >= self.head_due && block >= self.after_head;
        self.point(writer.sink, Pointer { offset, has_head }.to_byte());
        if has_head {
            let push = |bytes: &[u8]| crate::rolled(bytes).for_each(|&byte| writer.sink.push(byte));
            push(&self.tag.0);
            push(self.lead);
            if let Some(memory) = job.model.remembered().filter(|memory| memory.names.used != 0) {
                let [low, high] = memory.check.to_le_bytes();
                push(&[memory.pictures().len() as u8, low, high]);
                if job.model.lead(memory.size, job.quality).any_size {
                    push(&size_bytes(memory.size));
                }
            }
        }
        if tile != 0 {
            code_start(writer, job.grid.tiles(), tile);
        }
        if repeats(job.grid, band, has_head) {
            job.code_header(writer, band, header);
        }

        let (end, spent) = (writer.sink.len.get(), writer.sink.len.get() - start);
        if has_head {
            self.after_head = self.locate(end + LOOKAHEAD).0 + 1;
            self.head_due = start + self.half.min(HEAD_SPACING * spent);
            self.heads += 1;
        }
        // However large the band's header, it is at most half of a segment that repeats it.
        let least = if repeats(job.grid, band, false) { end + spent } else { end };
        let span = SEGMENT_BYTES.min(SEGMENT_BLOCKS * self.each);
        self.ideal = self.ideal.max(start - offset) + span;
        self.due = self.locate(self.ideal.max(least + self.each)).0 * self.each;
    }

    /// Ends the picture with a segment of no tiles, for a second copy of the head.
    fn add_head<const PARTS: u32>(
        &mut self,
        job: &Job<'_, PARTS>,
        writer: &mut Writer<'_, '_>,
        band: &Band<'_>,
        header: &mut BandHeader,
    ) {
        writer.sink.finish(core::mem::replace(&mut writer.interval, Interval::WHOLE));
        let free = self.after_head.max(self.pointers) * self.each;
        while writer.sink.len.get() < free || !self.can_begin(writer.sink.len.get()) {
            writer.sink.push(0);
        }
        self.head_due = 0;
        self.begin(job, writer, job.grid.tiles(), band, header);
    }

    /// Gives `pointer` to the block that `sink` has reached, unless it has one. Those between get
    /// none.
    fn point(&mut self, sink: &Sink<'_>, pointer: u8) {
        let block = self.locate(sink.len.get()).0;
        while self.pointers <= block {
            if let Some(slot) = sink.out.iter().nth_back(self.pointers) {
                slot.set(if self.pointers == block { pointer } else { Pointer::NONE });
            }
            self.pointers += 1;
        }
    }
}
