//! Components derived from the mean, which cost next to no flash.
//!
//! A change of exposure scales the mean, and a swaying mount shifts it by a fraction of a pixel.
//! Both are a small filter over the mean. Its taps are a linear function of a few features, found by
//! least squares from the correlation of the residual with the mean at each tap's offset.
//!
//! ```text
//! feature  class:u8  analysis:i32×14  synthesis:i32×14
//! ```

use core::array::from_fn;

use crate::codec::quantise::Step;
use crate::codec::{Plane, TILE};

/// Each tap's offset (x, y). One more tap adds a constant.
#[rustfmt::skip]
pub const OFFSETS: [(isize, isize); TAPS - 1] = [
    (0, 0), (-1, 0), (1, 0), (0, -1), (0, 1),
    (-1, -1), (1, -1), (-1, 1), (1, 1),
    (-2, 0), (2, 0), (0, -2), (0, 2),
];
/// The number of taps, which is also the most features that a filter has.
pub const TAPS: usize = 14;
/// What the last tap is multiplied by, in place of a sample of the mean.
pub const CONSTANT: i32 = 64;
/// The estimate is made twice. The second time, each residual is clamped to this, so that something
/// passing through the scene does not tilt the filter.
pub const OUTLIER: i32 = 12;

const REACH: usize = 2;
const SIDE: usize = TILE + 2 * REACH;

/// Whether the estimate reads the tile at (`column`, `row`): one in four does for a large frame.
pub fn is_sampled(column: usize, row: usize, tiles: usize) -> bool {
    tiles <= 256 || (column + 2 * row).is_multiple_of(4)
}

/// Where each tap's samples begin in a [`Window`].
static STARTS: [u8; TAPS - 1] = {
    let (mut starts, mut tap) = ([0; _], 0);
    while tap < TAPS - 1 {
        let (dx, dy) = OFFSETS[tap];
        starts[tap] = (SIDE * REACH.wrapping_add_signed(dy) + REACH.wrapping_add_signed(dx)) as u8;
        tap += 1;
    }
    starts
};

/// A tile of the mean, less 128, with the samples around it. It has room to spare, so that the
/// compiler can see that every tap is inside.
pub(crate) struct Window([i8; 64 + SIDE * TILE]);

impl Window {
    /// `tiles` are the mean's 3×3 tiles around this one. Where there is none, the nearest sample
    /// repeats.
    #[inline(always)]
    pub fn gather(tiles: [[Option<&[u8; 64]>; 3]; 3]) -> Self {
        let mut window = [0; _];
        for (y, out) in (TILE - REACH..).zip(window.as_chunks_mut::<SIDE>().0).take(SIDE) {
            let ([left, middle, right], y) = match tiles[y / TILE % 3] {
                [_, None, _] => (tiles[1], if y < TILE { 0 } else { TILE - 1 }),
                tiles => (tiles, y % TILE),
            };
            let row = |tile: &[u8; 64]| tile.as_chunks::<TILE>().0[y % TILE];
            let middle = middle.map(row).unwrap_or_default();
            let [.., a, b] = left.map_or([middle[0]; TILE], row);
            let [c, d, ..] = right.map_or([middle[TILE - 1]; TILE], row);
            let sample =
                |x: usize| if (2..10).contains(&x) { middle[x - 2] } else { [a, b, c, d][x % 8] };
            *out = from_fn(|x| (sample(x) ^ 128) as i8);
        }
        Self(window)
    }

    /// The eight samples that each tap but the last reads for row `y` of the tile.
    #[inline(always)]
    pub fn rows(&self, y: usize) -> impl Iterator<Item = [i32; TILE]> {
        STARTS.iter().map(move |&start| {
            from_fn(|x| self.0[y % TILE * SIDE + usize::from(start % 64) + x].into())
        })
    }

    /// The mean through the filter. The constant is for `luma` alone.
    #[inline(never)]
    pub fn filter(&self, taps: &Taps, luma: bool, out: &mut Plane) {
        let constant = if luma { CONSTANT * i32::from(taps.0[TAPS - 1]) } else { 0 };
        for (y, out) in out.0.as_chunks_mut::<TILE>().0.iter_mut().enumerate() {
            let mut sums = [constant + (128 << 12) + (1 << 11); TILE];
            for (row, &tap) in self.rows(y).zip(&taps.0) {
                sums = from_fn(|x| sums[x] + i32::from(tap) * row[x]);
            }
            *out = from_fn(|x| (sums[x] >> 12).clamp(0, 255) as u8);
        }
    }

    /// Adds the correlation of `plane − base`, clamped to ±`limit`, with each tap's samples.
    #[inline(never)]
    pub fn correlate(&self, plane: &Plane, base: &Plane, limit: i32, sums: &mut [i64; TAPS]) {
        for y in 0..TILE {
            let difference =
                |x: usize| i32::from(plane.0[8 * y + x]) - i32::from(base.0[8 * y + x]);
            let residual: [i32; TILE] = from_fn(|x| difference(x).max(-limit).min(limit));
            for (row, sum) in self.rows(y).zip(&mut *sums) {
                *sum += i64::from((0..TILE).map(|x| row[x] * residual[x]).sum::<i32>());
            }
            sums[TAPS - 1] += i64::from(CONSTANT * residual.iter().sum::<i32>());
        }
    }
}

/// A filter's taps, scaled by 2¹².
pub(crate) struct Taps([i16; TAPS]);

/// How features follow from correlations, and taps from features.
#[derive(Clone, Copy)]
pub(crate) struct Filter<'a>(pub &'a [[u8; 1 + 8 * TAPS]]);

fn numbers(bytes: &[u8]) -> impl Iterator<Item = i64> {
    bytes.as_chunks().0.iter().map(|&bytes| i64::from(i32::from_le_bytes(bytes)))
}

impl Filter<'_> {
    /// Each feature's class: its usual size.
    pub fn classes(&self) -> impl Iterator<Item = u8> {
        self.0.iter().map(|record| record[0])
    }

    /// Moves each feature by its analysis row, scaled by 2³⁰, times the correlations.
    pub fn solve(&self, sums: &[i64; TAPS], features: &mut [i32; TAPS]) {
        for (feature, record) in features.iter_mut().zip(self.0) {
            let terms = numbers(&record[1..]).zip(sums).map(|(a, &b)| a.wrapping_mul(b));
            *feature = feature.wrapping_add((terms.fold(0, i64::wrapping_add) >> 30) as i32);
        }
    }

    /// The identity, plus each feature times its synthesis row, which is scaled by 2³⁶.
    pub fn taps(&self, features: &[i32; TAPS], step: Option<Step>) -> Taps {
        let mut sums = [1 << 23; TAPS];
        sums[0] += 1i64 << 36;
        for (&feature, record) in features.iter().zip(self.0) {
            let feature = i64::from(step.map_or(feature, |step| step.value(feature)));
            for (sum, entry) in sums.iter_mut().zip(numbers(&record[1 + 4 * TAPS..])) {
                *sum = sum.wrapping_add(feature * entry);
            }
        }
        Taps(sums.map(|sum| (sum >> 24).clamp(i16::MIN.into(), i16::MAX.into()) as i16))
    }
}
