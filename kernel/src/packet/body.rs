//! A picture's blocks, and which of their bytes go in the next packet.
//!
//! The *body* is either the stream as it is, or segments back to back. A segment may run on into
//! the next block, so no packet is part empty. Each block then begins with a [`Pointer`].
//!
//! ```text
//! block 0              block 1               block 2
//! p segment 0 ........ p ... segment 1 ..... p .. segment 2
//! ```

use super::repair::{self, add_scaled, weight};
use super::wire::{Address, Extent, Role, TAG_BYTES};
use super::{MAX_BYTES, MAX_PACKETS, MIN_BYTES, Options};
use crate::Error;

/// For repair, the last block is filled up with this byte and then zeros, which shows where it ends.
pub const PADDING: u8 = 0x80;

/// Where in a block a segment begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pointer {
    /// How many bytes after the pointer belong to the segment before.
    pub offset: usize,
    /// Whether the segment holds the picture's head.
    pub has_head: bool,
}

impl Pointer {
    /// The pointer of a block in which no segment begins. Every offset is less.
    pub(super) const NONE: u8 = 0x7f;
    const HEAD: u8 = 0x80;

    pub(super) fn to_byte(self) -> u8 {
        self.offset as u8 | if self.has_head { Self::HEAD } else { 0 }
    }

    /// Reads a block's first byte.
    #[cfg(feature = "receiving")]
    pub fn parse(byte: u8) -> Option<Self> {
        let (offset, has_head) = (byte & !Self::HEAD, byte & Self::HEAD != 0);
        (offset != Self::NONE).then_some(Self { offset: offset.into(), has_head })
    }
}

/// The number and the size of a picture's blocks.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    /// The [`room`] of the packets that it was made for.
    room: usize,
    pub block_bytes: usize,
    /// Always less than `block_bytes`, to leave room for [`PADDING`].
    pub last_bytes: usize,
    pub data: usize,
    pub repair: usize,
}

/// A byte among the blocks, with those for repair counted after the data.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cursor {
    pub block: usize,
    pub offset: usize,
}

/// What one packet holds.
pub(super) struct Load {
    pub address: Address,
    pub bytes: usize,
    pub end: Cursor,
}

impl Layout {
    /// The largest blocks that fit a packet along with their addresses.
    ///
    /// `body` is given a block's size, and returns the body's with its pointers. That is at least
    /// `fewest`, whatever the size. The last call to it is for the layout that is returned.
    #[inline(never)]
    pub fn fit(
        options: Options,
        fewest: usize,
        least_repair: usize,
        body: &mut dyn FnMut(usize) -> usize,
    ) -> Result<Self, Error> {
        let room = room(options.size);
        let (mut address_bytes, mut bytes, mut measured) = (1, fewest, false);
        loop {
            let block_bytes = room.saturating_sub(address_bytes).max(2);
            let data = bytes / block_bytes + 1;
            if data > MAX_PACKETS {
                return Err(Error::TooManyPackets { limit: MAX_PACKETS });
            }
            let repair = options.repair.blocks(data).max(least_repair);
            let layout = Self { room, block_bytes, last_bytes: bytes % block_bytes, data, repair };
            if layout.address_bytes() > address_bytes {
                (address_bytes, measured) = (address_bytes + 1, false);
            } else if measured {
                return Ok(layout);
            } else {
                (bytes, measured) = (body(block_bytes), true);
            }
        }
    }

    /// The room that addresses need beside a full block. The last block has a byte to spare.
    #[inline(never)]
    fn address_bytes(&self) -> usize {
        let bytes = |block: usize| self.address(block).bytes();
        let full = if self.repair > 0 { self.blocks() - 1 } else { self.data.saturating_sub(2) };
        bytes(full).max(bytes(self.data - 1) - 1)
    }

    pub fn blocks(&self) -> usize {
        self.data + self.repair
    }

    fn address(&self, block: usize) -> Address {
        match block.checked_sub(self.data) {
            Some(block) => Address::whole(Role::Repair(self.data), block),
            None if block + 1 == self.data => Address::whole(Role::Last, block),
            None => Address::whole(Role::Data, block),
        }
    }

    pub fn bytes_in(&self, block: usize) -> usize {
        if block + 1 == self.data { self.last_bytes } else { self.block_bytes }
    }

    /// What follows `at` in a packet with this [`room`]: some of a block, the rest of it, or, if
    /// the radio allows more than it did, several blocks.
    pub fn load(&self, at: Cursor, room: usize) -> Load {
        let Cursor { block, offset } = at;
        let address = Address { offset, ..self.address(block) };
        let bytes = self.bytes_in(block) - offset;
        if address.bytes() + bytes > room {
            let address = Address { extent: Extent::Cut, ..address };
            let bytes = room - address.bytes();
            return Load { address, bytes, end: Cursor { block, offset: offset + bytes } };
        }
        let mut load = Load { address, bytes, end: Cursor { block: block + 1, offset: 0 } };
        let of_its_kind = if block < self.data { self.data } else { self.blocks() };
        while room > self.room && offset == 0 && load.end.block < of_its_kind {
            let (next, extent) = (load.end.block, Extent::Run(self.block_bytes));
            let address = Address { role: self.address(next).role, extent, ..address };
            let bytes = load.bytes + self.bytes_in(next);
            if address.bytes() + bytes > room {
                break;
            }
            load = Load { address, bytes, end: Cursor { block: next + 1, offset: 0 } };
        }
        load
    }

    /// The bytes of all the packets, if the radio allows no more and no less than it did.
    pub fn sent_bytes(&self) -> usize {
        let (mut at, mut sum) = (Cursor::default(), 0);
        while at.block < self.blocks() {
            let Load { address, bytes, end } = self.load(at, self.room);
            (at, sum) = (end, sum + address.bytes() + bytes + TAG_BYTES);
        }
        sum
    }
}

/// The room in a packet of this size for its address and its bytes. It exceeds the longest address.
pub(super) fn room(size: usize) -> usize {
    size.clamp(MIN_BYTES, MAX_BYTES) - TAG_BYTES
}

/// The bytes of the blocks of data.
#[derive(Clone, Copy, Debug)]
pub(super) struct Body<'a> {
    pub bytes: &'a [u8],
    /// Last block first. Empty if the body is the stream as it is.
    pub pointers: &'a [u8],
}

impl Body<'_> {
    /// Writes `out.len()` bytes of one block, which may be for repair, from `at` on.
    pub fn read(&self, layout: &Layout, at: Cursor, out: &mut [u8]) {
        out.fill(0);
        let Some(block) = at.block.checked_sub(layout.data) else {
            return self.add(layout, at, 1, out);
        };
        let groups = repair::groups(layout.data).max(1);
        let (mut member, mut index) = (block % groups, 0);
        while member < layout.data {
            self.add(layout, Cursor { block: member, ..at }, weight(block / groups, index), out);
            (member, index) = (member + groups, index + 1);
        }
    }

    /// Adds `weight` times a padded block of data, from `at` on.
    #[inline(never)]
    fn add(&self, layout: &Layout, at: Cursor, weight: u8, sum: &mut [u8]) {
        let pointer = self.pointers.iter().nth_back(at.block);
        let each = layout.block_bytes - usize::from(pointer.is_some());
        let rest = self.bytes.get(at.block * each..).unwrap_or_default();
        let bytes = pointer.into_iter().chain(rest).chain(&[PADDING]);
        add_scaled(sum, weight, bytes.skip(at.offset).copied());
    }
}
