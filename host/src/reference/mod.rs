//! The codec in `f64`, to check the kernel against.
//!
//! It repeats the mathematics on purpose, and shares none of the kernel's arithmetic: the transform
//! from its definition, and projection, quantisation and reconstruction with no fixed point. It
//! leaves out entropy coding, which loses nothing. So the one choice that depends on a count of
//! bytes, whether to predict a band, is read from the kernel's stream.

mod deblock;
mod planes;
mod predict;
mod residual;
mod transform;

use anyhow::Result;
use tpca::codec::{Model, Quality};

use crate::Picture;
use crate::layout::{Layout, grid};
pub(crate) use planes::to_picture;
pub(crate) use predict::combine;
pub(crate) use transform::inverse;

/// One plane of one tile, or its slices.
type Block = [f64; 64];

/// What `picture` becomes when it is encoded and decoded with the codec model in the file `model`.
pub fn round_trip(model: &[u8], picture: &Picture, quality: Quality) -> Result<Picture> {
    let (kernel, layout): (Model<'_>, _) = (Model::from_bytes(model)?, Layout::from_bytes(model)?);
    let picture =
        Picture::from_frame(picture.frame(), layout.size.unwrap_or(picture.size()).colour);
    let size = picture.size();
    let (mut scratch, mut out) =
        (vec![0; kernel.scratch_bytes(size)], vec![0; kernel.max_stream_bytes(size)]);
    let stream = kernel.encode(picture.frame(), quality, &mut scratch, &mut out)?;
    let mut predicted = Vec::new();
    kernel.bands_predicted(stream, &mut scratch, &mut |band| predicted.push(band))?;

    let palette = layout.palettes.iter().find(|palette| quality.get() <= palette.top);
    if let Some(palette) = palette.filter(|_| predicted[0]) {
        let grey = |&grey: &u8| {
            palette.grey_of.get(usize::from(palette.level_of[usize::from(grey)])).copied()
        };
        let samples = picture.samples().iter().map(|sample| grey(sample).unwrap_or(0));
        return Ok(Picture::grey(picture.width(), picture.height(), samples.collect())?);
    }

    let (columns, _, planes) = grid(size);
    let steps = [0, 1, 2].map(|plane| step(quality, size.colour, plane));
    let mut tiles = planes::of(&picture);
    let mut coded: Vec<bool> = Vec::new();
    let length = tiles.len() / predicted.len();
    for (band, (tiles, predicted)) in tiles.chunks_mut(length).zip(predicted).enumerate() {
        let prediction = predicted.then(|| predict::band(&layout, band, tiles, steps[0], quality));
        for (index, tile) in tiles.iter_mut().enumerate() {
            let (at, row, step) = (coded.len(), columns * planes, steps[index % planes]);
            let base = prediction.as_ref().map_or([128.0; 64], |prediction| prediction[index]);
            let difference = std::array::from_fn(|i| tile[i] - base[i]);
            let slices = if predicted {
                let beside_coded =
                    at % row >= planes && coded[at - planes] || at >= row && coded[at - row];
                residual::predicted(
                    &difference,
                    step,
                    reach(&layout, band, index, quality),
                    beside_coded,
                )
            } else {
                Some(residual::plain(&difference, step, index % planes != 0))
            };
            coded.push(slices.is_some());
            let residual = slices.as_ref().map_or([0.0; 64], inverse);
            *tile = std::array::from_fn(|i| (base[i] + residual[i]).clamp(0.0, 255.0));
        }
    }
    if layout.deblock {
        deblock::smooth(&mut tiles, size, steps[0]);
    }
    Ok(to_picture(&tiles, size))
}

/// The rows of slices that the bases reach in a band's plane number `index`.
fn reach(layout: &Layout, band: usize, index: usize, quality: Quality) -> usize {
    let pairs = layout
        .bands
        .get(band)
        .map(|band| band.tiles[index].pairs(quality.get() >= layout.fine_from));
    pairs.into_iter().flatten().map(|pair| usize::from(pair.slice) / 8 + 2).max().unwrap_or(0)
}

/// The quantiser's step, in grey levels of the orthonormal transform: a whole number of eighths.
fn step(quality: Quality, colour: bool, plane: usize) -> f64 {
    let finer = if colour { [7.0, 3.0, 7.0][plane] } else { 0.0 };
    (2560.0 * (-(f64::from(quality.get()) + finer) / 13.0).exp2()).floor() / 8.0
}
