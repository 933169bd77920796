//! One row of levels.
//!
//! The coder keeps a *cell* for each column: a byte with the column's last level in its low half,
//! and the level above that in its high half. The *hull* runs from the first cell that is not zero
//! to the last. A row is sent as *stretches*, pixel by pixel, between *gaps* of background:
//!
//! ```text
//! cells    . . . . . # # # . # # . . . . . . .
//! row      . . . . # # # . . . # # . . . # . .
//!          ──gap── ────stretch────── gap ─── gap
//! ```
//!
//! A gap takes one decision, and more only if a *mark*, a pixel that is not background, cuts it
//! short. In a stretch, four cells choose each pixel's probabilities by table lookups alone:
//!
//! ```text
//!             N  NE
//!     WW  W   N  NE       cells ──▶ classes ──▶ map ──▶ leaf
//!     WW  W   ·
//! ```
//!
//! Each function codes from an encoder's `samples` or into a decoder's `out`. The other is empty.

use core::ops::Range;

use super::{Palette, PerGap};
use crate::codec::entropy::Coder;
use crate::codec::entropy::range::{Reader, Writer};

/// The kind of the gap to the left of the hull.
const GAP_BEFORE: usize = 0;
/// The kind of the gap that is a whole row, when there is no hull.
const GAP_WHOLE: usize = 2;
/// What is added to either kind for the later gaps of its row, which run to the row's end.
const GAP_AFTER: usize = 1;
/// What stands for W at the mark that ends a gap. No real cell has a level of 15.
const AFTER_GAP: u8 = 15;

// The roles that a cell has, as it passes from right to left of the pixel.
const NE: usize = 3;
const N: usize = 2;
const W: usize = 1;
const WW: usize = 0;

/// A question about a row, with its answer.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "training"), expect(dead_code, reason = "only the trainer reads it"))]
pub enum Answer {
    /// Whether a gap of this kind has a mark.
    Marked(usize, bool),
    /// Whether the mark in a gap of this kind is further than this distance.
    Further(usize, usize, bool),
    /// The level of a pixel with these cells as its WW, W, N and NE.
    Level([u8; 4], u8),
}

/// A coder of rows. The trainer's wants to know what each answer was to.
pub(super) trait RowCoder: Coder {
    #[inline(always)]
    fn observe(&mut self, _: Answer) {}
}

impl RowCoder for Reader<'_, '_> {}
impl RowCoder for Writer<'_, '_> {}

impl Palette<'_> {
    /// Codes a row. Takes the hull of the cells, and returns the next.
    ///
    /// A pixel in a gap is background like the one above it, so neither its cell nor `out` changes.
    #[inline(always)]
    pub(super) fn code_row<C: RowCoder>(
        &self,
        coder: &mut C,
        blank: &PerGap,
        cells: &mut [u8],
        hull: Range<usize>,
        samples: &[u8],
        out: &mut [u8],
    ) -> Range<usize> {
        let width = if C::DECODES { out.len() } else { samples.len() };
        let (mut gap, mut kind) = if hull.is_empty() {
            (0..width, GAP_WHOLE)
        } else {
            (0..hull.start.saturating_sub(1), GAP_BEFORE)
        };
        let mut coded = width..0;
        loop {
            let (start, left) = match self.code_gap(coder, blank, kind, gap.clone(), samples) {
                Some(mark) => (mark, AFTER_GAP),
                None if kind == GAP_BEFORE => (gap.end, 0),
                None => break,
            };
            let end = self.code_stretch(coder, cells, start..hull.end, left, samples, out);
            (coded, gap, kind) = (coded.start.min(start)..end, end..width, kind | GAP_AFTER);
        }
        while !coded.is_empty() && cells.get(coded.end - 1) == Some(&0) {
            coded.end -= 1;
        }
        while !coded.is_empty() && cells.get(coded.start) == Some(&0) {
            coded.start += 1;
        }
        coded
    }

    /// Codes where the first mark in `gap` is, if there is one.
    #[inline(always)]
    fn code_gap(
        &self,
        coder: &mut impl RowCoder,
        blank: &PerGap,
        kind: usize,
        gap: Range<usize>,
        samples: &[u8],
    ) -> Option<usize> {
        let last = gap.len().checked_sub(1)?;
        let mark = samples.get(gap.clone()).and_then(|samples| self.first_mark(samples));
        coder.observe(Answer::Marked(kind, mark.is_some()));
        if !coder.bit(&blank[kind % 4], mark.is_some()) {
            return None;
        }
        // A mark is likeliest close to the hull, so before the hull it is counted from the right.
        let turn = |at: usize| if kind == GAP_BEFORE { last.wrapping_sub(at) } else { at };
        let (wanted, mut distance) = (turn(mark.unwrap_or(0)), 0);
        while distance < last {
            coder.observe(Answer::Further(kind, distance, distance < wanted));
            if !coder.bit(&self.further.get(distance)?[kind % 4], distance < wanted) {
                break;
            }
            distance += 1;
        }
        Some(gap.start + turn(distance))
    }

    /// Most gaps have no mark, so this looks at four samples at a time.
    #[inline(always)]
    fn first_mark(&self, samples: &[u8]) -> Option<usize> {
        let mut rest = samples;
        while let Some((four, after)) = rest.split_first_chunk::<4>()
            && four.iter().fold(0, |any, &grey| any | self.level(grey)) == 0
        {
            rest = after;
        }
        while let [grey, after @ ..] = rest {
            if self.level(*grey) != 0 {
                return Some(samples.len() - rest.len());
            }
            rest = after;
        }
        None
    }

    /// Codes the pixels of `stretch`, and goes on until one leaves a cell of zero. `left` stands
    /// for the cell before the first. Returns where it stopped.
    #[inline(never)]
    fn code_stretch<C: RowCoder>(
        &self,
        coder: &mut C,
        cells: &mut [u8],
        stretch: Range<usize>,
        left: u8,
        samples: &[u8],
        out: &mut [u8],
    ) -> usize {
        let width = if C::DECODES { out.len() } else { samples.len() };
        let Some(cells) = cells.get_mut(..=width) else { return width };
        let classes = |cell: u8| &self.classes[usize::from(cell)];
        // Only `observe` reads these two cells, so firmware does not keep them.
        let mut behind = [0, left];
        let (mut x, mut far_left, mut left) = (stretch.start, classes(0)[WW], classes(left));
        // A copy stays in registers. Within `Coder::copied`, the indices would not be proved.
        let mut copy = *coder;
        while x < width {
            let (up, right) = (cells[x], cells[x + 1]);
            let column = usize::from(far_left) + usize::from(left[W]);
            let row = usize::from(classes(up)[N]) + usize::from(classes(right)[NE]);
            let Some(leaf) = self.leaf(column, row) else { return width };
            let level = copy.symbol(leaf, if C::DECODES { 0 } else { self.level(samples[x]) });
            if C::DECODES {
                out[x] = self.grey(level);
            }
            copy.observe(Answer::Level([behind[0], behind[1], up, right], level as u8));
            let cell = up << 4 | level as u8;
            cells[x] = cell;
            x += 1;
            if x >= stretch.end && cell == 0 {
                break;
            }
            (far_left, left, behind) = (left[WW], classes(cell), [behind[1], cell]);
        }
        *coder = copy;
        x
    }
}
