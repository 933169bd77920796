//! A plane's DC level, as its difference from what would continue the tiles to the left and above.

use super::neighbour::Neighbour;
use super::table::Number;
use super::{Coder, buckets};

/// The slices that shape a plane's edges most: those with one frequency of 1 or 2, and the other 0.
pub(super) const SHAPING: [usize; 4] = [1, 8, 2, 16];

static SPREADS: [u8; 22] = buckets(&[2, 7, 21]);

/// How the means of a plane's first column and first row differ from its own, in quarters of the
/// dc level. Those of the last have the same even part, and the odd part with the other sign.
#[derive(Clone, Copy, Default)]
pub(super) struct Edges {
    odd: [i32; 2],
    even: [i32; 2],
}

impl Edges {
    /// From the level of each slice in [`SHAPING`].
    #[inline(always)]
    pub fn new(level: impl Fn(usize) -> i32) -> Self {
        let [a, b, c, d] = SHAPING;
        Self { odd: [6 * level(a), 6 * level(b)], even: [5 * level(c), 5 * level(d)] }
    }

    /// The means of the last column and of the last row.
    #[inline(always)]
    pub fn last(self, dc: i16) -> [i32; 2] {
        [0, 1].map(|axis| 4 * i32::from(dc) + self.even[axis] - self.odd[axis])
    }

    /// Codes the DC level. `continuity` is how much of it follows from the neighbours, in
    /// sixteenths, and the table in `cumulative` is chosen by how far the two disagree. The neighbours'
    /// edges are in steps that are `finer` times doubled.
    #[inline(always)]
    pub fn code_dc(
        self,
        coder: &mut impl Coder,
        cumulative: &[Number; 4],
        [left, above]: [Neighbour; 2],
        (continuity, finer): (u8, u8),
        value: i16,
    ) -> i16 {
        let from_left = (left.edge() << (finer % 16)) - self.even[0] - self.odd[0];
        let from_above = (above.edge() << (finer % 16)) - self.even[1] - self.odd[1];
        let (sum, spread) = if left.and(above).known() == 2 {
            (from_left + from_above, SPREADS[from_left.abs_diff(from_above).min(21) as usize])
        } else {
            core::hint::cold_path();
            match (left.known(), above.known()) {
                (0, 0) => (0, 3),
                (0, _) => (2 * from_above, 1),
                _ => (2 * from_left, 1),
            }
        };
        let guess = (sum * i32::from(continuity) + 64) >> 7;
        let wanted = i32::from(value) - guess;
        match coder.number(&cumulative[usize::from(spread % 4)], wanted.unsigned_abs()) {
            0 => guess as i16,
            size => (guess + coder.signed(size, wanted)) as i16,
        }
    }
}
