//! What training chose, and what it achieves.

use std::fmt;

use anyhow::Result;
use tpca::Size;
use tpca::codec::{self, Model, Quality};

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
        })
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
            (model.derived > 0, format!("{} components derived from it", model.derived)),
            (model.bases > 0, format!("{} sparse TPCA bases", model.bases)),
            (true, "probability tables".into()),
        ];
        let chosen: Vec<String> =
            chosen.into_iter().filter(|part| part.0).map(|part| part.1).collect();
        writeln!(f, "Chose {}.", chosen.join(", "))?;
        writeln!(f, "Flash: {bytes} bytes of {flash}. RAM: at most {ram} bytes.")?;
        if self.disturbed {
            writeln!(
                f,
                "With so few images, these figures are a guess, from {held} copies with other light and noise:"
            )?;
        } else {
            writeln!(f, "On {held} images that were held back:")?;
        }
        write!(f, "  quality    bytes     PSNR  worst tile")?;
        for Point { quality, bytes, distortion } in &self.points {
            let (psnr, worst) = (distortion.psnr(), distortion.worst_tile_psnr());
            let note = if *quality == Quality::DEFAULT { "  (default)" } else { "" };
            write!(f, "\n  {:7} {bytes:8.1} {psnr:5.1} dB {worst:8.1} dB{note}", quality.get())?;
        }
        Ok(())
    }
}
