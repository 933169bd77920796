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

use super::tables::{Entry, F32, I16, Tables};
use super::{Model, Precision, input};
use crate::Error;

/// The entries whose sums are kept in registers while all the basis vectors pass.
const BLOCK: usize = 16;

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
    let shape = model.shape();
    for tables in Tables::<E>::each(model, model.clip(first, out.len())) {
        let share = tables.slice.count as f32 / shape.entries() as f32;
        let features = features.chunks_exact(shape.spectrum_len().max(1));
        match tables.slice.parts {
            1 => add_slice::<E, 1>(&tables, features, share, out),
            _ => add_slice::<E, 2>(&tables, features, share, out),
        }
    }
}

/// Adds `share` × Re(U·features + m) for one slice, whose numbers each have `PARTS` parts.
#[inline(never)]
fn add_slice<'f, E: Entry, const PARTS: usize>(
    tables: &Tables<'_, E>,
    features: impl Iterator<Item = &'f [f32]> + Clone,
    share: f32,
    out: &mut [f32],
) {
    let blocks = tables.mean.chunks(BLOCK).zip(out.chunks_mut(BLOCK / PARTS));
    for (block, (mean, out)) in blocks.enumerate() {
        let mut sums = [0.0; BLOCK];
        for (feature, u) in features.clone().zip(tables.basis()) {
            let feature = tables.slice.read(feature);
            // Re(u·f) = Re u·Re f − Im u·Im f
            let factors = [feature.re, -feature.im];
            let u = u.get(block * BLOCK..).unwrap_or_default();
            let u = u.first_chunk().copied().unwrap_or_else(|| padded(u));
            for (entry, (sum, u)) in sums.iter_mut().zip(u).enumerate() {
                *sum += u.to_f32() * factors[entry % PARTS];
            }
        }

        let terms = sums.as_chunks::<PARTS>().0.iter().zip(mean.as_chunks::<PARTS>().0);
        for (out, (sums, m)) in out.iter_mut().zip(terms) {
            let sum: f32 = sums.iter().sum();
            *out += share * (sum * tables.basis_step + m[0].to_f32() * tables.mean_step);
        }
    }
}

/// The last entries of a vector, and zeros to make up a block.
#[cold]
fn padded<E: Entry>(entries: &[E]) -> [E; BLOCK] {
    core::array::from_fn(|entry| entries.get(entry).copied().unwrap_or_default())
}
