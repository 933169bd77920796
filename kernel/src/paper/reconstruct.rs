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

use core::array::from_fn;

use super::tables::{Entry, F32, I16, Tables};
use super::{BLOCK, Model, Precision, input, strided};
use crate::Error;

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

fn add_slices<E: Entry>(model: &Model<'_>, features: &[f32], first: usize, out: &mut [f32]) {
    let (stride, entries) = (model.shape().spectrum_len(), model.shape().entries());
    for tables in Tables::<E>::each(model, model.clip(first, out.len())) {
        let share = tables.slice.count as f32 / entries as f32;
        let features = features.get(tables.slice.offset..).unwrap_or_default();
        match tables.slice.parts {
            1 => add_slice::<E, 1>(&tables, features, stride, share, out),
            _ => add_slice::<E, 2>(&tables, features, stride, share, out),
        }
    }
}

/// Adds `share` × Re(U·features + m) for one slice. The values of the features have `PARTS` parts
/// and are `stride` apart.
#[inline(never)]
fn add_slice<E: Entry, const PARTS: usize>(
    tables: &Tables<'_, E>,
    features: &[f32],
    stride: usize,
    share: f32,
    out: &mut [f32],
) {
    let mut first = 0;
    let mut add = |sums: &[f32]| {
        let means = tables.mean.get(first..).unwrap_or_default().as_chunks::<PARTS>().0;
        let out = out.get_mut(first / PARTS..).unwrap_or_default();
        for ((out, m), sums) in out.iter_mut().zip(means).zip(sums.as_chunks::<PARTS>().0) {
            // Re(u·f) = Re u·Re f − Im u·Im f
            let real_part = sums[0] - sums.get(1).unwrap_or(&0.0);
            *out += share * (real_part * tables.basis_step + m[0].to_f32() * tables.mean_step);
        }
        first += sums.len();
    };

    let in_blocks = tables.mean.len() - tables.mean.len() % BLOCK;
    for first in (0..in_blocks).step_by(BLOCK) {
        add(&combine::<E, PARTS, BLOCK>(tables, first, features, stride));
    }
    for first in (in_blocks..tables.mean.len()).step_by(PARTS) {
        add(&combine::<E, PARTS, PARTS>(tables, first, features, stride));
    }
}

/// Sums `N` entries of every basis vector, from entry `first` on, each times the same part of its
/// feature. The sums stay in registers while the vectors pass.
#[inline(never)]
fn combine<E: Entry, const PARTS: usize, const N: usize>(
    tables: &Tables<'_, E>,
    first: usize,
    features: &[f32],
    stride: usize,
) -> [f32; N] {
    let mut sums = [0.0; N];
    for (feature, u) in strided(features, PARTS, stride).zip(tables.basis(first, N)) {
        sums = from_fn(|entry| sums[entry] + u[entry].to_f32() * feature[entry % PARTS]);
    }
    sums
}
