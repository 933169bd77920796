//! `tpca.Model`.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;
use std::{fs, io};

use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyDict, PyTuple, PyType};
use tpca_host::{export, files, packets};

use crate::arrays::{self, Image, to_array};
use crate::errors::raise;
use crate::options;

/// A trained model, or the built-in one. Its streams and pixels are exactly a device's.
#[pyclass(frozen, module = "tpca")]
pub struct Model {
    pub inner: Arc<tpca_host::Model>,
    /// What training chose and achieved, as text. Only a model from `train` has it.
    #[pyo3(get)]
    pub summary: Option<String>,
}

impl From<tpca_host::Model> for Model {
    fn from(model: tpca_host::Model) -> Self {
        Self { inner: Arc::new(model), summary: None }
    }
}

#[pymethods]
impl Model {
    #[new]
    fn new(data: Cow<'_, [u8]>) -> PyResult<Self> {
        Ok(tpca_host::Model::new(data.into_owned()).map_err(raise)?.into())
    }

    /// Reads a model file.
    #[staticmethod]
    fn load(path: PathBuf) -> PyResult<Self> {
        Ok(tpca_host::Model::read(&path).map_err(raise)?.into())
    }

    /// The model for any image of any size.
    #[staticmethod]
    fn built_in() -> Self {
        tpca_host::Model::built_in().into()
    }

    /// The model for a `Camera` that has not been trained. It takes any size.
    #[staticmethod]
    fn day_one() -> Self {
        tpca_host::Model::day_one().into()
    }

    /// Writes the model file. Streams cannot be decoded without their model, so a different file
    /// is replaced only with `overwrite`.
    #[pyo3(signature = (path, *, overwrite = false))]
    fn save(&self, path: PathBuf, overwrite: bool) -> PyResult<()> {
        let bytes = self.inner.bytes();
        if !overwrite && fs::read(&path).is_ok_and(|old| !old.is_empty() && old != bytes) {
            let message = format!("{} exists; pass overwrite=True to replace it", path.display());
            return Err(io::Error::new(io::ErrorKind::AlreadyExists, message).into());
        }
        files::write_whole(&path, bytes).map_err(raise)
    }

    /// `"codec"` or `"paper"`.
    #[getter]
    fn kind(&self) -> String {
        self.inner.kind().to_string()
    }

    /// The checksum that tells this model from others.
    #[getter]
    fn fingerprint(&self) -> u32 {
        self.inner.fingerprint()
    }

    /// The shape of the model's images, or `None` if it takes any.
    #[getter]
    fn shape<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyTuple>>> {
        self.inner.size().map(|size| PyTuple::new(py, arrays::shape(size))).transpose()
    }

    /// Compresses an image. Give at most one rate: `worst_tile` (the least dB of any 8×8 tile),
    /// `quality` (0 to 100), `max_bytes`, or `psnr` (the dB of the whole image).
    #[pyo3(signature = (image, **rate))]
    fn encode(&self, image: Image<'_>, rate: Option<&Bound<'_, PyDict>>) -> PyResult<Vec<u8>> {
        let (picture, rate) = (image.picture_for(&self.inner)?, options::rate(rate)?);
        image.py().detach(|| self.inner.encode(&picture, rate)).map_err(raise)
    }

    /// Decodes a stream to `uint8` pixels. A deep sensor's model gives `uint16` counts or `float32`
    /// units. A stream from a `Camera` needs a `Receiver` instead.
    fn decode<'py>(&self, py: Python<'py>, stream: PyBackedBytes) -> PyResult<Bound<'py, PyAny>> {
        to_array(py, &self.inner, py.detach(|| self.inner.decode(&stream)).map_err(raise)?.picture)
    }

    /// Compresses an image into radio packets of at most `size` bytes, and adds `repair` more
    /// against loss. `counter` is the picture's number, and `max_bytes` bounds all the packets.
    #[pyo3(signature = (image, size, *, repair = 0, counter = 0, **rate))]
    fn packets(
        &self,
        image: Image<'_>,
        size: i64,
        repair: i64,
        counter: i64,
        rate: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Vec<Vec<u8>>> {
        let (picture, rate) = (image.picture_for(&self.inner)?, options::rate(rate)?);
        let options = options::packets(size, repair, counter)?;
        let sent = image.py().detach(|| packets::send(&self.inner, &picture, rate, options));
        Ok(sent.map_err(raise)?.packets)
    }

    /// An image's features, as a device computes them.
    fn features<'py>(&self, image: Image<'py>) -> PyResult<Bound<'py, PyArray1<f32>>> {
        let (py, picture) = (image.py(), image.picture_for(&self.inner)?);
        Ok(py.detach(|| self.inner.features(&picture)).map_err(raise)?.into_pyarray(py))
    }

    /// The model as a C header for firmware, whose names begin with `name`.
    fn to_c(&self, name: &str) -> String {
        export::c(&self.inner, name)
    }

    /// The model as a Rust module for firmware.
    fn to_rust(&self, name: &str) -> String {
        export::rust(&self.inner, name)
    }

    fn __bytes__(&self) -> &[u8] {
        self.inner.bytes()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (&[u8],)) {
        (py.get_type::<Self>(), (self.inner.bytes(),))
    }

    fn __repr__(&self) -> String {
        format!("<tpca {:?}>", self.inner)
    }
}
