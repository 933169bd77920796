//! From the segments that arrived back to a stream: the reverse of [`cut`](super::cut).

use super::cut::{code_start, repeats};
use super::wire::Tag;
use crate::codec::entropy::Coder;
use crate::codec::entropy::range::{Interval, Reader, Sink, Source, Writer};
use crate::codec::grid::Grid;
use crate::codec::walk::{Band, BandHeader, Job, Levels};
use crate::codec::{MAX_REMEMBERED, Model, Quality};
use crate::stream::{Lead, parse_size};
use crate::{Error, Size};

/// What a head says in plain bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Preamble {
    /// The picture's size.
    pub size: Size,
    /// Its quality.
    pub quality: Quality,
    /// Its stream's lead.
    pub lead: Lead,
    /// How many remembered pictures it uses.
    pub remembered: usize,
    /// What those add to the seed of its checksum.
    pub check: u16,
}

/// The code of one segment, of which the end may be missing.
#[derive(Clone, Copy, Debug)]
pub struct Segment<'a> {
    /// The least that the code can be: its known bytes.
    pub low: &'a [u8],
    /// The most: the same if they are all of it, and otherwise those followed by `0xff`s.
    pub high: &'a [u8],
    /// Its first tile. Only the first segment begins at zero, and it does not say so.
    pub start: usize,
    /// Whether it holds the picture's head.
    pub has_head: bool,
}

/// Reads a code from its two bounds. A decision on which they agree is the one that was sent.
#[derive(Clone, Copy)]
struct Bounded<'s, 'a> {
    readers: [Reader<'s, 'a>; 2],
    certain: bool,
}

impl<'s, 'a> Bounded<'s, 'a> {
    fn new(sources: &'s [Source<'a>; 2]) -> Self {
        Self { readers: sources.each_ref().map(Reader::new), certain: true }
    }

    #[inline(always)]
    fn agree<T: PartialEq>(&mut self, decide: impl FnMut(&mut Reader<'s, 'a>) -> T) -> T {
        let [low, high] = self.readers.each_mut().map(decide);
        self.certain &= low == high;
        low
    }
}

impl Coder for Bounded<'_, '_> {
    const DECODES: bool = true;

    fn bit(&mut self, probability_of_no: &u8, _: bool) -> bool {
        self.agree(|reader| reader.bit(probability_of_no, false))
    }

    fn sign(&mut self, _: bool) -> bool {
        self.agree(|reader| reader.sign(false))
    }

    fn symbol<const N: usize>(&mut self, cumulative: &[u8; N], _: usize) -> usize {
        self.agree(|reader| reader.symbol(cumulative, 0))
    }
}

impl<'a> Segment<'a> {
    fn sources(&self) -> [Source<'a>; 2] {
        [self.low, self.high].map(Source::new)
    }

    /// Reads what comes before the segment's tiles.
    fn enter<const PARTS: u32>(
        &self,
        job: &Job<'_, PARTS>,
        reader: &mut Bounded<'_, '_>,
        band: &Band<'_>,
    ) -> BandHeader {
        let mut header = BandHeader::PLAIN;
        if self.start != 0 {
            code_start(reader, job.grid.tiles(), 0);
        }
        if repeats(job.grid, band, self.has_head) {
            job.code_header(reader, band, &mut header);
        }
        header
    }
}

/// The band's header, from any segment that begins in it. `segments` begin no earlier.
fn find_header<'s, const PARTS: u32>(
    job: &Job<'_, PARTS>,
    segments: impl Iterator<Item = Segment<'s>>,
    band: &Band<'_>,
) -> Option<BandHeader> {
    let end = band.rows.end * job.grid.columns();
    let inside = segments.take_while(|s| s.start < end || end == job.grid.tiles());
    inside.filter(|segment| repeats(job.grid, band, segment.has_head)).find_map(|segment| {
        let sources = segment.sources();
        let mut reader = Bounded::new(&sources);
        let header = segment.enter(job, &mut reader, band);
        reader.certain.then_some(header)
    })
}

#[doc(hidden)]
impl<const PARTS: u32> Model<'_, PARTS> {
    /// Splits a segment that holds the head into its preamble and its code, if it vouches for `tag`.
    pub fn preamble<'b>(&self, tag: Tag, bytes: &'b [u8]) -> Option<(Preamble, &'b [u8])> {
        let (lead, mut code) = Lead::split(bytes.strip_prefix(&tag.0)?, self.can_remember())?;
        let (mut size, mut remembered, mut check) = (lead.size, 0, 0);
        if lead.uses_memory() {
            let (&[count, low, high], rest) = code.split_first_chunk()?;
            (remembered, check, code) = (count.into(), u16::from_le_bytes([low, high]), rest);
            if lead.any_size {
                let (&bytes, rest) = code.split_first_chunk()?;
                (size, code) = (Some(parse_size(bytes)?), rest);
            }
        }
        let (size, quality) = (self.coded_size().xor(size)?, Quality::new(lead.quality).ok()?);
        let is_sound = remembered <= MAX_REMEMBERED && lead.uses_memory() == (remembered > 0);
        is_sound.then_some((Preamble { size, quality, lead, remembered, check }, code))
    }

    /// Reads the first tile of a segment that is not the first.
    pub fn segment_start(&self, preamble: Preamble, segment: &Segment<'_>) -> Option<usize> {
        let tiles = preamble.size.columns() * preamble.size.rows();
        let sources = segment.sources();
        let mut reader = Bounded::new(&sources);
        let start = code_start(&mut reader, tiles, 0);
        (reader.certain && (1..=tiles).contains(&start)).then_some(start)
    }

    /// Writes the stream of these segments, without its checksum, and returns its size.
    ///
    /// They are in order, and one that is whole ends where the next begins. A tile that none of
    /// them gives is written with no levels, and `missing` is given its number and whether its band
    /// is predicted. Without the features of a picture that is one band, nothing can be written.
    ///
    /// The model has as many remembered pictures as the preamble says. What they hold is no matter.
    pub fn join<'s>(
        &self,
        Preamble { size, quality, lead, .. }: Preamble,
        segments: impl Iterator<Item = Segment<'s>> + Clone,
        scratch: &mut [u8],
        out: &mut [u8],
        missing: &mut dyn FnMut(usize, bool),
    ) -> Result<usize, Error> {
        let job = Job { model: self, grid: Grid(size), quality };
        let (len, needed) = (scratch.len(), 2 * self.above_bytes(size));
        let scratch = scratch.get_mut(..needed).ok_or(Error::ScratchTooSmall { len, needed })?;
        scratch.fill(0);
        let (stream_above, segment_above) = scratch.split_at_mut(needed / 2);
        let sink = Sink::new(out);
        lead.bytes().for_each(|byte| sink.push(byte));
        let mut writer = Writer { interval: Interval::WHOLE, sink: &sink };

        let mut segments = segments.peekable();
        let mut sources = [&[][..]; 2].map(Source::new);
        let mut reader = Bounded { certain: false, ..Bounded::new(&sources) };
        let (mut levels, mut predicted) = (Levels::ZERO, job.can_predict());

        for band in job.bands() {
            let (first, mut header) = (band.rows.start * size.columns(), BandHeader::PLAIN);
            reader.certain &= segments.peek().is_none_or(|segment| segment.start != first);
            if reader.certain {
                job.code_header(&mut reader, &band, &mut header);
            }
            if !reader.certain {
                header = match find_header(&job, segments.clone(), &band) {
                    Some(header) => header,
                    // No tile of this strip has arrived either.
                    None if repeats(job.grid, &band, false) => {
                        BandHeader { predicted, ..BandHeader::PLAIN }
                    }
                    None => return Err(Error::DamagedPacket),
                };
            }
            predicted = header.predicted;
            job.code_header(&mut writer, &band, &mut header);

            let mut from = job.walk(&band, &header, segment_above);
            let mut to = job.walk(&band, &header, stream_above);
            for place in job.places(&band) {
                let tile = job.grid.tile_number(place);
                if let Some(segment) = segments.next_if(|segment| segment.start == tile) {
                    sources = segment.sources();
                    reader = Bounded::new(&sources);
                    segment.enter(&job, &mut reader, &band);
                    from.forget();
                }
                _ = from.tile(&mut reader, place, &mut levels);
                if !reader.certain {
                    missing(tile, predicted);
                    levels = Levels::ZERO;
                }
                _ = to.tile(&mut writer, place, &mut levels);
            }
        }
        writer.sink.finish(writer.interval);
        match sink.len.get() {
            needed if needed > sink.out.len() => {
                Err(Error::OutputTooSmall { len: sink.out.len(), needed })
            }
            len => Ok(len),
        }
    }
}
