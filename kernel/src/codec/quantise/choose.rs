//! Which slices the encoder gives a level: not all those nearer to one than to zero, but those that
//! are worth their bits.

use super::step::size;
use super::{QUADS, Residual, Step};
use crate::codec::dsp;

/// When the encoder spends bits. All are in 256ths of the step.
///
/// A slice's *excess* is how far it is outside the dead zone. The error that a level of one saves,
/// less the price of its bits, is in proportion to that.
pub mod thresholds {
    #[cfg(feature = "training")]
    pub use super::super::step::DEAD_ZONE;

    /// The excess that a quad needs if it would add to the extent.
    pub const OUTLYING_QUAD: u32 = 74;
    /// The excess that a predicted plane needs for each quad with levels.
    pub const EACH_QUAD: u32 = 80;
    /// What it needs beyond that: alone, and beside a tile that was coded.
    pub const PLANE: [u32; 2] = [170, 75];

    /// The bottom rows of slices are dropped while each has a norm under this.
    pub const QUIET_ROW: u32 = 211;
    /// A predicted plane with a norm under this is skipped.
    pub const QUIET_PLANE: u32 = 252;
    /// A plane with no bases is skipped unseen if its differences from the mean sum to less than
    /// this. None of its slices can then be over one step.
    pub const CLOSE: u32 = 1024;
    /// Chroma that is not predicted sends its DC level alone if its differences from its own mean
    /// sum to less than this.
    pub const FLAT: u32 = 2048;
}

/// [`thresholds`] at one step.
#[derive(Clone, Copy)]
pub(crate) struct Quantiser {
    pub step: Step,
    /// The energy of a quiet row, after the transform's first pass.
    pub quiet_row: u32,
    /// The energy of a quiet plane's slices.
    pub quiet_plane: u32,
    /// [`thresholds::CLOSE`] and [`thresholds::FLAT`] in grey levels.
    pub close: u32,
    pub flat: u32,
}

impl Quantiser {
    #[inline(never)]
    pub fn new(step: Step) -> Self {
        let square = |share: u32| step.share(share).pow(2) as u32;
        Self {
            step,
            quiet_row: 2 * square(thresholds::QUIET_ROW),
            quiet_plane: square(thresholds::QUIET_PLANE),
            close: step.share(thresholds::CLOSE) as u32 / 8,
            flat: step.share(thresholds::FLAT) as u32 / 8,
        }
    }
}

impl Residual {
    /// Sets the DC level, the patterns and the extent, from the first `rows` of slices.
    #[inline(always)]
    pub fn choose(&mut self, rows: usize) {
        self.levels[0] = self.step.nearest(self.slices.0[0]);
        (self.columns, self.rows) = (0, 0);
        if rows == 0 {
            return;
        }
        if rows % 2 == 1 {
            self.slices.0.as_chunks_mut::<8>().0[rows % 8] = [0; _];
        }
        dsp::find_patterns(&self.slices, rows, self.step.dead_zone(), &mut self.patterns);
        self.patterns[0] &= !1;

        // From the highest frequencies down, each quad that would add to the extent has to pay.
        let mut outlying = u32::MAX;
        for v in (0..rows.div_ceil(2)).rev().map(|v| v % 4) {
            let row = |patterns: &[u8; 32]| u32::from_le_bytes(patterns.as_chunks().0[2 * v]);
            while let Some(bit) = (row(&self.patterns) & outlying).checked_ilog2() {
                let (u, quad) = (bit as usize / 8, 8 * v + bit as usize / 8);
                if quad == 0 || self.pays(quad) {
                    (self.columns, self.rows) = (u as u8 + 1, self.rows.max(v as u8 + 1));
                    outlying = !0xff << (8 * u);
                    break;
                }
                self.patterns[quad] = 0;
            }
        }
    }

    /// Whether a quad is worth adding to the extent.
    #[inline(always)]
    fn pays(&self, quad: usize) -> bool {
        let excesses = self.quad(quad).map(|slice| self.step.excess(slice).max(0));
        excesses.iter().sum::<i32>() >= self.step.share(thresholds::OUTLYING_QUAD)
    }

    /// Whether a predicted plane is better off with the levels that were chosen than with none.
    #[inline(never)]
    pub fn is_worth_coding(&self, beside_coded: bool) -> bool {
        // This counts in halves. A slice is on average half a unit larger than its size, and over
        // a plane of noise, at a small step, that adds up.
        let halves = |excess: i32| (2 * excess + 1).max(0);
        let price = |share: u32| self.step.share(2 * share);
        let excess = |slice: i16| halves(self.step.excess(slice));

        // The DC slice has no dead zone, and is not counted with its quad.
        let dc = self.slices.0[0];
        let mut worth = (halves(size(dc)) - price(128)).max(0);
        let mut quad = 8 * usize::from(self.rows);
        while quad != 0 {
            quad = (quad - 1) & QUADS;
            if self.patterns[quad] != 0 {
                worth += self.quad(quad).into_iter().map(excess).sum::<i32>()
                    - price(thresholds::EACH_QUAD);
                worth -= if quad == 0 { excess(dc) } else { 0 };
            }
        }
        worth > price(thresholds::PLANE[usize::from(beside_coded)])
    }
}
