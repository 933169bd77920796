//! Stage 3: the features of each slice are Uᴴ(y − m).
//!
//! That is a sum over the picture's samples, so it can be taken a run at a time.
//!
//! ```
//! use tpca::paper::extend::{Channel, Extension};
//! use tpca::paper::{Model, project, transform};
//! use tpca::{Frame, PixelFormat};
//!
//! let model = Model::from_bytes(include_bytes!("../example.tpcm"))?; // 2×2 pixels, 3x3, d = 1
//! let frame = Frame::new(PixelFormat::Grey, &[10, 200, 30, 90], 2, 2)?;
//!
//! let (mut spectra, mut features) = ([0.0; 2 * 9], [0.0; 9]);
//! for y in 0..2 {
//!     let row = Extension::new(frame, Channel::Luma, model.shape(), 0..2, y);
//!     transform::forward(&row, &mut spectra)?;
//!     project::accumulate(&model, 2 * y, &spectra, &mut features)?;
//! }
//!
//! let (mut scratch, mut whole) = (vec![0.0; model.scratch_len()], [0.0; 9]);
//! let whole = model.features(frame, &mut scratch, &mut whole)?;
//! assert!(features.iter().zip(whole).all(|(a, b)| (a - b).abs() < 0.01));
//! # Ok::<(), tpca::Error>(())
//! ```

mod dot;

use core::array::from_fn;

use dot::{Dot, Run};

use super::tables::{F32, I16, Tables};
use super::{MAX_RUN, Model, Precision, output};
use crate::Error;
use crate::codec::dsp::WordAligned;

/// Adds to `features` the terms of the samples that have these `spectra`, of which the first is
/// sample number `first` (see [`Model::samples`]). Spectra past the last sample are ignored.
pub fn accumulate(
    model: &Model<'_>,
    mut first: usize,
    spectra: &[f32],
    features: &mut [f32],
) -> Result<(), Error> {
    let features = output(features, model.feature_count())?;
    for spectra in spectra.chunks(MAX_RUN * model.shape().spectrum_len().max(1)) {
        match model.precision() {
            Precision::I16 => project_run::<I16>(model, first, spectra, features),
            Precision::F32 => project_run::<F32>(model, first, spectra, features),
        }
        first = first.saturating_add(MAX_RUN);
    }
    Ok(())
}

fn project_run<E: Dot>(model: &Model<'_>, first: usize, spectra: &[f32], features: &mut [f32]) {
    let stride = model.shape().spectrum_len();
    let samples = model.clip(first, spectra.len() / stride.max(1));
    let mut centred = WordAligned([E::Number::default(); _]);
    for tables in Tables::<E>::each(model, samples) {
        let Some(features) = features.get_mut(tables.slice.offset..) else { return };
        if tables.slice.parts == 1 {
            centre::<E, 1>(&tables, spectra, stride, &mut centred);
            multiply::<E, 1>(&tables, &centred, features, stride);
        } else {
            centre::<E, 2>(&tables, spectra, stride, &mut centred);
            multiply::<E, 2>(&tables, &centred, features, stride);
        }
    }
}

/// y − m for one slice, counted in the mean's steps. Its values have `PARTS` parts.
#[inline(never)]
fn centre<E: Dot, const PARTS: usize>(
    tables: &Tables<'_, E>,
    spectra: &[f32],
    stride: usize,
    centred: &mut Run<E::Number>,
) {
    let (offset, per_step) = (tables.slice.offset, 1.0 / tables.mean_step);
    let ys = spectra.chunks_exact(stride.max(1));
    let (centred, means) = (centred.0.as_chunks_mut().0, tables.mean.as_chunks::<PARTS>().0);
    for ((centred, m), spectrum) in centred.iter_mut().zip(means).zip(ys) {
        let Some(y) = spectrum.get(offset..).and_then(<[_]>::first_chunk::<PARTS>) else { return };
        *centred = from_fn::<_, PARTS, _>(|part| E::less(y[part] * per_step, m[part]));
    }
}

/// Adds Uᴴ·`centred` to the features, whose values have `PARTS` parts and are `stride` apart.
#[inline(never)]
fn multiply<E: Dot, const PARTS: usize>(
    tables: &Tables<'_, E>,
    centred: &Run<E::Number>,
    features: &mut [f32],
    stride: usize,
) {
    let scale = tables.mean_step * tables.basis_step;
    for (feature, u) in features.chunks_mut(stride.max(1)).zip(tables.basis(0, tables.mean.len())) {
        let Some(feature) = feature.first_chunk_mut::<PARTS>() else { return };
        for (part, sum) in feature.iter_mut().zip(E::dot::<PARTS>(u, centred)) {
            *part += sum * scale;
        }
    }
}
