//! The levels of a tile, one plane at a time.
//!
//! 1. Is it coded at all? Only a predicted plane is asked.
//! 2. How many columns and rows of quads do its levels reach?
//! 3. Those levels: see [`quads`].
//! 4. The lowest level, as its difference from what would continue the tiles to the left and above.

use super::table::Table;
use super::{Coder, Scale, buckets, quads};
use crate::codec::Quality;
use crate::codec::quantise::Residual;

/// The bytes that one plane of one column of tiles takes in the scratch.
pub(crate) const ABOVE_BYTES: usize = 4;

/// What a plane tells the one to its right, or the one below; or the sum of two such.
///
/// ```text
/// bits  31–16  15–12  11–8      7–4   3–0
///       edge   known  activity  rows  columns
/// ```
#[derive(Clone, Copy)]
struct Neighbour(u32);

impl Neighbour {
    const UNKNOWN: Self = Self(0);
    const SKIPPED: Self = Self(1 << 12);

    #[inline(always)]
    fn coded(columns: usize, rows: usize) -> Self {
        let activity = 1 + usize::from(columns + rows > 2);
        Self(Self::SKIPPED.0 | (activity << 8 | rows << 4 | columns) as u32)
    }

    #[inline(always)]
    fn with_edge(self, edge: i32) -> Self {
        Self(self.0 | (edge as u32) << 16)
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }

    #[inline(always)]
    fn columns(self) -> usize {
        self.0 as usize & 15
    }

    #[inline(always)]
    fn rows(self) -> usize {
        self.0 as usize >> 4 & 15
    }

    /// 0 if it was not coded, 1 if it had at most one quad, and otherwise 2.
    #[inline(always)]
    fn activity(self) -> usize {
        self.0 as usize >> 8 & 15
    }

    #[inline(always)]
    fn known(self) -> usize {
        self.0 as usize >> 12 & 15
    }

    /// Its mean along the shared edge, in quarters of the lowest level.
    #[inline(always)]
    fn edge(self) -> i32 {
        self.0 as i32 >> 16
    }
}

/// What the tile coder expects of a band.
pub(crate) struct Expected<'a> {
    pub table: &'a Table,
    /// Whether planes can be skipped.
    pub predicted: bool,
    /// How much of the lowest level follows from the neighbours, in sixteenths.
    pub continuity: u8,
    /// The usual size of each plane's residual, in order.
    pub classes: core::slice::Iter<'a, u8>,
    /// That of any plane after those.
    pub class: u8,
}

/// Codes planes in order, and remembers what the next ones depend on.
pub(crate) struct TileCoder<'a> {
    expected: Expected<'a>,
    scale: Scale,
    above: &'a mut [[u8; ABOVE_BYTES]],
    /// The next plane's place in `above`.
    slot: usize,
    /// The last tile's planes. The fourth is never known.
    left: [Neighbour; 4],
    /// A running average of how often luma is coded, to 255.
    busy: u32,
    /// The kind of luma that the class of the plane in hand makes it.
    kind: usize,
}

impl<'a> TileCoder<'a> {
    /// `above` has an entry for each plane of a row of tiles, zero where nothing is known.
    #[inline(always)]
    pub fn new(expected: Expected<'a>, quality: Quality, above: &'a mut [u8]) -> Self {
        let (scale, above) = (Scale::new(quality, 13), above.as_chunks_mut().0);
        let kind = kind_of_luma(scale.of(expected.class));
        Self { kind, expected, scale, above, slot: 0, left: [Neighbour::UNKNOWN; 4], busy: 0 }
    }

    /// Starts a row of tiles.
    #[inline(always)]
    pub fn start_row(&mut self) {
        (self.slot, self.left, self.busy) = (0, [Neighbour::UNKNOWN; 4], 0);
    }

    /// Goes on from the same place, but as if no plane had come before.
    pub fn forget(&mut self) {
        self.above.fill([0; ABOVE_BYTES]);
        (self.left, self.busy) = ([Neighbour::UNKNOWN; 4], 0);
    }

    /// Whether the tile to the left or the one above was coded in the next plane.
    #[inline(always)]
    pub fn is_beside_coded(&self, plane: usize) -> bool {
        let above = self.above.get(self.slot).map_or(0, |&bytes| u32::from_le_bytes(bytes));
        self.left[plane % 4].and(Neighbour(above)).activity() != 0
    }

    /// Codes the next plane, which is number `plane` of its tile.
    #[inline(always)]
    pub fn code(&mut self, coder: &mut impl Coder, plane: usize, residual: &mut Residual) {
        residual.coded = !self.expected.predicted || self.is_coded(coder, plane, residual.coded);
        if residual.coded {
            self.code_levels(coder, plane, residual);
        }
        self.slot += 1;
    }

    /// Step 1.
    #[inline(always)]
    fn is_coded(&mut self, coder: &mut impl Coder, plane: usize, value: bool) -> bool {
        let Some(slot) = self.above.get_mut(self.slot) else { return false };
        let (left, above) = (self.left[plane % 4], Neighbour(u32::from_le_bytes(*slot)));
        let class = *self.expected.classes.next().unwrap_or(&self.expected.class);
        let class = self.scale.of(class).clamp(0, 15) as usize;
        let (chances, busy) = match plane {
            0 => (&self.expected.table.coded[0], self.busy >= 64),
            _ => (&self.expected.table.coded[1], self.left[(plane - 1) % 4].activity() != 0),
        };
        let around = left.and(above).activity().min(3) + 4 * usize::from(busy);
        let coded = coder.bit(&chances[class][around], value);
        if plane == 0 {
            self.busy = self.busy - self.busy / 8 + 31 * u32::from(coded);
        }
        if coded {
            self.kind = kind_of_luma(class as i32);
        } else {
            (self.left[plane % 4], *slot) =
                (Neighbour::SKIPPED, Neighbour::SKIPPED.0.to_le_bytes());
        }
        coded
    }

    /// Steps 2 to 4.
    #[inline(never)]
    fn code_levels<C: Coder>(&mut self, coder: &mut C, plane: usize, residual: &mut Residual) {
        let Some(slot) = self.above.get_mut(self.slot) else { return };
        let (left, above) = (self.left[plane % 4], Neighbour(u32::from_le_bytes(*slot)));
        let (table, both) = (self.expected.table, left.and(above).known() == 2);
        let (chroma, kind) = match plane {
            0 => (0, self.kind % 4),
            1 => (1, 3 + usize::from(self.left[0].columns() > 2)),
            _ => (1, 5 + self.left[1].columns().min(2)),
        };
        // A lone neighbour counts twice.
        let around = Neighbour(left.and(above).0 << (left.and(above).known() % 2));
        let starts = &table.columns[kind][around.columns().min(8)];
        let columns = coder.symbol(starts, residual.columns.into());
        if C::DECODES {
            (residual.columns, residual.rows) = (columns as u8, 0);
        }

        // The means of the first column and of the first row, less the tile's. Those of the last
        // have the same even part, and the odd part with the other sign.
        let (mut rows, mut even, mut odd) = (0, [0; 2], [0; 2]);
        if columns != 0 {
            let starts = &table.rows[4 * chroma + columns - 1][around.rows().min(8)];
            rows = 1 + coder.symbol(starts, usize::from(residual.rows.wrapping_sub(1) % 4));
            if C::DECODES {
                residual.rows = rows as u8;
                [1, 2, 8, 16].into_iter().for_each(|at| residual.levels[at] = 0);
            }
            coder.copied(
                #[inline(always)]
                |coder| quads::code(coder, table, residual),
            );
            let level = |at: usize| match C::DECODES {
                true => i32::from(residual.levels[at]),
                false if at == 2 && columns == 1 || at == 16 && rows == 1 => 0,
                false => residual.level(at),
            };
            (even, odd) = ([5 * level(2), 5 * level(16)], [6 * level(1), 6 * level(8)]);
        }

        let (from_left, from_above) =
            (left.edge() - even[0] - odd[0], above.edge() - even[1] - odd[1]);
        let (sum, spread) = match (left.0, above.0) {
            _ if both => {
                (from_left + from_above, SPREADS[from_left.abs_diff(from_above).min(21) as usize])
            }
            (0, 0) => (0, 3),
            (0, _) => (2 * from_above, 1),
            _ => (2 * from_left, 1),
        };
        let guess = (sum * i32::from(self.expected.continuity) + 64) >> 7;
        let starts = &table.lowest[chroma][(columns + rows + 1) >> 1][usize::from(spread % 4)];
        let wanted = i32::from(residual.levels[0]) - guess;
        let lowest = match coder.number(starts, wanted.unsigned_abs()) {
            0 => guess,
            size => guess + coder.signed(size, wanted),
        } as i16;
        if C::DECODES {
            residual.levels[0] = lowest;
            residual.slices.0[0] = residual.step.value(lowest.into()) as i16;
        }

        let (known, mean) = (Neighbour::coded(columns, rows), 4 * i32::from(lowest));
        self.left[plane % 4] = known.with_edge(mean + even[0] - odd[0]);
        *slot = known.with_edge(mean + even[1] - odd[1]).0.to_le_bytes();
    }
}

static SPREADS: [u8; 22] = buckets(&[2, 7, 21]);

fn kind_of_luma(class: i32) -> usize {
    usize::from(class > 5) + usize::from(class > 9)
}
