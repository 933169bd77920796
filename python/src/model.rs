//! `tpca.Model` and `tpca.train`.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;
use std::{fs, io};

use numpy::{IntoPyArray, PyArray1, PyArrayDyn, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyTuple, PyType};
use tpca_host::packets::{self, Repair};
use tpca_host::tpca::codec::Quality;
use tpca_host::{Rate, export, files};

use crate::arrays::{self, to_array, to_picture};
use crate::errors::{Error, PictureError, count, in_range, raise};
use crate::threads;

/// A trained model, or the built-in one. Its streams and pixels are exactly a device's.
#[pyclass(frozen, module = "tpca")]
pub struct Model {
    pub inner: Arc<tpca_host::Model>,
    /// What training chose and achieved, as text. Only a model from `train` has it.
    #[pyo3(get)]
    summary: Option<String>,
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

    /// Compresses an image. Give at most one of `quality` (0 to 100), `max_bytes` and `psnr` (dB).
    #[pyo3(signature = (image, *, quality = None, max_bytes = None, psnr = None))]
    fn encode(
        &self,
        image: &Bound<'_, PyAny>,
        quality: Option<i64>,
        max_bytes: Option<i64>,
        psnr: Option<f64>,
    ) -> PyResult<Vec<u8>> {
        let (picture, rate) = (to_picture(image)?, rate(quality, max_bytes, psnr)?);
        image.py().detach(|| self.inner.encode(&picture, rate)).map_err(raise)
    }

    /// Decodes a stream.
    fn decode<'py>(
        &self,
        py: Python<'py>,
        stream: PyBackedBytes,
    ) -> PyResult<Bound<'py, PyArrayDyn<u8>>> {
        to_array(py, py.detach(|| self.inner.decode(&stream)).map_err(raise)?.picture)
    }

    /// Compresses an image into radio packets of at most `size` bytes, and adds `repair` more
    /// against loss. `counter` is the picture's number, and `max_bytes` bounds all the packets.
    #[pyo3(signature = (
        image, size, *, repair = 0, counter = 0, quality = None, max_bytes = None, psnr = None
    ))]
    #[expect(clippy::too_many_arguments, reason = "Python passes them by name")]
    fn packets(
        &self,
        image: &Bound<'_, PyAny>,
        size: i64,
        repair: i64,
        counter: i64,
        quality: Option<i64>,
        max_bytes: Option<i64>,
        psnr: Option<f64>,
    ) -> PyResult<Vec<Vec<u8>>> {
        let (picture, rate) = (to_picture(image)?, rate(quality, max_bytes, psnr)?);
        let options = packets::Options {
            size: count("size", size)?,
            counter: in_range("counter", counter, u8::MAX.into())?,
            repair: Repair::Packets(in_range("repair", repair, u16::MAX.into())?),
        };
        let sent = image.py().detach(|| packets::send(&self.inner, &picture, rate, options));
        Ok(sent.map_err(raise)?.packets)
    }

    /// An image's features, as a device computes them.
    fn features<'py>(&self, image: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyArray1<f32>>> {
        let (py, picture) = (image.py(), to_picture(image)?);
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

fn rate(quality: Option<i64>, max_bytes: Option<i64>, psnr: Option<f64>) -> PyResult<Rate> {
    Ok(match (quality, max_bytes, psnr) {
        (None, None, None) => Rate::default(),
        (Some(quality), None, None) => {
            Rate::Quality(Quality::new(in_range("quality", quality, 100)?).map_err(raise)?)
        }
        (None, Some(limit), None) => Rate::MaxBytes(count("max_bytes", limit)?),
        (None, None, Some(target)) => Rate::Psnr(target),
        _ => return Err(Error::new_err("give only one of quality, max_bytes and psnr")),
    })
}

/// Trains a codec model on one camera's frames, in the order that they were taken.
///
/// `flash` and `ram` are the device's budgets in bytes. With `strips` the model takes a frame eight
/// rows at a time.
#[pyfunction]
#[pyo3(signature = (frames, *, flash = None, ram = None, strips = false))]
pub fn train(
    frames: &Bound<'_, PyAny>,
    flash: Option<i64>,
    ram: Option<i64>,
    strips: bool,
) -> PyResult<Model> {
    if frames.cast::<PyUntypedArray>().is_ok_and(|array| matches!(array.shape(), [_, _, 3])) {
        return Err(PictureError::new_err("this is one colour image, and not a stack of frames"));
    }
    let pictures = frames.try_iter()?.map(|frame| to_picture(&frame?));
    let pictures: Vec<_> = pictures.collect::<PyResult<_>>()?;
    let options = tpca_host::train::Options {
        flash: flash.map(|bytes| count("flash", bytes)).transpose()?,
        ram: ram.map(|bytes| count("ram", bytes)).transpose()?,
        strips,
        ..Default::default()
    };
    threads::run_interruptibly(frames.py(), move |progress| {
        let trained = tpca_host::train::train(&pictures, &options, progress)?;
        let model = tpca_host::Model::new(trained.bytes)?;
        Ok(Model { summary: Some(trained.summary.to_string()), ..model.into() })
    })
}
