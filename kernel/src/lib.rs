//! Image compression for microcontrollers that learns its scene.
//!
//! This is the half that runs on the device. It needs no allocator, cannot panic, and reads its model
//! in place from flash. The `tpca` command, in the crate `tpca-host`, trains a model and exports it
//! as Rust source.
//!
//! | to | use |
//! |---|---|
//! | describe a camera's or a display's buffer | [`Frame`], [`FrameMut`] |
//! | compress and decompress | [`codec::Model`], or [`codec::BUILT_IN`] with no training |
//! | code each picture against those that have arrived | [`memory`] |
//! | know which regions, scale and range a model keeps | [`view`] |
//! | send over a radio that loses messages | [`packet`] |
//! | compute the TPCA paper's features | [`paper`] |
//!
//! The features `embedded-graphics`, `embedded-io`, `embedded-storage` and `defmt` add drawing on a
//! display, checking a board over its serial port, keeping the memory in flash, and logging.
//!
//! # Stability
//!
//! What these pages show follows semantic versioning. Hidden items serve `tpca-host` of the same
//! version, and may change in any release. Models, streams and packets have a version of their own,
//! and decode to the same pixels for as long as it stands. Which stream the encoder picks for a frame
//! may change.

#![no_std]

pub mod codec;
mod error;
mod frame;
#[doc(hidden)]
pub mod header;
#[cfg(feature = "embedded-io")]
pub mod link;
pub mod memory;
pub mod packet;
pub mod paper;
mod size;
#[doc(hidden)]
pub mod stream;
pub mod view;

pub use error::Error;
pub use frame::{Frame, FrameMut, MAX_SIDE, PixelFormat};
#[doc(inline)]
pub use header::Kind;
pub use size::Size;

/// Keeps a loop from being unrolled or turned into a library call, where flash matters more than
/// time. The compiler does neither to a loop whose length and effects are hidden from it.
#[inline(always)]
fn rolled<I: IntoIterator>(items: I) -> impl Iterator<Item = I::Item> {
    core::hint::black_box(items.into_iter()).inspect(|_| core::hint::black_box(()))
}
