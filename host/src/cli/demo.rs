//! `tpca demo`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use rayon::prelude::*;
use tpca::Kind;

use super::args::ForceArg;
use super::terminal::with_progress;
use crate::eval::{evaluate, evaluate_with_memory};
use crate::files::{self, ImageFiles, Outputs, ReadOptions};
use crate::memory::Remember;
use crate::samples::{self, Split};
use crate::{Model, Rate, export, paper, train};

const EXAMPLES: &str = "\
Examples:
  tpca demo
  tpca demo -o elsewhere/";

/// Train, export, encode, decode and report, on bundled images
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The folder for the results
    #[arg(short, long, value_name = "DIR", default_value = "tpca-demo")]
    output: PathBuf,
    #[command(flatten)]
    force: ForceArg,
}

/// One part of the demo.
struct Scene {
    /// The name of its folder, model and tables.
    name: &'static str,
    title: &'static str,
    kind: Kind,
    images: fn() -> Split,
}

const SCENES: [Scene; 3] = [
    Scene {
        name: "digits",
        title: "A paper model, for features: handwritten digits (MNIST)",
        kind: Kind::Paper,
        images: samples::digits,
    },
    Scene {
        name: "street",
        title: "A trained model of a real street (OpenCV's vtest.avi)",
        kind: Kind::Codec,
        images: samples::street,
    },
    Scene {
        name: "meter",
        title: "A trained model of a real water meter (meterelf, by Tuomas Suutari)",
        kind: Kind::Codec,
        images: samples::meter,
    },
];

const DAY_ONE: &str = "day-one.html";
const REPORT: &str = "report.html";

pub fn run(args: Args) -> Result<ExitCode> {
    let outputs = args.force.outputs([]);
    outputs.check(&args.output.join(SCENES[0].name).join(REPORT), files::Kind::Report)?;
    let day_one = args.output.join("meter").join(DAY_ONE);
    for scene in SCENES {
        if scene.name == "meter" {
            run_day_one(&day_one, &outputs)?;
        }
        scene.run(&args.output.join(scene.name), &outputs)?;
    }
    outln!("Each folder has a model, its tables in Rust and C, streams and decoded pictures.");
    outln!("Open a report in a browser:");
    outln!("  {}", day_one.display());
    for scene in SCENES {
        outln!("  {}", args.output.join(scene.name).join(REPORT).display());
    }
    Ok(ExitCode::SUCCESS)
}

/// The meter with no model, as a camera that remembers each picture.
fn run_day_one(report: &Path, outputs: &Outputs) -> Result<()> {
    const TITLE: &str =
        "A real water meter on day one, with no model (meterelf, by Tuomas Suutari)";
    outln!("== {TITLE}\n");
    let (model, Split { train, test }) = (Model::day_one(), samples::meter());
    let (frames, remember) = ([train, test].concat(), Remember { every: 1, ..Remember::default() });
    let evaluation = with_progress(|shown| {
        evaluate_with_memory(&model, &frames, Rate::default(), remember, shown)
    })?;
    outln!("Tested on {evaluation}\n");
    outputs.write(report, evaluation.to_html(TITLE)?.as_bytes())
}

impl Scene {
    fn run(&self, folder: &Path, outputs: &Outputs) -> Result<()> {
        outln!("== {}\n", self.title);
        let Split { train: frames, test } = (self.images)();
        let (bytes, summary) = if self.kind == Kind::Paper {
            let trained = paper::train(&frames, &Default::default())?;
            (trained.bytes, trained.summary)
        } else {
            let trained = with_progress(|shown| train::train(&frames, &Default::default(), shown))?;
            (trained.bytes, trained.summary.to_string())
        };
        outln!("{}\n", summary.trim_end());

        let model = Model::new(bytes)?;
        let named = |extension| folder.join(self.name).with_extension(extension);
        outputs.write(&named("tpcm"), model.bytes())?;
        outputs.write(&named("rs"), export::rust(&model, self.name).as_bytes())?;
        outputs.write(&named("h"), export::c(&model, self.name).as_bytes())?;

        let numbered = |below: &str, number: usize, extension: &str| {
            folder.join(below).join(format!("{number:03}.{extension}"))
        };
        frames.par_iter().enumerate().try_for_each(|(number, picture)| {
            outputs.write(&numbered("train", number, "png"), &files::png(picture))
        })?;
        test.par_iter().enumerate().try_for_each(|(number, picture)| {
            let trial = model.trial(picture, Rate::default())?;
            outputs.write(&numbered("test", number, "png"), &files::png(picture))?;
            outputs.write(&numbered("streams", number, "tpca"), &trial.stream)?;
            let decoded = files::decoded_png(&trial.decoded.picture);
            outputs.write(&numbered("decoded", number, "png"), &decoded)
        })?;

        let test: Vec<_> = (0..test.len()).map(|number| numbered("test", number, "png")).collect();
        let test = ImageFiles::open(&test, ReadOptions::default())?;
        let evaluation = with_progress(|shown| evaluate(&model, &test, Rate::default(), shown))?;
        if self.kind == Kind::Paper {
            // Beside JPEG it has nothing to show: it is not for compression.
            outln!("Reconstructed from their features, {}\n", evaluation.scores());
        } else {
            outln!("Tested on {evaluation}\n");
        }
        outputs.write(&folder.join(REPORT), evaluation.to_html(self.title)?.as_bytes())
    }
}
