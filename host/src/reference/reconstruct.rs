//! From levels to pixels, with the tolerance of each.
//!
//! The format's fixed-point inverse transform is within a known distance of the exact one, so each
//! sample of a plane has a least and a greatest value that it can round to. Deblocking and colour
//! conversion are monotonic in each input, so they carry those bounds to each pixel.

use std::array::from_fn;

use super::bands::{Content, step};
use super::model::Model;
use super::planes::{Grid, Planes};
use super::predict::{Prediction, Predictor};
use super::stream::Stream;
use crate::Picture;

/// A decoded stream.
pub struct Reconstruction {
    /// The picture from the exact inverse transform.
    pub picture: Picture,
    /// The least value that a correct decoder can give each sample.
    pub least: Picture,
    /// The greatest such value.
    pub greatest: Picture,
    /// The least and the greatest value of each sample, as a memory would keep the picture.
    pub remembered: [Vec<u8>; 2],
}

pub fn picture(model: &Model, stream: &Stream<'_>) -> Reconstruction {
    let bands = match &stream.content {
        Content::Tiles(bands) => bands,
        Content::Pixels(samples) => {
            let mut picture = Picture::blank(stream.size);
            picture.samples_mut().copy_from_slice(samples);
            let (least, greatest) = (picture.clone(), picture.clone());
            return Reconstruction { picture, least, greatest, remembered: Default::default() };
        }
    };
    let mut all: [_; 3] = from_fn(|_| Planes { size: stream.size, blocks: Vec::new() });
    for band in bands {
        let predictor = Predictor::new(model, stream, band);
        for (index, residual) in band.planes.clone().zip(&band.residuals) {
            let Prediction { base, slices } = predictor.plane(index);
            let slices = from_fn(|at| slices[at] + f64::from(residual.levels[at]) * residual.step);
            for (planes, samples) in all.iter_mut().zip(base.plus(&slices).0) {
                planes.blocks.push(samples.map(|sample| sample as u8));
            }
        }
    }
    let remembered = [0, 2].map(|side| all[side].blocks.concat());
    if model.deblock {
        let step = step(stream.quality.into(), Grid::of(stream.size), 0) as i32;
        all.iter_mut().for_each(|planes| planes.deblock((3 * step + 128) >> 8));
    }
    let [least, exact, greatest] = all;
    Reconstruction {
        picture: exact.to_picture(),
        least: least.to_picture_less(&greatest),
        greatest: greatest.to_picture_less(&least),
        remembered,
    }
}
