//! What prediction leaves of one plane of a tile, between the transform and the entropy coder.

use super::Step;
use crate::codec::Slices;

/// Where the four slices of a *quad*, a square of 2×2, are from its first.
pub const QUAD: [usize; 4] = [0, 1, 8, 9];

/// The quad in column u and row v has the number 8v + u, which is half that of its first slice.
/// These are the bits that such a number can have.
pub(crate) const QUADS: usize = 0o33;

/// A plane's slices, and which of them have levels.
///
/// Most slices have none, so no pass makes all the levels. The entropy coder quantises each slice
/// that it sends, and makes a slice of each level that it reads.
#[repr(C)]
pub(crate) struct Residual {
    pub slices: Slices,
    /// The DC level. A decoder also leaves here those that shape the edges.
    pub levels: [i16; 64],
    /// For each quad in the extent, a bit for each slice that has a level. The DC has no bit.
    pub patterns: [u8; 32],
    /// Where the entropy coder sums the sizes of each quad's levels.
    pub strengths: [u8; 40],
    pub step: Step,
    /// The *extent*: the columns and the rows of quads that have levels. Both are 0, or 1 to 4.
    pub columns: u8,
    pub rows: u8,
    /// If not, all levels are zero, whatever the other fields say.
    pub coded: bool,
}

impl Residual {
    /// No slices and no levels, and as yet no step.
    pub const ZERO: Self = Self {
        slices: Slices([0; _]),
        levels: [0; _],
        patterns: [0; _],
        strengths: [0; _],
        step: Step::ZERO,
        columns: 0,
        rows: 0,
        coded: false,
    };
    /// The same, for levels that are read only to be written again.
    pub const PASSING: Self = Self { step: Step::LOSSLESS, ..Self::ZERO };

    /// The rows and the columns of coefficients outside which only the DC can have a level.
    #[inline(always)]
    pub fn extent(&self) -> [usize; 2] {
        [self.rows, self.columns].map(|quads| if self.coded { 2 * usize::from(quads) } else { 0 })
    }

    /// The slices of one quad.
    #[inline(always)]
    pub(super) fn quad(&self, quad: usize) -> [i16; 4] {
        let slices = &self.slices.0[2 * (quad & QUADS)..];
        QUAD.map(|at| slices[at])
    }

    /// The level of a slice other than the DC, if its quad is in the extent.
    #[inline(always)]
    pub fn level(&self, at: usize) -> i32 {
        let (slice, bit) = (self.slices.0[at], 1 << (at % 2 + at / 8 % 2 * 2));
        if self.patterns[(at / 2) & QUADS] & bit == 0 {
            return 0;
        }
        let size = 1 + self.step.steps(self.step.excess(slice)) as i32;
        if slice < 0 { -size } else { size }
    }
}
