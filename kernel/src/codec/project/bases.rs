//! The trained bases of one band: sparse vectors over its tiles and their slices.
//!
//! ```text
//! band    count:u8  exact:u8  length:u32  feature×count  matrix  tile×tiles×planes
//! feature centre:i32  gain:u32  offset:i16  shift_in:u8  shift_out:u8  class:u8
//! matrix  count rows of i16, each padded to a multiple of four
//! tile    coarse:u16  fine:u16  run…      the bytes of its coarse and its fine runs
//! run     slice:u8  pairs:u8  pair…       the quad whose top left is at `slice`
//! ```
//!
//! The bases are not quite orthogonal, so the features are M (Uᵀy − c), where the small matrix M
//! undoes their overlap.

use crate::codec::dsp::{self, Pair, PerFeature};
use crate::codec::quantise::Step;
use crate::codec::{Plane, Slices};

use super::MAX_BASES;

/// One band's bases.
#[derive(Clone, Copy, Default)]
pub(crate) struct Bases<'a> {
    features: &'a [[u8; 13]],
    matrix: &'a [[u8; 8]],
    /// Whether to project every slice of a tile, and not just an estimate of the lowest four.
    pub exact: bool,
    /// The bases' entries, tile by tile.
    pub tiles: Tiles<'a>,
}

impl<'a> Bases<'a> {
    /// Splits the first band from those after it.
    pub fn split(bands: &'a [u8]) -> Option<(Self, &'a [u8])> {
        let (&[count, exact, length @ ..], rest) = bands.split_first_chunk::<6>()?;
        let count = usize::from(count).min(MAX_BASES);
        let (band, after) = rest.split_at_checked(u32::from_le_bytes(length) as usize)?;
        let (features, band) = band.split_at_checked(13 * count)?;
        let (matrix, tiles) = band.split_at_checked(8 * count * count.div_ceil(4))?;
        let (features, matrix) = (features.as_chunks().0, matrix.as_chunks().0);
        Some((Self { features, matrix, exact: exact != 0, tiles: Tiles(tiles) }, after))
    }

    /// Each feature's class: its usual size.
    pub fn classes(&self) -> impl Iterator<Item = u8> {
        self.features.iter().map(|&[.., class]| class)
    }

    /// M (Uᵀy − c), from the sums Uᵀy.
    pub fn solve(&self, sums: &PerFeature<i32>, features: &mut PerFeature<i32>) {
        let mut centred = [0; MAX_BASES];
        for ((out, sum), record) in centred.iter_mut().zip(sums).zip(self.features) {
            let [a, b, c, d, .., shift_in, _, _] = *record;
            *out = saturate(sum.wrapping_sub(i32::from_le_bytes([a, b, c, d])) >> (shift_in % 32));
        }
        let rows = self.matrix.chunks_exact(self.features.len().div_ceil(4).max(1));
        for ((out, row), &[.., shift_out, _]) in features.iter_mut().zip(rows).zip(self.features) {
            *out = dsp::dot(row, &centred) >> (shift_out % 32);
        }
    }

    /// What to multiply each basis by, scaled by 2⁸, for features at these levels.
    pub fn weights(&self, levels: &PerFeature<i32>, step: Step, out: &mut PerFeature<i16>) {
        for ((out, &level), record) in out.iter_mut().zip(levels).zip(self.features) {
            let [_, _, _, _, a, b, c, d, e, f, ..] = *record;
            let scaled = i64::from(step.value(level)) * i64::from(u32::from_le_bytes([a, b, c, d]));
            let weight = ((scaled + (1 << 23)) >> 24) + i64::from(i16::from_le_bytes([e, f]));
            *out = weight.clamp(-32767, 32767) as i16;
        }
    }
}

fn saturate(value: i32) -> i16 {
    value.clamp(i16::MIN.into(), i16::MAX.into()) as i16
}

/// The entries of the tiles still to come, one plane after another.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tiles<'a>(&'a [u8]);

impl<'a> Tiles<'a> {
    /// The next plane's runs: the coarse ones, or with `fine` all of them.
    #[inline(always)]
    pub fn next(&mut self, fine: bool) -> Runs<'a> {
        let Some((&[a, b, c, d], rest)) = self.0.split_first_chunk() else { return Runs(&[]) };
        let coarse = usize::from(u16::from_le_bytes([a, b]));
        let all = coarse + usize::from(u16::from_le_bytes([c, d]));
        let (runs, rest) = rest.split_at_checked(all).unwrap_or_default();
        self.0 = rest;
        Runs(if fine { runs } else { runs.get(..coarse).unwrap_or_default() })
    }
}

/// The bases' entries in one plane of one tile. Yields each quad's first slice, and its pairs.
#[derive(Clone, Copy)]
pub(crate) struct Runs<'a>(&'a [u8]);

impl<'a> Iterator for Runs<'a> {
    type Item = (usize, &'a [Pair]);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let (&[slice, count], rest) = self.0.split_first_chunk()?;
        let (pairs, rest) = rest.split_at_checked(usize::from(count) * size_of::<Pair>())?;
        self.0 = rest;
        Some((usize::from(slice & 0o66), pairs.as_chunks().0))
    }
}

impl Runs<'_> {
    pub const NONE: Self = Self(&[]);

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The rows of slices that have entries, a bit each.
    pub fn rows(self) -> u8 {
        self.fold(0, |rows, (at, _)| rows | 3 << (at / 8))
    }

    /// Adds this tile's part of Uᵀy to `sums`, with y at the orthonormal scale.
    pub fn project(self, slices: &Slices, sums: &mut PerFeature<i32>) {
        for (at, pairs) in self {
            dsp::project(pairs, [0, 1, 8, 9].map(|i| (slices.0[at + i] + 4) >> 3), sums);
        }
    }

    /// As [`Self::project`], but of the lowest quad alone.
    #[inline(always)]
    pub fn project_roughly(mut self, quad: [i16; 4], sums: &mut PerFeature<i32>) {
        if let Some((0, pairs)) = self.next() {
            dsp::project(pairs, quad, sums);
        }
    }

    /// Adds this tile's part of Uw to `slices`. Returns the OR of the quads' first slices.
    pub fn combine(self, weights: &PerFeature<i16>, slices: &mut Slices) -> usize {
        self.fold(0, |reach, (at, pairs)| {
            if let Some(quad) = slices.0[at..].first_chunk_mut() {
                dsp::combine(pairs, weights, quad);
            }
            reach | at
        })
    }
}

/// The 2×2 transform of the sums of the quarters of `plane − base`. It is close to the lowest quad,
/// takes a tenth of the time, and M makes up the difference.
#[inline(always)]
pub(crate) fn rough_quad(plane: &Plane, base: Option<&Plane>) -> [i16; 4] {
    let (sums, less) = (dsp::quarters(plane), base.map_or([0; 4], dsp::quarters));
    let [a, b, c, d] = core::array::from_fn(|i| sums[i] - less[i]);
    [a + b + c + d, a - b + c - d, a + b - c - d, a - b - c + d].map(|sum| ((sum + 4) >> 3) as i16)
}
