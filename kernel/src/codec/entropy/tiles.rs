//! The levels of a tile, one plane at a time.
//!
//! 1. Is it coded at all?
//! 2. How many slices, the lowest aside, have a level?
//! 3. For each slice in zigzag order, until all are found: has it one, how large, and its sign.
//! 4. The lowest slice, as its difference from what would continue the tiles to the left and above.

use super::{Coder, Table, half_octaves, rows};
use crate::codec::{Quality, Slices};

/// The levels of one plane of a tile.
pub(crate) struct Levels {
    /// If not, all levels are zero and the other fields mean nothing.
    pub coded: bool,
    /// How many slices have a level, the lowest aside.
    pub count: u8,
    /// Zero before a tile is decoded into them.
    pub values: Slices,
    /// Which slices those are. Coding the tile fills this in.
    pub places: [u8; 64],
}

impl Levels {
    pub const NONE: Self = Self { coded: false, count: 0, values: Slices::ZERO, places: [0; 64] };
}

/// What a tile tells the one to its right, or the one below. All zeros if nothing is known.
///
/// It is kept in the caller's scratch as `[known, activity, edge: i16]`.
#[derive(Clone, Copy, Default)]
struct Neighbour {
    known: bool,
    /// 0 if it was not coded, else its count plus one.
    activity: u8,
    /// Its mean along the shared edge, in quarters of the lowest slice's level.
    edge: i16,
}

/// The bytes that one plane of one column of tiles takes in the scratch.
pub(crate) const ABOVE_BYTES: usize = 4;

impl Neighbour {
    #[inline(always)]
    fn load([known, activity, low, high]: [u8; ABOVE_BYTES]) -> Self {
        Self { known: known != 0, activity, edge: i16::from_le_bytes([low, high]) }
    }

    #[inline(always)]
    fn store(self) -> [u8; ABOVE_BYTES] {
        let [low, high] = self.edge.to_le_bytes();
        [self.known.into(), self.activity, low, high]
    }
}

/// Each slice in the order that it is sent, with its zone: slices of a zone share probabilities.
const SCAN: [(u8, u8); 63] = {
    let mut scan = [(0, 0); 63];
    let (mut diagonal, mut at) = (1, 0);
    while diagonal < 15 {
        let mut i = 0;
        while i <= diagonal {
            let (u, v) = if diagonal % 2 == 1 { (diagonal - i, i) } else { (i, diagonal - i) };
            if u < 8 && v < 8 {
                // On the first diagonals, the slices of the top row and the left column differ.
                let inner = (u > 0 && v > 0) as u8;
                let zone = match diagonal {
                    1 => 0,
                    2..=4 => 2 * diagonal - 3 + inner,
                    5..=7 => diagonal + 2,
                    8 | 9 => 10,
                    _ => 11,
                };
                scan[at] = (8 * v + u, zone);
                at += 1;
            }
            i += 1;
        }
        diagonal += 1;
    }
    scan
};

/// For each number, how many of `bounds` it has reached.
const fn buckets<const N: usize>(bounds: &[usize]) -> [u8; N] {
    let (mut table, mut n, mut bucket) = ([0; N], 0, 0);
    while n < N {
        if bucket < bounds.len() && n >= bounds[bucket] {
            bucket += 1;
        }
        table[n] = bucket as u8;
        n += 1;
    }
    table
}

const REMAINING: [u8; 64] = buckets(&[2, 3, 5, 8, 13, 22]);
const ACTIVITY: [u8; 128] = buckets(&[1, 3, 4, 5, 7, 10, 14, 20, 29, 42, 64]);
const NEAR: [u8; 256] = buckets(&[1, 2, 3, 4, 6, 10, 18]);

/// Codes tiles from left to right and top to bottom, and remembers what the next ones depend on.
pub(crate) struct TileCoder<'a> {
    table: &'a Table,
    quality: Quality,
    /// How much of the lowest slice is expected from the neighbours, in sixteenths.
    continuity: i32,
    above: &'a mut [[u8; ABOVE_BYTES]],
    left: [Neighbour; 3],
    /// A running average of how often luma is coded, to 255.
    busy: u8,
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
    pub fn new(table: &'a Table, quality: Quality, continuity: u8, above: &'a mut [u8]) -> Self {
        let (above, continuity) = (above.as_chunks_mut().0, i32::from(continuity.min(16)));
        Self { table, quality, continuity, above, left: Default::default(), busy: 0 }
    }

    /// Starts a row of tiles.
    pub fn start_row(&mut self) {
        (self.left, self.busy) = Default::default();
    }

    #[inline(always)]
    fn neighbours(&self, place: Place) -> (Neighbour, Neighbour) {
        let above = self.above.get(place.slot).copied().unwrap_or_default();
        (self.left[place.plane.min(2)], Neighbour::load(above))
    }

    /// Whether the tile to the left or the one above was coded.
    pub fn is_beside_coded(&self, place: Place) -> bool {
        let (left, above) = self.neighbours(place);
        left.activity | above.activity != 0
    }

    /// Codes one plane. `lowest` is given the level expected of the lowest slice, and returns the
    /// one to send.
    #[inline(always)]
    pub fn code<C: Coder>(
        &mut self,
        coder: &mut C,
        place: Place,
        levels: &mut Levels,
        lowest: impl FnOnce(i32) -> i32,
    ) {
        let (left, above) = self.neighbours(place);
        let class = (half_octaves(place.class, self.quality) + 11).clamp(0, 11) as u8;
        let sum = left.activity.saturating_add(above.activity);
        let beside =
            if left.activity != 0 && above.activity != 0 { 3 } else { sum.div_ceil(2).min(2) };
        let (row, busy) = match place.plane {
            0 => (rows::CODED + class, self.busy >= 64),
            plane => (rows::CODED + 12 + class, self.left[(plane - 1).min(1)].activity != 0),
        };
        let chance = &self.table[usize::from(row)][usize::from(beside) + 4 * usize::from(busy)];
        levels.coded = coder.bit(chance, levels.coded);
        if place.plane == 0 {
            self.busy = self.busy - self.busy / 8 + if levels.coded { 31 } else { 0 };
        }

        let skipped = Neighbour { known: true, ..Neighbour::default() };
        let (right, below) = match levels.coded {
            true => self.code_levels(coder, place, class, levels, lowest),
            false => (skipped, skipped),
        };
        self.left[place.plane.min(2)] = right;
        if let Some(slot) = self.above.get_mut(place.slot) {
            *slot = below.store();
        }
    }

    /// Steps 2 to 4. Returns what the tiles to the right and below will know.
    #[inline(never)]
    fn code_levels<C: Coder>(
        &self,
        coder: &mut C,
        place: Place,
        class: u8,
        levels: &mut Levels,
        lowest: impl FnOnce(i32) -> i32,
    ) -> (Neighbour, Neighbour) {
        let (left, above) = self.neighbours(place);
        let chroma = place.plane != 0;
        let mut activity = usize::from(left.activity) + usize::from(above.activity);
        activity <<= u8::from(left.known != above.known);
        let group = if chroma {
            let before = usize::from(self.left[(place.plane - 1).min(1)].activity);
            activity += if place.plane == 1 { before / 4 } else { before };
            3
        } else {
            class / 4
        };
        let row = rows::COUNT + 12 * group + ACTIVITY[activity.min(127)];
        levels.count =
            coder.number(&self.table[usize::from(row)], levels.count.into()).min(63) as u8;
        if levels.count != 0 {
            code_slices(coder, self.table, chroma, levels);
        }

        // How far the tile's first edge along each axis is from its mean, and its last.
        let edges = |stride: usize| {
            let [a, b, c] = [1, 2, 3].map(|i| i32::from(levels.values.0[i * stride]));
            (5 * b + (6 * a + 3 * c), 5 * b - (6 * a + 3 * c))
        };
        let ((first_column, last_column), (first_row, last_row)) = (edges(1), edges(8));
        let from_left = i32::from(left.edge) - first_column;
        let from_above = i32::from(above.edge) - first_row;
        let (sum, spread) = match (left.known, above.known) {
            (true, true) => (from_left + from_above, from_left.abs_diff(from_above)),
            (true, false) => (2 * from_left, 4),
            (false, true) => (2 * from_above, 4),
            (false, false) => (0, u32::MAX),
        };
        let expected = (sum * self.continuity + 64) >> 7;
        let spread = u8::from(spread > 1) + u8::from(spread > 6) + u8::from(spread > 20);
        let count = levels.count;
        let group = u8::from(count > 0) + u8::from(count > 3) + u8::from(count > 12);
        let row = rows::LOWEST + 4 * if chroma { 4 } else { group } + spread;
        let wanted = if C::DECODES { 0 } else { lowest(expected) - expected };
        let level = (expected + coder.signed(&self.table[usize::from(row)], 0, wanted)) as i16;
        levels.values.0[0] = level;

        let neighbour = |edge: i32| Neighbour {
            known: true,
            activity: count + 1,
            edge: (4 * i32::from(level) + edge) as i16,
        };
        (neighbour(last_column), neighbour(last_row))
    }
}

/// Step 3.
#[inline(never)]
fn code_slices<C: Coder>(coder: &mut C, table: &Table, chroma: bool, levels: &mut Levels) {
    // For each slice, a weighted sum of the levels just left of it and above. What spills over the
    // right edge lands on slices that were already sent.
    let mut near = [0u8; 64 + 16];
    let mut remaining = usize::from(levels.count % 64);
    let mut plenty = REMAINING[remaining];
    let (first_row, zone_shift) = if chroma { (rows::NONZERO + 84, 1) } else { (rows::NONZERO, 0) };
    for (at, zone) in SCAN {
        let at = usize::from(at % 64);
        let (value, context) = (levels.values.0[at], usize::from(NEAR[usize::from(near[at])] % 8));
        let row = first_row + 7 * (zone >> zone_shift) + plenty;
        if !coder.bit(&table[usize::from(row)][context], value != 0) {
            continue;
        }

        let (wanted, zone) = (u32::from(value.unsigned_abs()), zone / 3);
        let mut size = 1;
        if coder
            .bit(&table[usize::from(rows::OVER_ONE + 4 * zone + plenty / 2)][context], wanted > 1)
        {
            size = 2;
            if coder.bit(&table[usize::from(rows::OVER_TWO + zone)][context], wanted > 2) {
                size = 3 + code_large(coder, near[at], wanted.wrapping_sub(3));
            }
        }
        let negative = coder.even_bit(value < 0);
        levels.values.0[at] = if negative { size.wrapping_neg() } else { size } as i16;

        remaining -= 1;
        levels.places[remaining % 64] = at as u8;
        if remaining == 0 {
            return;
        }
        plenty = REMAINING[remaining % 64];
        let weight = size.min(18) as u8;
        for (offset, times) in [(1, 2), (8, 2), (2, 1), (9, 1), (16, 1)] {
            near[at + offset] = near[at + offset].wrapping_add(times * weight);
        }
    }
    // Only a damaged stream promises more levels than it has.
    levels.count -= remaining as u8;
}

/// An Exp-Golomb code, whose order grows with the levels nearby.
#[inline(always)]
fn code_large(coder: &mut impl Coder, near: u8, value: u32) -> u32 {
    let order = u32::from(near >= 24) + u32::from(near >= 48) + u32::from(near >= 96);
    let n = value.wrapping_add(1 << order);
    let mut bits = order;
    while bits < 13 && coder.even_bit(n >> bits > 1) {
        bits += 1;
    }
    coder.even_bits(1, bits, n) - (1 << order)
}
