//! Compares a device's stream and pixels with the f64 reference.

use anyhow::{Context, Result};
use tpca::{Kind, PixelFormat};

use super::frame::OwnedFrame;
use super::report::Faults;
use crate::paper::Tpca;
use crate::reference::Reference;
use crate::{Model, Picture};

/// The f64 form of a model of either kind.
pub enum Exact {
    Codec(Box<Reference>),
    Paper(Box<Tpca>),
}

impl Exact {
    pub fn of(model: &Model) -> Result<Self> {
        Ok(match model.kind() {
            Kind::Paper => Self::Paper(Box::new(Tpca::from_model(model.bytes())?)),
            _ => Self::Codec(Box::new(Reference::new(model.bytes())?)),
        })
    }

    /// Takes the `stream` that a device made of `original`, and what it `decoded` from that. Gives
    /// the reference's picture in the same format and, for a `codec` model, the device's faults.
    pub fn compare(
        &self,
        original: &Picture,
        stream: &[u8],
        decoded: &OwnedFrame,
    ) -> Result<(OwnedFrame, Option<Faults>)> {
        let converted = |picture: &Picture| OwnedFrame::of(picture, decoded.format);
        let reference = match self {
            Self::Paper(tpca) => return Ok((converted(&tpca.round_trip(original)?), None)),
            Self::Codec(reference) => reference,
        };
        let refusal = "the f64 reference refuses the device's stream";
        let miscoded = reference.check_encoder(stream, original).context(refusal)?;
        let exact = reference.decode(stream)?;

        // Each conversion is monotonic in each channel, so bounds stay bounds.
        let colour = decoded.format != PixelFormat::Grey;
        let [least, device, greatest] =
            [&converted(&exact.least), decoded, &converted(&exact.greatest)]
                .map(|frame| Picture::from_frame(frame.frame(), colour));
        let is_outside = |at: usize| {
            !(least.samples()[at]..=greatest.samples()[at]).contains(&device.samples()[at])
        };
        let channels = device.channels();
        let pixels = (0..device.samples().len()).step_by(channels);
        let wrong_pixels = pixels.filter(|&at| (at..at + channels).any(is_outside)).count() as u64;
        let faults = Faults {
            wrong_pixels,
            wrong_planes: miscoded.planes,
            wrong_features: miscoded.features,
        };
        Ok((converted(&exact.picture), Some(faults)))
    }
}
