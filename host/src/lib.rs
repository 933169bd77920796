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
//! | compute the TPCA paper's features, in f64 | [`paper`] |
//!
//! # Stability
//!
//! What these pages show follows semantic versioning, and so do the fields of the JSON that results
//! serialise to. Hidden items serve the `tpca` command and the tests, and may change in any release.
//! So may the text of errors and summaries, and the model that training picks. A struct of options
//! may gain fields, so end it with `..Default::default()`.

#[doc(hidden)]
pub mod cli;
mod distortion;
pub mod eval;
pub mod export;
pub mod files;
mod html;
mod images;
mod layout;
mod model;
pub mod packets;
pub mod paper;
mod picture;
mod reference;
pub mod samples;
pub mod train;
pub mod verify;

pub use distortion::Distortion;
pub use images::Images;
#[doc(hidden)]
pub use model::Kernel;
pub use model::{Decoded, Model, Rate, Trial};
pub use picture::Picture;
/// The kernel, whose types appear here.
pub use tpca;

/// Told what a long job is doing, and how much of that is done, from 0 to 1.
pub type Progress<'a> = &'a (dyn Fn(&str, f32) + Sync);
