//! `tpca.Camera`.

use std::sync::{Arc, Mutex};

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyDict;
use tpca_host::memory::{DEFAULT_PICTURES, Heard, Link, Sender};

use crate::arrays::Image;
use crate::errors::{count, in_range, raise};
use crate::model::Model;
use crate::options;
use crate::threads::with_lock;

/// A LoRaWAN camera that remembers so many `pictures`: 4 by default. It sends what a device would.
///
/// In each call, `now` is the camera's clock in whole seconds.
#[pyclass(frozen, module = "tpca")]
pub struct Camera {
    model: Arc<tpca_host::Model>,
    sender: Mutex<Sender>,
}

#[pymethods]
impl Camera {
    #[new]
    #[pyo3(signature = (model, pictures = None))]
    fn new(model: &Model, pictures: Option<i64>) -> PyResult<Self> {
        let pictures = pictures.map_or(Ok(DEFAULT_PICTURES), |given| count("pictures", given))?;
        let sender = Sender::new(&model.inner, pictures, Link::LORAWAN).into();
        Ok(Self { model: model.inner.clone(), sender })
    }

    /// As `Model.encode`, for the camera's next picture.
    #[pyo3(signature = (image, *, now, **rate))]
    fn encode(
        &self,
        image: Image<'_>,
        now: i64,
        rate: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Vec<u8>> {
        let (picture, rate, now) =
            (image.picture_for(&self.model)?, options::rate(rate)?, time(now)?);
        let trial = with_lock(image.py(), &self.sender, |sender| sender.trial(&picture, rate, now));
        Ok(trial.map_err(raise)?.stream)
    }

    /// As `Model.packets`, for the camera's next picture.
    #[pyo3(signature = (image, size, *, now, repair = 0, counter = 0, **rate))]
    fn packets(
        &self,
        image: Image<'_>,
        size: i64,
        now: i64,
        repair: i64,
        counter: i64,
        rate: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Vec<Vec<u8>>> {
        let (picture, rate, now) =
            (image.picture_for(&self.model)?, options::rate(rate)?, time(now)?);
        let options = options::packets(size, repair, counter)?;
        let send = |sender: &mut Sender| sender.send(&picture, rate, options, now);
        Ok(with_lock(image.py(), &self.sender, send).map_err(raise)?.packets)
    }

    /// Takes a receiver's answer, and returns whether the camera now remembers one more picture.
    fn answer(&self, py: Python<'_>, downlink: PyBackedBytes) -> PyResult<bool> {
        let heard = with_lock(py, &self.sender, |sender| sender.answer(&downlink));
        Ok(heard.map_err(raise)? == Heard::Remembered)
    }
}

fn time(now: i64) -> PyResult<u32> {
    in_range("now", now, u32::MAX.into())
}
