//! Trains a `paper` model within a device's flash and RAM.

use anyhow::{Result, ensure};
use rayon::prelude::*;
use tpca::header::MAX_MODEL_BYTES;
use tpca::paper::{Model, Precision, Shape};

use super::extend::Filter;
use super::file::model_bytes;
use super::method::{MAX_SAMPLES, training_set};
use super::{Dims, Tpca};
use crate::{Images, Picture};

/// What to train. The default is 3×3 with d = 16 and `i16` tables, and no budgets.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The shape of the t-scalars.
    pub shape: Shape,
    /// How many features to keep.
    pub dims: Dims,
    /// How the tables are stored.
    pub precision: Precision,
    /// The most bytes that the model may take.
    pub flash: Option<usize>,
    /// The most bytes that scratch and stack may take.
    pub ram: Option<usize>,
}

impl Default for Options {
    fn default() -> Self {
        let (shape, precision) = Default::default();
        Self { shape, dims: Dims::Count(16), precision, flash: None, ram: None }
    }
}

/// The result of [`train`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trained {
    /// The model file.
    pub bytes: Vec<u8>,
    /// A few lines for a terminal: the sizes of its tables and features, and the variance it explains.
    pub summary: String,
}

/// Trains on `images`, in colour if any of them is. If they have more than 2²⁴ samples in all, it
/// takes as many as fit, evenly spaced. A model that is over a budget is an error.
pub fn train(images: &dyn Images, options: &Options) -> Result<Trained> {
    let &Options { shape, dims, precision, flash, ram } = options;
    let pictures = sample(images)?;
    let (set, size) = (training_set(&pictures)?, pictures[0].size());
    let dims = dims.count(&set, &Filter::all(shape, size.into()), &|_, _| {})?;

    let flash = flash.unwrap_or(usize::MAX).min(MAX_MODEL_BYTES);
    let bytes_with = |dims| model_bytes(shape, pictures[0].samples().len(), dims, precision);
    ensure!(
        dims > set.most_dims() || bytes_with(dims) <= flash,
        "with d = {dims} the model takes {} bytes, but the limit is {flash}; {}",
        bytes_with(dims),
        match (1..dims).rfind(|&fewer| bytes_with(fewer) <= flash) {
            Some(fewer) => format!("d = {fewer} would fit"),
            None => "use a smaller t-scalar or smaller images".into(),
        }
    );

    let tpca = Tpca::fit_set(&set, size, shape, Dims::Count(dims))?;
    let bytes = tpca.to_model(precision)?;
    let model = Model::from_bytes(&bytes)?;
    let (needed, ram) = (ram_bytes(&model), ram.unwrap_or(usize::MAX));
    ensure!(
        needed <= ram,
        "the model takes up to {needed} bytes of RAM, but the limit is {ram}; \
         lower d or use a smaller t-scalar"
    );
    let summary =
        summarise(&model, tpca.explained_variance()[dims - 1], pictures.len(), images.count());
    Ok(Trained { bytes, summary })
}

/// An upper bound on the RAM that a device needs to run `model`: its scratch and its stack.
pub fn ram_bytes(model: &Model<'_>) -> usize {
    // The transform's window grows with the shape. Tests hold this bound to the measured stacks.
    let stack = 3328 + 32 * model.shape().spectrum_len();
    model.scratch_len() * size_of::<f32>() + stack
}

/// Loads as many images as can be fitted, and gives them all the same channels.
fn sample(images: &dyn Images) -> Result<Vec<Picture>> {
    ensure!(images.count() > 0, "there are no images to train on");
    let first = images.load(0)?;
    let room = |channels: usize| (MAX_SAMPLES / (first.width() * first.height() * channels)).max(2);

    let indices: Vec<_> = evenly(images.count(), room(first.channels())).collect();
    let loaded: Vec<Picture> =
        indices.par_iter().map(|&i| images.load(i)).collect::<Result<_>>()?;
    if loaded.iter().all(|picture| !picture.size().colour) {
        return Ok(loaded);
    }
    Ok(evenly(loaded.len(), room(3))
        .map(|i| Picture::from_frame(loaded[i].frame(), true))
        .collect())
}

/// Up to `most` of the numbers below `count`, evenly spaced.
fn evenly(count: usize, most: usize) -> impl Iterator<Item = usize> {
    let taken = count.min(most);
    (0..taken).map(move |i| i * count / taken)
}

fn summarise(model: &Model<'_>, explained: f64, used: usize, given: usize) -> String {
    let (image, features) = (model.samples(), model.feature_count() * size_of::<f32>());
    let of_given = if used < given { format!(", evenly spaced among {given}") } else { "".into() };
    let (size, precision) = (model.size(), model.precision());
    let tables = model.shape().table_bytes(image, model.dims(), precision);
    let lines = [
        format!("paper model: {} t-scalars, d = {}", model.shape(), model.dims()),
        format!("  trained on  {used} images{of_given}"),
        format!("  explains    {:.1}% of their variance", 100.0 * explained),
        format!("  image       {image} bytes ({}×{})", size.width, size.height),
        format!(
            "  features    {features} bytes ({} f32), {:.2} times the image",
            model.feature_count(),
            features as f64 / image as f64
        ),
        format!("  tables      {tables} bytes ({precision})"),
        format!("  RAM         at most {} bytes", ram_bytes(model)),
    ];
    lines.join("\n")
}
