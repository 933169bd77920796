//! The probabilities of the tile coder, counted from real streams.

use std::ops::Range;

use anyhow::Result;
use rayon::prelude::*;
use tpca::codec::training::{Counts, PREDICTED_BYTES, TABLE_BYTES, TABLE_SHAPE};
use tpca::codec::{BUILT_IN_BYTES, Model, Quality};

use super::mean::each_with_base;
use super::measure::Bench;
use super::sample::thin;
use crate::Picture;
use crate::layout::{Layout, Plane, class};

/// How many answers' worth of trust the probabilities get that a table starts with.
const PRIOR_WEIGHT: f64 = 12.0;

/// The table of the built-in model.
pub fn built_in() -> Result<Vec<u8>> {
    Ok(Layout::from_bytes(BUILT_IN_BYTES)?.table)
}

/// Refits `layout`'s first table to the tiles of `pictures`, at each of `qualities` that uses it.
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
        let (mut bench, mut counts) = (Bench::new(model), Box::new([[0; 2]; TABLE_BYTES]));
        for (picture, quality) in jobs {
            bench.tally(picture, *quality, &mut counts)?;
        }
        Ok(counts)
    };
    let parts: Vec<Box<Counts>> =
        jobs.par_chunks(jobs.len() / 32 + 1).map(count).collect::<Result<_>>()?;
    let count = |at: usize, answer: usize| {
        parts.iter().map(|part| f64::from(part[at][answer])).sum::<f64>()
    };
    // Where one table has to serve strangers too, what they use of it stays as it is.
    let shared = !layout.classes.is_empty() && layout.plain_table.is_empty();
    for entry in entries().take_while(|entry| !shared || entry.start < PREDICTED_BYTES) {
        match (entry.start, &mut layout.table[entry]) {
            (at, [prior]) => {
                let no = count(at, 0) + PRIOR_WEIGHT * f64::from(*prior) / 256.0;
                *prior = chance(no / (count(at, 0) + count(at, 1) + PRIOR_WEIGHT));
            }
            (at, starts) => {
                let weight = PRIOR_WEIGHT * (starts.len() as f64 / 2.0).sqrt() / 256.0;
                let priors = starts.windows(2).map(|pair| weight * f64::from(pair[1] - pair[0]));
                let counts: Vec<f64> =
                    (at..).zip(priors).map(|(at, prior)| count(at, 1) + prior).collect();
                starts.copy_from_slice(&self::starts(&counts));
            }
        }
    }
    Ok(())
}

/// Where each chance, and the starts of each set of symbols, are in a table.
fn entries() -> impl Iterator<Item = Range<usize>> {
    let firsts = [0].into_iter().chain(TABLE_SHAPE.map(|(_, end)| end));
    let run = |(first, (width, end))| (first..end).step_by(width).map(move |at| at..at + width);
    firsts.zip(TABLE_SHAPE).flat_map(run)
}

/// A table that knows nothing.
pub fn even() -> Vec<u8> {
    let entry = |width| if width == 1 { vec![128] } else { starts(&vec![1.0; width - 1]) };
    entries().flat_map(|range| entry(range.len())).collect()
}

/// The starts of symbols that were seen so often. Each has a share, and each further 256th goes to
/// the one that gains most by it.
pub fn starts(counts: &[f64]) -> Vec<u8> {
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
pub fn chance(probability: f64) -> u8 {
    (probability * 256.0).round().clamp(1.0, 255.0) as u8
}

/// Sets `layout`'s classes from how well it predicts each plane of each tile of `pictures`.
///
/// It averages root mean squares, not squares: something that passes through a tile now and then
/// should raise its class, but not set it.
pub fn fit_classes(layout: &mut Layout, pictures: &[&Picture]) -> Result<()> {
    let size = |(a, b): (&Plane, &Plane)| {
        let squares: u32 = a.iter().zip(b).map(|(a, b)| u32::from(a.abs_diff(*b)).pow(2)).sum();
        f64::from(squares).sqrt() / 8.0
    };
    let sizes = each_with_base(layout, &thin(pictures, 16 << 20), |planes, prediction| {
        planes.iter().zip(prediction).map(size).collect::<Vec<_>>()
    })?;
    let share = sizes[0].len() / layout.classes.len();
    for (at, out) in layout.classes.iter_mut().enumerate() {
        let sum: f64 = sizes.iter().flat_map(|sizes| &sizes[at * share..][..share]).sum();
        *out = class(sum / (share * sizes.len()) as f64);
    }
    Ok(())
}
