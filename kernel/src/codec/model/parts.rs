//! The optional stages of the codec, as bits of [`Model`](super::Model)'s `PARTS`.

/// Grey pictures.
pub const GREY: u8 = 1;
/// Colour pictures.
pub const COLOUR: u8 = 2;
/// A mean picture.
pub const MEAN: u8 = 4;
/// Trained bases.
pub const BASES: u8 = 8;
/// Components derived from the mean.
pub const FILTER: u8 = 16;
/// Tiles of one pixel.
pub const PIXELS: u8 = 32;
/// Smoothing of the tiles' edges in the decoder.
pub const DEBLOCK: u8 = 64;
/// Everything.
pub const ALL: u8 = 127;
