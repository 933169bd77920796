//! The model's curve and the peers', and each peer at the model's error.

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use rayon::prelude::*;
use tpca::Kind;
use tpca::codec::{Quality, WorstTile};

use super::Subject;
use super::curve::{Curve, Measure, Point, measured};
use super::peers::Peer;
use super::subject::Loaded;
use crate::{Progress, Rate};

/// Close together at the ends, where the peers' curves bend most.
const PEER_QUALITIES: [u8; 14] = [1, 4, 8, 14, 22, 35, 50, 65, 76, 84, 90, 94, 97, 100];
/// The worst tiles, in dB, at which a fixed camera's curves are drawn.
const BOUNDS: [u8; 8] = [22, 25, 28, 31, 34, 37, 40, 43];

/// Each codec's curve, with its point at the error that the model has. The model comes first.
pub(super) fn compare(
    subject: &Subject<'_>,
    pictures: &[Loaded],
    progress: Progress<'_>,
) -> Result<Vec<(Curve, Point)>> {
    let point = |&rate: &Rate| {
        let each =
            subject.each(pictures, rate, |picture, _, trial| measured(picture, trial.into()));
        Ok(Point::of(&each?))
    };
    let ours = point(&subject.rate)?;
    let rates: Result<Vec<_>, _> = match subject.measure() {
        _ if subject.model.kind() == Kind::Paper => Ok(vec![subject.rate]),
        Measure::Psnr => {
            (0..=100).step_by(10).map(|q| Quality::new(q).map(Rate::Quality)).collect()
        }
        Measure::WorstTile => {
            BOUNDS.iter().map(|&db| WorstTile::new(db).map(Rate::WorstTile)).collect()
        }
    };
    let points = measure_each("tpca", &rates?, progress, point)?;
    let mut all = vec![(Curve { codec: "tpca", points }, ours)];
    let colour = pictures.iter().any(|(_, picture)| picture.size().colour);
    let mean = subject.mean().filter(|mean| mean.size() == pictures[0].1.size());
    for peer in Peer::all(colour, mean) {
        all.push(match subject.measure() {
            Measure::Psnr => by_quality(peer, pictures, ours.psnr, progress)?,
            Measure::WorstTile => by_bound(peer, pictures, ours.worst_tile_psnr, progress)?,
        });
    }
    Ok(all)
}

/// The peer has one quality for all the pictures.
fn by_quality(
    peer: Peer<'_>,
    pictures: &[Loaded],
    psnr: f64,
    progress: Progress<'_>,
) -> Result<(Curve, Point)> {
    let points = measure_each(peer.name(), &PEER_QUALITIES, progress, |&quality| {
        let each = pictures.par_iter().map(|(_, it)| Ok(measured(it, peer.code(it, quality)?)));
        Ok(Point::of(&each.collect::<Result<Vec<_>>>()?))
    })?;
    let curve = Curve { codec: peer.name(), points };
    let point = curve.at(Measure::Psnr, psnr);
    Ok((curve, point))
}

/// The peer has, for each picture, the lowest quality at which its worst tile reaches the bound.
fn by_bound(
    peer: Peer<'_>,
    pictures: &[Loaded],
    worst_tile: f64,
    progress: Progress<'_>,
) -> Result<(Curve, Point)> {
    let curves = measure_each(peer.name(), pictures, progress, |(_, picture)| {
        let point =
            |&quality: &u8| Ok(Point::of(&[measured(picture, peer.code(picture, quality)?)]));
        let points = PEER_QUALITIES.par_iter().map(point).collect::<Result<_>>()?;
        Ok(Curve { codec: peer.name(), points })
    })?;
    let samples: Vec<_> = pictures.iter().map(|(_, picture)| picture.samples().len()).collect();
    let at = |bound: f64| {
        let each: Vec<_> = curves.iter().map(|curve| curve.at(Measure::WorstTile, bound)).collect();
        Point::pooled(&each, &samples)
    };
    let points = BOUNDS.map(|bound| at(bound.into())).to_vec();
    Ok((Curve { codec: peer.name(), points }, at(worst_tile)))
}

/// Does `work` on each item, on all cores, and reports how far it is.
fn measure_each<I: Sync, T: Send>(
    codec: &str,
    items: &[I],
    progress: Progress<'_>,
    work: impl Fn(&I) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let (started, stage) = (AtomicUsize::new(0), format!("measuring {codec}"));
    let results = items.par_iter().map(|item| {
        progress(&stage, started.fetch_add(1, Ordering::Relaxed) as f32 / items.len() as f32);
        work(item)
    });
    results.collect()
}
