//! The levels of a tile, one plane at a time.
//!
//! 1. Is it coded at all?
//! 2. How many slices, the lowest aside, have a level?
//! 3. Those levels: see [`slices`].
//! 4. The lowest slice, as its difference from what would continue the tiles to the left and above.

use super::slices::{self, Level};
use super::{Coder, Table, buckets, half_octaves, rows};
use crate::codec::Quality;

/// The levels of one plane of a tile.
pub(crate) struct Levels {
    /// If not, all levels are zero and the other fields mean nothing.
    pub coded: bool,
    /// How much of `list` is in use: at most 63.
    pub count: u8,
    /// The level of the lowest slice.
    pub lowest: i16,
    /// The other levels that are not zero, by rank.
    pub list: [Level; 64],
}

impl Levels {
    pub const NONE: Self =
        Self { coded: false, count: 0, lowest: 0, list: [Level { rank: 0, value: 0 }; 64] };

    #[inline(always)]
    pub fn others(&self) -> &[Level] {
        &self.list[..usize::from(self.count % 64)]
    }
}

/// The bytes that one plane of one column of tiles takes in the scratch.
pub(crate) const ABOVE_BYTES: usize = 4;

/// What a tile tells the one to its right, or the one below. It is zero if nothing is known.
#[derive(Clone, Copy)]
struct Neighbour(u32);

impl Neighbour {
    const UNKNOWN: Self = Self(0);
    const SKIPPED: Self = Self(0x80);

    #[inline(always)]
    fn coded(count: u8, lean: i32, edge: i32) -> Self {
        Self(
            Self::SKIPPED.0
                | u32::from(count + 1)
                | u32::from(lean.clamp(-128, 127) as u8) << 8
                | (edge as u32) << 16,
        )
    }

    #[inline(always)]
    fn is_known(self) -> bool {
        self.0 != 0
    }

    /// 0 if it was not coded, else its count plus one.
    #[inline(always)]
    fn activity(self) -> usize {
        self.0 as usize & 0x7f
    }

    #[inline(always)]
    fn lean(self) -> i32 {
        i32::from((self.0 >> 8) as i8)
    }

    /// Its mean along the shared edge, in quarters of the lowest slice's level.
    #[inline(always)]
    fn edge(self) -> i32 {
        self.0 as i32 >> 16
    }
}

static ACTIVITY: [u8; 65] = buckets(&[1, 3, 4, 5, 7, 10, 14, 20, 29, 42, 64]);

/// Codes tiles from left to right and top to bottom, and remembers what the next ones depend on.
pub(crate) struct TileCoder<'a> {
    table: Table<'a>,
    quality: Quality,
    /// How much of the lowest slice is expected from the neighbours, in sixteenths.
    continuity: i32,
    above: &'a mut [[u8; ABOVE_BYTES]],
    /// The last tile of each plane. The fourth is never known.
    left: [Neighbour; 4],
    /// A running average of how often luma is coded, to 255.
    busy: u32,
}

/// Where a plane is, and what the model expects of it.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    /// The column of tiles times the number of planes, plus the plane.
    pub slot: usize,
    pub plane: usize,
    /// The usual size of its residual.
    pub class: u8,
}

impl<'a> TileCoder<'a> {
    /// `above` has an entry for each [`Place::slot`], zero where nothing is known.
    pub fn new(table: Table<'a>, quality: Quality, continuity: u8, above: &'a mut [u8]) -> Self {
        let (above, continuity) = (above.as_chunks_mut().0, i32::from(continuity.min(16)));
        Self { table, quality, continuity, above, left: [Neighbour::UNKNOWN; 4], busy: 0 }
    }

    /// Starts a row of tiles.
    pub fn start_row(&mut self) {
        (self.left, self.busy) = ([Neighbour::UNKNOWN; 4], 0);
    }

    #[inline(always)]
    fn neighbours(&self, place: Place) -> (Neighbour, Neighbour) {
        let above = self.above.get(place.slot).map_or(0, |&bytes| u32::from_le_bytes(bytes));
        (self.left[place.plane % 4], Neighbour(above))
    }

    /// The activity of the plane before this one in the same tile.
    #[inline(always)]
    fn before(&self, place: Place) -> usize {
        self.left[place.plane.wrapping_sub(1) % 4].activity()
    }

    /// Whether the tile to the left or the one above was coded.
    #[inline(always)]
    pub fn is_beside_coded(&self, place: Place) -> bool {
        let (left, above) = self.neighbours(place);
        left.activity() | above.activity() != 0
    }

    /// Codes one plane.
    #[inline(always)]
    pub fn code<C: Coder>(&mut self, coder: &mut C, place: Place, levels: &mut Levels) {
        let (left, above) = self.neighbours(place);
        let class = (half_octaves(place.class, self.quality) + 13).clamp(0, 15) as usize;
        let beside = match (left.activity(), above.activity()) {
            (0, 0) => 0,
            (0, one) | (one, 0) => 1 + usize::from(one > 2),
            _ => 3,
        };
        let (row, busy) = match place.plane {
            0 => (rows::CODED + class, self.busy >= 64),
            _ => (rows::CODED + 16 + class, self.before(place) != 0),
        };
        let coded = coder.bit(&self.table.rows[row][beside + 4 * usize::from(busy)], levels.coded);
        levels.coded = coded;
        if place.plane == 0 {
            self.busy = self.busy - self.busy / 8 + 31 * u32::from(coded);
        }

        let (mut right, mut below) = (Neighbour::SKIPPED, Neighbour::SKIPPED);
        if coded {
            let group =
                if place.plane == 0 { usize::from(class > 5) + usize::from(class > 9) } else { 3 };
            let before = self.before(place) >> if place.plane == 1 { 2 } else { 0 };
            (right, below) = self.code_levels(coder, (left, above), (group, before), levels);
        }
        self.left[place.plane % 4] = right;
        if let Some(slot) = self.above.get_mut(place.slot) {
            *slot = below.0.to_le_bytes();
        }
    }

    /// Steps 2 to 4, for one of three `group`s of luma or for chroma, whose count also depends on
    /// the plane `before` it. Returns what the tiles to the right and below will know.
    #[inline(never)]
    fn code_levels<C: Coder>(
        &self,
        coder: &mut C,
        (left, above): (Neighbour, Neighbour),
        (group, before): (usize, usize),
        levels: &mut Levels,
    ) -> (Neighbour, Neighbour) {
        // A lone neighbour counts twice.
        let lone = u32::from(left.is_known() != above.is_known());
        let activity = ((left.activity() + above.activity()) << lone) + before;
        let row =
            self.table.row(rows::COUNT + 12 * group + usize::from(ACTIVITY[activity.min(64)]));
        let count = coder.number(row, levels.count.into()).min(63) as u8;
        levels.count = count;

        // The means along the four edges, less the tile's own.
        let (mut lean, [mut first_column, mut last_column, mut first_row, mut last_row]) =
            (0, [0; 4]);
        if count != 0 {
            let (start, others) =
                ((left.lean() + above.lean()) >> 3, &mut levels.list[..count.into()]);
            lean = slices::code(coder, self.table.groups, group == 3, start, others) - start;
            let mut low = [0; 9];
            for level in others {
                let Some(slot) = low.get_mut(usize::from(level.rank)) else { break };
                *slot = level.value;
            }
            let edges = |ranks: [usize; 3]| {
                let [a, b, c] = ranks.map(|rank| i32::from(low[rank]));
                (5 * b + 3 * (2 * a + c), 5 * b - 3 * (2 * a + c))
            };
            ((first_column, last_column), (first_row, last_row)) =
                (edges([0, 4, 5]), edges([1, 2, 8]));
        }

        let (from_left, from_above) = (left.edge() - first_column, above.edge() - first_row);
        let (sum, spread) = match (left.is_known(), above.is_known()) {
            (true, true) => (from_left + from_above, from_left.abs_diff(from_above)),
            (true, false) => (2 * from_left, 4),
            (false, true) => (2 * from_above, 4),
            (false, false) => (0, u32::MAX),
        };
        let expected = (sum * self.continuity + 64) >> 7;
        let counts = if group == 3 { 4 } else { COUNTS[usize::from(count.min(13))] };
        let row = rows::LOWEST + usize::from(4 * counts + SPREADS[spread.min(21) as usize]);
        let wanted = i32::from(levels.lowest) - expected;
        levels.lowest = (expected + coder.signed(self.table.row(row), 0, wanted)) as i16;

        let neighbour =
            |edge: i32| Neighbour::coded(count, lean, 4 * i32::from(levels.lowest) + edge);
        (neighbour(last_column), neighbour(last_row))
    }
}

static COUNTS: [u8; 14] = buckets(&[1, 4, 13]);
static SPREADS: [u8; 22] = buckets(&[2, 7, 21]);
