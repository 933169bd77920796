//! The probabilities of the tile coder, counted from real streams.

use std::ops::Range;

use anyhow::Result;
use rayon::prelude::*;
use tpca::codec::training::{Counts, MODE_TABLE_SHAPE, TABLE_BYTES, TABLE_SHAPE};
use tpca::codec::{BUILT_IN_BYTES, DAY_ONE_BYTES, Model, Quality};

use super::mean::tile_errors;
use super::measure::Bench;
use super::sample::thin;
use crate::Picture;
use crate::layout::{Layout, class};

/// How many answers' worth of trust the probabilities get that a table starts with.
const PRIOR_WEIGHT: f64 = 12.0;

/// The table of the built-in model.
pub fn built_in() -> Result<Vec<u8>> {
    Ok(Layout::from_bytes(BUILT_IN_BYTES)?.table)
}

/// The day-one model, whose tables every model of a fixed camera starts from.
pub fn day_one() -> Result<Layout> {
    Layout::from_bytes(DAY_ONE_BYTES)
}

/// Refits `layout`'s tables to the tiles of `pictures`, at each of `qualities` that uses them.
pub fn fit(layout: &mut Layout, pictures: &[&Picture], qualities: &[Quality]) -> Result<()> {
    let bytes = layout.to_bytes();
    let model: Model<'_> = Model::from_bytes(&bytes)?;
    let tiled =
        |quality: &&Quality| layout.palettes.iter().all(|palette| palette.top < quality.get());
    let jobs: Vec<_> = qualities
        .iter()
        .filter(tiled)
        .flat_map(|q| pictures.iter().map(move |p| (p, *q)))
        .collect();
    let count = |jobs: &[(&&Picture, Quality)]| {
        let (mut bench, mut counts) = (Bench::new(model), Box::new([[0; 2]; _]));
        for (picture, quality) in jobs {
            bench.tally(picture, *quality, &mut counts)?;
        }
        Ok(counts)
    };
    let parts: Vec<Box<Counts>> =
        jobs.par_chunks(jobs.len() / 32 + 1).map(count).collect::<Result<_>>()?;
    refit(layout, &|at, answer| parts.iter().map(|part| f64::from(part[at][answer])).sum());
    Ok(())
}

/// Moves each of `layout`'s probabilities towards what was counted. `count` takes an index of [`Counts`].
pub fn refit(layout: &mut Layout, count: &dyn Fn(usize, usize) -> f64) {
    let modes = layout.bounded.as_mut().map_or(&mut [][..], |bounded| &mut bounded.table);
    let tables = [
        (&mut layout.table[..], &TABLE_SHAPE[..]),
        (&mut layout.plain_table[..], &TABLE_SHAPE[..]),
        (modes, &MODE_TABLE_SHAPE[..]),
    ];
    for (nth, (table, shape)) in
        tables.into_iter().enumerate().filter(|(_, (table, _))| !table.is_empty())
    {
        for entry in entries(shape) {
            match (nth * TABLE_BYTES + entry.start, &mut table[entry]) {
                (at, [prior]) => {
                    let no = count(at, 0) + PRIOR_WEIGHT * f64::from(*prior) / 256.0;
                    *prior = probability(no / (count(at, 0) + count(at, 1) + PRIOR_WEIGHT));
                }
                (at, table) => {
                    let weight = PRIOR_WEIGHT * (table.len() as f64 / 2.0).sqrt() / 256.0;
                    let priors = table.windows(2).map(|pair| weight * f64::from(pair[1] - pair[0]));
                    let counts: Vec<f64> =
                        (at..).zip(priors).map(|(at, prior)| count(at, 1) + prior).collect();
                    table.copy_from_slice(&cumulative(&counts));
                }
            }
        }
    }
}

/// Where each probability and each cumulative table is, in a table of this `shape`.
fn entries(shape: &[(usize, usize)]) -> impl Iterator<Item = Range<usize>> {
    let firsts = [0].into_iter().chain(shape.iter().map(|&(_, end)| end));
    let run = |(first, &(width, end))| (first..end).step_by(width).map(move |at| at..at + width);
    firsts.zip(shape).flat_map(run)
}

/// A table of this `shape` that knows nothing.
pub fn even(shape: &[(usize, usize)]) -> Vec<u8> {
    let entry = |width| if width == 1 { vec![128] } else { cumulative(&vec![1.0; width - 1]) };
    entries(shape).flat_map(|range| entry(range.len())).collect()
}

/// The cumulative table of symbols that were seen so often. Each has a share, and each further 256th goes to
/// the one that gains most by it.
pub fn cumulative(counts: &[f64]) -> Vec<u8> {
    let total: f64 = counts.iter().sum();
    let spare = (255 - counts.len()) as f64;
    let mut shares: Vec<u8> =
        counts.iter().map(|count| ((count / total * spare) as u8).max(1)).collect();
    for _ in shares.iter().sum::<u8>()..255 {
        let gain = |i: &usize| counts[*i] / (f64::from(shares[*i]) + 0.5);
        let best = (0..counts.len()).max_by(|a, b| gain(a).total_cmp(&gain(b))).unwrap_or(0);
        shares[best] += 1;
    }
    (0..=shares.len()).map(|end| shares[..end].iter().sum()).collect()
}

/// A probability as the kernel stores it.
pub fn probability(share: f64) -> u8 {
    (share * 256.0).round().clamp(1.0, 255.0) as u8
}

/// Sets `layout`'s classes from how well it predicts each tile of `pictures`.
///
/// It averages root mean squares, not squares: something that passes through a tile now and then
/// should raise its class, but not set it.
pub fn fit_classes(layout: &mut Layout, pictures: &[&Picture]) -> Result<()> {
    let errors = tile_errors(layout, &thin(pictures, 16 << 20))?;
    let share = errors[0].len() / layout.classes.len();
    for (at, out) in layout.classes.iter_mut().enumerate() {
        let errors = errors.iter().flat_map(|errors| &errors[at * share..][..share]);
        *out = class(errors.clone().map(|error| error.sqrt()).sum::<f64>() / errors.count() as f64);
    }
    Ok(())
}
