//! Splitting a stream into packets, one at a time.

use super::body::{Body, Cursor, Layout, Load, room};
use super::wire::{COPY, COPY_BYTES, NOT_A_STREAM, TAG_BYTES, Tag};
use super::{MAX_BYTES, MIN_BYTES, Options, cut};
use crate::codec::Quality;
use crate::codec::grid::Grid;
use crate::codec::walk::Job;
use crate::stream::{self, CHECK_BYTES};
use crate::{Error, Frame, codec, paper};

/// A picture's packets, made one at a time. A clone sends the rest of them again.
#[derive(Clone, Debug)]
pub struct Packets<'a> {
    origin: Origin,
    stream: &'a [u8],
    options: Options,
    form: Form<'a>,
}

/// What packets need to know of their model.
#[derive(Clone, Copy, Debug)]
struct Origin {
    fingerprint: u32,
    /// What a repair copy adds to a stream: [`COPY_BYTES`], or nothing if copies are not marked.
    copy_bytes: usize,
}

impl Origin {
    /// Whether the stream fits one packet, and so does any copy of it.
    fn is_single(self, stream: &[u8], options: Options) -> bool {
        let more = if options.repair.blocks(1) > 0 { self.copy_bytes } else { 0 };
        stream.len() + more <= room(options.size) + TAG_BYTES
    }
}

#[derive(Clone, Debug)]
enum Form<'a> {
    /// The stream fits one packet. Repair packets are copies of it.
    Single {
        copies: usize,
        sent: usize,
    },
    Blocks {
        tag: Tag,
        layout: Layout,
        body: Body<'a>,
        at: Cursor,
    },
}

/// A stream without its checksum, since the tag takes that one's place in packets. A stream that
/// uses remembered pictures keeps it, because it also tells which they are.
pub fn content(stream: &[u8]) -> &[u8] {
    let dropped = if stream::uses_memory(stream) { 0 } else { CHECK_BYTES };
    stream.get(..stream.len().wrapping_sub(dropped)).unwrap_or_default()
}

/// Whether the stream goes in at most two packets, with no repair asked for. Segments or a repair
/// packet would add half as much again to such a picture.
fn is_brief(stream: &[u8], options: Options) -> bool {
    // Each of the two blocks has a one-byte address, and the last is shorter than the first.
    options.repair.blocks(2) == 0 && content(stream).len() < 2 * (room(options.size) - 1)
}

impl<'a> Packets<'a> {
    /// A checked stream, sent as it is.
    #[inline(never)]
    fn uncut(origin: Origin, stream: &'a [u8], options: Options) -> Result<Self, Error> {
        let form = if origin.is_single(stream, options) {
            Form::Single { copies: 1 + options.repair.blocks(1), sent: 0 }
        } else {
            // Any loss would cost the whole picture, so a longer one always has a repair packet.
            let (bytes, least_repair) = (content(stream), usize::from(!is_brief(stream, options)));
            let layout = Layout::fit(options, bytes.len(), least_repair, &mut |_| bytes.len())?;
            let tag = Tag::new(origin.fingerprint, bytes, layout.block_bytes, options.counter);
            Form::Blocks { tag, layout, body: Body { bytes, pointers: &[] }, at: Cursor::default() }
        };
        Ok(Self { origin, stream, options, form })
    }

    /// The bytes of all the picture's packets, if each is given [`Options::size`].
    pub fn total_bytes(&self) -> usize {
        match &self.form {
            Form::Single { copies, .. } => {
                copies * self.stream.len() + (copies - 1) * self.origin.copy_bytes
            }
            Form::Blocks { layout, .. } => layout.sent_bytes(),
        }
    }

    /// Writes the next packet to the start of `out`, and returns it. `None` follows the last.
    ///
    /// `out` is as long as the radio allows now. If that is under [`MIN_BYTES`], as it can be while
    /// LoRaWAN has MAC answers to send, the packet is empty: send it, which makes room, and the
    /// picture goes on with the next call. After an error, the same packet can be asked for again.
    pub fn next<'o>(&mut self, out: &'o mut [u8]) -> Result<Option<&'o [u8]>, Error> {
        let (size, room) = (out.len(), room(out.len()));
        let is_done = match &self.form {
            Form::Single { copies, sent } => sent >= copies,
            Form::Blocks { layout, at, .. } => at.block >= layout.blocks(),
        };
        if is_done || size < MIN_BYTES {
            return Ok((!is_done).then_some(&[]));
        }
        let options = Options { size, ..self.options };
        if matches!(self.form, Form::Single { .. }) && !self.origin.is_single(self.stream, options)
        {
            *self = Self::uncut(self.origin, self.stream, options)?;
        }
        let mark = self.stream.first().map_or(0, |lead| !lead & NOT_A_STREAM);
        let len = match &mut self.form {
            Form::Single { sent, .. } => {
                let (mut start, mut len) = (0, self.stream.len());
                if *sent > 0
                    && self.origin.copy_bytes > 0
                    && let Some([first, .., last]) = out.get_mut(..len + COPY_BYTES)
                {
                    (*first, *last) = (mark | COPY, options.counter);
                    (start, len) = (1, len + COPY_BYTES);
                }
                out.iter_mut().skip(start).zip(self.stream).for_each(|(out, &byte)| *out = byte);
                *sent += 1;
                len
            }
            Form::Blocks { tag, layout, body, at } => {
                let Load { address, bytes, end } = layout.load(*at, room);
                let start = address.write(mark, out);
                let (sealed, rest) = out.split_at_mut_checked(start + bytes).unwrap_or_default();
                let load = sealed.get_mut(start..).unwrap_or_default();
                for (i, part) in load.chunks_mut(layout.block_bytes.max(1)).enumerate() {
                    body.read(layout, Cursor { block: at.block + i, ..*at }, part);
                }
                if let Some(seal) = rest.first_chunk_mut() {
                    *seal = tag.seal(self.origin.fingerprint, sealed);
                }
                *at = end;
                start + bytes + TAG_BYTES
            }
        };
        Ok(out.get(..len))
    }
}

impl<const PARTS: u32> codec::Model<'_, PARTS> {
    /// Prepares a stream of this model for the radio.
    ///
    /// `scratch` has at least [`Self::scratch_bytes`]. `blocks` holds the picture while it is sent,
    /// and [`Self::packet_bytes`] is always enough for that. If it is too small, the error says
    /// what size would do.
    pub fn packets<'a>(
        &self,
        stream: &'a [u8],
        options: Options,
        scratch: &mut [u8],
        blocks: &'a mut [u8],
    ) -> Result<Packets<'a>, Error> {
        let origin = self.origin();
        let Some((tag, layout, bytes)) = self.lay_out(stream, options, scratch, blocks)? else {
            return Packets::uncut(origin, stream, options);
        };
        let too_small = Error::OutputTooSmall { len: blocks.len(), needed: bytes + layout.data };
        let (bytes, rest) = blocks.split_at_checked(bytes).ok_or(too_small)?;
        let pointers = rest.get(rest.len().wrapping_sub(layout.data)..).ok_or(too_small)?;
        let (body, at) = (Body { bytes, pointers }, Cursor::default());
        Ok(Packets { origin, stream, options, form: Form::Blocks { tag, layout, body, at } })
    }

    /// What [`Packets::total_bytes`] would be, found without room for the blocks.
    pub fn packet_bytes(
        &self,
        stream: &[u8],
        options: Options,
        scratch: &mut [u8],
    ) -> Result<usize, Error> {
        match self.lay_out(stream, options, scratch, &mut [])? {
            Some((_, layout, _)) => Ok(layout.sent_bytes()),
            None => Ok(Packets::uncut(self.origin(), stream, options)?.total_bytes()),
        }
    }

    /// As [`Self::encode_to_fit`], but it is the stream's packets, repair and all, that take no more
    /// than `out.len()` bytes. Blocks of that size are then enough for [`Self::packets`].
    pub fn encode_to_fit_packets<'o>(
        &self,
        frame: Frame<'_>,
        options: Options,
        scratch: &mut [u8],
        out: &'o mut [u8],
    ) -> Result<&'o [u8], Error> {
        let quality = self.quality_to_fit_packets(frame, options, out.len(), scratch, out)?;
        self.encode(frame, quality, scratch, out)
    }

    /// The finest quality whose packets take at most `limit` bytes. Streams are tried in `out`. If
    /// that holds any of them, a refusal names the very limit that would do.
    #[doc(hidden)]
    pub fn quality_to_fit_packets(
        &self,
        frame: Frame<'_>,
        options: Options,
        limit: usize,
        scratch: &mut [u8],
        out: &mut [u8],
    ) -> Result<Quality, Error> {
        // A stream that overflows `out` cannot be measured in packets, so this is a safe guess.
        let each = room(options.size).saturating_sub(6).max(1);
        let ample = |bytes: usize| {
            let data = (2 * bytes / each + 3).min(super::MAX_PACKETS);
            (data + options.repair.blocks(data).max(1)) * options.size.clamp(MIN_BYTES, MAX_BYTES)
        };
        self.finest_quality(limit, |quality| {
            let bytes = self
                .encode(frame, quality, scratch, out)
                .and_then(|stream| self.packet_bytes(stream, options, scratch));
            match bytes {
                Err(Error::OutputTooSmall { needed, .. }) => Ok(ample(needed).max(needed)),
                Err(Error::TooManyPackets { .. }) => Ok(usize::MAX),
                bytes => bytes,
            }
        })
    }

    fn origin(&self) -> Origin {
        let copy_bytes = if self.marks_copies() { COPY_BYTES } else { 0 };
        Origin { fingerprint: self.fingerprint(), copy_bytes }
    }

    /// Cuts a stream into `blocks`, unless it is better sent as it is. The number that is returned
    /// is the size of its segments.
    fn lay_out(
        &self,
        stream: &[u8],
        options: Options,
        scratch: &mut [u8],
        blocks: &mut [u8],
    ) -> Result<Option<(Tag, Layout, usize)>, Error> {
        let (size, quality, payload) = self.open(stream)?;
        let (len, needed) = (scratch.len(), 2 * self.above_bytes(size));
        let scratch = scratch.get_mut(..needed).ok_or(Error::ScratchTooSmall { len, needed })?;
        let job = Job { model: self, grid: Grid(size), quality };
        if self.origin().is_single(stream, options)
            || is_brief(stream, options)
            || self.has_pixels(quality, payload)
            || !cut::is_worthwhile(&job, payload)
        {
            return Ok(None);
        }
        let lead = stream
            .get(..stream.len().wrapping_sub(payload.len() + CHECK_BYTES))
            .unwrap_or_default();
        let (mut tag, mut bytes) = (Tag([0; TAG_BYTES]), 0);
        let layout = Layout::fit(options, payload.len(), 0, &mut |block_bytes| {
            tag = Tag::new(self.fingerprint(), content(stream), block_bytes, options.counter);
            let pointers;
            (bytes, pointers) = cut::cut(&job, (lead, payload), tag, block_bytes, scratch, blocks);
            bytes + pointers
        })?;
        Ok(Some((tag, layout, bytes)))
    }
}

impl paper::Model<'_> {
    /// Prepares a stream of this model for the radio. All of it is features, so it arrives whole
    /// or not at all.
    pub fn packets<'a>(&self, stream: &'a [u8], options: Options) -> Result<Packets<'a>, Error> {
        stream::open(self.fingerprint(), stream)?;
        Packets::uncut(Origin { fingerprint: self.fingerprint(), copy_bytes: 0 }, stream, options)
    }
}
