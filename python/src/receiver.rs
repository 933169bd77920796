//! `tpca.Receiver`.

use std::sync::{Arc, Mutex};

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use tpca_host::packets::{self, Arrival, Delivery, Missing};

use crate::arrays::to_array;
use crate::errors::{count, raise};
use crate::model::Model;
use crate::threads::with_lock;

/// Takes one camera's packets as they come, and gives back each picture as soon as it is whole.
/// It keeps the camera's memory, if that has one.
///
/// `state` is what `state()` returned earlier. Missing tiles are marked with stripes, or with
/// `conceal` filled from the model. `max_pixels` bounds the built-in model's pictures, and is
/// 1600×1200 by default.
#[pyclass(frozen, module = "tpca")]
pub struct Receiver {
    model: Arc<tpca_host::Model>,
    inner: Mutex<packets::Receiver>,
}

#[pymethods]
impl Receiver {
    #[new]
    #[pyo3(signature = (model, state = None, *, conceal = false, max_pixels = None))]
    fn new(
        model: &Model,
        state: Option<PyBackedBytes>,
        conceal: bool,
        max_pixels: Option<i64>,
    ) -> PyResult<Self> {
        let mut receiver = match state {
            Some(state) => {
                packets::Receiver::restore(model.inner.clone(), &state).map_err(raise)?
            }
            None => packets::Receiver::new(model.inner.clone()),
        };
        receiver.missing = if conceal { Missing::Conceal } else { Missing::Mark };
        if let Some(limit) = max_pixels {
            receiver.max_pixels = count("max_pixels", limit)?;
        }
        Ok(Self { model: model.inner.clone(), inner: receiver.into() })
    }

    /// Takes one packet, and returns the pictures that are finished, which is usually none or one.
    fn push(&self, py: Python<'_>, packet: PyBackedBytes) -> PyResult<Vec<Received>> {
        let deliveries = with_lock(py, &self.inner, |receiver| receiver.push(&packet));
        self.convert(py, deliveries.map_err(raise)?)
    }

    /// As `push`, for a whole stream that came over a link with no packets.
    fn push_stream(&self, py: Python<'_>, stream: PyBackedBytes) -> PyResult<Vec<Received>> {
        let deliveries = with_lock(py, &self.inner, |receiver| receiver.push_stream(&stream));
        self.convert(py, deliveries.map_err(raise)?)
    }

    /// Stops waiting, and returns what there is of each incomplete picture.
    fn flush(&self, py: Python<'_>) -> PyResult<Vec<Received>> {
        self.convert(py, with_lock(py, &self.inner, packets::Receiver::flush))
    }

    /// The downlink that a camera with memory is waiting for, if any. Save the `state()` before
    /// you send it. Do both after a `push` that raised an error too.
    fn take_answer(&self, py: Python<'_>) -> Option<Vec<u8>> {
        with_lock(py, &self.inner, packets::Receiver::take_answer)
    }

    /// All that the receiver knows, to save and give to a later one.
    fn state(&self, py: Python<'_>) -> Vec<u8> {
        with_lock(py, &self.inner, |receiver| receiver.state())
    }
}

impl Receiver {
    fn convert(&self, py: Python<'_>, deliveries: Vec<Delivery>) -> PyResult<Vec<Received>> {
        let convert = |Delivery { picture, arrival, number, .. }| {
            let Arrival { whole, missing, packets, repaired, counter, quality, fit, .. } = arrival;
            let image = to_array(py, &self.model, picture)?.unbind();
            Ok(Received { image, number, whole, missing, packets, repaired, counter, quality, fit })
        };
        deliveries.into_iter().map(convert).collect()
    }
}

/// A picture from a `Receiver`.
#[pyclass(frozen, get_all, module = "tpca")]
pub struct Received {
    /// The decoded pixels.
    image: Py<PyAny>,
    /// Its place in the order. An incomplete picture keeps it if late packets bring it again.
    number: u64,
    /// Whether nothing is missing, and the checksum agrees.
    whole: bool,
    /// The share of the pixels that did not arrive, from 0 to 1.
    missing: f64,
    /// How many packets it was made from.
    packets: usize,
    /// Whether repair packets made up for lost ones.
    repaired: bool,
    /// The sender's counter. Only a whole picture of several packets tells it.
    counter: Option<u8>,
    /// The quality that it was encoded at.
    quality: Option<u8>,
    /// How well a trained model fits the picture, in percent.
    fit: Option<u8>,
}
