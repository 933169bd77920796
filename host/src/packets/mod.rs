//! Pictures as radio packets: making them as a device would, and putting them together again.
//!
//! ```
//! use tpca_host::demo::samples;
//! use tpca_host::model::{Model, Rate};
//! use tpca_host::packets::{self, Missing, Options};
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
pub mod gateway;
mod input;
mod received;
mod segments;
mod send;

pub use assembly::{Reassembled, reassemble};
pub use input::{Capture, parse_payload};
pub use received::{Figures, Missing, Received};
pub use send::{Sent, send, split};
pub use tpca::packet::{Options, Repair};
