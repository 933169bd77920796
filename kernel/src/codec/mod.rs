//! Compression with a `codec` model.
//!
//! The modules are the stages of the pipeline. Encoding runs down this list, and decoding up it:
//!
//! | stage | job |
//! |---|---|
//! | `extend` | cut the frame into t-scalars: tiles of 8×8, one for each colour plane |
//! | `dsp` | transform each tile into its 64 slices |
//! | `project` | find the frame's features, and predict each tile from them |
//! | `quantise` | turn features and residual into whole levels |
//! | `entropy` | turn levels into bytes |
//!
//! `walk` takes a picture through them in the order of the stream, for both `encode` and `decode`,
//! with what the `model` holds. `pixels` is a separate coder for small, hard-edged pictures.
//!
//! ```
//! use tpca::codec::{BUILT_IN, Quality};
//! use tpca::{Frame, FrameMut, PixelFormat, Size};
//!
//! const SIZE: Size = Size { width: 96, height: 96, colour: false };
//! let mut scratch = [0; BUILT_IN.scratch_bytes(SIZE)];
//! let (mut pixels, mut message) = ([200; 96 * 96], [0; 51]);
//!
//! let frame = Frame::new(PixelFormat::Grey, &pixels, 96, 96)?;
//! let stream = BUILT_IN.encode(frame, Quality::DEFAULT, &mut scratch, &mut message)?;
//!
//! let picture = FrameMut::new(PixelFormat::Grey, &mut pixels, 96, 96)?;
//! BUILT_IN.decode(stream, &mut scratch, picture)?;
//! assert!(pixels.iter().all(|pixel| pixel.abs_diff(200) <= 2));
//! # Ok::<(), tpca::Error>(())
//! ```

mod bound;
mod decode;
pub(crate) mod dsp;
mod encode;
pub(crate) mod entropy;
mod extend;
pub(crate) mod grid;
mod mode;
mod model;
pub mod parts;
mod pixels;
mod project;
mod quality;
pub(crate) mod quantise;
mod remembered;
#[cfg(feature = "training")]
#[doc(hidden)]
pub mod training;
pub(crate) mod walk;

pub use bound::WorstTile;
pub use decode::Report;
#[cfg(feature = "embedded-graphics")]
pub use decode::display::DrawError;
pub use encode::{Fidelity, StripEncoder};
pub use model::{BUILT_IN, BUILT_IN_BYTES, DAY_ONE, DAY_ONE_BYTES, Model, Summary};
pub use project::MAX_FEATURES;
pub use quality::Quality;
#[doc(hidden)]
pub use remembered::{MAX_REMEMBERED, Remembered};

/// The side of a tile, which is also the height of a strip.
pub const TILE: usize = 8;

/// One plane of a tile, row by row.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(8))]
pub(crate) struct Plane(pub [u8; 64]);

/// A tile's planes: luma, and in colour two of chroma.
pub(crate) type Tile = [Plane; 3];

/// The slices of one plane of a tile, or their levels. Index `8 v + u` has vertical frequency `v`
/// and horizontal frequency `u`.
///
/// Slices are 8 times the orthonormal transform, so those of a difference of two planes are within
/// ±16320. Sums of slices wrap. The encoder and the decoder wrap alike, so the picture is right
/// whenever the final sum is in range.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(8))]
pub(crate) struct Slices(pub [i16; 64]);

/// Sets a row of the scratch, which is whole words, to zero.
#[inline(never)]
fn clear(row: &mut [u8]) {
    crate::rolled(row.as_chunks_mut::<4>().0).for_each(|word| *word = [0; _]);
}

/// About 8 log₂ of a number that is not zero: its exponent, and the top three bits after that.
#[inline(always)]
fn log8(number: u32) -> i32 {
    let zeros = (number | 1).leading_zeros();
    (8 * (31 - zeros) + (number << zeros >> 28 & 7)) as i32
}

impl Plane {
    pub const ZERO: Self = Self([0; 64]);
    /// What stands in for the mean where there is none.
    pub const GREY: Self = Self([128; 64]);
}
