//! The demo, and its bundled and drawn samples.

mod dial;
pub mod samples;

use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;

use crate::eval::{Evaluation, Sample};
use crate::files::{self, ImageFiles, Outputs, ReadOptions};
use crate::model::{Model, Rate};
use crate::{Picture, export, paper, train};
pub use dial::Dial;

/// One part of the demo.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scene {
    /// A `paper` model of handwritten digits.
    Digits,
    /// A `codec` model of the drawn dial.
    Dial,
    /// A `codec` model of a real street.
    Street,
}

/// What came of a scene.
#[derive(Debug)]
pub struct Outcome {
    /// What the trainer chose.
    pub training: String,
    /// The model on the test images.
    pub evaluation: Evaluation,
}

impl Scene {
    /// All of them, in the demo's order.
    pub const ALL: [Self; 3] = [Self::Digits, Self::Dial, Self::Street];
    /// The name of the page in each scene's folder.
    pub const REPORT: &str = "report.html";

    /// The name of its model and tables.
    pub fn name(self) -> &'static str {
        match self {
            Self::Digits => "digits",
            Self::Dial => "dial",
            Self::Street => "street",
        }
    }

    /// What it shows, and where its images are from.
    pub fn title(self) -> &'static str {
        match self {
            Self::Digits => "A paper model, for features: handwritten digits (MNIST)",
            Self::Dial => "A codec model, for compression: a synthetic dial",
            Self::Street => "A codec model, for compression: a real street (OpenCV's vtest.avi)",
        }
    }

    /// Does the whole job in `folder`, which gets the images, the model, its tables in Rust and C,
    /// the test images' streams and their decoded pictures, and the report.
    pub fn run(
        self,
        folder: &Path,
        outputs: &Outputs,
        progress: train::Progress<'_>,
    ) -> Result<Outcome> {
        let split = match self {
            Self::Digits => samples::digits(),
            Self::Dial => samples::dial(false),
            Self::Street => samples::street(),
        };
        let (bytes, training) = if self == Self::Digits {
            let trained = paper::train(&split.train, &paper::Options::default())?;
            (trained.bytes, trained.summary.to_string())
        } else {
            let trained = train::train(&split.train, &train::Options::default(), progress)?;
            (trained.bytes, trained.summary.to_string())
        };
        let (model, name) = (Model::new(bytes)?, self.name());
        let named = |extension| folder.join(name).with_extension(extension);
        outputs.write(&named("tpcm"), model.bytes())?;
        outputs.write(&named("rs"), export::rust(&model, name)?.as_bytes())?;
        outputs.write(&named("h"), export::c(&model, name)?.as_bytes())?;

        let numbered = |below: &str, number: usize, extension: &str| {
            folder.join(below).join(format!("{number:03}.{extension}"))
        };
        let save = |below: &str, pictures: &[Picture]| {
            pictures.par_iter().enumerate().try_for_each(|(number, picture)| {
                outputs.write(&numbered(below, number, "png"), &files::png(picture))
            })
        };
        save("train", &split.train)?;
        save("test", &split.test)?;
        split.test.par_iter().enumerate().try_for_each(|(number, picture)| {
            let trial = model.trial(picture, Rate::default())?;
            outputs.write(&numbered("streams", number, "tpca"), &trial.stream)?;
            let decoded = files::decoded_png(&trial.decoded.picture);
            outputs.write(&numbered("decoded", number, "png"), &decoded)
        })?;

        let test: Vec<_> = (0..split.test.len()).map(|n| numbered("test", n, "png")).collect();
        let test = ImageFiles::open(&test, ReadOptions::default())?;
        let scores =
            (0..test.count()).map(|index| Sample::of(&model, &test, index, Rate::default()));
        let scores = scores.collect::<Result<_>>()?;
        let evaluation = Evaluation::new(&model, &test, scores, Rate::default(), progress)?;
        let page = evaluation.page(self.title(), &model, &test)?;
        outputs.write(&folder.join(Self::REPORT), page.as_bytes())?;
        Ok(Outcome { training, evaluation })
    }
}
