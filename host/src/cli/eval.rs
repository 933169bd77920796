//! `tpca eval`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use tpca_host::eval::{Evaluation, Sample};

use crate::args::{ForceArg, ImageArgs, ModelArg, RateArgs};
use crate::batch::{Batch, Stages};

const EXAMPLES: &str = "\
Use images that the model was not trained on.

Examples:
  tpca eval -m meter.tpcm later/ --report report.html
  tpca eval -m meter.tpcm later/ --psnr 34 --json";

/// Compare a model with JPEG and WebP on your own images
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    model: ModelArg,
    /// Write a page of curves and pictures
    #[arg(long, value_name = "OUT.html")]
    report: Option<PathBuf>,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    rate: RateArgs,
    #[command(flatten)]
    force: ForceArg,
    #[command(flatten)]
    images: ImageArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (model, images) = (args.model.load()?, args.images.open()?);
    let rate = args.rate.rate(&model)?;
    let outputs = args.force.outputs(images.paths().chain(args.model.path()));
    args.report.as_deref().map(|path| outputs.check(path)).transpose()?;

    let scores =
        Batch::run("encoding", images.count(), |index| Sample::of(&model, &images, index, rate));
    let status = scores.finish();
    if scores.done.is_empty() {
        return Ok(status);
    }
    let stages = Stages::new();
    let progress = |stage: &str, done| stages.show(stage, done);
    let evaluation = Evaluation::new(&model, &images, scores.done, rate, &progress)?;
    drop(stages);

    if let Some(warning) = evaluation.warning() {
        eprintln!("warning: {warning}");
    }
    if args.json {
        outln!("{}", serde_json::to_string(&evaluation)?);
    } else {
        outln!("{evaluation}");
    }
    if let Some(path) = &args.report {
        let name = args.model.path().and_then(|path| path.file_name());
        let name = name.map_or("The built-in model".into(), |name| name.to_string_lossy());
        let page = evaluation.page(&format!("{name} beside JPEG and WebP"), &model, &images)?;
        outputs.write(path, page.as_bytes())?;
        eprintln!("wrote {}", path.display());
    }
    Ok(status)
}
