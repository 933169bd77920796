//! A model on a set of images, and what is measured of it.

use std::slice;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use tpca::{Kind, Size};

use super::MESSAGE_BYTES;
use super::changes::{self, Change};
use super::curve::Measure;
use super::peers::Coded;
use crate::memory::{Remember, Sequence};
use crate::model::Score;
use crate::train::{self, Components};
use crate::{Images, Model, Picture, Progress, Rate, Trial, packets};

/// What is being evaluated.
#[derive(Clone)]
pub(crate) struct Subject<'a> {
    pub(super) model: &'a Model,
    pub(super) images: &'a dyn Images,
    pub(super) rate: Rate,
    pub(super) remember: Option<Remember>,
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
    /// If it was encoded with a memory, the bytes that it takes without, unless it is then refused.
    pub(super) bytes_alone: Option<usize>,
}

/// An image's index, and its picture as the codecs are given it.
pub(super) type Loaded = (usize, Picture);

impl<'a> Subject<'a> {
    pub fn new(
        model: &'a Model,
        images: &'a dyn Images,
        rate: Rate,
        remember: Option<Remember>,
    ) -> Result<Self> {
        ensure!(remember.is_none() || model.can_remember(), tpca::Error::ModelWithoutMemory);
        let components = (model.kind() == Kind::Codec).then(|| Components::of(model.bytes()));
        Ok(Self { model, images, rate, remember, components: components.transpose()? })
    }

    /// What each image comes to, in order. An error names its image.
    pub fn try_all(&self, progress: Progress<'_>) -> Vec<Result<Tried>> {
        let (count, started) = (self.images.count(), AtomicUsize::new(0));
        let step = |index: usize, sequence: Option<&mut Sequence>| {
            progress("encoding", started.fetch_add(1, Ordering::Relaxed) as f32 / count as f32);
            let frame = self.frame(index)?;
            self.try_image(index, &frame, sequence).with_context(|| self.images.label(index))
        };
        match self.remember.map(|remember| Sequence::new(self.model, remember)) {
            None => (0..count).into_par_iter().map(|index| step(index, None)).collect(),
            Some(mut sequence) => (0..count).map(|i| step(i, Some(&mut sequence))).collect(),
        }
    }

    fn try_image(
        &self,
        index: usize,
        frame: &Picture,
        sequence: Option<&mut Sequence>,
    ) -> Result<Tried> {
        let (trial, model, bytes_alone) = match sequence {
            None => (self.model.trial(frame, self.rate)?, self.model, None),
            Some(sequence) => {
                let trial = sequence.trial(frame, self.rate)?;
                let alone = self.model.encode(frame, self.rate).ok();
                (trial, sequence.last_model(), alone.map(|stream| stream.len()))
            }
        };
        let picture = self.model.coded_picture(frame);
        let decoded = match model.view() {
            Some(_) => &model.without_view().decode(&trial.stream)?.picture,
            None => &trial.decoded.picture,
        };
        let (size, first) = (picture.size(), decoded.size());
        ensure!(size == first, "the picture is {size}, but the camera's first was {first}");
        let usual = self.usual(index, size);
        Ok(Tried {
            index,
            size,
            hash: train::hash(&picture),
            score: trial.score(self.images.label(index)),
            changes: usual
                .map_or(Vec::new(), |usual| changes::find(index, &usual, &picture, decoded)),
            bytes_alone,
        })
    }

    /// Whether the pictures are predicted from a scene.
    pub(super) fn is_fixed_camera(&self) -> bool {
        let summary = self.model.codec().map(|model| model.summary());
        self.remember.is_some() || summary.is_ok_and(|summary| summary.mean || summary.bases > 0)
    }

    /// What to hold equal. Someone who asks for one of the two gets that.
    pub(super) fn measure(&self) -> Measure {
        match self.rate {
            Rate::Psnr(_) => Measure::Psnr,
            Rate::WorstTile(_) => Measure::WorstTile,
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

    /// Encodes the `chosen` images, which are in order, and has `visit` look at each result with the
    /// model that made it. With a memory, the images between them have to be encoded too.
    pub(super) fn each<T: Send>(
        &self,
        chosen: &[Loaded],
        rate: Rate,
        visit: impl Fn(&Picture, &Model, Trial) -> T + Sync,
    ) -> Result<Vec<T>> {
        let model = &self.model.without_view();
        let Some(remember) = self.remember else {
            let one =
                |(_, picture): &Loaded| Ok(visit(picture, model, model.trial(picture, rate)?));
            return chosen.par_iter().map(one).collect();
        };
        let (mut sequence, mut next) = (Sequence::new(model, remember), 0);
        let one = |(index, picture): &Loaded| {
            // Those that fail have been counted already, and the camera goes on without them.
            for between in (next..*index).filter_map(|between| self.load(between).ok()) {
                _ = sequence.trial(&between, rate);
            }
            next = index + 1;
            let trial = sequence.trial(picture, rate)?;
            Ok(visit(picture, sequence.last_model(), trial))
        };
        chosen.iter().map(one).collect()
    }

    pub(super) fn code(&self, image: &Loaded, rate: Rate) -> Result<Coded> {
        Ok(self.each(slice::from_ref(image), rate, |_, _, trial| trial.into())?.remove(0))
    }

    /// The mean number of packets of each size, if the pictures can be sent in them.
    pub(super) fn messages(&self, chosen: &[Loaded]) -> Result<[Option<f64>; 2]> {
        let counts = self.each(chosen, self.rate, |_, model, trial| {
            let split = |size| packets::split(model, &trial.stream, packets::Options::new(size));
            MESSAGE_BYTES.map(|size| Some(split(size).ok()?.len()))
        })?;
        Ok([0, 1].map(|size| {
            let total: Option<usize> = counts.iter().map(|count| count[size]).sum();
            total.map(|total| total as f64 / counts.len() as f64)
        }))
    }
}
