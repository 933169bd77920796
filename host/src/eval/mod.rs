//! A model beside JPEG and WebP, on the user's own images.
//!
//! Each image is tried once with [`Sample::of`]. [`Evaluation::new`] then measures the curves.

mod curve;
mod page;
mod peers;
mod pictures;
mod ssim;
mod summary;

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result};
use rayon::prelude::*;
use serde::Serialize;
use tpca::codec::Quality;
use tpca::header::Kind;

use crate::files::ImageFiles;
use crate::model::{Model, ModelInfo, Rate, Score, Scores};
use crate::train::{self, Components, Progress};
use crate::{Picture, packets};
use curve::{Curve, Point};
use peers::{Coded, Peer};

/// The curves take over fifty encodings of each image, so they use at most about this many pixels.
const COMPARED_PIXELS: usize = 5_000_000;
/// The payloads of LoRaWAN's slowest and fastest data rates in Europe.
const MESSAGE_BYTES: [usize; 2] = [51, 242];
/// Close together at the ends, where the peers' curves bend most.
const PEER_QUALITIES: [u8; 14] = [1, 4, 8, 14, 22, 35, 50, 65, 76, 84, 90, 94, 97, 100];

/// What one image came to.
#[derive(Clone, Debug)]
pub struct Sample {
    index: usize,
    pixels: usize,
    hash: u32,
    score: Score,
}

impl Sample {
    /// Encodes and decodes one of `images`. An error names it.
    pub fn of(model: &Model, images: &ImageFiles, index: usize, rate: Rate) -> Result<Self> {
        images.with(index, |picture| {
            let picture = model.prepare(&picture)?;
            Ok(Self {
                index,
                pixels: picture.width() * picture.height(),
                hash: train::hash(&picture),
                score: model.trial(&picture, rate)?.score(images.label(index)),
            })
        })
    }
}

/// The answer to "is this worth it on my camera?". Its JSON is listed in `docs/cli.md`.
#[derive(Clone, Debug, Serialize)]
pub struct Evaluation {
    model: ModelInfo,
    /// An estimate, for the largest image.
    ram_bytes: usize,
    /// How many of the images the model is known to have been trained on.
    in_training_set: usize,
    /// How many of the images the comparison and the curves are of.
    compared: usize,
    /// Each codec at the PSNR of `tpca`, which comes first.
    comparison: Vec<Entry>,
    curves: Vec<Curve>,
    #[serde(flatten)]
    scores: Scores,
    /// Where each score's image is in the files.
    #[serde(skip)]
    indices: Vec<usize>,
    #[serde(skip)]
    rate: Rate,
}

#[derive(Clone, Debug, Serialize)]
struct Entry {
    codec: &'static str,
    #[serde(flatten)]
    point: Point,
    /// For each of [`MESSAGE_BYTES`]. A `paper` model sends no packets.
    messages: [Option<f64>; 2],
}

impl Evaluation {
    /// Compares the codecs on the images of `samples`, which were made with this `rate`.
    pub fn new(
        model: &Model,
        images: &ImageFiles,
        samples: Vec<Sample>,
        rate: Rate,
        progress: Progress<'_>,
    ) -> Result<Self> {
        let largest = samples.iter().max_by_key(|sample| sample.pixels).context("no images")?;
        let load = |sample: &Sample| images.with(sample.index, |picture| model.prepare(&picture));
        let pixels: usize = samples.iter().map(|sample| sample.pixels).sum();
        let chosen = samples.par_iter().step_by(pixels.div_ceil(COMPARED_PIXELS));
        let pictures: Vec<_> = chosen.map(load).collect::<Result<_>>()?;

        let ours = Point::measure(&pictures, |picture| code(model, picture, rate))?;
        let mut curves = curves(model, &pictures, progress)?;
        if model.kind() == Kind::Paper {
            curves[0].points = vec![ours];
        }
        let peers = curves[1..].iter().map(|curve| {
            let point = curve.at(ours.psnr);
            let messages = MESSAGE_BYTES.map(|size| Some((point.bytes / size as f64).ceil()));
            Entry { codec: curve.codec, point, messages }
        });
        let known = train::known_hashes(model.bytes());
        let messages = messages(model, &pictures, rate)?;
        let ours = Entry { codec: curves[0].codec, point: ours, messages };
        Ok(Self {
            model: model.info(),
            ram_bytes: model.ram_bytes(load(largest)?.size()),
            in_training_set: samples.iter().filter(|sample| known.contains(&sample.hash)).count(),
            compared: pictures.len(),
            comparison: [ours].into_iter().chain(peers).collect(),
            curves,
            indices: samples.iter().map(|sample| sample.index).collect(),
            scores: Scores::new(samples.into_iter().map(|sample| sample.score).collect())
                .context("no images")?,
            rate,
        })
    }

    /// The model's own figures, on all the images.
    pub fn scores(&self) -> &Scores {
        &self.scores
    }

    /// Why the figures are better than the camera's will be, if they are.
    pub fn warning(&self) -> Option<String> {
        let (seen, all) = (self.in_training_set, self.indices.len());
        (seen > 0).then(|| {
            format!(
                "at least {seen} of these {all} images were in the training set, so the figures \
                 flatter the model; evaluate it on later images"
            )
        })
    }
}

/// What a `codec` model learned.
fn components(model: &Model) -> Result<Option<Components>> {
    (model.kind() == Kind::Codec).then(|| Components::of(model.bytes())).transpose()
}

fn code(model: &Model, picture: &Picture, rate: Rate) -> Result<Coded> {
    let trial = model.trial(picture, rate)?;
    Ok(Coded { bytes: trial.stream.len(), picture: trial.decoded.picture })
}

/// The mean number of packets of each size, if the pictures can be sent in them.
fn messages(model: &Model, pictures: &[Picture], rate: Rate) -> Result<[Option<f64>; 2]> {
    let streams = pictures.par_iter().map(|picture| model.encode(picture, rate));
    let streams: Vec<_> = streams.collect::<Result<_>>()?;
    Ok(MESSAGE_BYTES.map(|size| {
        let split = |stream: &Vec<u8>| packets::split(model, stream, packets::Options::new(size));
        let counts = streams.par_iter().map(|stream| Some(split(stream).ok()?.len()));
        counts.sum::<Option<usize>>().map(|total| total as f64 / streams.len() as f64)
    }))
}

/// The model's curve, then the peers'.
fn curves(model: &Model, pictures: &[Picture], progress: Progress<'_>) -> Result<Vec<Curve>> {
    let trace = |codec, qualities: &[u8], code: &(dyn Fn(&Picture, u8) -> Result<Coded> + Sync)| {
        let started = AtomicUsize::new(0);
        let points = qualities.par_iter().map(|&quality| {
            let done = started.fetch_add(1, Ordering::Relaxed) as f32 / qualities.len() as f32;
            progress(&format!("measuring {codec}"), done);
            Point::measure(pictures, |picture| code(picture, quality))
        });
        Ok(Curve { codec, points: points.collect::<Result<_>>()? })
    };
    let qualities: Vec<u8> =
        (0..=100).step_by(10).filter(|_| model.kind() == Kind::Codec).collect();
    let ours = trace("tpca", &qualities, &|picture, quality| {
        code(model, picture, Rate::Quality(Quality::new(quality)?))
    });
    let colour = pictures.iter().any(|picture| picture.size().colour);
    let mean = components(model)?.and_then(|components| components.mean);
    let peers = Peer::all(colour, mean.as_ref()).map(|peer| {
        trace(peer.name(), &PEER_QUALITIES, &|picture, quality| peer.code(picture, quality))
    });
    [ours].into_iter().chain(peers).collect()
}
