//! Reading a packet, and turning one picture's packets back into a stream.

use tpca::packet::MAX_BYTES;
use tpca::packet::receiving::{Address, Tag, content, is_stream};
use tpca::{Size, stream};

use super::blocks::Blocks;
use super::received::{Gap, Received, check_pixels};
use super::segments;
use crate::model::with_room;
use crate::{Error, Model, Result};

/// All that it takes of a model to sort its packets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Key {
    fingerprint: u32,
    any_size: bool,
    can_remember: bool,
}

/// A packet that may be sound.
pub(super) enum Packet<'a> {
    /// A whole stream, whose checksum agrees or depends on remembered pictures.
    Stream(&'a [u8]),
    /// Part of a picture. If it is damaged, it is the only part with its tag.
    Part(Tag, Address, &'a [u8]),
}

impl Key {
    pub fn of(model: &Model) -> Self {
        let can_remember = model.can_remember();
        Self { fingerprint: model.fingerprint(), any_size: model.size().is_none(), can_remember }
    }

    pub fn open(self, packet: &[u8]) -> Option<Packet<'_>> {
        if packet.len() > MAX_BYTES {
            return None;
        }
        if is_stream(packet, self.any_size) {
            let (content, &check) = packet.split_last_chunk()?;
            let agrees = stream::checksum(self.fingerprint, content) == check;
            let needs_memory = self.can_remember && stream::uses_memory(packet);
            return (agrees || needs_memory).then_some(Packet::Stream(packet));
        }
        let (tag, rest) = Tag::unseal(self.fingerprint, packet)?;
        let (address, bytes) = Address::parse(rest)?;
        address.can_hold(bytes.len()).then_some(Packet::Part(tag, address, bytes))
    }
}

/// The packets of one tag.
#[derive(Debug)]
pub(super) struct Assembly {
    pub tag: Tag,
    /// How many of them had something new.
    pub packets: usize,
    blocks: Blocks,
    /// Whether two of them disagree, so that they cannot all be of one picture.
    pub mixed: bool,
}

struct Joined {
    stream: Vec<u8>,
    /// The picture's size, if a head told it.
    size: Option<Size>,
    gaps: Vec<Gap>,
}

impl Assembly {
    pub fn new(tag: Tag) -> Self {
        Self { tag, packets: 0, blocks: Blocks::default(), mixed: false }
    }

    /// Returns whether the packet had anything new.
    pub fn add(&mut self, address: Address, bytes: &[u8]) -> bool {
        let added = self.blocks.add(address, bytes);
        self.mixed |= added.is_err();
        let is_new = added.unwrap_or(false);
        self.packets += usize::from(is_new);
        is_new
    }

    /// Whether no more packets are needed.
    pub fn is_complete(&self) -> bool {
        self.blocks.is_complete()
    }

    pub fn footprint(&self) -> usize {
        self.blocks.footprint
    }

    /// Makes what can be made of the packets. A size over `max_pixels` is refused before it costs
    /// anything.
    pub fn finish(&self, model: &Model, max_pixels: usize) -> Result<Received> {
        let packets = self.packets;
        let fingerprint = model.fingerprint();
        let Joined { stream, size, gaps } = match self.join(model, max_pixels)? {
            Some(joined) => joined,
            None if self.is_complete() => {
                let mut stream = Vec::from_iter(self.blocks.prefixes().flat_map(|p| p.bytes));
                if !stream::uses_memory(&stream) {
                    stream.extend(stream::checksum(fingerprint, &stream));
                }
                Joined { stream, size: None, gaps: Vec::new() }
            }
            None => return Err(Error::TooFewPackets { packets }),
        };
        let counter = if gaps.is_empty() {
            let check = |block_bytes| self.tag.counter(fingerprint, content(&stream), block_bytes);
            let counter = self.blocks.block_bytes().and_then(check);
            Some(counter.ok_or(Error::PictureChecksum { packets })?)
        } else if self.mixed {
            return Err(Error::MixedPackets { packets });
        } else {
            None
        };
        let received = Received::of_stream(model, stream, max_pixels)?;
        let (size, repaired) = (size.unwrap_or(received.size), self.blocks.repaired);
        Ok(Received { size, packets, repaired, counter, gaps, ..received })
    }

    /// The stream, if the blocks hold segments and one of those the head.
    fn join(&self, model: &Model, max_pixels: usize) -> Result<Option<Joined>> {
        let (Ok(codec), mut found) = (model.codec(), segments::find(&self.blocks)) else {
            return Ok(None);
        };
        let Some(preamble) = segments::preamble(&codec, self.tag, &found) else { return Ok(None) };
        check_pixels(model, preamble.size, max_pixels)?;
        let segments = segments::read(&codec, (self.tag, preamble), &mut found);
        let model = segments::model_for(model, preamble)?;
        let codec = model.codec()?;
        let mut scratch = vec![0; codec.scratch_bytes(preamble.size)];
        let joined = with_room(2 * self.footprint(), |out| {
            let mut gaps = Vec::new();
            let mut missing = |tile, predicted| {
                if let Some(tile) = model.picture_tile(tile) {
                    Gap::extend(&mut gaps, tile, predicted);
                }
            };
            let bytes =
                codec.join(preamble, segments.iter().copied(), &mut scratch, out, &mut missing)?;
            let stream = [&out[..bytes], &stream::checksum(codec.seed(), &out[..bytes])].concat();
            Ok(Joined { stream, size: Some(model.picture_size_for(preamble.size)), gaps })
        });
        Ok(joined.ok())
    }
}
