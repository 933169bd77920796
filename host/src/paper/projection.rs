//! TPCA on stacks of numbers, with real features.

use anyhow::{Result, bail, ensure};
use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatMut, MatRef, Par, c64};
use rayon::prelude::*;
use tpca::Size;
use tpca::paper::{Precision, Shape};

use super::extend::Filter;
use super::fit::Fit;
use super::method::MAX_SAMPLES;
use super::pca::TrainingSet;
use super::{Dims, Geometry, Tpca};
use crate::Progress;

/// Images of up to this many samples are fitted by their covariance, which takes less memory.
const SMALL_IMAGE: usize = 4096;
/// The most samples, over all such images, that are fitted at once. They take 512 MB.
const MAX_SAMPLES_OF_SMALL_IMAGES: usize = 1 << 26;
/// The largest magnitude of a sample. Products of four of them must stay finite.
const MAX_MAGNITUDE: f64 = 1e60;
/// The images that one thread multiplies at a time.
const BATCH: usize = 128;

/// TPCA as a transformer of numeric data: any values, any channels, and a whole stack at a time.
///
/// Extension, FFT and projection are all linear, so they are folded into one real matrix, and
/// reconstruction into another. The features are those of [`Tpca`] in a device's order: for each
/// of the d t-scalars its distinct slices, with a real part before its imaginary part.
///
/// ```
/// use tpca_host::paper::{Dims, Geometry, Projection};
///
/// let geometry = Geometry { height: 1, width: 4, channels: 1 };
/// let stack = [0.1, 0.8, 0.1, 0.3, 0.2, 0.4, 0.3, 1.0, 0.0, 0.2, 0.9, 0.1];
/// let (tpca, _) = Projection::fit(&stack, geometry, "3x3".parse()?, Dims::Count(2), &|_, _| {})?;
///
/// let features = tpca.transform(&stack)?;
/// assert_eq!(features.len(), 3 * 2 * 9);
/// assert!((tpca.inverse_transform(&features)?[1] - 0.8).abs() < 1e-9);
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Debug)]
pub struct Projection {
    geometry: Geometry,
    shape: Shape,
    mean: Vec<f64>,
    components: Vec<f64>,
    /// W, such that the features of an image x are Wᵀ(x − mean).
    analysis: Vec<f64>,
    /// V, such that the features f stand for the image Vf + mean.
    synthesis: Vec<f64>,
}

impl Projection {
    /// Fits a stack of at least two images. Also returns the variance of each t-scalar of the
    /// features, as a mean over its slices, from the first up to the images' rank.
    pub fn fit<T: Copy + Into<f64>>(
        stack: &[T],
        geometry: Geometry,
        shape: Shape,
        dims: Dims,
        progress: Progress<'_>,
    ) -> Result<(Self, Vec<f64>)> {
        let (count, samples) = (geometry.count(stack.len())?, geometry.samples());
        ensure!(count >= 2, "TPCA needs at least 2 images to train on, but has {count}");
        let limit = if samples <= SMALL_IMAGE { MAX_SAMPLES_OF_SMALL_IMAGES } else { MAX_SAMPLES };
        ensure!(
            stack.len() <= limit,
            "{count} images of {samples} samples are more than the {limit} samples that TPCA fits \
             at once; use fewer or smaller images"
        );
        ensure!(
            stack.iter().all(|&sample| sample.into().abs() <= MAX_MAGNITUDE),
            "a sample is NaN, infinite or over {MAX_MAGNITUDE:e} in magnitude"
        );

        let set = TrainingSet::new(geometry.columns(stack.chunks(samples)));
        let filters = Filter::all(shape, geometry);
        let fit = Fit::new(&set, &filters, dims.count(&set, &filters, progress)?, progress)?;
        let mean = geometry.interleave(|row| set.mean[(row, 0)]);
        let components = flatten(geometry, &filters, &fit.bases);
        Ok((Self::new(geometry, shape, mean, components)?, fit.variances))
    }

    /// The projection that has this [`Self::mean`] and these [`Self::components`].
    pub fn new(
        geometry: Geometry,
        shape: Shape,
        mean: Vec<f64>,
        components: Vec<f64>,
    ) -> Result<Self> {
        ensure!(geometry.count(mean.len())? == 1, "the mean must be one image");
        let count = geometry.count(components.len())?;
        ensure!(
            count > 0 && count.is_multiple_of(shape.spectrum_len()),
            "there are {count} components, but each {shape} t-scalar takes {}",
            shape.spectrum_len()
        );
        let filters = Filter::all(shape, geometry);
        let bases = unflatten(geometry, shape, &components);

        // A slice's features are Uᴴ·F(x − mean), which is the conjugate of (FᴴU)ᵀ(x − mean).
        let folded = filters
            .par_iter()
            .zip(&bases)
            .map(|(filter, basis)| filter.adjoint().apply::<c64>(basis).conjugate().to_owned());
        let analysis = flatten(geometry, &filters, &folded.collect::<Vec<_>>());
        // A sample is the sum of share × Re(u·f) = share × (Re u·Re f − Im u·Im f) over the slices.
        let scaled = filters.iter().zip(&bases).map(|(f, basis)| basis.conjugate() * f.share);
        let synthesis = flatten(geometry, &filters, &scaled.collect::<Vec<_>>());
        Ok(Self { geometry, shape, mean, components, analysis, synthesis })
    }

    /// The size of the images.
    pub fn geometry(&self) -> Geometry {
        self.geometry
    }

    /// The shape of the t-scalars.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The number of t-scalars that are kept: d.
    pub fn dims(&self) -> usize {
        self.feature_count() / self.shape.spectrum_len()
    }

    /// The real numbers in one image's features.
    pub fn feature_count(&self) -> usize {
        self.components.len() / self.mean.len()
    }

    /// The mean training image.
    pub fn mean(&self) -> &[f64] {
        &self.mean
    }

    /// The basis U as a stack, with an image for each real number of the features.
    pub fn components(&self) -> &[f64] {
        &self.components
    }

    /// The features of each image of a stack, one image's after another's.
    pub fn transform<T: Copy + Into<f64> + Sync>(&self, stack: &[T]) -> Result<Vec<f64>> {
        let (samples, width) = (self.mean.len(), self.feature_count());
        let mut features = vec![0.0; self.geometry.count(stack.len())? * width];
        let analysis = MatRef::from_column_major_slice(&self.analysis, samples, width);
        let batches = stack.par_chunks(BATCH * samples).zip(features.par_chunks_mut(BATCH * width));
        batches.for_each_init(Vec::new, |centred, (images, features)| {
            centred.clear();
            for image in images.chunks(samples) {
                centred.extend(image.iter().zip(&self.mean).map(|(&x, mean)| x.into() - mean));
            }
            multiply(features, Accum::Replace, analysis.transpose(), centred);
        });
        ensure!(all_finite(&features), "a sample is NaN or infinite");
        Ok(features)
    }

    /// The stack of images that these features stand for.
    pub fn inverse_transform(&self, features: &[f64]) -> Result<Vec<f64>> {
        let (samples, width, len) = (self.mean.len(), self.feature_count(), features.len());
        ensure!(len.is_multiple_of(width), "{len} features are not whole rows of {width}");
        ensure!(all_finite(features), "a feature is NaN or infinite");
        let mut stack = Vec::new();
        stack.try_reserve_exact(len / width * samples)?;
        (0..len / width).for_each(|_| stack.extend(&self.mean));
        let synthesis = MatRef::from_column_major_slice(&self.synthesis, samples, width);
        let batches = features.par_chunks(BATCH * width).zip(stack.par_chunks_mut(BATCH * samples));
        batches.for_each(|(features, images)| multiply(images, Accum::Add, synthesis, features));
        Ok(stack)
    }

    /// The model file for a device, whose pixels of 0 and 255 stand for samples of `black` and
    /// `white`. Its features are those of this projection times 255 / (`white` − `black`).
    pub fn to_model(&self, precision: Precision, [black, white]: [f64; 2]) -> Result<Vec<u8>> {
        let Geometry { height, width, channels } = self.geometry;
        let size = match channels {
            1 | 3 => Size::new(width, height, channels == 3)?,
            _ => bail!("a device takes images of 1 or 3 channels, not {channels}"),
        };
        let span = white - black;
        ensure!(
            span.is_finite() && span > 0.0,
            "black is {black} and white is {white}, but both must be finite, and black the lower"
        );
        let pixels = self.mean.iter().map(|sample| (sample - black) * 255.0 / span);
        let pixels: Vec<f64> = pixels.collect();
        ensure!(
            pixels.iter().all(|pixel| (-0.5..=255.5).contains(pixel)),
            "the training images are not between black, {black}, and white, {white}"
        );
        let mean = self.geometry.columns([&pixels[..]].into_iter());
        let bases = unflatten(self.geometry, self.shape, &self.components);
        Tpca::new(size, self.shape, &mean, bases).to_model(precision)
    }
}

fn all_finite(values: &[f64]) -> bool {
    values.iter().all(|value| value.is_finite())
}

/// Multiplies `matrix` by each vector in `vectors`, and puts the products one after another.
fn multiply(products: &mut [f64], accumulate: Accum, matrix: MatRef<'_, f64>, vectors: &[f64]) {
    let count = vectors.len() / matrix.ncols();
    let products = MatMut::from_column_major_slice_mut(products, matrix.nrows(), count);
    let vectors = MatRef::from_column_major_slice(vectors, matrix.ncols(), count);
    matmul(products, accumulate, matrix, vectors, 1.0, Par::Seq);
}

/// The real and imaginary parts of each slice's columns, as a stack in the order of the features.
fn flatten(geometry: Geometry, filters: &[Filter], slices: &[Mat<c64>]) -> Vec<f64> {
    let mut stack = Vec::new();
    for column in 0..slices[0].ncols() {
        for (filter, slice) in filters.iter().zip(slices) {
            let entries = slice.col_as_slice(column);
            stack.extend(geometry.interleave(|row| entries[row].re));
            if !filter.real {
                stack.extend(geometry.interleave(|row| entries[row].im));
            }
        }
    }
    stack
}

/// The inverse of [`flatten`].
fn unflatten(geometry: Geometry, shape: Shape, stack: &[f64]) -> Vec<Mat<c64>> {
    let (parts, stride) =
        (geometry.columns(stack.chunks(geometry.samples())), shape.spectrum_len());
    let slices = shape.slices().map(|slice| {
        Mat::from_fn(parts.nrows(), parts.ncols() / stride, |row, column| {
            let at = column * stride + slice.offset;
            c64::new(parts[(row, at)], if slice.parts == 2 { parts[(row, at + 1)] } else { 0.0 })
        })
    });
    slices.collect()
}
