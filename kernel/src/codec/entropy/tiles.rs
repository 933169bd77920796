//! The levels of a tile, one plane at a time.
//!
//! 1. Is it coded at all? Only a predicted plane is asked.
//! 2. How many columns and rows of quads do its levels reach?
//! 3. Those levels: see [`quads`].
//! 4. The [DC](super::dc) level.

use super::dc::{Edges, SHAPING};
use super::neighbour::Neighbour;
use super::table::Table;
use super::{Coder, Scale, quads};
use crate::codec::Quality;
use crate::codec::mode::{Mode, Source};
use crate::codec::quantise::Residual;

/// The bytes that one plane of one column of tiles takes in the scratch.
pub(crate) const ABOVE_BYTES: usize = 4;

/// What the tile coder expects of a band.
pub(crate) struct Expected<'a> {
    pub table: &'a Table,
    /// How much of the DC level follows from the neighbours, in sixteenths.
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
    kind: u8,
    /// How many times the step of the tile in hand is halved.
    finer: u8,
}

impl<'a> TileCoder<'a> {
    /// `above` has an entry for each plane of a row of tiles, zero where nothing is known.
    #[inline(always)]
    pub fn new(expected: Expected<'a>, quality: Quality, above: &'a mut [u8]) -> Self {
        let (scale, above) = (Scale::new(quality.get().into(), 13), above.as_chunks_mut().0);
        let kind = kind_of_luma(scale.of(expected.class));
        Self {
            kind,
            finer: 0,
            expected,
            scale,
            above,
            slot: 0,
            left: [Neighbour::UNKNOWN; 4],
            busy: 0,
        }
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

    /// Codes the next plane, which is number `plane` of its tile, in a band that is `predicted` or not.
    #[inline(always)]
    pub fn code(
        &mut self,
        coder: &mut impl Coder,
        predicted: bool,
        plane: usize,
        residual: &mut Residual,
    ) {
        let coded = !predicted || self.is_coded(coder, plane, residual.coded);
        if coded {
            self.code_levels::<_, false>(coder, plane, residual);
        }
        residual.coded = coded;
        self.slot += 1;
    }

    /// Starts a tile of the bounded coder, whose mode has answered step 1. `busy` is how often the
    /// last tiles were active.
    #[inline(always)]
    pub fn follow(&mut self, mode: Mode, busy: usize) {
        let kind = if mode.source == Source::Flat { 2 } else { u8::from(busy == 3) };
        (self.kind, self.finer) = (kind, mode.finer);
    }

    /// Codes the next plane of such a tile.
    #[inline(always)]
    pub fn code_residual(&mut self, coder: &mut impl Coder, plane: usize, residual: &mut Residual) {
        self.code_levels::<_, true>(coder, plane, residual);
        residual.coded = true;
        self.slot += 1;
    }

    /// Goes past a plane of such a tile that has no residual.
    #[inline(always)]
    pub fn skip(&mut self, plane: usize) {
        if let Some(slot) = self.above.get_mut(self.slot) {
            (self.left[plane % 4], *slot) =
                (Neighbour::SKIPPED, Neighbour::SKIPPED.0.to_le_bytes());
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
        let (probabilities, busy) = match plane {
            0 => (&self.expected.table.coded[0], self.busy >= 64),
            _ => (&self.expected.table.coded[1], self.left[(plane - 1) % 4].activity() != 0),
        };
        let around = left.and(above).activity().min(3) + 4 * usize::from(busy);
        let coded = coder.bit(&probabilities[class][around], value);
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
    fn code_levels<C: Coder, const BOUNDED: bool>(
        &mut self,
        coder: &mut C,
        plane: usize,
        residual: &mut Residual,
    ) {
        let Some(slot) = self.above.get_mut(self.slot) else { return };
        let (left, above) = (self.left[plane % 4], Neighbour(u32::from_le_bytes(*slot)));
        let table = self.expected.table;
        let (chroma, kind) = match plane {
            0 => (0, usize::from(self.kind % 4)),
            1 => (1, 3 + usize::from(self.left[0].columns() > 2)),
            _ => (1, 5 + self.left[1].columns().min(2)),
        };
        // A lone neighbour counts twice.
        let around = Neighbour(left.and(above).0 << (left.and(above).known() % 2));
        let cumulative = &table.columns[kind][around.columns().min(8)];
        let columns = coder.symbol(cumulative, residual.columns.into());
        if C::DECODES {
            (residual.columns, residual.rows) = (columns as u8, 0);
        }

        let (mut rows, mut edges) = (0, Edges::default());
        if columns != 0 {
            let cumulative = &table.rows[4 * chroma + columns - 1][around.rows().min(8)];
            rows = 1 + coder.symbol(cumulative, usize::from(residual.rows.wrapping_sub(1) % 4));
            if C::DECODES {
                residual.rows = rows as u8;
                SHAPING.into_iter().for_each(|at| residual.levels[at] = 0);
            }
            coder.copied(
                #[inline(always)]
                |coder| quads::code(coder, table, residual),
            );
            edges = Edges::new(|at| match at {
                _ if C::DECODES => residual.levels[at].into(),
                2 if columns == 1 => 0,
                16 if rows == 1 => 0,
                _ => residual.level(at),
            });
        }

        let cumulative = &table.dc[chroma][(columns + rows + 1) >> 1];
        let scales @ (_, finer) = (self.expected.continuity, if BOUNDED { self.finer } else { 0 });
        let dc = edges.code_dc(coder, cumulative, [left, above], scales, residual.levels[0]);
        if C::DECODES {
            residual.levels[0] = dc;
            residual.slices.0[0] = residual.step.value(dc.into()) as i16;
        }

        let [right, below] = edges
            .last(dc)
            .map(|edge| Neighbour::coded(columns, rows).with_edge(edge >> (finer % 16)));
        (self.left[plane % 4], *slot) = (right, below.0.to_le_bytes());
    }
}

/// Luma whose residual is usually far under the step, near it, or over it.
fn kind_of_luma(class: i32) -> u8 {
    u8::from(class > 5) + u8::from(class > 9)
}
