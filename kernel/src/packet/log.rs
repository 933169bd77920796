//! The packets that an [`Assembler`](super::Assembler) holds, oldest first.
//!
//! ```text
//! entry: size of the part, 2 bytes    tag, 3 bytes    part: a packet without its seal
//! ```

use super::wire::{Address, Tag};
use crate::Error;

const HEAD_BYTES: usize = 5;

/// Some bytes of one block.
pub(super) type Piece<'a> = (Address, &'a [u8]);

pub(super) struct Log<'a> {
    buffer: &'a mut [u8],
    used: usize,
}

/// The tag and the part of the entry that `bytes` begin with.
fn first_entry(bytes: &[u8]) -> Option<(Tag, &[u8])> {
    let (&[low, high, a, b, c], rest) = bytes.split_first_chunk()?;
    Some((Tag([a, b, c]), rest.get(..u16::from_le_bytes([low, high]).into())?))
}

fn parts(mut bytes: &[u8], wanted: Tag) -> impl Iterator<Item = &[u8]> + Clone {
    core::iter::from_fn(move || {
        loop {
            let (tag, part) = first_entry(bytes)?;
            bytes = bytes.get(HEAD_BYTES + part.len()..)?;
            if tag == wanted {
                return Some(part);
            }
        }
    })
}

fn pieces(bytes: &[u8], tag: Tag) -> impl Iterator<Item = Piece<'_>> + Clone {
    parts(bytes, tag).filter_map(Address::parse).flat_map(|(address, bytes)| address.pieces(bytes))
}

impl<'a> Log<'a> {
    pub fn new(buffer: &'a mut [u8]) -> Self {
        Self { buffer, used: 0 }
    }

    fn entries(&self) -> &[u8] {
        self.buffer.get(..self.used).unwrap_or_default()
    }

    pub fn pieces(&self, tag: Tag) -> impl Iterator<Item = Piece<'_>> + Clone {
        pieces(self.entries(), tag)
    }

    /// Adds a packet, unless it is a repeat.
    pub fn add(&mut self, tag: Tag, part: &[u8]) -> Result<(), Error> {
        if parts(self.entries(), tag).all(|known| known != part) {
            let (_, room) = self.lend(tag, HEAD_BYTES + part.len())?;
            let len = (part.len() as u16).to_le_bytes();
            let entry = len.iter().chain(&tag.0).chain(part);
            room.iter_mut().zip(entry).for_each(|(room, &byte)| *room = byte);
            self.used += HEAD_BYTES + part.len();
        }
        Ok(())
    }

    /// A picture's pieces, and `len` free bytes, for which the oldest of the others may be dropped.
    pub fn lend(
        &mut self,
        tag: Tag,
        len: usize,
    ) -> Result<(impl Iterator<Item = Piece<'_>> + Clone, &mut [u8]), Error> {
        let full = Error::AssemblerFull { len: self.buffer.len() };
        let most = self.buffer.len().checked_sub(len).ok_or(full)?;
        if self.used > most {
            self.retain(&|other, used| other == tag || used <= most);
        }
        let (entries, free) = self.buffer.split_at_mut_checked(self.used).ok_or(full)?;
        Ok((pieces(entries, tag), free.get_mut(..len).ok_or(full)?))
    }

    pub fn remove(&mut self, tag: Tag) {
        self.retain(&|other, _| other != tag);
    }

    /// Asks about each entry in turn, with its tag and the bytes that are still in use.
    fn retain(&mut self, keeps: &dyn Fn(Tag, usize) -> bool) {
        let bytes = self.buffer.get_mut(..self.used).unwrap_or_default();
        let (mut from, mut to) = (0, 0);
        while let Some((tag, part)) = bytes.get(from..).and_then(first_entry) {
            let len = HEAD_BYTES + part.len();
            if keeps(tag, self.used) {
                let cells = core::cell::Cell::from_mut(&mut *bytes).as_slice_of_cells();
                let moved = cells.iter().skip(from).take(len);
                cells.iter().skip(to).zip(moved).for_each(|(to, from)| to.set(from.get()));
                to += len;
            } else {
                self.used -= len;
            }
            from += len;
        }
    }
}
