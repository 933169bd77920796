//! Bytes, pictures and errors as JavaScript's own values, so that none of them has to be freed.

use js_sys::{
    ArrayBuffer, Float32Array, Object, RangeError, Reflect, TypeError, Uint8Array,
    Uint8ClampedArray,
};
use tpca_host::packets::{Arrival, Delivery};
use tpca_host::{ErrorKind, Model, Picture};
use wasm_bindgen::prelude::*;

/// A longer input could use up WebAssembly's memory, after which the module would not work again.
const MAX_INPUT_BYTES: usize = 256 << 20;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = include_str!("types.d.ts");

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "ReceiverOptions")]
    pub type ReceiverOptions;

    #[wasm_bindgen(typescript_type = "Picture")]
    pub type AnyPicture;
}

/// The fields of a `ReceiverOptions`.
#[derive(Default)]
pub struct Settings {
    pub state: Option<Vec<u8>>,
    pub conceal: bool,
    pub max_pixels: Option<usize>,
}

impl ReceiverOptions {
    /// Refuses names that it does not know, since a state that is ignored is a state that is lost.
    pub fn read(&self) -> Result<Settings, JsValue> {
        if !self.is_object() || ArrayBuffer::is_view(self) || self.has_type::<ArrayBuffer>() {
            return Err(type_error("the options must be an object, such as { state }"));
        }
        let mut settings = Settings::default();
        for key in Object::keys::<JsValue>(self.unchecked_ref()) {
            let value = Reflect::get(self, &key)?;
            match key.as_string().unwrap_or_default().as_str() {
                _ if value.is_null_or_undefined() => {}
                "state" => settings.state = Some(bytes(&value, "a state")?),
                "conceal" => settings.conceal = value.is_truthy(),
                "maxPixels" => match value.as_f64() {
                    Some(limit @ 0.0..) => settings.max_pixels = Some(limit as usize),
                    _ => return Err(type_error("maxPixels must be a number, and not negative")),
                },
                name => return Err(type_error(&format!("there is no option called {name}"))),
            }
        }
        Ok(settings)
    }
}

/// Copies a `Uint8Array` or an `ArrayBuffer`. `what` names it in an error.
pub fn bytes(value: &JsValue, what: &str) -> Result<Vec<u8>, JsValue> {
    // Node-RED's function nodes have their own `Uint8Array`, for which `instanceof` is false.
    let is_bytes =
        ArrayBuffer::is_view(value) && Reflect::get(value, &"BYTES_PER_ELEMENT".into())? == 1;
    if !is_bytes && !value.is_instance_of::<ArrayBuffer>() {
        return Err(type_error(&format!("{what} must be a Uint8Array or an ArrayBuffer")));
    }
    let len = Reflect::get(value, &"byteLength".into())?.as_f64().unwrap_or_default();
    if len > MAX_INPUT_BYTES as f64 {
        let (len, limit) = (len as u64, MAX_INPUT_BYTES);
        return Err(
            RangeError::new(&format!("{what} has {len} bytes; the limit is {limit}")).into()
        );
    }
    Ok(Uint8Array::new(value).to_vec())
}

fn type_error(message: &str) -> JsValue {
    TypeError::new(message).into()
}

/// An `Error` whose name says what it is about.
pub fn throw(error: tpca_host::Error) -> JsValue {
    let thrown = js_sys::Error::new(&error.to_string());
    thrown.set_name(match error.kind() {
        ErrorKind::Model => "ModelError",
        ErrorKind::Picture => "PictureError",
        ErrorKind::Stream => "StreamError",
        ErrorKind::Limit => "LimitError",
        ErrorKind::Argument => "Error",
    });
    thrown.into()
}

/// A `Picture` of `types.d.ts`.
pub fn picture(model: &Model, picture: &Picture) -> Result<JsValue, JsValue> {
    let fields = [
        ("width", picture.width().into()),
        ("height", picture.height().into()),
        ("channels", picture.channels().into()),
        ("data", Uint8Array::from(picture.samples()).into()),
        ("values", model.units(picture).map(|units| Float32Array::from(&units.values[..])).into()),
    ];
    assign(Object::new().into(), &fields)
}

/// A `Received` of `types.d.ts`.
pub fn received(model: &Model, delivery: &Delivery) -> Result<JsValue, JsValue> {
    let Arrival { whole, missing, packets, repaired, counter, quality, fit, .. } = delivery.arrival;
    let fields = [
        ("number", (delivery.number as f64).into()),
        ("whole", whole.into()),
        ("missing", missing.into()),
        ("packets", packets.into()),
        ("repaired", repaired.into()),
        ("counter", counter.into()),
        ("quality", quality.into()),
        ("fit", fit.into()),
    ];
    assign(picture(model, &delivery.picture)?, &fields)
}

fn assign(object: JsValue, fields: &[(&str, JsValue)]) -> Result<JsValue, JsValue> {
    for &(name, ref value) in fields {
        Reflect::set(&object, &name.into(), value)?;
    }
    Ok(object)
}

/// A picture's pixels with four bytes each, as `ImageData` and most PNG writers take them.
#[wasm_bindgen(js_name = toRgba, unchecked_return_type = "Uint8ClampedArray<ArrayBuffer>")]
pub fn to_rgba(picture: &AnyPicture) -> Result<Uint8ClampedArray, JsValue> {
    let samples = bytes(&Reflect::get(picture, &"data".into())?, "a picture's data")?;
    let pixels: Vec<[u8; 4]> = match Reflect::get(picture, &"channels".into())?.as_f64() {
        Some(1.0) => samples.iter().map(|&grey| [grey, grey, grey, 255]).collect(),
        Some(3.0) => samples.as_chunks().0.iter().map(|&[r, g, b]| [r, g, b, 255]).collect(),
        _ => return Err(type_error("a picture has 1 or 3 channels")),
    };
    Ok(pixels.as_flattened().into())
}
