//! Stage 4: each slice is U·features + m, and a sample is the centre entry of its t-scalar.
//!
//! The centre is the transform's origin, so the inverse FFT there is the mean of all slices.
//! Conjugates cancel each other's imaginary parts, and those are never computed.
//!
//! ```
//! use tpca::paper::{Model, reconstruct};
//!
//! // Trained on the pictures [10, 200, 30, 90] and [50, 100, 70, 250].
//! let model = Model::from_bytes(include_bytes!("example.tpcm"))?;
//! let mut mean = [0.0; 4];
//! reconstruct::centres(&model, &[0.0; 9], 0, &mut mean)?;
//! assert_eq!(mean.map(f32::round), [30.0, 150.0, 50.0, 170.0]);
//! # Ok::<(), tpca::Error>(())
//! ```

mod term;

use core::array::from_fn;

use term::{MAX_TERMS, Term};

use super::tables::{F32, I16, Tables};
use super::{Model, Precision, input, strided};
use crate::Error;

/// The samples whose sums stay in registers while the basis vectors pass.
const SUMS: usize = 8;

/// Fills `out` with the samples that `features` stand for, from number `first` on (see
/// [`Model::samples`]), neither rounded nor clamped. Past the last sample it holds zeros.
pub fn centres(
    model: &Model<'_>,
    features: &[f32],
    first: usize,
    out: &mut [f32],
) -> Result<(), Error> {
    let features = input(features, model.feature_count())?;
    out.fill(0.0);
    match model.precision() {
        Precision::I16 => add_slices::<I16>(model, features, first, out),
        Precision::F32 => add_slices::<F32>(model, features, first, out),
    }
    Ok(())
}

fn add_slices<E: Term>(model: &Model<'_>, features: &[f32], first: usize, out: &mut [f32]) {
    let (shape, samples) = (model.shape(), model.clip(first, out.len()));
    let out = out.get_mut(..samples.len()).unwrap_or_default();
    for tables in Tables::<E>::each(model, samples) {
        let share = tables.slice.count as f32 / shape.entries() as f32;
        match tables.slice.parts {
            1 => add_slice::<E, 1>(tables, features, shape.spectrum_len(), share, out),
            _ => add_slice::<E, 2>(tables, features, shape.spectrum_len(), share, out),
        }
    }
}

/// Adds `share` × Re(U·features + m) for one slice, whose values have `PARTS` parts. A feature's
/// spectrum takes `stride` numbers.
#[inline(never)]
fn add_slice<E: Term, const PARTS: usize>(
    mut tables: Tables<'_, E>,
    features: &[f32],
    stride: usize,
    share: f32,
    out: &mut [f32],
) {
    let mean_scale = share * tables.mean_step;
    for (out, m) in out.iter_mut().zip(tables.mean.as_chunks::<PARTS>().0) {
        *out += m[0].to_f32() * mean_scale;
    }

    let mut factors = [[E::Factor::default(); PARTS]; MAX_TERMS];
    for batch in features.chunks((MAX_TERMS * stride).max(1)) {
        let values = batch.get(tables.slice.offset..).unwrap_or_default();
        let values = || strided(values, PARTS, stride);
        let largest = values().flatten().fold(1.0, |most, part| part.abs().max(most));
        let gain = E::FULL_SCALE / largest;
        for (factors, f) in factors.iter_mut().zip(values()) {
            // Re(u·f) = Re u·Re f − Im u·Im f
            *factors = from_fn(|part| E::factor(f[part] * if part == 0 { gain } else { -gain }));
        }

        // The last batch may be short, but then the basis ends with it.
        let scale = share * tables.basis_step / gain;
        let (blocks, rest) = out.as_chunks_mut::<SUMS>();
        for (block, out) in blocks.iter_mut().enumerate() {
            add_terms(&tables, block * SUMS, &factors, scale, out);
        }
        for (sample, out) in (blocks.len() * SUMS..).zip(rest) {
            add_terms(&tables, sample, &factors, scale, core::array::from_mut(out));
        }
        tables.skip_vectors(MAX_TERMS);
    }
}

/// Adds `scale` × U·`factors` to `N` samples, from the run's sample `first` on.
#[inline(never)]
fn add_terms<E: Term, const PARTS: usize, const N: usize>(
    tables: &Tables<'_, E>,
    first: usize,
    factors: &[[E::Factor; PARTS]],
    scale: f32,
    out: &mut [f32; N],
) {
    let mut sums = [E::Sum::default(); N];
    for (&f, u) in factors.iter().zip(tables.basis(first * PARTS, N * PARTS)) {
        sums = from_fn(|sample| E::add(sums[sample], &u[sample * PARTS..][..PARTS], f));
    }
    *out = from_fn(|sample| out[sample] + E::total(sums[sample]) * scale);
}
