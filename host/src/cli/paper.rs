//! `tpca paper`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use super::args::{ForceArg, ReadArgs};
use super::terminal::{tell, with_progress};
use crate::files::Kind;
use crate::paper::Experiment;

const EXAMPLES: &str = "\
Examples:
  tpca paper                            the paper's table, on the bundled MNIST digits
  tpca paper --report paper.html        with its figures, and the published values
  tpca paper --train a/ --test b/       the same experiment on your own images";

/// Run the TPCA paper's experiment: PSNR against the number of features, for seven t-scalars
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Train on these files and folders [default: 600 bundled digits]
    #[arg(long, value_name = "IMAGES", num_args = 1.., requires = "test")]
    train: Vec<PathBuf>,
    /// Reconstruct these [default: 100 bundled digits]
    #[arg(long, value_name = "IMAGES", num_args = 1.., requires = "train")]
    test: Vec<PathBuf>,
    /// Write a page with the figures
    #[arg(long, value_name = "OUT.html")]
    report: Option<PathBuf>,
    /// Print one JSON object in place of the table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    force: ForceArg,
    #[command(flatten)]
    read: ReadArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let own = match &args.train[..] {
        [] => None,
        train => Some([args.read.open(train)?, args.read.open(&args.test)?]),
    };
    let outputs = args.force.outputs(own.iter().flatten().flat_map(|files| files.paths()));
    args.report.iter().try_for_each(|path| outputs.check(path, Kind::Report))?;

    let experiment = with_progress(|shown| match &own {
        Some([train, test]) => Experiment::run(train, test, shown),
        None => Experiment::bundled(shown),
    })?;

    if let Some(path) = &args.report {
        outputs.write(path, experiment.to_html()?.as_bytes())?;
    }
    let result =
        if args.json { serde_json::to_string(&experiment)? } else { experiment.to_string() };
    tell(args.report.as_deref(), result)?;
    Ok(ExitCode::SUCCESS)
}
