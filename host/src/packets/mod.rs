//! Pictures as radio packets: making them as a device would, and putting them together again.
//!
//! ```
//! use tpca_host::packets::{self, Missing, Options};
//! use tpca_host::{Model, Rate, samples};
//!
//! let (model, picture) = (Model::built_in(), samples::street().test.remove(0));
//! let mut sent = packets::send(&model, &picture, Rate::default(), Options::new(51))?;
//! sent.packets.remove(3);
//!
//! let received = packets::reassemble(&model, &sent.packets).pictures.remove(0);
//! assert!(!received.is_whole() && received.missing_share() < 0.1);
//! let marked = received.decode(&model, Missing::Mark)?.picture;
//! # assert_eq!(marked.size(), picture.size());
//! # anyhow::Ok(())
//! ```

mod assembly;
mod blocks;
mod erasure;
#[cfg(feature = "full")]
pub mod gateway;
#[cfg(feature = "full")]
mod input;
mod log;
mod reading;
mod received;
mod receiver;
mod segments;
mod send;
mod sorter;

#[cfg(feature = "full")]
pub(crate) use input::Recording;
#[cfg(feature = "full")]
#[doc(hidden)]
pub use input::parse_payload;
#[cfg(feature = "full")]
pub(crate) use log::reassemble_spellings;
pub use log::{Reassembled, reassemble};
pub(crate) use received::Gap;
pub use received::{Arrival, Missing, Received};
pub use receiver::{Delivery, Receiver};
#[cfg(feature = "full")]
pub(crate) use send::rate_for;
pub use send::{Sent, send, split};
#[doc(no_inline)]
pub use tpca::packet::{Options, Repair};
