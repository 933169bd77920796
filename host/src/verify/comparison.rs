//! Compares a device's stream and pixels with the f64 reference.

use anyhow::{Context, Result};
use tpca::codec::WorstTile;
use tpca::{Kind, PixelFormat};

use super::case::Results;
use super::frame::OwnedFrame;
use super::report::Faults;
use crate::paper::Tpca;
use crate::reference::{Memory, Reference};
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

    /// Takes what a device made of `original` with `model`, which has any memory in it. Gives the
    /// reference's picture in the same format and, for a `codec` model, the device's faults.
    pub fn compare(
        &self,
        model: &Model,
        original: &Picture,
        results: &Results,
        bound: Option<WorstTile>,
    ) -> Result<(OwnedFrame, Option<Faults>)> {
        let Results { stream, picture: decoded, planes, .. } = results;
        let converted = |picture: &Picture| OwnedFrame::of(picture, decoded.format);
        let reference = match self {
            Self::Paper(tpca) => return Ok((converted(&tpca.round_trip(original)?), None)),
            Self::Codec(reference) => reference,
        };
        let memory = model.remembered().map(|it| Memory::new(it.pictures(), it.size, it.check));
        let memory = &memory.unwrap_or_default();
        let refusal = "the f64 reference refuses the device's stream";
        let miscoded = reference.check_encoder(memory, stream, original).context(refusal)?;
        let exact = reference.decode(memory, stream)?;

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
        let [least, greatest] = &exact.remembered;
        let remembered = planes.iter().zip(least.iter().zip(greatest));
        let wrong_samples = remembered.filter(|(x, (least, greatest))| x < least || x > greatest);

        // The bound is on grey or RGB, whatever the device's own format is.
        let worst_tile =
            model.distortion(original, &model.decode(stream)?.picture).worst_tile_psnr();
        let is_under = bound.is_some_and(|bound| 10.0 * worst_tile < bound.tenths().into());
        let faults = Faults {
            under_bound: is_under.into(),
            wrong_pixels: wrong_pixels + wrong_samples.count() as u64,
            wrong_planes: miscoded.planes,
            wrong_features: miscoded.features,
        };
        Ok((converted(&exact.picture), Some(faults)))
    }
}
