//! A fitted TPCA as the model that the kernel runs, and back. See `docs/format-paper.md`.

use anyhow::{Result, ensure};
use faer::{Mat, c64};
use tpca::Kind;
use tpca::header::{Header, MAX_MODEL_BYTES, ModelFile};
use tpca::paper::{Model, Precision, Shape};

use super::Tpca;
use super::algebra::{Algebra, TMatrix};
use super::extend::Filter;

/// The bytes of the body before its tables.
const PREAMBLE: usize = 8;

/// The size of a model's file.
pub(super) fn model_bytes(shape: Shape, samples: usize, dims: usize, entry: Precision) -> usize {
    shape.table_bytes(samples, dims, entry).saturating_add(Header::BYTES + PREAMBLE)
}

impl Tpca {
    /// The model file, which [`tpca::paper::Model`] reads.
    pub fn to_model(&self, precision: Precision) -> Result<Vec<u8>> {
        let (shape, (samples, dims)) = (self.shape, self.basis.size());
        let bytes = model_bytes(shape, samples, dims, precision);
        ensure!(
            bytes <= MAX_MODEL_BYTES,
            "the model would take {bytes} bytes, but the limit is {MAX_MODEL_BYTES}; lower d"
        );

        let mut body = vec![shape.side() as u8, shape.depth() as u8, precision as u8, 0];
        body.extend((dims as u32).to_le_bytes());
        let tables = self.mean.slices().iter().zip(self.basis.slices());
        for (filter, (mean, basis)) in Filter::all(shape, self.size.into()).iter().zip(tables) {
            let tables = [mean, basis].map(|table| numbers(table, filter.real));
            let steps = match precision {
                Precision::F32 => [1.0; 2],
                Precision::I16 => {
                    // Any two pictures' slices differ by at most 255 × gain, so y − m fits an
                    // `i16`, with two steps to spare for rounding.
                    let largest = tables[1].clone().map(f64::abs).fold(0.0, f64::max);
                    [255.0 * filter.gain() / 32765.0, largest / 32767.0].map(|s| s as f32)
                }
            };
            body.extend(steps.into_iter().flat_map(f32::to_le_bytes));
            for (table, step) in tables.into_iter().zip(steps) {
                for value in
                    table.map(|value| if step > 0.0 { value / f64::from(step) } else { 0.0 })
                {
                    match precision {
                        Precision::I16 => body.extend((value.round() as i16).to_le_bytes()),
                        Precision::F32 => body.extend((value as f32).to_le_bytes()),
                    }
                }
            }
        }

        let (width, height) = (self.size.width, self.size.height);
        let channels = self.size.channels() as u8;
        let header = Header { version: 1, kind: Kind::Paper, channels, width, height };
        Ok([&header.to_bytes(&body)[..], &body].concat())
    }

    /// The TPCA whose mean and basis are the tables of this model file.
    pub fn from_model(bytes: &[u8]) -> Result<Self> {
        let model = Model::from_bytes(bytes)?;
        let (algebra, samples) = (Algebra::of(model.shape()), model.samples());

        // The kernel has checked that the tables are all there.
        let mut rest = &ModelFile::parse(bytes)?.body[PREAMBLE..];
        let mut next = |precision| match precision {
            Precision::I16 => f64::from(i16::from_le_bytes(take(&mut rest))),
            Precision::F32 => f64::from(f32::from_le_bytes(take(&mut rest))),
        };
        let (mut means, mut bases) = (Vec::new(), Vec::new());
        for slice in algebra.slices() {
            let steps = [(); 2].map(|()| next(Precision::F32));
            for (tables, columns, step) in
                [(&mut means, 1, steps[0]), (&mut bases, model.dims(), steps[1])]
            {
                let mut table = Mat::<c64>::zeros(samples, columns);
                for entry in table.col_iter_mut().flat_map(|column| column.iter_mut()) {
                    entry.re = step * next(model.precision());
                    entry.im = if slice.real { 0.0 } else { step * next(model.precision()) };
                }
                ensure!(table.is_all_finite(), tpca::Error::DamagedModel);
                tables.push(table);
            }
        }
        let [mean, basis] = [means, bases].map(|slices| TMatrix::from_slices(&algebra, slices));
        Ok(Self { size: model.size(), shape: model.shape(), mean, basis, explained: Vec::new() })
    }
}

/// A table's real numbers, column by column.
fn numbers(table: &Mat<c64>, real: bool) -> impl Iterator<Item = f64> + Clone {
    let entries = (0..table.ncols()).flat_map(|column| table.col_as_slice(column));
    entries.flat_map(move |entry| [entry.re, entry.im].into_iter().take(if real { 1 } else { 2 }))
}

fn take<const N: usize>(bytes: &mut &[u8]) -> [u8; N] {
    let (first, rest) = bytes.split_first_chunk().expect("a checked length");
    *bytes = rest;
    *first
}
