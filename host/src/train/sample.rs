//! The images that training looks at: a bounded sample, of which some are held back.

use anyhow::{Result, ensure};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use tpca::Size;
use tpca::codec::training;

use crate::layout::{Plane, grid};
use crate::{Images, Picture};

/// The sample stops growing at this many pixels, or at this many images.
const MAX_PIXELS: usize = 24 << 20;
const MAX_IMAGES: usize = 12_000;
/// However large the frames, it has this many of them.
const MIN_IMAGES: usize = 8;
/// With fewer images than this, those held back are made up to [`MIN_HELD`] with disturbed copies.
const FEW: usize = 32;
const MIN_HELD: usize = 8;

pub struct Sample {
    pub size: Size,
    /// In time order.
    pub pictures: Vec<Picture>,
    /// Copies of training images with other light, sway and noise.
    disturbed: Vec<Picture>,
}

impl Sample {
    pub fn load(images: &dyn Images) -> Result<Self> {
        ensure!(images.count() > 0, "there are no images to train on");
        let first = images.load(0)?;
        let (width, height) = (first.width(), first.height());
        let count = (MAX_PIXELS / (width * height)).clamp(MIN_IMAGES, MAX_IMAGES);
        let indices = spread(images.count(), count).collect::<Vec<_>>();
        let mut pictures =
            indices.par_iter().map(|&index| images.load(index)).collect::<Result<Vec<_>>>()?;
        for (index, picture) in indices.iter().zip(&pictures) {
            let (w, h) = (picture.width(), picture.height());
            ensure!(
                (w, h) == (width, height),
                "image {} is {w}×{h}, but the first is {width}×{height}; a model is for one size",
                index + 1,
            );
        }
        let colour = pictures.iter().any(|picture| picture.size().colour);
        for picture in pictures.iter_mut().filter(|picture| picture.size().colour != colour) {
            *picture = Picture::from_frame(picture.frame(), colour);
        }

        let mut sample = Self { size: pictures[0].size(), pictures, disturbed: Vec::new() };
        if sample.pictures.len() < FEW {
            let mut rng = ChaCha8Rng::seed_from_u64(0);
            let missing = MIN_HELD.saturating_sub(sample.part(true).len());
            let mut originals = sample.part(true);
            if originals.is_empty() {
                originals = sample.part(false);
            }
            let copies = originals.iter().cycle().take(missing);
            sample.disturbed = copies.map(|picture| disturb(picture, &mut rng)).collect();
        }
        Ok(sample)
    }

    /// Frames next to each other are near copies, so what is held back is the fourth and the last
    /// eighth of the time, not every fourth frame.
    fn part(&self, held: bool) -> Vec<&Picture> {
        let count = self.pictures.len();
        let is_held = |index: usize| index > 0 && ((index + 1) * 8 - 1) / count % 4 == 3;
        let pictures = self.pictures.iter().enumerate();
        pictures.filter(|&(index, _)| is_held(index) == held).map(|(_, picture)| picture).collect()
    }

    /// The images that candidates are fitted on.
    pub fn fitting(&self) -> Vec<&Picture> {
        self.part(false)
    }

    /// The images that candidates are judged on.
    pub fn held(&self) -> Vec<&Picture> {
        self.part(true).into_iter().chain(&self.disturbed).collect()
    }

    /// Those of [`Self::held`] that are made up.
    pub fn disturbed(&self) -> &[Picture] {
        &self.disturbed
    }
}

/// At most `count` of the numbers below `total`, evenly spaced.
fn spread(total: usize, count: usize) -> impl Iterator<Item = usize> {
    let count = count.min(total);
    (0..count).map(move |i| i * total / count)
}

/// An even choice of `pictures` with at most this many samples in all, but at least two of them.
pub fn thin<'a>(pictures: &[&'a Picture], samples: usize) -> Vec<&'a Picture> {
    let count = (samples / pictures[0].samples().len()).max(2);
    spread(pictures.len(), count).map(|index| pictures[index]).collect()
}

/// Each plane of each tile, as the encoder reads them.
pub fn planes(picture: &Picture) -> Vec<Plane> {
    let ((columns, rows, planes), frame) = (grid(picture.size()), picture.frame());
    let tile = |tile| training::planes(&frame, tile % columns, tile / columns, planes == 3);
    (0..columns * rows).flat_map(|index| tile(index).into_iter().take(planes)).collect()
}

/// What another hour does to a frame: a little more or less light, sway, and fresh noise.
fn disturb(picture: &Picture, rng: &mut impl Rng) -> Picture {
    let (gain, offset) = (rng.random_range(0.85..1.15), rng.random_range(-6.0..6.0));
    let sway: [f32; 2] = [rng.random_range(-0.4..0.4), rng.random_range(-0.4..0.4)];
    let (channels, samples) = (picture.channels(), picture.samples());
    let axes = [(channels, picture.width()), (channels * picture.width(), picture.height())];
    let mut out = picture.clone();
    for (at, out) in out.samples_mut().iter_mut().enumerate() {
        let mut value = f32::from(samples[at]);
        for ((stride, side), sway) in axes.into_iter().zip(sway) {
            let place = at / stride % side;
            let before = samples[at - stride * usize::from(place > 0)];
            let after = samples[at + stride * usize::from(place + 1 < side)];
            value += sway * (f32::from(after) - f32::from(before)) / 2.0;
        }
        *out = (gain * value + offset + rng.random_range(-2.5..2.5)).round() as u8;
    }
    out
}
