//! An image as a device is given it.

use anyhow::Result;
use tpca::PixelFormat;
use tpca::codec::WorstTile;

use super::Options;
use super::frame::OwnedFrame;
use crate::memory::Sequence;
use crate::model::Recalled;
use crate::{Model, Picture};

pub struct Input {
    pub frame: OwnedFrame,
    /// The frame with the model's channels, which PSNR is measured against.
    pub original: Picture,
}

impl Input {
    pub fn new(model: &Model, picture: &Picture, format: Option<PixelFormat>) -> Result<Self> {
        let prepared = model.prepare(picture)?;
        let range = model.range().filter(|_| !prepared.size().colour);
        let frame = match format.or(range.map(|_| PixelFormat::Grey16Le)) {
            Some(format) if format.is_deep() => {
                OwnedFrame::of_counts(&prepared, format, range.ok_or(tpca::Error::NoRange)?)
            }
            Some(format) => OwnedFrame::of(picture, format),
            None => OwnedFrame::of(&prepared, prepared.frame().format()),
        };
        let original = match frame.format.is_deep() {
            true => prepared,
            false => Picture::from_frame(frame.frame(), model.size_for(frame.frame())?.colour),
        };
        Ok(Self { frame, original })
    }

    /// Takes this as the next picture of `sequence`. Returns the model with the memory that it is
    /// coded against, and that makes the same offer.
    pub fn next_in(&self, sequence: &mut Sequence, options: &Options) -> Result<Model> {
        let trial = match options.packets {
            Some(packets) => sequence.send(&self.original, options.rate, packets)?.trial,
            None => sequence.trial(&self.original, options.rate)?,
        };
        let model = sequence.last_model();
        let mut recalled = Recalled::copy(model.remembered().expect("a sequence has a memory"));
        let (lead, _) = tpca::stream::Lead::parse(&trial.stream)?;
        recalled.names.offered = lead.names.map_or(0, |names| names.offered);
        Ok(model.remembering(recalled)?)
    }

    /// The host kernel's stream, strip by strip.
    pub fn encode_strips(&self, model: &Model, bound: WorstTile) -> Result<Vec<u8>> {
        let (kernel, frame, size) = (model.codec()?, self.frame.frame(), self.original.size());
        let scratch = &mut vec![0; kernel.scratch_bytes(size)];
        let mut encoder = kernel.strip_encoder_within(size, bound, scratch)?;
        let (mut stream, mut out) = (Vec::new(), vec![0; kernel.max_stream_bytes(size)]);
        for top in (0..frame.height()).step_by(kernel.strip_rows()) {
            let rows = kernel.strip_rows().min(frame.height() - top);
            stream.extend(encoder.push(frame.window(0, top, frame.width(), rows)?, &mut out)?);
        }
        Ok(stream)
    }
}
