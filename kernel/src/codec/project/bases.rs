//! The trained bases of one band: sparse vectors over its tiles and their slices.
//!
//! ```text
//! band     count:u8  exact:u8  length:u32  feature×count  matrix  plane×planes×tiles
//! feature  centre:i32  gain:u32  offset:i16  shift_in:u8  shift_out:u8  class:u8
//! matrix   count rows of i16, each padded to a multiple of four
//! plane    lowest:u8  coarse:u8  coarse_reach:u8  all:u8  all_reach:u8  pair×all
//! ```
//!
//! Of a plane's pairs the first `coarse` are always used, and the first `lowest` of those are in its
//! lowest quad. A reach is the rows of slices that the pairs touch, times 16, plus the columns.
//!
//! The bases are not quite orthogonal, so the features are M (Uᵀy − c), where the small matrix M
//! undoes their overlap.

use super::MAX_BASES;
use crate::codec::dsp::{self, Pair, PerFeature};
use crate::codec::quantise::Step;
use crate::codec::{Plane, Slices};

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
    pub fn classes(&self) -> impl ExactSizeIterator<Item = u8> {
        self.features.iter().map(|&[.., class]| class)
    }

    /// M (Uᵀy − c), from the sums Uᵀy.
    #[inline(never)]
    pub fn solve(&self, sums: &PerFeature<i32>, features: &mut [i32]) {
        let mut centred = [0; MAX_BASES];
        for ((out, sum), record) in centred.iter_mut().zip(sums).zip(self.features) {
            let [a, b, c, d, .., shift_in, _, _] = *record;
            let sum = sum.wrapping_sub(i32::from_le_bytes([a, b, c, d])) >> (shift_in % 32);
            *out = sum.clamp(i16::MIN.into(), i16::MAX.into()) as i16;
        }
        let mut matrix = self.matrix;
        for (out, &[.., shift_out, _]) in features.iter_mut().zip(self.features) {
            let row = matrix.split_off(..self.features.len().div_ceil(4)).unwrap_or_default();
            *out = dsp::dot(row, &centred) >> (shift_out % 32);
        }
    }

    /// What to multiply each basis by, scaled by 2⁸, for features at these levels. With a `sign` of
    /// −1, the bases subtract.
    #[inline(never)]
    pub fn weights(&self, levels: &[i32], step: Step, sign: i16, out: &mut PerFeature<i16>) {
        for ((out, &level), record) in out.iter_mut().zip(levels).zip(self.features) {
            let [_, _, _, _, a, b, c, d, e, f, ..] = *record;
            let scaled = i64::from(step.value(level)) * i64::from(i32::from_le_bytes([a, b, c, d]));
            let weight = ((scaled + (1 << 23)) >> 24) + i64::from(i16::from_le_bytes([e, f]));
            *out = sign * weight.clamp(-32767, 32767) as i16;
        }
    }
}

/// The entries of the tiles still to come, one plane after another.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tiles<'a>(&'a [u8]);

/// Which of a plane's pairs are wanted.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Layer {
    Lowest,
    Coarse,
    All,
}

/// Some of the bases' entries in one plane of one tile.
#[derive(Clone, Copy, Default)]
pub(crate) struct Entries<'a> {
    pub pairs: &'a [Pair],
    reach: u8,
}

impl<'a> Tiles<'a> {
    /// The next plane's entries.
    #[inline(always)]
    pub fn next(&mut self, layer: Layer) -> Entries<'a> {
        let Some((&[lowest, coarse, coarse_reach, all, all_reach], rest)) =
            self.0.split_first_chunk()
        else {
            return Entries::default();
        };
        let (count, reach) = match layer {
            Layer::Lowest => (lowest, 0x22),
            Layer::Coarse => (coarse, coarse_reach),
            Layer::All => (all, all_reach),
        };
        let bytes = |pairs: u8| usize::from(pairs) * size_of::<Pair>();
        let Some((pairs, rest)) = rest.split_at_checked(bytes(all)) else {
            return Entries::default();
        };
        self.0 = rest;
        Entries { pairs: pairs.get(..bytes(count)).unwrap_or_default().as_chunks().0, reach }
    }
}

impl Entries<'_> {
    /// The rows of slices that the entries reach.
    pub fn rows(self) -> usize {
        usize::from(self.reach >> 4)
    }

    /// The columns that they reach.
    pub fn columns(self) -> usize {
        usize::from(self.reach & 15)
    }

    /// Adds this plane's part of Uᵀy to `sums`, with y at the orthonormal scale.
    pub fn project(self, slices: &Slices, sums: &mut PerFeature<i32>) {
        for pair in self.pairs {
            let quad = [0, 1, 8, 9].map(|i| slices.0[dsp::quad(pair) + i].wrapping_add(4) >> 3);
            dsp::project(pair, quad, sums);
        }
    }

    /// The same for entries in the lowest quad.
    #[inline(never)]
    pub fn project_lowest(self, quad: [i16; 4], sums: &mut PerFeature<i32>) {
        self.pairs.iter().for_each(|pair| dsp::project(pair, quad, sums));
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
