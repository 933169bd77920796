//! The trained bases of one band: sparse vectors over its tiles and their slices.
//!
//! ```text
//! band     count:u8  length:u32  feature×count  matrix  probes  plane×planes×tiles
//! feature  centre:i32  gain:i32  offset:i16  shift_in:u8  shift_out:u8  class:u8
//! matrix   count rows of i16, each padded to a multiple of four
//! probes   length:u32  (gap:u8  count:u8  pair×count)…
//! plane    coarse:u8  coarse_reach:u8  all:u8  all_reach:u8  pair×all
//! ```
//!
//! The prediction is Uw, with the weights w from the features. Of a plane's pairs of U, the first
//! `coarse` are always used, and the rest only at high qualities. A reach is the rows of slices that
//! the pairs touch, times 16, plus the columns.
//!
//! The features would be Uᵀ(y − m), were the bases orthogonal and there time to transform each tile
//! twice. They are M (Aᵀy − c) instead: the *probes* A look at the lowest quad of a few tiles, and
//! the small matrix M undoes their overlap.

use super::MAX_BASES;
use crate::codec::Plane;
use crate::codec::dsp::{self, Pair, Pairs, PerFeature};
use crate::codec::quantise::Step;
use crate::rolled;

/// One band's bases.
#[derive(Clone, Copy, Default)]
pub(crate) struct Bases<'a> {
    features: &'a [[u8; 13]],
    matrix: &'a [[u8; 8]],
    pub probes: Probes<'a>,
    pub planes: Planes<'a>,
}

impl<'a> Bases<'a> {
    /// The bases in the first of these `records`, or none if that is damaged.
    #[inline(never)]
    pub fn new(records: &'a [u8]) -> Self {
        let parse = || {
            let (&[count, ..], rest) = records.split_first_chunk::<5>()?;
            let count = usize::from(count).min(MAX_BASES);
            let (features, rest) = rest.split_at_checked(13 * count)?;
            let (matrix, rest) = rest.split_at_checked(8 * count * count.div_ceil(4))?;
            let (length, rest) = rest.split_first_chunk()?;
            let (probes, planes) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
            let (features, matrix) = (features.as_chunks().0, matrix.as_chunks().0);
            Some(Self { features, matrix, probes: Probes(probes), planes: Planes(planes) })
        };
        parse().unwrap_or_default()
    }

    /// The records after the first.
    pub fn after(records: &[u8]) -> &[u8] {
        let Some((&[_, length @ ..], rest)) = records.split_first_chunk::<5>() else { return &[] };
        rest.get(u32::from_le_bytes(length) as usize..).unwrap_or_default()
    }

    /// Each feature's class: its usual size.
    pub fn classes(&self) -> impl ExactSizeIterator<Item = u8> {
        self.features.iter().map(|&[.., class]| class)
    }

    /// M (Aᵀy − c), from the sums Aᵀy.
    #[inline(never)]
    pub fn solve(&self, sums: &PerFeature<i32>, features: &mut [i32]) {
        let mut centred = [0; MAX_BASES];
        for ((out, sum), record) in rolled(centred.iter_mut().zip(sums).zip(self.features)) {
            let [a, b, c, d, .., shift_in, _, _] = *record;
            let sum = sum.wrapping_sub(i32::from_le_bytes([a, b, c, d])) >> (shift_in % 32);
            *out = sum.clamp(i16::MIN.into(), i16::MAX.into()) as i16;
        }
        let mut matrix = self.matrix;
        for (out, &[.., shift_out, _]) in rolled(features.iter_mut().zip(self.features)) {
            let row = matrix.split_off(..self.features.len().div_ceil(4)).unwrap_or_default();
            *out = dsp::dot(row, &centred) >> (shift_out % 32);
        }
    }

    /// What to multiply each basis by, scaled by 2⁸, for features at these levels. With a `sign` of
    /// −1, the bases subtract.
    #[inline(never)]
    pub fn weights(&self, levels: &[i32], step: Step, sign: i16, out: &mut PerFeature<i16>) {
        for ((out, &level), record) in rolled(out.iter_mut().zip(levels).zip(self.features)) {
            let [_, _, _, _, a, b, c, d, e, f, ..] = *record;
            let scaled = i64::from(step.value(level)) * i64::from(i32::from_le_bytes([a, b, c, d]));
            let weight = ((scaled + (1 << 23)) >> 24) + i64::from(i16::from_le_bytes([e, f]));
            *out = sign * weight.clamp(-32767, 32767) as i16;
        }
    }
}

/// Takes `count` pairs off the front of `bytes`.
#[inline(always)]
fn take_pairs<'a>(bytes: &mut &'a [u8], count: u8) -> Option<&'a [u8]> {
    bytes.split_off(..usize::from(count) * size_of::<Pair>())
}

/// The probes still to come. Each plane's come with the number of planes that have none before it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Probes<'a>(&'a [u8]);

impl<'a> Iterator for Probes<'a> {
    type Item = (usize, Pairs<'a>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let (&[gap, count], rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some((gap.into(), Pairs(take_pairs(&mut self.0, count)?)))
    }
}

/// The bases' entries in the planes still to come.
#[derive(Clone, Copy, Default)]
pub(crate) struct Planes<'a>(&'a [u8]);

impl<'a> Planes<'a> {
    /// The next plane's coarse entries, and its `fine` ones if asked.
    #[inline(always)]
    pub fn next(&mut self, fine: bool) -> Entries<'a> {
        let mut next = || {
            let (head, rest) = self.0.split_first_chunk::<4>()?;
            self.0 = rest;
            let ([count, reach], all) = (head.as_chunks().0[usize::from(fine)], head[2]);
            let pairs = take_pairs(&mut take_pairs(&mut self.0, all)?, count)?;
            Some(Entries { pairs: Pairs(pairs), reach })
        };
        next().unwrap_or_default()
    }
}

/// The bases' entries in one plane of one tile.
#[derive(Clone, Copy, Default)]
pub(crate) struct Entries<'a> {
    pub pairs: Pairs<'a>,
    reach: u8,
}

impl Entries<'_> {
    pub fn is_empty(self) -> bool {
        self.pairs.0.is_empty()
    }

    /// The rows of slices that the entries reach.
    pub fn rows(self) -> usize {
        usize::from(self.reach >> 4)
    }

    /// The columns that they reach.
    pub fn columns(self) -> usize {
        usize::from(self.reach & 15)
    }
}

/// Adds one plane's part of Aᵀy to `sums`.
#[inline(never)]
pub(super) fn project(
    probes: Pairs<'_>,
    plane: &Plane,
    base: Option<&Plane>,
    sums: &mut PerFeature<i32>,
) {
    let quad = rough_quad(plane, base);
    probes.for_each(|pair| dsp::project(pair, quad, sums));
}

/// The 2×2 transform of the sums of the quarters of `plane − base`. It is close to the lowest quad,
/// and takes a tenth of the time.
#[inline(always)]
pub(crate) fn rough_quad(plane: &Plane, base: Option<&Plane>) -> [i16; 4] {
    let (sums, less) = (dsp::quarters(plane), base.map_or([0; 4], dsp::quarters));
    let [a, b, c, d] = core::array::from_fn(|i| sums[i] - less[i]);
    [a + b + c + d, a - b + c - d, a + b - c - d, a - b - c + d].map(|sum| ((sum + 4) >> 3) as i16)
}
