//! The npm package `tpca`: converts between JavaScript's values and `tpca-host`'s.

mod values;

use std::sync::Arc;

use js_sys::Array;
use tpca_host::packets::{self, Delivery, Missing};
use wasm_bindgen::prelude::*;

use values::{ReceiverOptions, bytes, picture, received, throw};

/// A model file from `tpca train`, or the built-in model.
#[wasm_bindgen]
pub struct Model(Arc<tpca_host::Model>);

#[wasm_bindgen]
impl Model {
    /// Checks a model file's bytes.
    #[wasm_bindgen(constructor)]
    pub fn new(
        #[wasm_bindgen(unchecked_param_type = "Bytes")] file: &JsValue,
    ) -> Result<Self, JsValue> {
        Ok(Self(Arc::new(tpca_host::Model::new(bytes(file, "a model")?).map_err(throw)?)))
    }

    /// The model for any picture of any size.
    #[wasm_bindgen(js_name = builtIn)]
    pub fn built_in() -> Self {
        Self(Arc::new(tpca_host::Model::built_in()))
    }

    /// The model of a camera that has a memory and has not been trained.
    #[wasm_bindgen(js_name = dayOne)]
    pub fn day_one() -> Self {
        Self(Arc::new(tpca_host::Model::day_one()))
    }

    /// The checksum that tells this model from others.
    #[wasm_bindgen(getter)]
    pub fn fingerprint(&self) -> u32 {
        self.0.fingerprint()
    }

    /// Decodes a stream. One from a camera with memory needs a `Receiver` instead.
    #[wasm_bindgen(unchecked_return_type = "Picture")]
    pub fn decode(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Bytes")] stream: &JsValue,
    ) -> Result<JsValue, JsValue> {
        picture(&self.0, &self.0.decode(&bytes(stream, "a stream")?).map_err(throw)?.picture)
    }
}

/// Takes one camera's packets as they come, and gives back each picture as soon as it is whole.
/// It keeps the camera's memory, if that has one.
#[wasm_bindgen]
pub struct Receiver {
    model: Arc<tpca_host::Model>,
    inner: packets::Receiver,
}

#[wasm_bindgen]
impl Receiver {
    /// A receiver for a camera that uses `model`.
    #[wasm_bindgen(constructor)]
    pub fn new(model: &Model, options: Option<ReceiverOptions>) -> Result<Self, JsValue> {
        let settings = options.map(|options| options.read()).transpose()?.unwrap_or_default();
        let mut receiver = match settings.state {
            Some(state) => packets::Receiver::restore(model.0.clone(), &state).map_err(throw)?,
            None => packets::Receiver::new(model.0.clone()),
        };
        receiver.missing = if settings.conceal { Missing::Conceal } else { Missing::Mark };
        receiver.max_pixels = settings.max_pixels.unwrap_or(receiver.max_pixels);
        Ok(Self { model: model.0.clone(), inner: receiver })
    }

    /// Takes one packet, and returns the pictures that are finished, which is usually none or one.
    #[wasm_bindgen(unchecked_return_type = "Received[]")]
    pub fn push(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "Bytes")] packet: &JsValue,
    ) -> Result<Array, JsValue> {
        let deliveries = self.inner.push(&bytes(packet, "a packet")?);
        self.convert(deliveries.map_err(throw)?)
    }

    /// As `push`, for a whole stream that came over a link with no packets.
    #[wasm_bindgen(js_name = pushStream, unchecked_return_type = "Received[]")]
    pub fn push_stream(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "Bytes")] stream: &JsValue,
    ) -> Result<Array, JsValue> {
        let deliveries = self.inner.push_stream(&bytes(stream, "a stream")?);
        self.convert(deliveries.map_err(throw)?)
    }

    /// Stops waiting, and returns what there is of each incomplete picture.
    #[wasm_bindgen(unchecked_return_type = "Received[]")]
    pub fn flush(&mut self) -> Result<Array, JsValue> {
        let deliveries = self.inner.flush();
        self.convert(deliveries)
    }

    /// The downlink that a camera with memory is waiting for, if any. Save the `state()` before
    /// you send it. Do both after a `push` that threw an error too.
    #[wasm_bindgen(js_name = takeAnswer)]
    pub fn take_answer(&mut self) -> Option<Vec<u8>> {
        self.inner.take_answer()
    }

    /// All that the receiver knows, to save and give to a later one.
    pub fn state(&self) -> Vec<u8> {
        self.inner.state()
    }

    fn convert(&self, deliveries: Vec<Delivery>) -> Result<Array, JsValue> {
        deliveries.iter().map(|delivery| received(&self.model, delivery)).collect()
    }
}
