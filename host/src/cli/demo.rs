//! `tpca demo`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use tpca_host::demo::{Outcome, Scene};

use crate::args::ForceArg;
use crate::batch::Stages;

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

pub fn run(args: Args) -> Result<ExitCode> {
    let outputs = args.force.outputs([]);
    for scene in Scene::ALL {
        outln!("== {}\n", scene.title());
        let (stages, folder) = (Stages::new(), args.output.join(scene.name()));
        let Outcome { training, evaluation } =
            scene.run(&folder, &outputs, &|stage, done| stages.show(stage, done))?;
        drop(stages);
        outln!("{}\n", training.trim_end());
        match scene {
            // Beside JPEG it has nothing to show: it is not for compression.
            Scene::Digits => outln!("Reconstructed from their features, {}\n", evaluation.scores()),
            Scene::Dial | Scene::Street => outln!("Tested on {evaluation}\n"),
        }
    }
    outln!("Each folder has a model, its tables in Rust and C, streams and decoded pictures.");
    outln!("Open a report in a browser:");
    for scene in Scene::ALL {
        outln!("  {}", args.output.join(scene.name()).join(Scene::REPORT).display());
    }
    Ok(ExitCode::SUCCESS)
}
