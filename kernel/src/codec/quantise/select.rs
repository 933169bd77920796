//! Which coefficients the bounded encoder sends: the largest, until the tile's error is small enough.
//!
//! Errors here are in the squared units of coefficients, which are 64 times those of samples. In
//! colour they are summed over R, G and B, which makes them 3 Y² + 2 Co² + 3 Cg² − 2 Y Cg. The step
//! of Co is larger to match, so a coefficient's worth is its size in steps, whatever its plane.

use super::{QUAD, QUADS, Residual, Step};
use crate::codec::{Slices, TILE, dsp};
use crate::rolled;

/// Candidates are sorted into so many ranks, each a sixteenth of a step in size.
const RANKS: usize = 32;
/// The end of a list of candidates.
const END: u8 = u8::MAX;
/// A coefficient under this size, in 256ths of the step, saves too little for a level.
const LEAST: u32 = 136;

/// The choice of one tile's levels. A coefficient's *index* is 64 times its plane, plus its place.
pub(crate) struct Selection {
    /// What the levels so far leave of each coefficient.
    pub left: [Slices; 3],
    /// The levels so far.
    pub residuals: [Residual; 3],
    /// The error that they leave.
    pub error: u32,
    /// The first candidate of each rank, and the one after each candidate.
    first: [u8; RANKS],
    next: [u8; 192],
    /// No rank from this one up has candidates.
    ranks: usize,
}

impl Selection {
    pub const EMPTY: Self = Self {
        left: [Slices([0; _]); _],
        residuals: [Residual::ZERO; _],
        error: 0,
        first: [0; _],
        next: [0; _],
        ranks: 0,
    };

    /// Starts on the coefficients in `left`, with no levels.
    #[inline(always)]
    pub fn start(&mut self, steps: &[Step; 2], colour: bool) {
        (self.first, self.ranks, self.error) = ([END; _], 0, 0);
        for plane in rolled(0..if colour { 3 } else { 1 }).map(|plane| plane % 3) {
            let energy = dsp::product(&self.left[plane], &self.left[plane]);
            self.error = self.error.wrapping_add(energy.wrapping_mul(weight(plane, colour)) as u32);
            (self.residuals[plane].coded, self.residuals[plane].step) = (false, steps[plane % 2]);
            if energy > steps[plane % 2].share(LEAST).pow(2) {
                self.rank(plane);
            }
        }
        if colour {
            let cross = dsp::product(&self.left[0], &self.left[2]);
            self.error = self.error.wrapping_sub(cross.wrapping_mul(2) as u32);
        }
    }

    /// Makes a candidate of each coefficient of a plane that is large enough. Within a rank, the
    /// lowest frequencies come first.
    #[inline(never)]
    fn rank(&mut self, plane: usize) {
        let (slices, Residual { step, patterns, .. }) =
            (&self.left[plane % 3], &mut self.residuals[plane % 3]);
        let least = step.share(LEAST);
        dsp::find_patterns(slices, TILE, least as u16, patterns);
        for (v, row) in patterns.as_chunks::<8>().0.iter().enumerate().rev() {
            let mut bits = u32::from_le_bytes([row[0], row[1], row[2], row[3]]);
            while let Some(bit) = bits.checked_ilog2() {
                bits ^= 1 << bit;
                let at = (16 * v + 2 * (bit as usize / 8) + QUAD[bit as usize % 4]) % 64;
                let excess = (i32::from(slices.0[at]).abs() - least).clamp(0, 1000);
                let rank = (step.steps(16 * excess) as usize).min(RANKS - 1);
                let index = 64 * (plane % 3) + at;
                self.next[index] = core::mem::replace(&mut self.first[rank], index as u8);
                self.ranks = self.ranks.max(rank + 1);
            }
        }
    }

    /// Takes the best candidates until the error is at most `target`. Returns whether it got there.
    #[inline(always)]
    pub fn reach(&mut self, target: u32, colour: bool) -> bool {
        while self.error > target {
            let Some(rank) = self.ranks.checked_sub(1).map(|rank| rank % RANKS) else {
                return false;
            };
            let mut index = usize::from(self.first[rank]);
            let Some(&next) = self.next.get(index) else {
                self.ranks = rank;
                continue;
            };
            let (mut offer, needed) = (self.offer(index, colour), (self.error - target) as i32);
            let other =
                if offer.saving >= needed { self.cheapest(index, needed, colour) } else { index };
            if other == index {
                self.first[rank] = next;
            } else {
                (index, offer) = (other, self.offer(other, colour));
            }
            // A level of Y may save nothing until the same coefficient of Cg has one too.
            if offer.value != 0 {
                if !self.residuals[index / 64 % 3].coded {
                    self.open(index / 64, colour);
                }
                if index % 64 != 0 {
                    self.take(index, offer);
                }
            }
        }
        true
    }

    /// Gives a plane a residual, which always has the nearest DC level.
    #[inline(never)]
    pub fn open(&mut self, plane: usize, colour: bool) {
        let offer = self.offer(64 * plane, colour);
        let residual = &mut self.residuals[plane % 3];
        (residual.coded, residual.columns, residual.rows) = (true, 0, 0);
        (residual.slices, residual.patterns) = (Slices([0; _]), [0; _]);
        residual.levels[0] = residual.step.nearest(self.left[plane % 3].0[0]);
        self.set(64 * plane, offer);
    }

    /// Gives a level to a coefficient other than the DC.
    #[inline(always)]
    fn take(&mut self, index: usize, offer: Offer) {
        let (residual, at) = (&mut self.residuals[index / 64 % 3], index % 64);
        residual.patterns[(at / 2) & QUADS] |= 1 << (at % 2 + at / 8 % 2 * 2);
        residual.columns = residual.columns.max((at % 8 / 2 + 1) as u8);
        residual.rows = residual.rows.max((at / 16 + 1) as u8);
        self.set(index, offer);
    }

    #[inline(always)]
    fn set(&mut self, index: usize, Offer { value, saving }: Offer) {
        let (plane, at) = (index / 64 % 3, index % 64);
        self.residuals[plane].slices.0[at] = value;
        self.left[plane].0[at] = self.left[plane].0[at].wrapping_sub(value);
        self.error = self.error.wrapping_sub(saving as u32);
    }

    /// A coefficient that already has a level is offered no other.
    #[inline(always)]
    fn offer(&self, index: usize, colour: bool) -> Offer {
        let (plane, at) = (index / 64 % 3, index % 64);
        let (residual, coefficient) = (&self.residuals[plane], self.left[plane].0[at]);
        if residual.coded && residual.slices.0[at] != 0 {
            return Offer { value: 0, saving: 0 };
        }
        let value = residual.step.value(residual.step.nearest(coefficient).into());
        let other = if colour && plane != 1 { self.left[2 - plane].0[at].into() } else { 0 };
        let saving = value
            .wrapping_mul(weight(plane, colour) * (2 * i32::from(coefficient) - value) - 2 * other);
        Offer { value: value as i16, saving }
    }

    /// The last level need not be the largest. This finds which of the next few candidates, from
    /// the `best` on, saves what is `needed` and adds least to the extent.
    #[inline(never)]
    fn cheapest(&self, best: usize, needed: i32, colour: bool) -> usize {
        let (mut cheapest, mut tries) = ((u8::MAX, best), 3);
        for &first in self.first.iter().take(self.ranks).rev() {
            let mut index = usize::from(first);
            while let Some(&next) = self.next.get(index) {
                if self.offer(index, colour).saving < needed {
                    return cheapest.1;
                }
                if self.cost(index) < cheapest.0 {
                    cheapest = (self.cost(index), index);
                }
                if tries == 0 || cheapest.0 == 0 {
                    return cheapest.1;
                }
                (index, tries) = (next.into(), tries - 1);
            }
        }
        cheapest.1
    }

    /// What a level would cost beyond its own bits, in about halves of a bit.
    #[inline(always)]
    fn cost(&self, index: usize) -> u8 {
        let (residual, at) = (&self.residuals[index / 64 % 3], index % 64);
        let (columns, rows) =
            if residual.coded { (residual.columns, residual.rows) } else { (0, 0) };
        let extent = columns.max(at as u8 % 8 / 2 + 1).wrapping_mul(rows.max(at as u8 / 16 + 1));
        let growth = extent.wrapping_sub(columns.wrapping_mul(rows)) % 32;
        match (residual.coded, at) {
            (false, 0) => 10,
            (false, _) => 13 + growth,
            (true, _) if growth == 0 && residual.patterns[(at / 2) & QUADS] != 0 => 0,
            (true, _) => 3 + growth,
        }
    }
}

/// What a coefficient's nearest level stands for, and the error that it would save.
#[derive(Clone, Copy)]
struct Offer {
    value: i16,
    saving: i32,
}

#[inline(always)]
fn weight(plane: usize, colour: bool) -> i32 {
    if colour { 3 - (plane % 2) as i32 } else { 1 }
}
