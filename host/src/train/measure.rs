//! What a model achieves: bytes against PSNR, through the kernel itself.

use anyhow::Result;
use rayon::prelude::*;
use tpca::Error;
use tpca::codec::training::Counts;
use tpca::codec::{Model, Quality};
use tpca::packet::{self, Repair};

use crate::layout::Layout;
use crate::{Distortion, Picture};

/// The sizes of a LoRaWAN message at the slowest rate, and at the fastest.
pub const MESSAGES: [usize; 2] = [51, 222];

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

    /// The same, and adds the stream's answers to `counts`.
    pub fn tally(
        &mut self,
        picture: &Picture,
        quality: Quality,
        counts: &mut Counts,
    ) -> Result<usize, Error> {
        let len = self.encode(picture, quality)?;
        self.model.tally(&self.stream[..len], &mut self.scratch, counts).map(|()| len)
    }

    /// The last stream, which has `len` bytes, as a memory would hold it.
    pub fn planes(&mut self, len: usize) -> Result<Vec<u8>, Error> {
        let mut planes = Vec::new();
        self.model.decode_planes(&self.stream[..len], &mut self.scratch, &mut |plane| {
            planes.extend(plane)
        })?;
        Ok(planes)
    }

    /// The stream's size, its error, and the messages that it takes.
    pub fn round_trip(
        &mut self,
        picture: &Picture,
        quality: Quality,
    ) -> Result<(usize, Distortion, [usize; 2]), Error> {
        let (len, mut decoded) = (self.encode(picture, quality)?, Picture::blank(picture.size()));
        self.model.decode(&self.stream[..len], &mut self.scratch, decoded.frame_mut())?;
        let messages = MESSAGES.map(|size| {
            let options = packet::Options { size, counter: 0, repair: Repair::NONE };
            let bytes = self.model.packet_bytes(&self.stream[..len], options, &mut self.scratch);
            // Past what can be numbered, the stream's own size still gives the idea.
            bytes.unwrap_or(len).div_ceil(size)
        });
        Ok((len, Distortion::between(picture, &decoded), messages))
    }
}

/// What a model achieves on a set of images at one quality.
#[derive(Clone, Copy, Debug)]
pub struct Point {
    /// The quality.
    pub quality: Quality,
    /// The mean size of a stream.
    pub bytes: f64,
    /// The size of the largest.
    pub most_bytes: usize,
    /// The mean number of messages of each of [`MESSAGES`] that a stream takes.
    pub messages: [f64; 2],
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
        let most_bytes = trips.iter().map(|trip| trip.0).max().unwrap_or(0);
        let messages = [0, 1]
            .map(|i| trips.iter().map(|trip| trip.2[i]).sum::<usize>() as f64 / trips.len() as f64);
        Ok(Point {
            quality,
            bytes,
            most_bytes,
            messages,
            distortion: trips.iter().map(|trip| trip.1).sum(),
        })
    };
    qualities.iter().map(point).collect()
}

/// The qualities at which the bounded coder holds every tile to 28, 31 and 34 dB.
pub fn bounds() -> [Quality; 3] {
    [0, 55, 63].map(|quality| Quality::new(quality).expect("under 100"))
}

/// One number to compare curves over [`bounds`] by: a geometric mean in which the default counts most.
pub fn bounded_cost(sizes: &[f64]) -> f64 {
    sizes.iter().zip([0.25, 0.5, 0.25]).map(|(bytes, weight)| bytes.powf(weight)).product()
}

/// The same for the dead-zone coder: the geometric mean of the bytes at a PSNR of 28 to 40 dB.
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

/// The mean size of a stream at each of `qualities`.
pub fn sizes(layout: &Layout, pictures: &[&Picture], qualities: &[Quality]) -> Result<Vec<f64>> {
    let bytes = layout.to_bytes();
    let model: Model<'_> = Model::from_bytes(&bytes)?;
    let mean = |&quality: &Quality| {
        let each =
            pictures.par_iter().map_init(|| Bench::new(model), |bench, p| bench.encode(p, quality));
        Ok(each.sum::<Result<usize, _>>()? as f64 / pictures.len() as f64)
    };
    qualities.iter().map(mean).collect()
}
