//! The two models that come with the kernel. They take any size, and hold only probabilities.

use anyhow::Result;
use rayon::prelude::*;
use tpca::codec::training::{Counts, MODE_TABLE_SHAPE, TABLE_SHAPE};
use tpca::codec::{Model, Remembered};
use tpca::stream::Names;

use super::measure::{Bench, bounds, qualities};
use super::tables;
use crate::Picture;
use crate::layout::{Bounded, Layout};

/// Makes the built-in model, counted on `pictures` in grey and in colour.
pub fn train_generic(pictures: &[Picture]) -> Result<Vec<u8>> {
    let grey: Vec<_> =
        pictures.iter().map(|picture| Picture::from_frame(picture.frame(), false)).collect();
    let both: Vec<_> =
        pictures.iter().filter(|picture| picture.size().colour).chain(&grey).collect();
    let table = tables::even(&TABLE_SHAPE);
    let mut layout = Layout { strips: true, deblock: true, table, ..Layout::default() };
    tables::fit(&mut layout, &both, &[qualities(0, 100, 10), qualities(15, 65, 10)].concat())?;
    Ok(layout.to_bytes())
}

/// Makes the day-one model, counted on the frames of several fixed `cameras`, each in order.
pub fn train_day_one(cameras: &[Vec<Picture>]) -> Result<Vec<u8>> {
    let table = tables::even(&MODE_TABLE_SHAPE);
    let bounded = Some(Bounded { step: 49, coarser_features: 16, sway_price: 6, table });
    let (table, plain_table) = (tables::even(&TABLE_SHAPE), tables::even(&TABLE_SHAPE));
    let mut layout = Layout { continuity: 12, table, plain_table, bounded, ..Layout::default() };
    let bytes = layout.to_bytes();
    let model = Model::from_bytes(&bytes)?;
    let runs: Vec<_> =
        cameras.iter().flat_map(|frames| [1, 4].map(|kept| (frames, kept))).collect();
    let parts = runs.par_iter().map(|&(frames, kept)| count(model, frames, kept));
    let parts = parts.collect::<Result<Vec<_>>>()?;
    // A camera counts by the root of its answers, so that large and busy ones do not decide alone.
    let answers =
        |counts: &Counts| counts.as_flattened().iter().map(|&count| f64::from(count)).sum();
    let totals: Vec<f64> = parts.iter().map(|part| answers(part)).collect();
    let least = totals.iter().copied().fold(f64::INFINITY, f64::min);
    tables::refit(&mut layout, &|at, answer| {
        let weighted =
            |(part, total): (&Counts, &f64)| f64::from(part[at][answer]) * (least / total).sqrt();
        parts.iter().map(|part| &**part).zip(&totals).map(weighted).sum()
    });
    Ok(layout.to_bytes())
}

/// The answers of a camera that remembers each of its last `kept` frames, and now and then forgets.
fn count(model: Model<'_>, frames: &[Picture], kept: usize) -> Result<Box<Counts>> {
    let mut counts = Box::new([[0; 2]; _]);
    for (run, quality) in frames.chunks(24).zip(bounds().into_iter().cycle()) {
        let mut memory: Vec<Vec<u8>> = Vec::new();
        for frame in run {
            let used = u8::from(!memory.is_empty());
            let names = Names { used, offered: 0, capacity: kept as u8, answers: false };
            let remembered =
                Remembered::new(memory.iter().map(Vec::as_slice), frame.size(), names, 0);
            let mut bench = Bench::new(model.with_remembered(&remembered)?);
            let len = bench.tally(frame, quality, &mut counts)?;
            let planes = bench.planes(len)?;
            memory.insert(0, planes);
            memory.truncate(kept);
        }
    }
    Ok(counts)
}
