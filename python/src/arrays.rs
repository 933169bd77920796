//! Pictures as numpy arrays.

use numpy::{IntoPyArray, PyArrayDyn, PyArrayMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use tpca_host::Picture;
use tpca_host::tpca::Size;

use crate::errors::{PictureError, raise};

/// Copies an array of any strides.
pub fn to_picture(image: &Bound<'_, PyAny>) -> PyResult<Picture> {
    let Ok(array) = image.cast::<PyUntypedArray>() else {
        let kind = image.get_type().name()?;
        return Err(PyTypeError::new_err(format!("an image must be a numpy array, not {kind}")));
    };
    let (height, width, colour) = match *array.shape() {
        [height, width] | [height, width, 1] => (height, width, false),
        [height, width, 3] => (height, width, true),
        ref shape => {
            return Err(PictureError::new_err(format!(
                "the image's shape is {shape:?}, but must be (height, width) or (height, width, 3)"
            )));
        }
    };
    Size::new(width, height, colour).map_err(raise)?;
    let Ok(array) = array.cast::<PyArrayDyn<u8>>() else {
        return Err(PictureError::new_err(format!(
            "the image's dtype is {}, but must be uint8; scale it to 0 to 255 and convert it",
            array.dtype()
        )));
    };
    let (samples, _) = array
        .try_readonly()?
        .as_array()
        .as_standard_layout()
        .into_owned()
        .into_raw_vec_and_offset();
    let new = if colour { Picture::rgb } else { Picture::grey };
    new(width, height, samples).map_err(raise)
}

/// Hands a picture's samples to numpy, without a copy.
pub fn to_array(py: Python<'_>, picture: Picture) -> PyResult<Bound<'_, PyArrayDyn<u8>>> {
    let shape = shape(picture.size());
    picture.into_samples().into_pyarray(py).reshape(shape)
}

/// `(height, width)`, or in colour `(height, width, 3)`.
pub fn shape(size: Size) -> Vec<usize> {
    [size.height.into(), size.width.into()].into_iter().chain(size.colour.then_some(3)).collect()
}
