//! A camera that remembers the pictures that have arrived, and codes new ones against them.
//!
//! The camera *offers* a picture by a mark in its stream. The receiver stores that picture and
//! answers, and only then does the camera use it. This module does no I/O: you send each
//! stream, and pass every downlink to [`Camera::answer`].
//!
//! All the state is in the caller's [`Storage`], so a [`Camera`] can be made anew after each sleep.
//!
//! `docs/format-memory.md` specifies the protocol.

mod camera;
#[doc(hidden)]
pub mod protocol;
mod schedule;
mod slots;
mod storage;

use crate::{Error, Size};
pub use camera::{Camera, Encoded, Heard, Offer};
pub use schedule::Link;
pub use storage::{BLOCK_BYTES, Flash, Storage};

/// The most pictures that a camera can remember.
pub const MAX_PICTURES: usize = crate::codec::MAX_REMEMBERED;
/// The usual number of pictures to remember. More save little.
pub const DEFAULT_PICTURES: usize = 4;
/// The size of the longest answer.
pub const ANSWER_BYTES: usize = 9;

/// What a camera remembers, and when.
///
/// A camera starts with an empty memory if its storage was written with another model, size, number
/// of pictures or kind of link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Options {
    /// The size at which pictures are coded. It is the model's `coded_size`, if the model has one.
    pub size: Size,
    /// How many pictures to keep, from 1 to [`MAX_PICTURES`].
    pub pictures: usize,
    /// How the camera learns that a picture has arrived.
    pub link: Link,
}

impl Options {
    /// Refuses a size or a number of pictures that is out of range.
    #[doc(hidden)]
    pub fn check(&self) -> Result<(), Error> {
        Size::new(self.size.width.into(), self.size.height.into(), self.size.colour)?;
        let is_allowed = (1..=MAX_PICTURES).contains(&self.pictures);
        if is_allowed { Ok(()) } else { Err(Error::MemoryPictures(self.pictures)) }
    }

    /// The least storage that will do: a slot for each picture, and one for the picture on offer.
    ///
    /// `page_bytes` is the unit in which the flash is erased, or 1 for RAM. Flash lasts longer if
    /// it is given more, since all the slots that fit are used in turn.
    pub const fn storage_bytes(&self, page_bytes: usize) -> usize {
        slots::slot_bytes(self.size, page_bytes).saturating_mul(self.pictures.saturating_add(1))
    }
}
