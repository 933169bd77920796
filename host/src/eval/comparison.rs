//! The model's curve and the peers', and each peer at the model's error.

use std::slice;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use rayon::prelude::*;
use tpca::Kind;
use tpca::codec::Quality;

use super::Subject;
use super::curve::{Curve, Measure, Point};
use super::peers::Peer;
use crate::{Picture, Progress, Rate};

/// Close together at the ends, where the peers' curves bend most.
const PEER_QUALITIES: [u8; 14] = [1, 4, 8, 14, 22, 35, 50, 65, 76, 84, 90, 94, 97, 100];
/// The worst tiles, in dB, at which a fixed camera's curves are drawn.
const BOUNDS: [u8; 8] = [22, 25, 28, 31, 34, 37, 40, 43];

/// Each codec's curve, with its point at the error of `ours`. The model comes first.
pub(super) fn compare(
    subject: &Subject<'_>,
    pictures: &[Picture],
    ours: Point,
    progress: Progress<'_>,
) -> Result<Vec<(Curve, Point)>> {
    let points = if subject.model.kind() == Kind::Paper {
        vec![ours]
    } else {
        let qualities: Vec<u8> = (0..=100).step_by(10).collect();
        measure_each("tpca", &qualities, progress, |&quality| {
            let rate = Rate::Quality(Quality::new(quality)?);
            Point::measure(pictures, |picture| subject.code(picture, rate))
        })?
    };
    let mut all = vec![(Curve { codec: "tpca", points }, ours)];
    let colour = pictures.iter().any(|picture| picture.size().colour);
    let mean = subject.mean().filter(|mean| mean.size() == pictures[0].size());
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
    pictures: &[Picture],
    psnr: f64,
    progress: Progress<'_>,
) -> Result<(Curve, Point)> {
    let points = measure_each(peer.name(), &PEER_QUALITIES, progress, |&quality| {
        Point::measure(pictures, |picture| peer.code(picture, quality))
    })?;
    let curve = Curve { codec: peer.name(), points };
    let point = curve.at(Measure::Psnr, psnr);
    Ok((curve, point))
}

/// The peer has, for each picture, the lowest quality at which its worst tile reaches the bound.
fn by_bound(
    peer: Peer<'_>,
    pictures: &[Picture],
    worst_tile: f64,
    progress: Progress<'_>,
) -> Result<(Curve, Point)> {
    let curves = measure_each(peer.name(), pictures, progress, |picture| {
        let point = |&quality: &u8| {
            Point::measure(slice::from_ref(picture), |picture| peer.code(picture, quality))
        };
        let points = PEER_QUALITIES.par_iter().map(point).collect::<Result<_>>()?;
        Ok(Curve { codec: peer.name(), points })
    })?;
    let samples: Vec<_> = pictures.iter().map(|picture| picture.samples().len()).collect();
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
