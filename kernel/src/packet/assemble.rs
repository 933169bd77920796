//! Putting packets together again on a device, in a buffer of the caller's.

use super::MAX_BYTES;
use super::body::Pointer;
use super::join::Segment;
use super::log::Log;
use super::mend::Shape;
use super::send::content;
use super::wire::{Address, Tag, copied, is_stream};
use crate::stream::{self, CHECK_BYTES};
use crate::{Error, codec, paper};

/// Collects packets until they make a whole stream, for a display or a relay with no heap.
///
/// Packets may come in any order, twice, damaged, or mixed with those of other pictures. Repair
/// packets make up for lost ones. Only `tpca-host` can receive a picture of which part stays
/// missing, or one that uses a camera's memory.
///
/// ```
/// use tpca::codec::{BUILT_IN, Quality};
/// use tpca::packet::{Assembler, Options, Repair};
/// use tpca::{Frame, PixelFormat, Size};
///
/// const SIZE: Size = Size { width: 64, height: 48, colour: false };
/// let mut scratch = [0; BUILT_IN.scratch_bytes(SIZE)];
/// # let pixels: [u8; 64 * 48] = core::array::from_fn(|i| (i % 64 * (i / 64) / 3) as u8);
/// # let frame = Frame::new(PixelFormat::Grey, &pixels, 64, 48)?;
/// # let (mut sent, mut blocks, mut message) = ([0; 1000], [0; 1000], [0; 51]);
/// # let sent = BUILT_IN.encode(frame, Quality::new(20)?, &mut scratch, &mut sent)?;
/// # let options = Options { repair: Repair::Packets(1), ..Options::new(51) };
/// # let mut radio = BUILT_IN.packets(sent, options, &mut scratch, &mut blocks)?;
/// # radio.next(&mut message)?;
/// let (mut buffer, mut out) = ([0; Assembler::buffer_bytes(1000)], [0; 1000]);
/// let mut assembler = Assembler::new(&mut buffer);
/// while let Some(packet) = radio.next(&mut message)? {
///     if let Some(stream) = BUILT_IN.assemble(&mut assembler, packet, &mut scratch, &mut out)? {
///         // Decode it, or pass it on.
/// #       assert_eq!(stream, sent);
/// #       return Ok(());
///     }
/// }
/// # panic!("no picture was whole");
/// # Ok::<(), tpca::Error>(())
/// ```
pub struct Assembler<'a> {
    log: Log<'a>,
    /// The picture that was whole last, whose other packets may still come.
    done: Option<Tag>,
}

/// A segmented body, with its pointers moved out of its blocks.
#[derive(Clone, Copy)]
struct Segmented<'a> {
    tag: Tag,
    pointers: &'a [u8],
    bytes: &'a [u8],
    /// How many of the bytes were in each block.
    each: usize,
}

/// Writes the content of a segmented body, and returns its size.
type Join<'j> = &'j mut dyn FnMut(Segmented<'_>, &mut [u8]) -> Result<usize, Error>;

impl<'a> Assembler<'a> {
    /// A buffer that is enough for pictures whose packets take up to `packet_bytes` together.
    pub const fn buffer_bytes(packet_bytes: usize) -> usize {
        packet_bytes.saturating_mul(3)
    }

    /// An assembler with no packets. When `buffer` is full, other pictures' packets make room for
    /// the newest one's.
    pub fn new(buffer: &'a mut [u8]) -> Self {
        Self { log: Log::new(buffer), done: None }
    }

    #[inline(never)]
    fn push<'o>(
        &mut self,
        (fingerprint, is_sized): (u32, bool),
        packet: &[u8],
        join: Join<'_>,
        out: &'o mut [u8],
    ) -> Result<Option<&'o [u8]>, Error> {
        let copy_of = copied(packet).filter(|(stream, _)| is_stream(stream, is_sized));
        let packet = copy_of.map_or(packet, |(stream, _)| stream);
        if is_stream(packet, is_sized) {
            let (content, &check) = packet.split_last_chunk().ok_or(Error::DamagedPacket)?;
            if stream::uses_memory(packet) {
                return Err(Error::MemoryMissing);
            } else if stream::checksum(fingerprint, content) != check {
                return Err(Error::DamagedPacket);
            }
            self.done = None;
            return seal(fingerprint, copy(content, out), out).map(Some);
        }
        let is_possible = |&(_, part): &(Tag, &[u8])| {
            Address::parse(part).is_some_and(|(address, bytes)| address.can_hold(bytes.len()))
        };
        let unsealed = Tag::unseal(fingerprint, packet).filter(|_| packet.len() <= MAX_BYTES);
        let (tag, part) = unsealed.filter(is_possible).ok_or(Error::DamagedPacket)?;
        if self.done == Some(tag) {
            return Ok(None);
        }
        self.log.add(tag, part)?;
        let Some(shape) = Shape::of(self.log.pieces(tag)) else { return Ok(None) };

        let (pieces, room) = self.log.lend(tag, shape.data * (shape.block_bytes + 1))?;
        let (pointers, body) = room.split_at_mut_checked(shape.data).unwrap_or_default();
        let Some(body) = shape.mend(pieces, body) else { return Ok(None) };
        let len = if let Some(segmented) = Segmented::new(tag, body, shape.block_bytes, pointers) {
            join(segmented, out)
        } else if stream::uses_memory(body) {
            Err(Error::MemoryMissing)
        } else {
            Ok(copy(body, out))
        };
        let stream = len.and_then(|len| seal(fingerprint, len, out)).and_then(|stream| {
            let counter = tag.counter(fingerprint, content(stream), shape.block_bytes);
            counter.map(|_| stream).ok_or(Error::DamagedPacket)
        });
        if !matches!(stream, Err(Error::OutputTooSmall { .. } | Error::ScratchTooSmall { .. })) {
            self.log.remove(tag);
            self.done = stream.is_ok().then_some(tag);
        }
        stream.map(Some)
    }
}

/// Copies as much as fits, and returns the size of all.
fn copy(bytes: &[u8], out: &mut [u8]) -> usize {
    out.iter_mut().zip(bytes).for_each(|(out, &byte)| *out = byte);
    bytes.len()
}

/// Makes a stream of the `len` bytes of content at the start of `out`.
fn seal(fingerprint: u32, len: usize, out: &mut [u8]) -> Result<&[u8], Error> {
    let needed = len.saturating_add(CHECK_BYTES);
    let too_small = Error::OutputTooSmall { len: out.len(), needed };
    let stream = out.get_mut(..needed).ok_or(too_small)?;
    let (content, check) = stream.split_last_chunk_mut().ok_or(too_small)?;
    *check = stream::checksum(fingerprint, content);
    Ok(stream)
}

impl<'a> Segmented<'a> {
    /// `None` if the body is uncut, and then it is unchanged.
    fn new(
        tag: Tag,
        body: &'a mut [u8],
        block_bytes: usize,
        pointers: &'a mut [u8],
    ) -> Option<Self> {
        let block_bytes = block_bytes.max(2);
        let payload = body.chunks(block_bytes).flat_map(|block| block.iter().skip(1));
        let first = Pointer::parse(*body.first()?);
        if first != Some(Pointer { offset: 0, has_head: true }) || !payload.take(3).eq(&tag.0) {
            return None;
        }
        // An empty last block has no pointer.
        pointers.fill(Pointer::NONE);
        let mut len = 0;
        for at in 0..body.len() {
            let byte = *body.get(at)?;
            if at % block_bytes == 0 {
                *pointers.get_mut(at / block_bytes)? = byte;
            } else {
                *body.get_mut(len)? = byte;
                len += 1;
            }
        }
        Some(Self { tag, pointers, bytes: body.get(..len)?, each: block_bytes - 1 })
    }

    /// Each segment's bytes, and whether it has the head.
    fn split(self) -> impl Iterator<Item = (&'a [u8], bool)> + Clone {
        let starts = self.pointers.iter().enumerate().filter_map(move |(block, &pointer)| {
            let Pointer { offset, has_head } = Pointer::parse(pointer)?;
            Some((block * self.each + offset, has_head))
        });
        let ends = starts.clone().skip(1).map(|(start, _)| start).chain([self.bytes.len()]);
        let segments = starts.zip(ends);
        segments.map_while(|((start, has_head), end)| Some((self.bytes.get(start..end)?, has_head)))
    }
}

impl<const PARTS: u32> codec::Model<'_, PARTS> {
    /// Gives `assembler` a packet of this model's. If that makes a picture whole, this writes its
    /// stream to the start of `out` and returns it. A stream that is one packet is returned each time
    /// that it arrives.
    ///
    /// [`Error::DamagedPacket`] can be ignored. If `scratch` or `out` is too small, the packets are
    /// kept, so the call can be made again.
    pub fn assemble<'o>(
        &self,
        assembler: &mut Assembler<'_>,
        packet: &[u8],
        scratch: &mut [u8],
        out: &'o mut [u8],
    ) -> Result<Option<&'o [u8]>, Error> {
        let join = &mut |body: Segmented<'_>, out: &mut [u8]| {
            let (first, _) = body.split().next().unwrap_or_default();
            let (preamble, _) = self.preamble(body.tag, first).ok_or(Error::DamagedPacket)?;
            if preamble.lead.uses_memory() {
                return Err(Error::MemoryMissing);
            }
            let segments = body.split().enumerate().map_while(|(number, (bytes, has_head))| {
                let code = if has_head { self.preamble(body.tag, bytes)?.1 } else { bytes };
                let segment = Segment { low: code, high: code, start: 0, has_head };
                let start = if number == 0 { 0 } else { self.segment_start(preamble, &segment)? };
                Some(Segment { start, ..segment })
            });
            // A tile that is missing all the same makes the tag disagree.
            match self.join(preamble, segments, scratch, out, &mut |_, _| {}) {
                Err(Error::OutputTooSmall { needed, .. }) => Ok(needed),
                joined => joined,
            }
        };
        assembler.push((self.fingerprint(), self.size().is_none()), packet, join, out)
    }
}

impl paper::Model<'_> {
    /// As [`codec::Model::assemble`].
    pub fn assemble<'o>(
        &self,
        assembler: &mut Assembler<'_>,
        packet: &[u8],
        out: &'o mut [u8],
    ) -> Result<Option<&'o [u8]>, Error> {
        assembler.push(
            (self.fingerprint(), false),
            packet,
            &mut |_, _| Err(Error::DamagedPacket),
            out,
        )
    }
}
