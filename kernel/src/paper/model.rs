//! A `paper` model, read in place, and the sizes that follow from it.
//!
//! ```text
//! 0     1      2            3  4         8
//! side  depth  entry bytes  0  d (u32)   the tables of each distinct slice
//! ```

use core::fmt;
use core::ops::Range;

use super::tables::STEP_BYTES;
use super::transform::{Forward, forward_for};
use super::{BLOCK, MAX_RUN, Precision, Shape};
use crate::header::{Header, Kind, ModelFile};
use crate::stream::CHECK_BYTES;
use crate::{Error, Size};

/// A run is kept so short that its spectra take at most this many numbers: 10.4 KB.
const RUN_NUMBERS: usize = 2600;

/// A trained `paper` model. See the [module](super) for an example.
#[derive(Clone, Copy)]
pub struct Model<'a> {
    fingerprint: u32,
    size: Size,
    shape: Shape,
    precision: Precision,
    dims: usize,
    pub(super) tables: &'a [u8],
    pub(super) forward: Forward,
}

impl<'a> Model<'a> {
    /// Checks the model that `bytes` begins with. They need no alignment.
    pub const fn from_bytes(bytes: &'a [u8]) -> Result<Self, Error> {
        let ModelFile { header, fingerprint, body } = match ModelFile::parse(bytes) {
            Ok(file) => file,
            Err(error) => return Err(error),
        };
        let Header { kind: Kind::Paper, channels, width, height, .. } = header else {
            return Err(Error::ModelKind(header.kind));
        };
        let Some((&[side, depth, entry_bytes, 0, d0, d1, d2, d3], tables)) =
            body.split_first_chunk()
        else {
            return Err(Error::DamagedModel);
        };
        let (shape, precision) = match (Shape::new(side, depth), entry_bytes) {
            (Some(shape), 2) => (shape, Precision::I16),
            (Some(shape), 4) => (shape, Precision::F32),
            _ => return Err(Error::DamagedModel),
        };
        let size = Size { width, height, colour: channels == 3 };
        let dims = u32::from_le_bytes([d0, d1, d2, d3]) as usize;

        // The tables are at most 64 MB, and every other size is smaller, so none can overflow.
        let forward = forward_for(shape);
        let model = Self { fingerprint, size, shape, precision, dims, tables, forward };
        let table_bytes = shape.table_bytes(model.samples(), dims, precision);
        if dims == 0 || dims > model.samples() || table_bytes != tables.len() {
            return Err(Error::DamagedModel);
        }
        Ok(model)
    }

    /// The checksum that tells this model from others.
    pub const fn fingerprint(&self) -> u32 {
        self.fingerprint
    }

    /// The size of its pictures.
    pub const fn size(&self) -> Size {
        self.size
    }

    /// The samples in a picture: D. They are counted row by row, and if it is in colour, all the
    /// red ones come first, then the green, then the blue.
    pub const fn samples(&self) -> usize {
        self.size.pixels() * self.size.channels()
    }

    /// The shape of its t-scalars.
    pub const fn shape(&self) -> Shape {
        self.shape
    }

    /// How its tables are stored.
    pub const fn precision(&self) -> Precision {
        self.precision
    }

    /// The t-scalars that it keeps of a picture: d.
    pub const fn dims(&self) -> usize {
        self.dims
    }

    /// The real numbers that it keeps of a picture: the spectra of its d features.
    pub const fn feature_count(&self) -> usize {
        self.dims * self.shape.spectrum_len()
    }

    /// The size of each of its streams.
    pub const fn stream_bytes(&self) -> usize {
        1 + self.feature_count() * size_of::<f32>() + CHECK_BYTES
    }

    /// The length of the scratch buffer, for any call.
    pub const fn scratch_len(&self) -> usize {
        self.feature_count() + self.run() * self.shape.spectrum_len()
    }

    /// Those of the `len` samples from `first` on that a picture has.
    pub(super) fn clip(&self, first: usize, len: usize) -> Range<usize> {
        first.min(self.samples())..first.saturating_add(len).min(self.samples())
    }

    /// The pixels that are extended, transformed and projected together.
    pub(super) const fn run(&self) -> usize {
        match RUN_NUMBERS.checked_div(self.shape.spectrum_len()) {
            Some(run @ ..MAX_RUN) => run - run % BLOCK,
            _ => MAX_RUN,
        }
    }
}

impl Shape {
    /// The size of the tables of a model of this shape, or `usize::MAX` if it is more than that.
    #[doc(hidden)]
    pub const fn table_bytes(self, samples: usize, dims: usize, precision: Precision) -> usize {
        let vector = samples.saturating_mul(self.spectrum_len() * precision as usize);
        let vectors = vector.saturating_mul(dims.saturating_add(1));
        vectors.saturating_add(self.slice_count() * STEP_BYTES)
    }
}

/// Leaves out the tables.
impl fmt::Debug for Model<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model")
            .field("size", &self.size)
            .field("shape", &self.shape)
            .field("dims", &self.dims)
            .field("precision", &self.precision)
            .finish_non_exhaustive()
    }
}
