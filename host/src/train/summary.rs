//! What training chose, and what it achieves.

use std::fmt;

use anyhow::Result;
use tpca::Size;
use tpca::codec::{self, Model, Quality};

use super::measure::MESSAGES;
use super::sample::Sample;
use super::{Point, ram_bytes};
use crate::view;

/// What training chose, and what it achieves. It displays as a few lines for a terminal.
#[derive(Clone, Debug)]
pub struct Summary {
    /// The size of the model's frames.
    size: Size,
    /// What it sees of them.
    view: Option<view::Info>,
    /// What the model holds.
    model: codec::Summary,
    /// The model file's bytes.
    bytes: usize,
    /// The bytes that it was allowed.
    flash: usize,
    /// A bound on the scratch and stack that it takes.
    ram: usize,
    /// The images given.
    images: usize,
    /// The images that were read.
    sampled: usize,
    /// The images that `points` were measured on, before the model was fitted on them too.
    held: usize,
    /// Whether some of those were made up, by disturbing real ones.
    disturbed: bool,
    /// Bytes and error at a few qualities.
    points: Vec<Point>,
    /// For a fixed camera, an estimate of the instructions to encode a pixel, and their budget.
    pub(super) instructions: Option<[f32; 2]>,
    /// The flash and the RAM that a model of the scene would need, if the limits left no room for one.
    pub(super) needs: Option<[usize; 2]>,
}

impl Summary {
    pub(super) fn new(
        bytes: &[u8],
        sample: &Sample,
        images: usize,
        flash: usize,
        held: usize,
        points: Vec<Point>,
    ) -> Result<Self> {
        let model: Model<'_> = Model::from_bytes(bytes)?;
        Ok(Self {
            size: model.size().unwrap_or(sample.size),
            view: model.view().map(view::Info::of),
            model: model.summary(),
            bytes: bytes.len(),
            flash,
            ram: ram_bytes(&model, sample.size),
            images,
            sampled: sample.pictures.len(),
            held,
            disturbed: !sample.disturbed().is_empty(),
            points,
            instructions: None,
            needs: None,
        })
    }
}

impl Summary {
    /// The size of a buffer that holds a usual stream at the default quality, with room to spare.
    pub fn buffer_bytes(&self) -> usize {
        let default = self.points.iter().find(|point| point.quality == Quality::DEFAULT);
        default.map_or(0, |point| (3 * point.most_bytes).next_multiple_of(256))
    }

    fn write_bounds(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [small, large] = MESSAGES;
        writeln!(f, "  worst tile    bytes  largest  messages of {small}  of {large}")?;
        for (point, decibels) in self.points.iter().zip([28, 31, 34]) {
            let Point { bytes, most_bytes, messages: [small, large], .. } = point;
            let note = if point.quality == Quality::DEFAULT { "  (default)" } else { "" };
            writeln!(
                f,
                "  {decibels:7} dB {bytes:8.1} {most_bytes:8} {small:15.1} {large:7.1}{note}"
            )?;
        }
        write!(f, "Give the encoder a buffer of {} bytes.", self.buffer_bytes())
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            size: Size { width, height, colour },
            model,
            bytes,
            flash,
            ram,
            images,
            sampled,
            held,
            ..
        } = self;
        let (channels, strips) =
            (if *colour { "colour" } else { "grey" }, if model.strips { " in strips" } else { "" });
        writeln!(
            f,
            "A codec model for {width}×{height} {channels}{strips}, from {sampled} of {images} images."
        )?;
        self.view.as_ref().map_or(Ok(()), |view| writeln!(f, "Its view: {view}."))?;
        let chosen = [
            (true, format!("{0}×{0} tiles", model.tile)),
            (model.mean, "a mean".into()),
            (model.derived > 0, "features for its light and sway".into()),
            (model.bases > 0, format!("{} sparse TPCA bases", model.bases)),
            (true, "probability tables".into()),
        ];
        let chosen: Vec<String> =
            chosen.into_iter().filter(|part| part.0).map(|part| part.1).collect();
        writeln!(f, "Chose {}.", chosen.join(", "))?;
        writeln!(f, "Flash: {bytes} bytes of {flash}. RAM: at most {ram} bytes.")?;
        if let Some([flash, ram]) = self.needs {
            let flash = flash.div_ceil(1024) + 1;
            writeln!(
                f,
                "These limits leave no room to learn the scene, which would save most of the \
                 bytes. That takes --flash {flash}K and --ram {ram}."
            )?;
        }
        if let Some([instructions, budget]) = self.instructions {
            let over = if instructions > budget + 1.0 { "over" } else { "within" };
            writeln!(
                f,
                "Encoding: about {instructions:.0} instructions a pixel on a Cortex-M4, which is \
                 {over} the budget of {budget}."
            )?;
        }
        if self.disturbed {
            writeln!(
                f,
                "With so few images, these figures are a guess, from {held} copies with other light and noise:"
            )?;
        } else {
            writeln!(f, "On {held} images that were held back:")?;
        }
        if self.instructions.is_some() {
            return self.write_bounds(f);
        }
        write!(f, "  quality    bytes     PSNR  worst tile")?;
        for Point { quality, bytes, distortion, .. } in &self.points {
            let (psnr, worst) = (distortion.psnr(), distortion.worst_tile_psnr());
            let note = if *quality == Quality::DEFAULT { "  (default)" } else { "" };
            write!(f, "\n  {:7} {bytes:8.1} {psnr:5.1} dB {worst:8.1} dB{note}", quality.get())?;
        }
        Ok(())
    }
}
