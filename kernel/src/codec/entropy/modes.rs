//! The mode of each tile in the bounded coder.
//!
//! 1. Is the tile *active*, or left as the features predict it?
//! 2. What is its source?
//! 3. Which of its planes have a residual?
//! 4. How much finer is their step?
//!
//! A tile of a band that is not predicted is asked only the last.

use core::mem::offset_of;

use super::Coder;
use super::table::{Number, is_sound};
use crate::codec::Quality;
use crate::codec::mode::{Mode, Source};

/// The probabilities that only the bounded coder has. The fields are in order of width.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct ModeTable {
    /// Whether a tile is active: by its class, how busy the last tiles were, and its neighbours.
    active: [[[u8; 9]; 4]; 16],
    /// Whether a grey tile has a residual: by its kind of source, and how many neighbours have one.
    residual: [[u8; 3]; 2],
    /// Each number of a band's header.
    pub(super) header: [Number; 19],
    /// The number of a reference.
    reference: Number,
    /// How much finer the step is: by whether the band is predicted, and a neighbour's was finer.
    finer: [[Number; 2]; 2],
    /// The source: by whether there are several references, and the kinds to the left and above.
    source: [[[[u8; 5]; 3]; 3]; 2],
    /// The planes of a colour tile: by its kind of source, and the planes of its neighbours.
    planes: [[[u8; 9]; 8]; 3],
}

/// The size of a table of modes.
pub const MODE_TABLE_BYTES: usize = size_of::<ModeTable>();

/// The width of its entries, and where those of that width end.
pub const MODE_TABLE_SHAPE: [(usize, usize); 3] =
    [(1, offset_of!(ModeTable, header)), (5, offset_of!(ModeTable, planes)), (9, MODE_TABLE_BYTES)];

/// The bytes of a table of modes in which every answer has a share.
#[derive(Clone, Copy)]
pub(crate) struct CheckedModeTable<'a>(&'a [u8; MODE_TABLE_BYTES]);

impl<'a> CheckedModeTable<'a> {
    pub const fn new(bytes: &'a [u8]) -> Option<Self> {
        match bytes.as_array() {
            Some(table) if is_sound(bytes, &MODE_TABLE_SHAPE) => Some(Self(table)),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn get(self) -> &'a ModeTable {
        bytemuck::from_bytes(self.0)
    }
}

/// What a tile tells its neighbours. It is zero for one that was skipped, or is not known.
///
/// ```text
/// bits  6       5      4–3             2–0
///       active  finer  kind of source  planes
/// ```
#[derive(Clone, Copy)]
struct Trace(u8);

impl Trace {
    fn of(mode: Mode) -> Self {
        Self(1 << 6 | u8::from(mode.finer != 0) << 5 | (kind(mode.source) as u8) << 3 | mode.planes)
    }

    fn planes(self) -> usize {
        usize::from(self.0 & 7)
    }

    fn kind(self) -> usize {
        usize::from(self.0 >> 3 & 3).min(2)
    }

    fn finer(self) -> usize {
        usize::from(self.0 >> 5 & 1)
    }

    fn active(self) -> usize {
        usize::from(self.0 >> 6 & 1)
    }
}

fn kind(source: Source) -> usize {
    match source {
        Source::Features => 0,
        Source::Flat => 1,
        Source::Reference(_) => 2,
    }
}

/// What the mode coder expects of a band.
pub(crate) struct Expected<'a> {
    pub table: &'a ModeTable,
    pub predicted: bool,
    pub colour: bool,
    /// How many references there are.
    pub references: u8,
    /// The usual size of each tile's residual, in order.
    pub classes: core::slice::Iter<'a, u8>,
    /// That of any tile after those.
    pub class: u8,
    /// The quality whose step the band has.
    pub step: Quality,
}

/// Codes the modes of tiles in order, and remembers what the next ones depend on.
pub(crate) struct ModeCoder<'a> {
    expected: Expected<'a>,
    /// The last trace in each column, and one more that is always zero.
    above: &'a mut [u8],
    left: Trace,
    /// The trace above the one to the left.
    corner: Trace,
    /// A running average of how often tiles are active, to 1,024.
    busy: u16,
    /// The reference that was last a source.
    reference: u8,
}

impl<'a> ModeCoder<'a> {
    /// The bytes of `above` for so many columns, in whole words.
    pub const fn above_bytes(columns: usize) -> usize {
        (columns + 4) & !3
    }

    #[inline(always)]
    pub fn new(expected: Expected<'a>, above: &'a mut [u8]) -> Self {
        Self { expected, above, left: Trace(0), corner: Trace(0), busy: 0, reference: 0 }
    }

    /// Goes on from the same place, but as if no tile had come before.
    pub fn forget(&mut self) {
        self.above.fill(0);
        (self.left, self.corner, self.busy, self.reference) = (Trace(0), Trace(0), 0, 0);
    }

    /// How often the last tiles were active, from 0 to 3.
    #[inline(always)]
    pub fn busy(&self) -> usize {
        [48, 224, 608].into_iter().filter(|&bound| self.busy >= bound).count()
    }

    /// Codes the mode of the next tile, which is in this column.
    #[inline(always)]
    pub fn code(&mut self, coder: &mut impl Coder, column: usize, mode: Mode) -> Mode {
        if column == 0 {
            (self.left, self.corner) = (Trace(0), Trace(0));
        }
        let Some(&[above, next]) = self.above.get(column..).and_then(<[u8]>::first_chunk) else {
            return Mode::SKIP;
        };
        let (above, next) = (Trace(above), Trace(next));
        let active = !self.expected.predicted || {
            let class = *self.expected.classes.next().unwrap_or(&self.expected.class);
            // In quarters of an octave, with the usual bound at 10.
            let class = ((5 * (i32::from(class) + i32::from(self.expected.step.get()) - 56)) >> 4)
                .clamp(0, 15);
            let around =
                3 * (self.left.active() + above.active()) + self.corner.active() + next.active();
            coder.bit(
                &self.expected.table.active[class as usize][self.busy()][around],
                mode != Mode::SKIP,
            )
        };
        let mode = if active {
            coder.copied(|coder| self.code_active(coder, above, mode))
        } else {
            Mode::SKIP
        };
        self.busy = self.busy - self.busy / 16 + 64 * u16::from(active);
        (self.left, self.corner) = (if active { Trace::of(mode) } else { Trace(0) }, above);
        if let Some(slot) = self.above.get_mut(column) {
            *slot = self.left.0;
        }
        mode
    }

    /// Steps 2 to 4.
    #[inline(never)]
    fn code_active(&mut self, coder: &mut impl Coder, above: Trace, mode: Mode) -> Mode {
        let (Expected { table, predicted, colour, .. }, left) = (&self.expected, self.left);
        let (table, predicted, colour) = (*table, *predicted, *colour);
        let source =
            if predicted { self.code_source(coder, above, mode.source) } else { Source::Features };
        let planes = match (predicted, colour, kind(source)) {
            (false, true, _) => 7,
            (true, true, kind) => coder
                .symbol(&table.planes[kind][left.planes() | above.planes()], mode.planes.into())
                as u8,
            (true, false, kind @ 1..) => {
                let around = left.planes() % 2 + above.planes() % 2;
                coder.bit(&table.residual[kind - 1][around], mode.planes != 0).into()
            }
            (_, false, _) => 1,
        };
        let cumulative = &table.finer[usize::from(predicted)][left.finer() | above.finer()];
        let finer =
            if planes == 0 { 0 } else { coder.small(cumulative, mode.finer, Mode::MAX_FINER) };
        Mode { source, planes, finer }
    }

    /// The symbols are the features, flat, the last reference again, and another.
    #[inline(always)]
    fn code_source(&mut self, coder: &mut impl Coder, above: Trace, source: Source) -> Source {
        let Expected { table, references, .. } = self.expected;
        let (symbol, reference) = match source {
            Source::Reference(reference) => {
                (2 + usize::from(reference != self.reference), reference)
            }
            _ => (kind(source), 0),
        };
        let cumulative = &table.source[usize::from(references > 1)][self.left.kind()][above.kind()];
        match coder.symbol(cumulative, symbol) {
            0 => return Source::Features,
            1 => return Source::Flat,
            2 => {}
            _ => {
                let other = reference.wrapping_sub(u8::from(reference > self.reference));
                let other = coder.small(&table.reference, other, references);
                self.reference =
                    (other + u8::from(other >= self.reference)).min(references.saturating_sub(1));
            }
        }
        Source::Reference(self.reference)
    }
}
