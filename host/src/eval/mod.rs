//! A model beside JPEG and WebP, on the user's own images.
//!
//! ```
//! use tpca_host::eval::evaluate;
//! use tpca_host::{Model, Rate, samples};
//!
//! let (model, images) = (Model::built_in(), samples::street().test[..1].to_vec());
//! let evaluation = evaluate(&model, &images, Rate::default(), &|_, _| {})?;
//! println!("{evaluation}");
//! assert!(evaluation.to_html("The street")?.contains("At equal bytes"));
//! # anyhow::Ok(())
//! ```

mod changes;
mod comparison;
mod curve;
mod page;
mod peers;
mod pictures;
mod refusals;
mod regions;
mod ssim;
mod subject;
mod summary;

use anyhow::{Context, Result};
use rayon::iter::Either;
use rayon::prelude::*;
use serde::Serialize;
use tpca::Size;

use crate::memory::{Link, Remember};
use crate::model::{ModelInfo, Scores};
use crate::{Images, Model, Progress, Rate, train};
use changes::Change;
use curve::{Curve, Measure, Point};
pub(crate) use refusals::LeftOut;
use refusals::Refusal;
pub(crate) use subject::Subject;
use subject::Tried;

/// The curves take over fifty encodings of each image, so they use at most about this many pixels.
const COMPARED_PIXELS: usize = 5_000_000;
/// The payloads of LoRaWAN's slowest and fastest data rates in Europe.
const MESSAGE_BYTES: [usize; 2] = [51, 242];

/// Encodes each image at `rate`, and finds what JPEG and WebP take for the same error: the same
/// worst tile for a fixed camera, and otherwise the same PSNR.
///
/// An image that `rate` refuses is counted and left out. It is an error if all of them are.
pub fn evaluate<'a>(
    model: &'a Model,
    images: &'a dyn Images,
    rate: Rate,
    progress: Progress<'_>,
) -> Result<Evaluation<'a>> {
    run(Subject::new(model, images, rate, None)?, progress)
}

/// As [`evaluate`], for a camera with a memory, whose images these are in order.
pub fn evaluate_with_memory<'a>(
    model: &'a Model,
    images: &'a dyn Images,
    rate: Rate,
    remember: Remember,
    progress: Progress<'_>,
) -> Result<Evaluation<'a>> {
    run(Subject::new(model, images, rate, Some(remember))?, progress)
}

fn run<'a>(subject: Subject<'a>, progress: Progress<'_>) -> Result<Evaluation<'a>> {
    let results = subject.try_all(progress).into_par_iter();
    let (tried, mut errors): (Vec<_>, Vec<_>) =
        results.partition_map(|result| result.map_or_else(Either::Right, Either::Left));
    if let Some(at) = errors.iter().position(|e| tried.is_empty() || Refusal::of(e).is_none()) {
        return Err(errors.swap_remove(at));
    }
    let left_out = LeftOut::new(&errors, subject.images.count());
    Evaluation::new(subject, tried, left_out, progress)
}

/// The answer to "is this worth it on my camera?". It displays and serialises as `tpca eval` prints it.
#[derive(Clone, Serialize)]
pub struct Evaluation<'a> {
    model: ModelInfo,
    /// An estimate, for the largest image.
    ram_bytes: usize,
    /// How many of the images the model is known to have been trained on.
    in_training_set: usize,
    /// How many of the images the comparison and the curves are of.
    compared: usize,
    /// What `comparison` holds equal.
    equal: Measure,
    /// Each codec at the error of `tpca`, which comes first.
    comparison: Vec<Entry>,
    curves: Vec<Curve>,
    #[serde(flatten)]
    scores: Scores,
    #[serde(flatten)]
    left_out: LeftOut,
    #[serde(skip_serializing_if = "Option::is_none")]
    memory: Option<Memory>,
    /// The largest changes, and those that came back least.
    #[serde(skip)]
    changes: [Vec<Change>; 2],
    /// Where each score's image is among the subject's.
    #[serde(skip)]
    indices: Vec<usize>,
    #[serde(skip)]
    subject: Subject<'a>,
}

/// What a memory costs, and what the images take without it.
#[derive(Clone, Debug, Serialize)]
struct Memory {
    storage_bytes: usize,
    /// One for each score. `None` if the image is then refused.
    bytes_without: Vec<Option<usize>>,
}

#[derive(Clone, Debug, Serialize)]
struct Entry {
    codec: &'static str,
    #[serde(flatten)]
    point: Point,
    /// For each of [`MESSAGE_BYTES`]. A `paper` model sends no packets.
    messages: [Option<f64>; 2],
}

impl<'a> Evaluation<'a> {
    /// Compares the codecs on the images that were tried.
    pub(crate) fn new(
        subject: Subject<'a>,
        tried: Vec<Tried>,
        left_out: LeftOut,
        progress: Progress<'_>,
    ) -> Result<Self> {
        let (model, sizes) = (subject.model, tried.iter().map(|image| image.size));
        let largest = sizes.clone().max_by_key(|size| size.pixels()).context("no images")?;
        let pixels: usize = sizes.map(Size::pixels).sum();
        let chosen = tried.par_iter().step_by(pixels.div_ceil(COMPARED_PIXELS));
        let pictures: Vec<_> = chosen
            .map(|image| Ok((image.index, subject.load(image.index)?)))
            .collect::<Result<_>>()?;

        let compared = comparison::compare(&subject, &pictures, progress)?;
        let entries = compared.iter().map(|&(Curve { codec, .. }, point)| {
            let messages = MESSAGE_BYTES.map(|size| Some((point.bytes / size as f64).ceil()));
            Entry { codec, point, messages }
        });
        let mut comparison: Vec<_> = entries.collect();
        comparison[0].messages = subject.messages(&pictures)?;
        let memory = subject.remember.map(|Remember { pictures, .. }| {
            let options = tpca::memory::Options { size: largest, pictures, link: Link::LORAWAN };
            let bytes_without = tried.iter().map(|image| image.bytes_alone).collect();
            Memory { storage_bytes: options.storage_bytes(1), bytes_without }
        });
        let known = train::known_hashes(model.bytes());
        Ok(Self {
            model: model.info(),
            ram_bytes: model.ram_bytes(largest),
            in_training_set: tried.iter().filter(|image| known.contains(&image.hash)).count(),
            compared: pictures.len(),
            equal: subject.measure(),
            comparison,
            curves: compared.into_iter().map(|(curve, _)| curve).collect(),
            left_out,
            memory,
            changes: changes::shown(tried.iter().flat_map(|i| &i.changes).copied().collect()),
            indices: tried.iter().map(|image| image.index).collect(),
            scores: Scores::new(tried.into_iter().map(|image| image.score).collect())
                .context("no images")?,
            subject,
        })
    }

    /// The model's own figures, on all the images.
    pub(crate) fn scores(&self) -> &Scores {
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
