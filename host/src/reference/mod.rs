//! A second decoder, and a check of the encoder, in `f64`.
//!
//! It is written from the format's pages, whose names it uses, and shares no code with the kernel or
//! the trainer. It parses the model and reads the stream itself, so it takes none of the encoder's
//! decisions on trust and knows none of its thresholds.
//!
//! | module | job |
//! |---|---|
//! | `model` | parses a model file |
//! | `range`, `stream`, `bands`, `modes`, `levels`, `pixels` | read a stream into levels |
//! | `light`, `predict`, `transform`, `planes`, `reconstruct` | turn levels into pixels, with a tolerance |
//! | `view` | makes the coded picture of a frame, and puts its tiles back |
//! | `encoder` | checks levels against the picture that they were made from |

mod bands;
mod bytes;
mod encoder;
mod levels;
mod light;
mod model;
mod modes;
mod pixels;
mod planes;
mod predict;
mod range;
mod reconstruct;
mod stream;
mod transform;
mod view;

use anyhow::{Result, ensure};

use crate::Picture;
pub use encoder::Miscoded;
use model::Model;
pub(crate) use planes::Planes;
pub use reconstruct::Reconstruction;
pub use stream::Memory;
use stream::Stream;
pub(crate) use transform::inverse;

/// The samples of one plane of one tile, or its 64 coefficients.
type Block = [f64; 64];

/// The reference for one `codec` model.
pub struct Reference(Model);

impl Reference {
    /// Parses a model file.
    pub fn new(model: &[u8]) -> Result<Self> {
        Model::parse(model).map(Self)
    }

    /// Decodes a stream.
    pub fn decode(&self, memory: &Memory, stream: &[u8]) -> Result<Reconstruction> {
        let mut decoded = reconstruct::picture(&self.0, &Stream::read(&self.0, memory, stream)?);
        if let Some(view) = &self.0.view {
            for picture in [&mut decoded.picture, &mut decoded.least, &mut decoded.greatest] {
                *picture = view.placed(picture);
            }
        }
        Ok(decoded)
    }

    /// Counts what in `stream` does not follow from `original`, which has the stream's channels.
    pub fn check_encoder(
        &self,
        memory: &Memory,
        stream: &[u8],
        original: &Picture,
    ) -> Result<Miscoded> {
        let stream = Stream::read(&self.0, memory, stream)?;
        let viewed = self.0.view.as_ref().map(|view| view.coded(original));
        let original = viewed.as_ref().unwrap_or(original);
        let (coded, size) = (stream.size, original.size());
        ensure!(coded == size, "the stream's picture is {coded}, and the original is {size}");
        Ok(encoder::check(&self.0, &stream, original))
    }
}
