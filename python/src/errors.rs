//! The package's exceptions.

use std::io;

use pyo3::create_exception;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use tpca_host::ErrorKind;

create_exception!(tpca, Error, PyValueError, "The input cannot be used. The base of all below.");
create_exception!(tpca, ModelError, Error, "A model is damaged, too new, or of the wrong kind.");
create_exception!(tpca, PictureError, Error, "An image has the wrong shape or type.");
create_exception!(tpca, StreamError, Error, "Received bytes are damaged, or of another model.");
create_exception!(tpca, LimitError, Error, "An image cannot be kept within a limit.");

/// The exception for one of the library's errors.
pub fn raise(error: impl Into<anyhow::Error>) -> PyErr {
    let error = error.into();
    let message = format!("{error:#}");
    if let Some(cause) = error.downcast_ref::<io::Error>() {
        return io::Error::new(cause.kind(), message).into();
    }
    match tpca_host::Error::find_in(&error).map(tpca_host::Error::kind) {
        Some(ErrorKind::Model) => ModelError::new_err(message),
        Some(ErrorKind::Picture) => PictureError::new_err(message),
        Some(ErrorKind::Stream) => StreamError::new_err(message),
        Some(ErrorKind::Limit) => LimitError::new_err(message),
        Some(ErrorKind::Argument) | None => Error::new_err(message),
    }
}

/// An argument as a narrower integer. PyO3's own error for that would not name the argument.
pub fn in_range<T: TryFrom<i64>>(name: &str, value: i64, most: i64) -> PyResult<T> {
    let narrow = T::try_from(value).ok().filter(|_| (0..=most).contains(&value));
    narrow.ok_or_else(|| Error::new_err(format!("{name} is {value}, but must be 0 to {most}")))
}

/// An argument that counts bytes or pixels.
pub fn count(name: &str, value: i64) -> PyResult<usize> {
    let negative = |_| Error::new_err(format!("{name} is {value}, but must not be negative"));
    value.try_into().map_err(negative)
}
