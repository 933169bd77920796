//! TPCA as the paper has it, for features and reconstruction. To compress, use [`crate::codec`].
//!
//! TPCA is PCA in which each number is a small array, a *t-scalar*, and products are circular
//! convolutions. An FFT turns them into ordinary products, one for each frequency or *slice*.
//!
//! | stage | from | to |
//! |---|---|---|
//! | [`extend`] | a pixel | its neighbourhood, as a t-scalar |
//! | [`transform`] | a t-scalar | its *spectrum*: the distinct slices y |
//! | [`project`] | the spectra of all pixels | the features Uᴴ(y − m), in each slice |
//! | [`reconstruct`] | the features | the centre entry of U·features + m, for each pixel |
//!
//! A [`Model`] takes a picture through the stages a short run of pixels at a time, so the extended
//! picture is never in RAM. Every size is a `const fn` of the model:
//!
//! ```
//! use tpca::paper::Model;
//! use tpca::{Frame, FrameMut, PixelFormat};
//!
//! const MODEL: Model = match Model::from_bytes(include_bytes!("example.tpcm")) {
//!     Ok(model) => model,
//!     Err(_) => panic!("not a paper model"),
//! };
//! let mut scratch = [0.0; MODEL.scratch_len()];
//! let mut out = [0; MODEL.stream_bytes()];
//!
//! let pixels = [10, 200, 30, 90];
//! let frame = Frame::new(PixelFormat::Grey, &pixels, 2, 2)?;
//! let stream = MODEL.encode(frame, &mut scratch, &mut out)?;
//!
//! let mut decoded = [0; 4];
//! MODEL.decode(stream, &mut scratch, FrameMut::new(PixelFormat::Grey, &mut decoded, 2, 2)?)?;
//! assert_eq!(decoded, pixels);
//! # Ok::<(), tpca::Error>(())
//! ```
//!
//! The arithmetic is `f32` in a fixed order, or exact in integers, so every target gives the same
//! bits.

pub mod extend;
mod model;
mod pipeline;
pub mod project;
pub mod reconstruct;
mod shape;
mod tables;
pub mod transform;

use crate::Error;
pub use model::Model;
pub use shape::{Shape, Slice, UnknownShape};
pub use tables::Precision;

/// The most pixels that go through a stage at once.
pub const MAX_RUN: usize = 128;
/// The stages are quickest when a run is a multiple of this many pixels.
const BLOCK: usize = 16;

/// The first `needed` elements of what a caller passed in.
fn input<T>(values: &[T], needed: usize) -> Result<&[T], Error> {
    values.get(..needed).ok_or(Error::InputTooShort { len: values.len(), needed })
}

/// The first `needed` elements of a caller's buffer.
fn output<T>(buffer: &mut [T], needed: usize) -> Result<&mut [T], Error> {
    let len = buffer.len();
    buffer.get_mut(..needed).ok_or(Error::OutputTooSmall { len, needed })
}

/// `len` values from the start of `values`, and again every `stride` further on: one slice of each
/// spectrum, say. Unlike `chunks`, it neither divides nor panics.
#[inline(always)]
fn strided<T>(mut values: &[T], len: usize, stride: usize) -> impl Iterator<Item = &[T]> {
    core::iter::from_fn(move || {
        let first = values.get(..len)?;
        values = values.get(stride..).unwrap_or_default();
        Some(first)
    })
}
