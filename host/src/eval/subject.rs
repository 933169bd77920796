//! A model on a set of images, and what is measured of it.

use anyhow::{Context, Result};
use rayon::prelude::*;
use tpca::{Kind, Size};

use super::MESSAGE_BYTES;
use super::changes::{self, Change};
use super::curve::Measure;
use super::peers::Coded;
use crate::model::Score;
use crate::train::{self, Components};
use crate::{Images, Model, Picture, Rate, packets};

/// What is being evaluated.
#[derive(Clone)]
pub(crate) struct Subject<'a> {
    pub(super) model: &'a Model,
    pub(super) images: &'a dyn Images,
    pub(super) rate: Rate,
    /// What a `codec` model learned.
    pub(super) components: Option<Components>,
}

/// What one image came to.
pub(crate) struct Tried {
    pub(super) index: usize,
    pub(super) size: Size,
    pub(super) hash: u32,
    pub(super) score: Score,
    pub(super) changes: Vec<Change>,
}

impl<'a> Subject<'a> {
    pub fn new(model: &'a Model, images: &'a dyn Images, rate: Rate) -> Result<Self> {
        let components = (model.kind() == Kind::Codec).then(|| Components::of(model.bytes()));
        Ok(Self { model, images, rate, components: components.transpose()? })
    }

    /// Encodes and decodes one image. An error names it.
    pub fn try_image(&self, index: usize) -> Result<Tried> {
        let (frame, label) = (self.frame(index)?, self.images.label(index));
        let trial = self.model.trial(&frame, self.rate).context(label.clone())?;
        let picture = self.model.coded_picture(&frame);
        let decoded = match self.model.view() {
            Some(_) => &self.model.without_view().decode(&trial.stream)?,
            None => &trial.decoded,
        };
        let changes = self
            .usual(index, picture.size())
            .map_or(Vec::new(), |usual| changes::find(index, &usual, &picture, &decoded.picture));
        let (size, hash) = (picture.size(), train::hash(&picture));
        Ok(Tried { index, size, hash, score: trial.score(label), changes })
    }

    /// Whether the pictures are predicted from a scene.
    pub(super) fn is_fixed_camera(&self) -> bool {
        let summary = self.model.codec().map(|model| model.summary());
        summary.is_ok_and(|summary| summary.mean || summary.bases > 0)
    }

    /// What to hold equal. Someone who asks for a PSNR gets that.
    pub(super) fn measure(&self) -> Measure {
        match self.rate {
            Rate::Psnr(_) => Measure::Psnr,
            _ if self.is_fixed_camera() => Measure::WorstTile,
            _ => Measure::Psnr,
        }
    }

    pub(super) fn mean(&self) -> Option<&Picture> {
        self.components.as_ref()?.mean.as_ref()
    }

    /// What a fixed camera's image has changed from: the model's mean, or else the image before it.
    pub(super) fn usual(&self, index: usize, size: Size) -> Option<Picture> {
        let before = || self.load(index.checked_sub(1).filter(|_| self.is_fixed_camera())?).ok();
        self.mean().cloned().or_else(before).filter(|usual| usual.size() == size)
    }

    /// An image as the codecs are given it: what the model's view leaves of it.
    pub(super) fn load(&self, index: usize) -> Result<Picture> {
        Ok(self.model.coded_picture(&self.frame(index)?))
    }

    fn frame(&self, index: usize) -> Result<Picture> {
        self.model.prepare(&self.images.load(index)?).with_context(|| self.images.label(index))
    }

    pub(super) fn code(&self, picture: &Picture, rate: Rate) -> Result<Coded> {
        let trial = self.model.without_view().trial(picture, rate)?;
        Ok(Coded { bytes: trial.stream.len(), picture: trial.decoded.picture })
    }

    /// The mean number of packets of each size, if the pictures can be sent in them.
    pub(super) fn messages(&self, pictures: &[Picture]) -> Result<[Option<f64>; 2]> {
        let (model, rate) = (&self.model.without_view(), self.rate);
        let streams = pictures.par_iter().map(|picture| model.encode(picture, rate));
        let streams: Vec<_> = streams.collect::<crate::Result<_>>()?;
        Ok(MESSAGE_BYTES.map(|size| {
            let split =
                |stream: &Vec<u8>| packets::split(model, stream, packets::Options::new(size));
            let counts = streams.par_iter().map(|stream| Some(split(stream).ok()?.len()));
            counts.sum::<Option<usize>>().map(|total| total as f64 / streams.len() as f64)
        }))
    }
}
