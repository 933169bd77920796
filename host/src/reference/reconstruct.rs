//! From levels to pixels, with the tolerance of each.
//!
//! The format's fixed-point inverse transform is within a known distance of the exact one, so each
//! sample of a plane has a least and a greatest value that it can round to. Deblocking and colour
//! conversion are monotonic in each input, so they carry those bounds to each pixel.

use std::array::from_fn;

use super::model::Model;
use super::planes::Planes;
use super::predict::{Prediction, Predictor};
use super::stream::{Content, Stream};
use super::transform::{inverse, inverse_tolerance};
use crate::Picture;

/// A decoded stream.
pub struct Reconstruction {
    /// The picture from the exact inverse transform.
    pub picture: Picture,
    /// The least value that a correct decoder can give each sample.
    pub least: Picture,
    /// The greatest such value.
    pub greatest: Picture,
}

pub fn picture(model: &Model, stream: &Stream) -> Reconstruction {
    let bands = match &stream.content {
        Content::Tiles(bands) => bands,
        Content::Pixels(samples) => {
            let mut picture = Picture::blank(stream.size);
            picture.samples_mut().copy_from_slice(samples);
            return Reconstruction { least: picture.clone(), greatest: picture.clone(), picture };
        }
    };
    let mut all = [-1.0, 0.0, 1.0].map(|side| (side, Planes { size: stream.size, blocks: vec![] }));
    for band in bands {
        let predictor = Predictor::new(model, stream, band);
        for (index, levels) in band.planes.clone().zip(&band.levels) {
            let (Prediction { base, slices }, step) = (predictor.plane(index), stream.step(index));
            let slices = from_fn(|at| slices[at] + f64::from(levels[at]) * step);
            let (residual, tolerance) = (inverse(&slices), inverse_tolerance(&slices));
            for (side, planes) in &mut all {
                let sample = |at: usize| base[at] + residual[at] + *side * tolerance[at % 8];
                planes.blocks.push(from_fn(|at| (sample(at) + 0.5).clamp(0.0, 255.0) as u8));
            }
        }
    }
    let [least, exact, greatest] = all.map(|(_, mut planes)| {
        if model.deblock {
            planes.deblock((3 * stream.step(0) as i32 + 128) >> 8);
        }
        planes
    });
    Reconstruction {
        picture: exact.to_picture(),
        least: least.to_picture_less(&greatest),
        greatest: greatest.to_picture_less(&least),
    }
}
