//! The PC's half of `tpca`: it trains models, tries them, and exports them for firmware.
//!
//! ```
//! use tpca_host::{Distortion, Model, Rate, samples, train};
//!
//! let frames = samples::street();
//! let trained = train::train(&frames.train, &train::Options::default(), &|_, _| {})?;
//! let model = Model::new(trained.bytes)?;
//!
//! let stream = model.encode(&frames.test[0], Rate::Psnr(32.0))?;
//! let decoded = model.decode(&stream)?.picture;
//! assert!(Distortion::between(&frames.test[0], &decoded).psnr() >= 32.0);
//! # anyhow::Ok(())
//! ```
//!
//! | to | use |
//! |---|---|
//! | get pictures | [`files`], [`samples`], or [`Picture`] for your own pixels |
//! | learn a scene | [`train`] |
//! | encode and decode, exactly as a device does | [`Model`] |
//! | compare with JPEG and WebP | [`eval`] |
//! | make tables for firmware, and check a device | [`export`], [`verify`] |
//! | send and receive radio packets | [`packets`] |
//! | keep the memory of a camera that learns as it goes | [`memory`] |
//! | compute the TPCA paper's features, in f64 | [`paper`] |
//!
//! # Decoding alone
//!
//! With `default-features = false` the crate has only [`Picture`], [`Model`], [`Distortion`],
//! [`memory`] and [`packets`] without its gateway. That is pure Rust with few dependencies, builds for
//! `wasm32-unknown-unknown`, and fails with an [`Error`] that a program can match on. The default
//! feature, `full`, adds all the rest.
//!
//! # Stability
//!
//! What these pages show follows semantic versioning, and so do the fields of the JSON that results
//! serialise to. Hidden items serve the `tpca` command and the tests, and may change in any release.
//! So may the text of errors and summaries, and the model that training picks. A struct of options
//! may gain fields, so end it with `..Default::default()`.

mod distortion;
mod error;
pub mod memory;
mod model;
pub mod packets;
mod picture;

#[cfg(feature = "full")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "full")]
pub mod eval;
#[cfg(feature = "full")]
pub mod export;
#[cfg(feature = "full")]
pub mod files;
#[cfg(feature = "full")]
mod html;
#[cfg(feature = "full")]
mod images;
#[cfg(feature = "full")]
mod layout;
#[cfg(feature = "full")]
pub mod paper;
#[cfg(feature = "full")]
#[doc(hidden)]
pub mod reference;
#[cfg(feature = "full")]
pub mod samples;
#[cfg(feature = "full")]
pub mod train;
#[cfg(feature = "full")]
pub mod verify;
pub mod view;

pub use distortion::Distortion;
pub use error::{Error, ErrorKind, Result};
#[cfg(feature = "full")]
pub use images::Images;
#[doc(hidden)]
pub use model::Kernel;
pub use model::{Decoded, Model, Rate, Trial};
pub use picture::Picture;
/// The kernel, whose types appear here.
pub use tpca;

/// Told what a long job is doing, and how much of that is done, from 0 to 1.
pub type Progress<'a> = &'a (dyn Fn(&str, f32) + Sync);
