//! From the segments that arrived back to a stream: the reverse of [`cut`](super::cut).

use super::wire::Tag;
use crate::codec::band::{Band, Head, Job};
use crate::codec::entropy::Coder;
use crate::codec::entropy::range::{Interval, Reader, Sink, Source, Writer};
use crate::codec::quantise::Residual;
use crate::codec::{Model, Quality};
use crate::stream::Lead;
use crate::{Error, Size};

/// What a head says in plain bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Preamble {
    /// The picture's size.
    pub size: Size,
    /// Its quality.
    pub quality: Quality,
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

    fn bit(&mut self, chance_of_no: &u8, _: bool) -> bool {
        self.agree(|reader| reader.bit(chance_of_no, false))
    }

    fn sign(&mut self, _: bool) -> bool {
        self.agree(|reader| reader.sign(false))
    }

    fn symbol<const N: usize>(&mut self, starts: &[u8; N], _: usize) -> usize {
        self.agree(|reader| reader.symbol(starts, 0))
    }
}

impl<'a> Segment<'a> {
    fn sources(&self) -> [Source<'a>; 2] {
        [self.low, self.high].map(Source::new)
    }
}

impl<const PARTS: u8> Job<'_, PARTS> {
    /// Reads what comes before a segment's tiles.
    fn enter(&self, reader: &mut Bounded<'_, '_>, segment: &Segment<'_>, band: &Band<'_>) -> Head {
        let mut head = Head::PLAIN;
        if segment.start != 0 {
            self.code_start(reader, 0);
        }
        if self.repeats(band, segment.has_head) {
            self.code_head(reader, band, &mut head);
        }
        head
    }

    /// The band's head, from any segment that begins in it. `segments` begin no earlier.
    fn find_head(&self, segments: &[Segment<'_>], band: &Band<'_>) -> Option<Head> {
        let end = band.rows.end * self.size.columns();
        let inside = segments.iter().take_while(|s| s.start < end || end == self.tiles());
        inside.filter(|segment| self.repeats(band, segment.has_head)).find_map(|segment| {
            let sources = segment.sources();
            let mut reader = Bounded::new(&sources);
            let head = self.enter(&mut reader, segment, band);
            reader.certain.then_some(head)
        })
    }
}

#[doc(hidden)]
impl Model<'_> {
    /// Splits a segment that holds the head into its preamble and its code, if it vouches for `tag`.
    pub fn preamble<'b>(&self, tag: Tag, bytes: &'b [u8]) -> Option<(Preamble, &'b [u8])> {
        let (Lead { quality, size }, code) = Lead::parse(bytes.strip_prefix(&tag.0)?).ok()?;
        let (size, quality) = (self.size().xor(size)?, Quality::new(quality).ok()?);
        Some((Preamble { size, quality }, code))
    }

    /// Reads the first tile of a segment that is not the first.
    pub fn segment_start(&self, preamble: Preamble, segment: &Segment<'_>) -> Option<usize> {
        let job = Job { model: self, size: preamble.size, quality: preamble.quality };
        let sources = segment.sources();
        let mut reader = Bounded::new(&sources);
        let start = job.code_start(&mut reader, 0);
        (reader.certain && (1..=job.tiles()).contains(&start)).then_some(start)
    }

    /// Writes the stream of these segments, without its checksum, and returns its size.
    ///
    /// They are in order, and one that is whole ends where the next begins. A tile that none of
    /// them gives is written with no levels, and `missing` is given its number and whether its band
    /// is predicted. Without the features of a picture that is one band, nothing can be written.
    pub fn join(
        &self,
        Preamble { size, quality }: Preamble,
        mut segments: &[Segment<'_>],
        scratch: &mut [u8],
        out: &mut [u8],
        missing: &mut dyn FnMut(usize, bool),
    ) -> Result<usize, Error> {
        let job = Job { model: self, size, quality };
        let (len, needed) = (scratch.len(), 2 * self.above_bytes(size));
        let scratch = scratch.get_mut(..needed).ok_or(Error::ScratchTooSmall { len, needed })?;
        scratch.fill(0);
        let (plain_above, above) = scratch.split_at_mut(needed / 2);
        let sink = Sink::new(out);
        let lead = Lead { quality: quality.get(), size: self.size().is_none().then_some(size) };
        lead.bytes().for_each(|byte| sink.push(byte));
        let mut writer = Writer { interval: Interval::WHOLE, sink: &sink };

        let mut sources = [&[][..]; 2].map(Source::new);
        let mut reader = Bounded { certain: false, ..Bounded::new(&sources) };
        let mut planes = [Residual::PASSING; 3];
        let (mut next, mut predicted) = (job.band_after(None), job.can_predict());
        while let Some(band) = next {
            let first = band.rows.start * size.columns();
            let mut head = Head::PLAIN;
            reader.certain &= segments.first().is_none_or(|segment| segment.start != first);
            if reader.certain {
                job.code_head(&mut reader, &band, &mut head);
            }
            if !reader.certain {
                head = match job.find_head(segments, &band) {
                    Some(head) => head,
                    // No tile of this strip has arrived either.
                    None if job.repeats(&band, false) => Head { predicted, ..Head::PLAIN },
                    None => return Err(Error::DamagedPacket),
                };
            }
            predicted = head.predicted;
            if predicted && job.palette().is_some() {
                return Err(Error::DamagedPacket);
            }
            job.code_head(&mut writer, &band, &mut head);

            let mut from = job.tile_coder(&band, predicted, above);
            let mut to = job.tile_coder(&band, predicted, plain_above);
            for row in band.rows.clone() {
                from.start_row();
                to.start_row();
                for column in 0..size.columns() {
                    let tile = row * size.columns() + column;
                    if let Some((segment, later)) = segments.split_first()
                        && segment.start == tile
                    {
                        (sources, segments) = (segment.sources(), later);
                        reader = Bounded::new(&sources);
                        job.enter(&mut reader, segment, &band);
                        from.forget();
                    }
                    for (plane, residual) in planes.iter_mut().enumerate().take(job.planes()) {
                        from.code(&mut reader, predicted, plane, residual);
                    }
                    if !reader.certain {
                        missing(tile, predicted);
                        planes = [Residual::PASSING; 3];
                    }
                    for (plane, residual) in planes.iter_mut().enumerate().take(job.planes()) {
                        to.code(&mut writer, predicted, plane, residual);
                    }
                }
            }
            next = job.band_after(Some(&band));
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
