//! A model on a set of images, and what is measured of it.

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result};
use rayon::prelude::*;
use tpca::codec::Quality;
use tpca::{Kind, Size};

use super::MESSAGE_BYTES;
use super::curve::{Curve, Point};
use super::peers::{Coded, Peer};
use crate::model::Score;
use crate::train::{self, Components};
use crate::{Images, Model, Picture, Progress, Rate, packets};

/// Close together at the ends, where the peers' curves bend most.
const PEER_QUALITIES: [u8; 14] = [1, 4, 8, 14, 22, 35, 50, 65, 76, 84, 90, 94, 97, 100];

/// What is being evaluated.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub model: &'a Model,
    pub images: &'a dyn Images,
    pub rate: Rate,
}

/// What one image came to.
pub(crate) struct Tried {
    pub(super) index: usize,
    pub(super) size: Size,
    pub(super) hash: u32,
    pub(super) score: Score,
}

impl Subject<'_> {
    /// Encodes and decodes one image. An error names it.
    pub fn try_image(&self, index: usize) -> Result<Tried> {
        let (picture, label) = (self.load(index)?, self.images.label(index));
        let score = self.model.trial(&picture, self.rate).context(label.clone())?.score(label);
        Ok(Tried { index, size: picture.size(), hash: train::hash(&picture), score })
    }

    /// An image as the model sees it.
    pub(super) fn load(&self, index: usize) -> Result<Picture> {
        self.model.prepare(&self.images.load(index)?).with_context(|| self.images.label(index))
    }

    pub(super) fn code(&self, picture: &Picture, rate: Rate) -> Result<Coded> {
        let trial = self.model.trial(picture, rate)?;
        Ok(Coded { bytes: trial.stream.len(), picture: trial.decoded.picture })
    }

    /// What a `codec` model learned.
    pub(super) fn components(&self) -> Result<Option<Components>> {
        (self.model.kind() == Kind::Codec).then(|| Components::of(self.model.bytes())).transpose()
    }

    /// The mean number of packets of each size, if the pictures can be sent in them.
    pub(super) fn messages(&self, pictures: &[Picture]) -> Result<[Option<f64>; 2]> {
        let Self { model, rate, .. } = *self;
        let streams = pictures.par_iter().map(|picture| model.encode(picture, rate));
        let streams: Vec<_> = streams.collect::<crate::Result<_>>()?;
        Ok(MESSAGE_BYTES.map(|size| {
            let split =
                |stream: &Vec<u8>| packets::split(model, stream, packets::Options::new(size));
            let counts = streams.par_iter().map(|stream| Some(split(stream).ok()?.len()));
            counts.sum::<Option<usize>>().map(|total| total as f64 / streams.len() as f64)
        }))
    }

    /// The model's curve, then the peers'.
    pub(super) fn curves(
        &self,
        pictures: &[Picture],
        progress: Progress<'_>,
    ) -> Result<Vec<Curve>> {
        let trace = |codec,
                     qualities: &[u8],
                     code: &(dyn Fn(&Picture, u8) -> Result<Coded> + Sync)| {
            let started = AtomicUsize::new(0);
            let points = qualities.par_iter().map(|&quality| {
                let done = started.fetch_add(1, Ordering::Relaxed) as f32 / qualities.len() as f32;
                progress(&format!("measuring {codec}"), done);
                Point::measure(pictures, |picture| code(picture, quality))
            });
            Ok(Curve { codec, points: points.collect::<Result<_>>()? })
        };
        let qualities: Vec<u8> =
            (0..=100).step_by(10).filter(|_| self.model.kind() == Kind::Codec).collect();
        let ours = trace("tpca", &qualities, &|picture, quality| {
            self.code(picture, Rate::Quality(Quality::new(quality)?))
        });
        let colour = pictures.iter().any(|picture| picture.size().colour);
        let mean = self.components()?.and_then(|components| components.mean);
        let peers = Peer::all(colour, mean.as_ref()).map(|peer| {
            trace(peer.name(), &PEER_QUALITIES, &|picture, quality| peer.code(picture, quality))
        });
        [ours].into_iter().chain(peers).collect()
    }
}
