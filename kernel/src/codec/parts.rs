//! The optional stages of the codec, as bits of [`Model`](super::Model)'s `PARTS`.
//!
//! Code for a part whose bit is clear is left out of the firmware.

/// Grey pictures.
pub const GREY: u32 = 1;
/// Colour pictures.
pub const COLOUR: u32 = 2;
/// A mean picture.
pub const MEAN: u32 = 4;
/// Trained bases.
pub const BASES: u32 = 8;
/// A trained filter over the mean.
pub const FILTER: u32 = 16;
/// Tiles of one pixel.
pub const PIXELS: u32 = 32;
/// Smoothing of the tiles' edges in the decoder.
pub const DEBLOCK: u32 = 64;
/// The bounded coder, which models of a fixed camera use. With it, the dead-zone coder that the
/// others use is left out, unless [`DEAD_ZONE`] is set too.
pub const BOUNDED: u32 = 128;
/// Coding against remembered pictures. No model needs it, so add it with `with_parts`.
pub const MEMORY: u32 = 256;
/// The dead-zone coder as well as the bounded one.
pub const DEAD_ZONE: u32 = 512;
/// A view of the sensor: regions, a scale or a range.
pub const VIEW: u32 = 4096;
/// Everything.
pub const ALL: u32 = 255 | MEMORY | DEAD_ZONE | VIEW;

/// Whether firmware with these parts has the dead-zone coder.
pub(crate) const fn links_dead_zone(parts: u32) -> bool {
    parts & BOUNDED == 0 || parts & DEAD_ZONE != 0
}
