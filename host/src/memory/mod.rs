//! Cameras that remember the pictures that have arrived: the receiver's side, and a camera on the PC.
//!
//! A receiver keeps one [`Memory`] for each camera and gives it every picture. It saves the memory
//! whenever that has changed, and only then sends the answer as a downlink.
//!
//! ```
//! use tpca_host::memory::{Link, Memory, Sender};
//! use tpca_host::{Model, Picture, Rate};
//!
//! let model = Model::day_one();
//! let picture = Picture::grey(64, 64, (0..4096).map(|i| (i * i % 251) as u8).collect())?;
//! let (mut camera, mut memory) = (Sender::new(&model, 4, Link::LORAWAN), Memory::default());
//!
//! let first = camera.trial(&picture, Rate::default(), 0)?.stream;
//! let reception = memory.receive_stream(&model, &first, 0);
//! let saved = memory.save();
//! camera.answer(&reception.answer.unwrap())?;
//!
//! let second = camera.trial(&picture, Rate::default(), 600)?.stream;
//! assert!(second.len() < first.len() / 10);
//! let decoded = Memory::load(&saved)?.receive_stream(&model, &second, 1).picture?.decoded;
//! # assert_eq!(decoded.picture.size(), picture.size());
//! # Ok::<(), tpca_host::Error>(())
//! ```
//!
//! `docs/format-memory.md` specifies the protocol, and [`tpca::memory`] is the device's side.

mod receive;
mod save;
mod sender;
mod sequence;
mod state;

pub use receive::{Delivered, Memory, Reception};
pub use sender::Sender;
pub use sequence::{Remember, Sequence, decode_all};
#[doc(no_inline)]
pub use tpca::memory::{DEFAULT_PICTURES, Heard, Link, MAX_PICTURES};
#[doc(hidden)]
pub use tpca::stream::uses_memory;
