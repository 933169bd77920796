//! From a stream to segments: the same levels, coded so that each segment can be decoded alone.
//!
//! ```text
//! segment  [tag  lead]  code of: [first tile]  [band's head]  tiles
//! ```
//!
//! A segment's tiles know nothing of those before it. What they all need, the picture's *head*, is
//! sent at least twice: the tag, the stream's lead and, if the picture is one band, its features.

use super::body::Pointer;
use super::wire::{TAG_BYTES, Tag};
use crate::codec::band::{Band, Head, Job};
use crate::codec::entropy::Coder;
use crate::codec::entropy::range::{Interval, Reader, Sink, Source, Writer};
use crate::codec::quantise::Residual;
use crate::stream::Lead;

/// A new segment costs four or five bytes, so among small blocks one begins about this often.
const SEGMENT_BYTES: usize = 64;
/// But it begins within this many, since a loss costs all the rest of a segment.
const SEGMENT_BLOCKS: usize = 6;
/// Copies of the head are at most this many times its size apart.
const HEAD_SPACING: usize = 32;
/// How far a reader looks past the bytes that the writer had put out.
const LOOKAHEAD: usize = 4;

impl<const PARTS: u8> Job<'_, PARTS> {
    pub(super) fn tiles(&self) -> usize {
        self.size.columns() * self.size.rows()
    }

    /// Whether a segment holds this band's head. Unless the band is the whole picture, all do.
    pub(super) fn repeats(&self, band: &Band<'_>, has_head: bool) -> bool {
        has_head || band.rows.len() < self.size.rows()
    }

    /// Codes the number of a segment's first tile.
    pub(super) fn code_start(&self, coder: &mut impl Coder, tile: usize) -> usize {
        coder.even_bits(0, usize::BITS - self.tiles().leading_zeros(), tile as u32) as usize
    }

    /// Whether segments are worth their cost. Tiles of one pixel cannot be cut, and where a quarter
    /// of the stream is the head, a repair packet protects more in fewer bytes than a second head.
    pub(super) fn is_worth_cutting(&self, payload: &[u8]) -> bool {
        let Some(band) = self.band_after(None) else { return false };
        let (mut head, count) = (Head::PLAIN, Sink::new(&mut []));
        self.code_head(&mut Reader::new(&Source::new(payload)), &band, &mut head);
        let mut writer = Writer { interval: Interval::WHOLE, sink: &count };
        self.code_head(&mut writer, &band, &mut head);
        let pixels = head.predicted && self.palette().is_some();
        !pixels && 4 * (TAG_BYTES + LOOKAHEAD + count.len.get()) < payload.len()
    }

    /// Writes the segments to the start of `out`, and the blocks' pointers backwards from its end.
    /// Returns the size of each. If their sum is more than `out` holds, it holds nothing of use.
    ///
    /// `scratch` is two rows of what the tile coder knows of the row above.
    pub(super) fn cut(
        &self,
        payload: &[u8],
        tag: Tag,
        block_bytes: usize,
        scratch: &mut [u8],
        out: &mut [u8],
    ) -> (usize, usize) {
        scratch.fill(0);
        let (plain_above, above) = scratch.split_at_mut(scratch.len() / 2);
        let (source, sink) = (Source::new(payload), Sink::new(out));
        let mut reader = Reader::new(&source);
        let mut writer = Writer { interval: Interval::WHOLE, sink: &sink };
        let mut cutter = Cutter::new(tag, block_bytes, payload.len());

        let (mut next, mut head, mut residual) =
            (self.band_after(None), Head::PLAIN, Residual::PASSING);
        while let Some(band) = next {
            self.code_head(&mut reader, &band, &mut head);
            let mut from = self.tile_coder(&band, head.predicted, plain_above);
            let mut to = self.tile_coder(&band, head.predicted, above);
            for row in band.rows.clone() {
                from.start_row();
                to.start_row();
                for column in 0..self.size.columns() {
                    let tile = row * self.size.columns() + column;
                    if tile == 0 || cutter.is_due(&writer) {
                        cutter.begin(self, &mut writer, tile, &band, &mut head);
                        to.forget();
                    } else if (row, column) == (band.rows.start, 0) {
                        self.code_head(&mut writer, &band, &mut head);
                    }
                    for plane in 0..self.planes() {
                        from.code(&mut reader, head.predicted, plane, &mut residual);
                        to.code(&mut writer, head.predicted, plane, &mut residual);
                    }
                }
            }
            next = self.band_after(Some(&band));
            if next.is_none() && cutter.heads < 2 {
                cutter.add_head(self, &mut writer, &band, &mut head);
            }
        }
        writer.sink.finish(writer.interval);
        cutter.point(&sink, Pointer::NONE);
        (sink.len.get(), cutter.pointers)
    }
}

/// Decides where segments begin, and which hold the head. Places are counted in the body's bytes,
/// without the pointers.
struct Cutter {
    tag: Tag,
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

impl Cutter {
    fn new(tag: Tag, block_bytes: usize, stream_bytes: usize) -> Self {
        let (each, half) = (block_bytes - 1, stream_bytes / 2);
        Self {
            tag,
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
    fn begin<const PARTS: u8>(
        &mut self,
        job: &Job<'_, PARTS>,
        writer: &mut Writer<'_, '_>,
        tile: usize,
        band: &Band<'_>,
        head: &mut Head,
    ) {
        writer.sink.finish(core::mem::replace(&mut writer.interval, Interval::WHOLE));
        let start = writer.sink.len.get();
        let (block, offset) = self.locate(start);
        let has_head = start >= self.head_due && block >= self.after_head;
        self.point(writer.sink, Pointer { offset, has_head }.to_byte());
        if has_head {
            let size = job.model.size().is_none().then_some(job.size);
            let lead = Lead { quality: job.quality.get(), size }.bytes();
            self.tag.0.into_iter().chain(lead).for_each(|byte| writer.sink.push(byte));
        }
        if tile != 0 {
            job.code_start(writer, tile);
        }
        if job.repeats(band, has_head) {
            job.code_head(writer, band, head);
        }

        let (end, spent) = (writer.sink.len.get(), writer.sink.len.get() - start);
        if has_head {
            self.after_head = self.locate(end + LOOKAHEAD).0 + 1;
            self.head_due = start + self.half.min(HEAD_SPACING * spent);
            self.heads += 1;
        }
        // However large the band's head, it is at most half of a segment that repeats it.
        let least = if job.repeats(band, false) { end + spent } else { end };
        let span = SEGMENT_BYTES.min(SEGMENT_BLOCKS * self.each);
        self.ideal = self.ideal.max(start - offset) + span;
        self.due = self.locate(self.ideal.max(least + self.each)).0 * self.each;
    }

    /// Ends the picture with a segment of no tiles, for a second copy of the head.
    fn add_head<const PARTS: u8>(
        &mut self,
        job: &Job<'_, PARTS>,
        writer: &mut Writer<'_, '_>,
        band: &Band<'_>,
        head: &mut Head,
    ) {
        writer.sink.finish(core::mem::replace(&mut writer.interval, Interval::WHOLE));
        let free = self.after_head.max(self.pointers) * self.each;
        while writer.sink.len.get() < free || !self.can_begin(writer.sink.len.get()) {
            writer.sink.push(0);
        }
        self.head_due = 0;
        self.begin(job, writer, job.tiles(), band, head);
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
