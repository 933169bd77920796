//! Gives each routine and its twin the same input. Much of it is at the limits of its type.

#[path = "../../../kernel/src/codec/dsp/mod.rs"]
#[allow(dead_code)]
mod dsp;

use core::array::from_fn;

use dsp::filter::{Taps, Window};
use dsp::{Base, Extent, Pairs, Patch, Term, WordAligned, portable};
use fastrand::Rng;

use crate::frame::grey_tile;

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(8))]
pub struct Plane([u8; 64]);

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(8))]
pub struct Slices([i16; 64]);

const TILE: usize = 8;

type Tile = [Plane; 3];

impl Plane {
    const GREY: Self = Self([128; 64]);
}

/// Evaluates `$test` with `$twin` as each of the two modules.
macro_rules! same {
    ($seed:expr, |$twin:ident| $test:expr) => {{
        let own = {
            use dsp as $twin;
            $test
        };
        use portable as $twin;
        assert_eq!(own, $test, "seed {}", $seed);
    }};
}

/// Noise, a nearly flat patch, limits at random, or limits in the signs of one of the cosines.
fn bytes<const N: usize>(rng: &mut Rng) -> [u8; N] {
    let (kind, level, [u, v]) = (rng.u8(..5), rng.u8(..), [rng.usize(..8), rng.usize(..8)]);
    let negative = |k: usize, n: usize| (k * (2 * n + 1) + 8) / 16 % 2 == 1;
    from_fn(|at| match kind {
        0 => rng.u8(..),
        1 => level.saturating_add(rng.u8(..8)),
        2 => [0, 127, 128, 255][rng.usize(..4)],
        _ => 255 * u8::from(negative(u, at % 8) ^ negative(v, at / 8) ^ (level < 128)),
    })
}

fn numbers<const N: usize>(rng: &mut Rng) -> [i16; N] {
    let (shift, samples) = (rng.u8(..16), bytes::<N>(rng));
    samples.map(|high| i16::from_le_bytes([high, high ^ 128]) >> shift)
}

pub fn compare(seed: u64) {
    let rng = &mut Rng::with_seed(seed);
    let plane = Plane(bytes(rng));

    // A model's mean may be at any address.
    let (mut buffer, start) = ([0; 67], rng.usize(..4));
    let other: &mut [u8; 64] = buffer[start..].first_chunk_mut().unwrap();
    *other = if rng.bool() { bytes(rng) } else { plane.0.map(|sample| !sample) };
    let base = rng.bool().then_some(&*other);

    transforms(seed, rng, &plane, base);
    planes(seed, rng, &plane, base);
    filters(seed, rng, &plane);
    mixes(seed, rng, &plane, other);
    bases(seed, rng);
    tiles(seed, rng);
    products(seed, rng);
}

/// A number under 2^`bits`, as likely to be of one length as of another.
fn any_size(rng: &mut Rng, bits: u8) -> u32 {
    rng.u32(..1 << bits) >> rng.u8(..=bits)
}

fn transforms(seed: u64, rng: &mut Rng, plane: &Plane, base: Base<'_>) {
    let (quiet, least) = (any_size(rng, 28), rng.usize(..10));
    same!(seed, |twin| {
        let mut slices = Slices([1; 64]);
        let rows = twin::forward(plane, base, quiet, least, &mut slices);
        slices.0[8 * rows..].fill(0);
        (rows, slices)
    });

    let extent = Extent { rows: 2 * rng.usize(1..=4), columns: 2 * rng.usize(1..=4) };
    let all: [i16; 64] = numbers(rng);
    let within = from_fn(|at| all[at] * i16::from(at / 8 < extent.rows && at % 8 < extent.columns));
    same!(seed, |twin| {
        let (mut slices, mut out) = (Slices(within), *plane);
        twin::inverse(&mut slices, extent, base, &mut out);
        (slices, out)
    });

    let (rows, limit, bound) = (rng.usize(1..=8), any_size(rng, 30), any_size(rng, 15) as u16);
    same!(seed, |twin| twin::are_quiet(&Slices(all), rows, limit));
    same!(seed, |twin| twin::patterns(&Slices(all), rows % 4, bound));
    same!(seed, |twin| {
        let mut out = [0xff; 32];
        twin::find_patterns(&Slices(all), rows, bound, &mut out);
        out
    });
}

fn planes(seed: u64, rng: &mut Rng, plane: &Plane, base: Base<'_>) {
    let (limit, [dc]) = (any_size(rng, 14), numbers(rng));
    same!(seed, |twin| base.map(|base| twin::distance(plane, base)));
    same!(seed, |twin| (twin::quarters(plane), twin::flat(plane, limit)));
    same!(seed, |twin| {
        let mut out = *plane;
        twin::brighten(base, dc, &mut out);
        out
    });
    let (dc, mut brightened, mut transformed) = (dc / 2, *plane, *plane);
    let slices = &mut Slices(from_fn(|at| if at == 0 { dc } else { 0 }));
    dsp::inverse(slices, Extent { rows: 2, columns: 2 }, base, &mut transformed);
    dsp::brighten(base, dc, &mut brightened);
    assert_eq!(brightened, transformed, "seed {seed}");

    let (left, above, limits) =
        (bytemuck::cast(bytes::<32>(rng)), bytes(rng), from_fn(|_| rng.u8(..48)));
    same!(seed, |twin| {
        let (mut left, mut above, mut out) = (left, above, [*plane; 2]);
        twin::shift_and_smooth(plane, &mut left, &mut above, limits, &mut out[0]);
        twin::shift(plane, &mut left, &mut above, &mut out[1]);
        (left, above, out)
    });
}

fn filters(seed: u64, rng: &mut Rng, plane: &Plane) {
    // Taps down the columns sum to 64, and their magnitudes to at most 256.
    let down = loop {
        let [p, q, r, s] = from_fn(|_| rng.i16(-96..=160) >> rng.u8(..4));
        let down = [p, q, 64 - p - q - r - s, r, s];
        if down.iter().map(|tap| tap.abs()).sum::<i16>() <= 256 {
            break down;
        }
    };
    let taps = Taps { down, across: numbers(rng), constant: 0 };
    let (samples, limit) = (bytes::<144>(rng), any_size(rng, 8) as u8);
    let start = if rng.bool() { 1 << 25 } else { rng.i32(..) };
    same!(seed, |twin| {
        let samples = from_fn(|y| samples.as_chunks().0[y]);
        let (mut window, mut sums) = (Window { samples, filtered: *plane }, [-1; 9]);
        twin::convolve(&mut window, &taps, start);
        let total = twin::correlate(&window, plane, limit, &mut sums);
        (window.filtered, total, sums)
    });
}

fn mixes(seed: u64, rng: &mut Rng, plane: &Plane, other: &[u8; 64]) {
    // Small weights keep the sums in range, and large ones wrap them.
    let (shift, [start]) = (rng.u8(..6), numbers(rng));
    let terms = [&plane.0, other, &plane.0]
        .map(|plane| Term { plane, weight: rng.i16(-512..512) >> shift });
    let terms = &terms[..rng.usize(..=3)];
    same!(seed, |twin| {
        let mut out = *plane;
        twin::mix(terms, start, &mut out);
        out
    });
    let (around, taps) = (bytes(rng), from_fn(|_| rng.i16(-256..256) >> shift));
    same!(seed, |twin| {
        let mut out = *plane;
        twin::sway(&around, &taps, start, &mut out);
        out
    });
    same!(seed, |twin| twin::squared_distance(plane, &Plane(*other)));

    let (patches, slices) =
        (from_fn::<_, 3, _>(|_| Patch(numbers(rng))), [0; 2].map(|_| Slices(numbers(rng))));
    same!(seed, |twin| {
        let mut sums = [i32::MAX; 4];
        twin::add_products(&patches[0], &patches, shift.into(), &mut sums);
        (sums, twin::product(&slices[0], &slices[1]))
    });
}

fn bases(seed: u64, rng: &mut Rng) {
    let (entries, weights, slices) = (bytes::<70>(rng), numbers(rng), Slices(numbers(rng)));
    let pairs = Pairs(&entries[rng.usize(..=70)..]);
    same!(seed, |twin| {
        let mut slices = slices;
        twin::combine(pairs, &weights, &mut slices);
        slices
    });
    let quad = numbers(rng);
    same!(seed, |twin| {
        let mut sums = [i32::MAX; 256];
        pairs.for_each(|pair| twin::project(pair, quad, &mut sums));
        sums
    });
    same!(seed, |twin| twin::dot(entries.as_chunks().0, &weights));
}

fn products(seed: u64, rng: &mut Rng) {
    // A table may be at any address, and a run of whole blocks of 16 takes another path.
    let (table, y) = (bytes::<{ 2 * 96 + 3 }>(rng), WordAligned(numbers::<96>(rng)));
    let len = if rng.bool() { 16 * rng.usize(..=6) } else { rng.usize(..=96) };
    let u = &table[rng.usize(..4)..].as_chunks().0[..len];
    same!(seed, |twin| [twin::inner_product::<1>(u, &y), twin::inner_product::<2>(u, &y)]);
    let (lowest, all) = ([i16::MIN.to_le_bytes(); 96], WordAligned([i16::MIN; 96]));
    same!(seed, |twin| twin::inner_product::<2>(&lowest[..len], &all));

    let (a, b) = (numbers(rng).map(i16::to_le_bytes), numbers(rng).map(|b| b.max(-i16::MAX)));
    same!(seed, |twin| twin::dual_product(a, b));
}

fn tiles(seed: u64, rng: &mut Rng) {
    // The rows may be at any address. If the last is cut short, nothing is read.
    let (buffer, tile) = (bytes::<216>(rng), from_fn(|_| Plane(bytes(rng))));
    let (start, stride, swapped) = (rng.usize(..4), rng.usize(24..=27), rng.bool());
    same!(seed, |twin| {
        let (mut buffer, mut plane) = (buffer, tile[0]);
        twin::gather(grey_tile(&mut buffer[start..], stride), &mut plane);
        twin::scatter(&tile[1], grey_tile(&mut buffer[start..], stride));
        (buffer, plane)
    });
    let end = start + 7 * stride + rng.usize(14..=24);
    same!(seed, |twin| [twin::read_rgb565, twin::read_rgb888, twin::read_yuv].map(|read| {
        let mut tile = tile;
        read(&buffer[start..end], stride, swapped, &mut tile);
        tile
    }));
    same!(seed, |twin| [twin::write_rgb565, twin::write_rgb888].map(|write| {
        let mut buffer = buffer;
        write(&tile, &mut buffer[start..], stride, swapped);
        buffer
    }));
}
