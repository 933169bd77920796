//! The codec and its trainer, on the bundled and drawn samples.

mod bound;
mod buffers;
mod changed_scene;
mod damage;
mod fixtures;
mod format;
mod frames;
mod light;
mod panel;
mod properties;
mod rate;
mod reference;
mod scenes;
mod stale_scene;
mod training;
mod view;
mod worst;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tpca::codec::{self, Quality};
use tpca::stream;
use tpca::{Frame, Size};
use tpca_host::{Distortion, Model, Picture, Rate, Trial};

fn quality(number: u8) -> Quality {
    Quality::new(number).unwrap()
}

fn random(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

/// A grey picture with these samples.
fn drawn(width: usize, height: usize, mut sample: impl FnMut(usize, usize) -> u8) -> Picture {
    let samples = (0..width * height).map(|at| sample(at % width, at / width));
    Picture::grey(width, height, samples.collect()).unwrap()
}

fn noise(size: Size, seed: u64) -> Picture {
    let mut picture = Picture::blank(size);
    random(seed).fill(picture.samples_mut());
    picture
}

/// The picture with each sample changed.
fn mapped(picture: &Picture, mut change: impl FnMut(u8) -> u8) -> Picture {
    let mut picture = picture.clone();
    picture.samples_mut().iter_mut().for_each(|sample| *sample = change(*sample));
    picture
}

fn trial(model: &Model, picture: &Picture, quality: Quality) -> Trial {
    model.trial(picture, Rate::Quality(quality)).unwrap()
}

/// The mean size of the pictures' streams, and their pooled PSNR.
fn score(model: &Model, pictures: &[Picture], quality: Quality) -> (f64, f64) {
    let trials: Vec<_> = pictures.iter().map(|picture| trial(model, picture, quality)).collect();
    let bytes: usize = trials.iter().map(|trial| trial.stream.len()).sum();
    let distortion: Distortion = trials.iter().map(|trial| trial.distortion).sum();
    (bytes as f64 / pictures.len() as f64, distortion.psnr())
}

/// The kernel's stream for a frame in any layout.
fn encode(model: &codec::Model<'_>, frame: Frame<'_>, quality: Quality) -> Vec<u8> {
    let any = Size { width: frame.width() as u16, height: frame.height() as u16, colour: true };
    let size = model.size().unwrap_or(any);
    let (scratch, out) = (model.scratch_bytes(size), model.max_stream_bytes(size));
    model.encode(frame, quality, &mut vec![0; scratch], &mut vec![0; out]).unwrap().to_vec()
}

/// Any bytes, with the checksum that makes them a stream of `model`.
fn sealed(model: &Model, content: &[u8]) -> Vec<u8> {
    [content, &stream::checksum(model.fingerprint(), content)].concat()
}
