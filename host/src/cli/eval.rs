//! `tpca eval`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use super::args::{ForceArg, ImageArgs, ModelArg, RateArgs, RememberArgs};
use super::batch::Batch;
use super::terminal::{note_set_aside, tell, warn_of_losses, with_progress};
use crate::Images;
use crate::eval::{Evaluation, LeftOut, Subject};
use crate::files::Kind;

const EXAMPLES: &str = "\
Use images that the model was not trained on.

Examples:
  tpca eval -m meter.tpcm later/ --report report.html
  tpca eval -m meter.tpcm later/ --worst-tile 34 --json
  tpca eval frames/ --remember 6 --report report.html";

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
    #[command(flatten)]
    memory: RememberArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let remember = args.memory.remember();
    let model = args.model.load_for(remember.is_some())?;
    let images = args.images.open_for(&model)?;
    let rate = args.rate.rate(&model)?;
    let outputs = args.force.outputs(images.paths().chain(args.model.path()));
    args.report.as_deref().map(|path| outputs.check(path, Kind::Report)).transpose()?;

    let subject = Subject::new(&model, &images, rate, remember)?;
    let tried = Batch::of(with_progress(|shown| subject.try_all(shown)));
    warn_of_losses(&images, Some(&model));
    let status = tried.finish();
    let left_out = LeftOut::new(&tried.errors, images.count());
    if tried.done.is_empty() {
        let mut figures = serde_json::to_value(&left_out)?;
        figures["images"] = 0.into();
        let result = if args.json { Some(figures.to_string()) } else { left_out.summary() };
        result.map(|result| tell(args.report.as_deref(), result)).transpose()?;
        args.report.iter().for_each(|path| outputs.set_aside(path, Kind::Report));
        note_set_aside(&outputs);
        return Ok(status);
    }
    let evaluation = with_progress(|shown| Evaluation::new(subject, tried.done, left_out, shown))?;

    if let Some(warning) = evaluation.warning() {
        eprintln!("warning: {warning}");
    }
    let result =
        if args.json { serde_json::to_string(&evaluation)? } else { evaluation.to_string() };
    tell(args.report.as_deref(), result)?;
    if let Some(path) = &args.report {
        let name = args.model.path().and_then(|path| path.file_name());
        let unnamed = if remember.is_some() { "The day-one model" } else { "The built-in model" };
        let name = name.map_or(unnamed.into(), |name| name.to_string_lossy());
        let page = evaluation.to_html(&format!("{name} beside JPEG and WebP"))?;
        outputs.write(path, page.as_bytes())?;
        eprintln!("wrote {}", path.display());
    }
    Ok(status)
}
