//! A model together with pictures that both ends remember. [`crate::memory`] decides which they are.

use super::{Model, Quality, TILE, parts};
use crate::stream::{Lead, Names, QUALITY_STEP};
use crate::{Error, Size};

/// The most pictures that a stream can be coded against.
pub const MAX_REMEMBERED: usize = 8;

/// The pictures that a stream is coded against, and what the stream says of them.
#[derive(Clone, Copy)]
pub struct Remembered<'a> {
    pictures: [&'a [u8]; MAX_REMEMBERED],
    count: usize,
    /// The size of each picture, and of the one that is coded.
    pub size: Size,
    /// What the stream's lead says of the memory.
    pub names: Names,
    /// What the stream's checksum is seeded with, beside the model's fingerprint.
    pub check: u16,
}

impl<'a> Remembered<'a> {
    /// `pictures` are newest first, each as [`Model::decode_planes`] gave it.
    pub fn new(
        pictures: impl IntoIterator<Item = &'a [u8]>,
        size: Size,
        names: Names,
        check: u16,
    ) -> Self {
        let mut this = Self { pictures: [&[]; _], count: 0, size, names, check };
        for (slot, picture) in this.pictures.iter_mut().zip(pictures) {
            (*slot, this.count) = (picture, this.count + 1);
        }
        this
    }

    /// The pictures, newest first. There may be none.
    pub fn pictures(&self) -> &[&'a [u8]] {
        self.pictures.get(..self.count).unwrap_or_default()
    }

    /// The bytes of one remembered picture: each plane of each tile.
    pub const fn picture_bytes(size: Size) -> usize {
        (size.columns() * size.rows() * size.planes()).saturating_mul(TILE * TILE)
    }
}

#[doc(hidden)]
impl<'a, const PARTS: u32> Model<'a, PARTS> {
    /// Whether the model can be given remembered pictures.
    pub const fn can_remember(&self) -> bool {
        PARTS & parts::MEMORY != 0 && self.is_bounded()
    }

    /// The model that encodes and decodes against these pictures.
    #[inline(never)]
    pub fn with_remembered(&self, remembered: &'a Remembered<'a>) -> Result<Self, Error> {
        let (size, pictures) = (remembered.size, remembered.pictures());
        let is_sound = pictures.is_empty() == (remembered.names.used == 0)
            && pictures.iter().all(|picture| picture.len() == Remembered::picture_bytes(size));
        if !self.can_remember() {
            return Err(Error::ModelWithoutMemory);
        } else if let Some(expected) = self.size.filter(|&expected| expected != size) {
            return Err(Error::MemorySize { actual: size, expected });
        } else if !is_sound {
            return Err(Error::MemoryMissing);
        }
        Ok(Self { remembered: Some(remembered), ..*self })
    }

    /// What [`Self::with_remembered`] was given. If memory is not linked, the compiler knows that
    /// there is nothing.
    #[inline(always)]
    pub const fn remembered(&self) -> Option<&'a Remembered<'a>> {
        if PARTS & parts::MEMORY != 0 { self.remembered } else { None }
    }

    /// Whether the next picture is the first of a memory, with no mean beside it. Every later one is
    /// predicted from that, so the encoder makes it 3 dB finer, which is repaid within a few pictures.
    #[inline(always)]
    pub(crate) fn founds_memory(&self) -> bool {
        self.mean.is_empty() && self.remembered().is_some_and(|memory| memory.pictures().is_empty())
    }

    /// What the checksum of a stream starts from.
    #[inline(always)]
    pub fn seed(&self) -> u32 {
        self.fingerprint() ^ self.remembered().map_or(0, |remembered| remembered.check.into())
    }

    /// The nearest quality that a stream can state, and that is no coarser.
    #[inline(always)]
    pub(crate) fn stated(&self, quality: Quality) -> Quality {
        let step = if self.remembered().is_some() { QUALITY_STEP } else { 1 };
        Quality(quality.0.div_ceil(step).wrapping_mul(step))
    }

    /// The lead of this model's stream for such a picture.
    #[inline(always)]
    pub fn lead(&self, size: Size, quality: Quality) -> Lead {
        let (any_size, names) = (self.size.is_none(), self.remembered().map(|r| r.names));
        let lead = Lead { quality: quality.get(), any_size, size: None, names };
        Lead { size: (any_size && !lead.uses_memory()).then_some(size), ..lead }
    }
}
