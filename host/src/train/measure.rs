//! What a model achieves: bytes against PSNR, through the kernel itself.

use anyhow::Result;
use rayon::prelude::*;
use tpca::Error;
use tpca::codec::training::Counts;
use tpca::codec::{Model, Quality};

use crate::layout::Layout;
use crate::{Distortion, Picture};

/// A model with buffers that are kept between pictures.
pub struct Bench<'a> {
    model: Model<'a>,
    scratch: Vec<u8>,
    stream: Vec<u8>,
}

impl<'a> Bench<'a> {
    pub fn new(model: Model<'a>) -> Self {
        Self { model, scratch: Vec::new(), stream: Vec::new() }
    }

    /// Leaves the picture's stream at the start of `self.stream`, and returns its length.
    pub fn encode(&mut self, picture: &Picture, quality: Quality) -> Result<usize, Error> {
        self.scratch.resize(self.model.scratch_bytes(picture.size()), 0);
        let bound = self.model.max_stream_bytes(picture.size());
        if self.stream.len() < bound {
            self.stream = vec![0; bound];
        }
        self.model
            .encode(picture.frame(), quality, &mut self.scratch, &mut self.stream)
            .map(<[u8]>::len)
    }

    pub fn tally(
        &mut self,
        picture: &Picture,
        quality: Quality,
        counts: &mut Counts,
    ) -> Result<(), Error> {
        let len = self.encode(picture, quality)?;
        self.model.tally(&self.stream[..len], &mut self.scratch, counts)
    }

    pub fn round_trip(
        &mut self,
        picture: &Picture,
        quality: Quality,
    ) -> Result<(usize, Distortion), Error> {
        let (len, mut decoded) = (self.encode(picture, quality)?, Picture::blank(picture.size()));
        self.model.decode(&self.stream[..len], &mut self.scratch, decoded.frame_mut())?;
        Ok((len, Distortion::between(picture, &decoded)))
    }
}

/// What a model achieves on a set of images at one quality.
#[derive(Clone, Copy, Debug)]
pub struct Point {
    /// The quality.
    pub quality: Quality,
    /// The mean size of a stream.
    pub bytes: f64,
    /// The error of all the images.
    pub distortion: Distortion,
}

/// Every `stride`th quality from `first` to `last`.
pub fn qualities(first: u8, last: u8, stride: usize) -> Vec<Quality> {
    (first..=last).step_by(stride).filter_map(|quality| Quality::new(quality).ok()).collect()
}

pub fn curve(layout: &Layout, pictures: &[&Picture], qualities: &[Quality]) -> Result<Vec<Point>> {
    let bytes = layout.to_bytes();
    let model: Model<'_> = Model::from_bytes(&bytes)?;
    let point = |&quality: &Quality| {
        let trips = pictures
            .par_iter()
            .map_init(|| Bench::new(model), |bench, p| bench.round_trip(p, quality));
        let trips = trips.collect::<Result<Vec<_>, _>>()?;
        let bytes = trips.iter().map(|trip| trip.0).sum::<usize>() as f64 / trips.len() as f64;
        Ok(Point { quality, bytes, distortion: trips.iter().map(|trip| trip.1).sum() })
    };
    qualities.iter().map(point).collect()
}

/// One number to compare curves by: the geometric mean of the bytes at 28 to 40 dB.
pub fn cost(curve: &[Point]) -> f64 {
    const TARGETS: [f64; 7] = [28.0, 30.0, 32.0, 34.0, 36.0, 38.0, 40.0];
    let log_bytes = |target: f64| {
        let reached = curve.iter().position(|point| point.distortion.psnr() >= target);
        let above = reached.unwrap_or(curve.len() - 1);
        let [low, high] = [above.saturating_sub(1), above].map(|at| curve[at]);
        let (from, to) = (low.distortion.psnr().min(99.0), high.distortion.psnr().min(99.0));
        let part = if to > from { (target - from) / (to - from) } else { 1.0 };
        low.bytes.ln() + part * (high.bytes / low.bytes).ln()
    };
    (TARGETS.into_iter().map(log_bytes).sum::<f64>() / TARGETS.len() as f64).exp()
}
