//! The ways in which a device can be asked to work.

use anyhow::{Context, Result, ensure};
use tpca::codec::{Quality, WorstTile};
use tpca::link::message::Task;
use tpca::{Kind, PixelFormat, packet};

use crate::memory::Remember;
use crate::{Model, Rate};

/// How the device is to encode and decode.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// How many bytes to spend.
    pub rate: Rate,
    /// The layout of the frames, and of the decoded pictures; for YUV and Bayer those are RGB888,
    /// and for counts grey. By default it is grey, RGB888 or counts, as the model or else the image is.
    pub format: Option<PixelFormat>,
    /// Whether to encode in strips and decode in tiles, with no frame buffer.
    pub strips: bool,
    /// How to cut each stream into packets, which then count as part of encoding it.
    pub packets: Option<packet::Options>,
    /// Which images to remember, if they are one camera's. The host keeps the memory, and sends it
    /// with each request. Decoding a picture for the memory counts as part of encoding it.
    pub remember: Option<Remember>,
}

impl Options {
    /// Fails if `model` cannot work in this way.
    pub(crate) fn check(&self, model: &Model) -> Result<()> {
        ensure!(self.remember.is_none() || model.can_remember(), tpca::Error::ModelWithoutMemory);
        if !self.strips {
            return Ok(());
        }
        let kernel = model.codec().context("--strips")?;
        ensure!(
            !matches!(self.rate, Rate::MaxBytes(_)),
            "strips cannot keep to --max-bytes, since they are sent before the frame has been seen"
        );
        if let Some(size) = kernel.size() {
            kernel.strip_encoder(
                size,
                Quality::DEFAULT,
                &mut vec![0; kernel.scratch_bytes(size)],
            )?;
        }
        Ok(())
    }

    /// The bound that every tile is promised, if there is one.
    pub(super) fn bound(&self, model: &Model) -> Option<WorstTile> {
        match self.rate {
            Rate::WorstTile(bound) => Some(bound),
            _ if !model.codec().is_ok_and(|model| model.is_bounded()) => None,
            Rate::Quality(quality) if quality >= Quality::DEFAULT => Some(WorstTile::DEFAULT),
            _ => Some(WorstTile::FLOOR),
        }
    }

    /// The encoder and the decoder to call.
    pub(super) fn tasks(&self, model: &Model) -> [Task; 2] {
        match self.rate {
            _ if self.strips => [Task::EncodeStrips, Task::DecodeWith],
            Rate::MaxBytes(_) if model.kind() == Kind::Codec => [Task::EncodeToFit, Task::Decode],
            _ => [Task::Encode, Task::Decode],
        }
    }

    /// What those call in the runner's `footprint` module. The decoder is the last.
    pub(super) fn functions(&self, model: &Model) -> Vec<&'static str> {
        let packets = self.packets.map(|_| "packets");
        let remember = self.remember.map(|_| "remember");
        let is_within = matches!(self.rate, Rate::WorstTile(_));
        let (encoder, decoder) = match self.tasks(model)[0] {
            Task::EncodeStrips if is_within => ("encode_strips_within", "decode_with"),
            Task::EncodeStrips => ("encode_strips", "decode_with"),
            Task::EncodeToFit if packets.is_some() => ("encode_to_fit_packets", "decode"),
            Task::EncodeToFit => ("encode_to_fit", "decode"),
            _ if is_within => ("encode_within", "decode"),
            _ => ("encode", "decode"),
        };
        [encoder].into_iter().chain(packets).chain(remember).chain([decoder]).collect()
    }
}
