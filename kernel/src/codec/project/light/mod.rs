//! The features that follow the light, the sway of the mount and the focus. They need no training.
//!
//! One reference is the *anchor* A. With the others Rₖ, luma is predicted as
//!
//! ```text
//! offset + gain(x, y) · sway(A) + Σ weightₖ · (Rₖ − A)
//! ```
//!
//! Chroma has its own offset and gain, and a *tint*, which is a share of the anchor's luma.

mod estimate;
mod least_squares;
mod lighting;

use super::references::MAX_REFERENCES;
pub(crate) use estimate::Estimator;
pub(crate) use lighting::Lighting;

/// The levels of a band's light. With all at zero, the prediction is the anchor.
#[derive(Clone, Copy)]
pub(crate) struct Light {
    /// Which reference is the anchor.
    pub anchor: u8,
    /// In steps of two grey levels.
    pub offset: i8,
    /// The gain less one, in 64ths.
    pub gain: i8,
    /// How much more gain the right edge has than the middle, and the bottom edge, in 64ths.
    pub slopes: [i8; 2],
    /// Where in the anchor a pixel is found, across and down, in 16ths of a pixel.
    pub shifts: [i8; 2],
    /// The share of a sample that blurs into each neighbour, across and down, in 32nds.
    pub blurs: [i8; 2],
    /// For Co and for Cg: the offset in levels, the gain less luma's in 16ths, and the tint in 64ths.
    pub chroma: [[i8; 3]; 2],
    /// Each reference's weight, in 16ths. The anchor has none.
    pub weights: [i8; MAX_REFERENCES],
    /// Each reference's gain less one, in 32nds, for a tile that is taken from it alone.
    pub gains: [i8; MAX_REFERENCES],
}

impl Light {
    /// How many levels describe the light and the sway of luma.
    pub const FEATURES: usize = 8;

    pub const NEUTRAL: Self = Self {
        anchor: 0,
        offset: 0,
        gain: 0,
        slopes: [0; _],
        shifts: [0; _],
        blurs: [0; _],
        chroma: [[0; _]; _],
        weights: [0; _],
        gains: [0; _],
    };

    /// Whether enough of the references is left to see. With the lens covered, the gain is near zero.
    pub fn shows_scene(&self) -> bool {
        self.gain > -60
    }

    /// Those levels, in the order of the stream.
    pub fn features(&self) -> [i32; Self::FEATURES] {
        let Self { offset, gain, slopes: [a, b], shifts: [c, d], blurs: [e, f], .. } = *self;
        [offset, gain, a, b, c, d, e, f].map(i32::from)
    }
}

/// The whole pixels of a shift, which are at most one.
fn whole_pixels(shift: i8) -> i8 {
    (shift.saturating_add(8) >> 4).clamp(-1, 1)
}
