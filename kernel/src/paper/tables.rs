//! The mean and the basis of each slice, as they lie in a model.
//!
//! ```text
//! mean step  basis step  mean  basis vector 0  …  basis vector d − 1
//! ```
//!
//! The steps are `f32`. A vector has an entry for each sample of the picture, or two if the slice
//! is complex, and an entry's value is what is stored times its step.

use core::fmt;
use core::ops::Range;

use super::{Model, Slice, strided};

/// The bytes that a slice's two steps take.
pub(super) const STEP_BYTES: usize = 8;

/// How a model stores the entries of its tables. As a number, it is the bytes of one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Precision {
    /// Two bytes, and a projection in integers.
    #[default]
    I16 = 2,
    /// Four bytes.
    F32 = 4,
}

impl fmt::Display for Precision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::I16 => "i16",
            Self::F32 => "f32",
        })
    }
}

impl core::str::FromStr for Precision {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "i16" => Ok(Self::I16),
            "f32" => Ok(Self::F32),
            _ => Err("tables are i16 or f32"),
        }
    }
}

/// A table's entry: the little-endian bytes of a number, which need no alignment.
pub(super) trait Entry: Copy {
    fn all(bytes: &[u8]) -> &[Self];
    fn to_f32(self) -> f32;
}

pub(super) type I16 = [u8; 2];
pub(super) type F32 = [u8; 4];

impl Entry for I16 {
    fn all(bytes: &[u8]) -> &[Self] {
        bytes.as_chunks().0
    }

    #[inline(always)]
    fn to_f32(self) -> f32 {
        i16::from_le_bytes(self).into()
    }
}

impl Entry for F32 {
    fn all(bytes: &[u8]) -> &[Self] {
        bytes.as_chunks().0
    }

    #[inline(always)]
    fn to_f32(self) -> f32 {
        f32::from_le_bytes(self)
    }
}

/// One slice's tables, for a run of samples.
pub(super) struct Tables<'a, E> {
    pub slice: Slice,
    pub mean_step: f32,
    pub basis_step: f32,
    /// The run's part of the mean.
    pub mean: &'a [E],
    /// The basis vectors, from the run's part of the first one on.
    basis: &'a [E],
    vector_len: usize,
}

impl<'a, E: Entry + 'a> Tables<'a, E> {
    /// The tables of each slice in turn. `samples` must lie within the model's.
    pub fn each(model: &Model<'a>, samples: Range<usize>) -> impl Iterator<Item = Self> {
        let (mut rest, vectors, len) = (model.tables, 1 + model.dims(), model.samples());
        model.shape().slices().map_while(move |slice| {
            let (mean_step, basis_step, entries);
            let vector_len = slice.parts * len;
            (mean_step, rest) = rest.split_first_chunk()?;
            (basis_step, rest) = rest.split_first_chunk()?;
            (entries, rest) = rest.split_at_checked(vectors * vector_len * size_of::<E>())?;

            let entries = E::all(entries).get(slice.parts * samples.start..)?;
            Some(Self {
                slice,
                mean_step: f32::from_le_bytes(*mean_step),
                basis_step: f32::from_le_bytes(*basis_step),
                mean: entries.get(..slice.parts * samples.len())?,
                basis: entries.get(vector_len..)?,
                vector_len,
            })
        })
    }

    /// Leaves out the first `count` basis vectors from now on.
    pub fn skip_vectors(&mut self, count: usize) {
        self.basis = self.basis.get(count.saturating_mul(self.vector_len)..).unwrap_or_default();
    }

    /// `len` entries of each basis vector, from the run's entry `first` on.
    #[inline(always)]
    pub fn basis(&self, first: usize, len: usize) -> impl Iterator<Item = &'a [E]> {
        strided(self.basis.get(first..).unwrap_or_default(), len, self.vector_len)
    }
}
