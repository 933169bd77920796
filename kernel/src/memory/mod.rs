//! A camera that remembers the pictures that have arrived, and codes new ones against them.
//!
//! The camera *offers* a picture by a mark in its stream. The receiver stores that picture and
//! answers, and only then does the camera use it. This module does no I/O: you send what
//! [`Camera::encode`] returns, and pass every downlink to [`Camera::answer`].
//!
//! All the state is in the caller's [`Storage`], so a [`Camera`] can be made anew after each sleep.
//!
//! ```
//! use tpca::codec::{DAY_ONE, Model, WorstTile, parts};
//! use tpca::memory::{Camera, Link, Options, Storage};
//! use tpca::{Frame, PixelFormat, Size};
//!
//! // An exported `MODEL` goes in the place of `DAY_ONE`.
//! const CAMERA: Model<{ DAY_ONE.parts() | parts::MEMORY }> = DAY_ONE.with_parts();
//! const SIZE: Size = Size { width: 96, height: 96, colour: false };
//! const MEMORY: Options = Options { size: SIZE, pictures: 4, link: Link::LORAWAN };
//! let mut storage = [0; MEMORY.storage_bytes(1)];
//! let (mut scratch, mut out) = ([0; CAMERA.scratch_bytes(SIZE)], [0; 2048]);
//! # let (pixels, seconds, send, listen) = ([200; 96 * 96], 0, |_| (), || None::<&[u8]>);
//!
//! let mut camera = Camera::new(&CAMERA, MEMORY, Storage::ram(&mut storage))?;
//! let frame = Frame::new(PixelFormat::Grey, &pixels, 96, 96)?;
//! let encoded = camera.encode(frame, WorstTile::DEFAULT, seconds, &mut scratch, &mut out)?;
//! send(encoded.stream);
//! if let Some(downlink) = listen() {
//!     camera.answer(downlink)?;
//! }
//! # assert_eq!(encoded.offer, tpca::memory::Offer::Made);
//! # Ok::<(), tpca::Error>(())
//! ```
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
