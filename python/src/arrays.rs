//! Pictures as numpy arrays.

use std::ffi::CString;

use numpy::prelude::*;
use numpy::{Element, PyArrayDyn, PyUntypedArray};
use pyo3::exceptions::{PyRuntimeWarning, PyTypeError};
use pyo3::prelude::*;
use tpca_host::tpca::Size;
use tpca_host::tpca::view::Range;
use tpca_host::view::{Faults, Units};
use tpca_host::{Model, Picture};

use crate::errors::{PictureError, raise};

/// An array that has the shape of an image.
pub struct Image<'py> {
    array: Bound<'py, PyUntypedArray>,
    size: Size,
}

impl<'py> FromPyObject<'_, 'py> for Image<'py> {
    type Error = PyErr;

    fn extract(image: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let Ok(array) = image.cast::<PyUntypedArray>() else {
            let message =
                format!("an image must be a numpy array, not {}", image.get_type().name()?);
            return Err(PyTypeError::new_err(message));
        };
        let size = match *array.shape() {
            [height, width] | [height, width, 1] => Size::new(width, height, false),
            [height, width, 3] => Size::new(width, height, true),
            ref shape => {
                return Err(PictureError::new_err(format!(
                    "the image's shape is {shape:?}, but must be (height, width) or (height, width, 3)"
                )));
            }
        };
        Ok(Self { array: array.to_owned(), size: size.map_err(raise)? })
    }
}

impl<'py> Image<'py> {
    pub fn py(&self) -> Python<'py> {
        self.array.py()
    }

    pub fn is_8_bit(&self) -> bool {
        self.array.cast::<PyArrayDyn<u8>>().is_ok()
    }

    /// The picture for a model. It warns of samples that the model's range cannot hold.
    pub fn picture_for(&self, model: &Model) -> PyResult<Picture> {
        let (picture, faults) = self.levels(model.range())?;
        warn_of(self.py(), faults)?;
        Ok(picture)
    }

    /// The samples as they are or, with a deep sensor's `range`, their levels in it.
    pub fn levels(&self, range: Option<Range>) -> PyResult<(Picture, Faults)> {
        if let Some(range) = range {
            return Ok(self.units()?.levels(range));
        }
        if !self.is_8_bit() {
            return Err(PictureError::new_err(format!(
                "the image's dtype is {}, but this model takes uint8; scale it to 0 to 255 and \
                 convert it",
                self.array.dtype()
            )));
        }
        let new = if self.size.colour { Picture::rgb } else { Picture::grey };
        let picture = new(self.size.width.into(), self.size.height.into(), copy(&self.array)?);
        Ok((picture.map_err(raise)?, Faults::default()))
    }

    /// The samples as a deep sensor's.
    pub fn units(&self) -> PyResult<Units> {
        let dtype = self.array.dtype();
        if !b"iuf".contains(&dtype.kind()) {
            let message =
                format!("the image's dtype is {dtype}, but must be of integers or floats");
            return Err(PictureError::new_err(message));
        }
        let values = copy(&self.array.call_method1("astype", ("float32",))?)?;
        Ok(Units { size: self.size, whole: dtype.kind() != b'f', values })
    }
}

/// The elements of an array of any strides, row by row.
fn copy<T: Element + Copy>(array: &Bound<'_, PyAny>) -> PyResult<Vec<T>> {
    let array = array.cast::<PyArrayDyn<T>>()?.try_readonly()?;
    Ok(array.as_array().as_standard_layout().into_owned().into_raw_vec_and_offset().0)
}

pub fn warn_of(py: Python<'_>, faults: Faults) -> PyResult<()> {
    if faults.total() == 0 {
        return Ok(());
    }
    let message = CString::new(format!("the model's range cannot hold some samples: {faults}"))?;
    PyErr::warn(py, &py.get_type::<PyRuntimeWarning>(), &message, 1)
}

/// A decoded picture: `uint8`, or for a deep sensor `uint16` counts or `float32` units.
pub fn to_array<'py>(
    py: Python<'py>,
    model: &Model,
    picture: Picture,
) -> PyResult<Bound<'py, PyAny>> {
    let shape = shape(picture.size());
    let Some((units, range)) = model.units(&picture).zip(model.range()) else {
        return Ok(picture.into_samples().into_pyarray(py).reshape(shape)?.into_any());
    };
    if range.is_signed() {
        return Ok(units.values.into_pyarray(py).reshape(shape)?.into_any());
    }
    let counts: Vec<_> = units.values.into_iter().map(|count| count as u16).collect();
    Ok(counts.into_pyarray(py).reshape(shape)?.into_any())
}

/// `(height, width)`, or in colour `(height, width, 3)`.
pub fn shape(size: Size) -> Vec<usize> {
    [size.height.into(), size.width.into()].into_iter().chain(size.colour.then_some(3)).collect()
}
