//! The probabilities of the tile coder, counted from real streams.

use anyhow::Result;
use rayon::prelude::*;
use tpca::codec::training::{Counts, TABLE_BYTES};
use tpca::codec::{BUILT_IN_BYTES, Model, Quality};

use super::mean::each_with_base;
use super::measure::Bench;
use super::sample::thin;
use crate::Picture;
use crate::layout::{Layout, Plane, class};

/// How many decisions' worth of trust the probabilities get that a table starts with.
const PRIOR_WEIGHT: f64 = 12.0;

/// The table of the built-in model.
pub fn built_in() -> Result<Vec<u8>> {
    Ok(Layout::from_bytes(BUILT_IN_BYTES)?.table)
}

/// Refits `layout`'s first table to the tiles of `pictures`, at each of `qualities` that uses it.
pub fn fit(layout: &mut Layout, pictures: &[&Picture], qualities: &[Quality]) -> Result<()> {
    let bytes = layout.to_bytes();
    let model: Model<'_> = Model::from_bytes(&bytes)?;
    let tiled = |quality: &&Quality| layout.rungs.iter().all(|rung| rung.top < quality.get());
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
    for (at, prior) in layout.table.iter_mut().enumerate() {
        let total =
            |answer: usize| parts.iter().map(|part| f64::from(part[at][answer])).sum::<f64>();
        let no = total(0) + PRIOR_WEIGHT * f64::from(*prior) / 256.0;
        *prior = chance(no / (total(0) + total(1) + PRIOR_WEIGHT));
    }
    Ok(())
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
