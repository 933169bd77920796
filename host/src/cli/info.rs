//! `tpca info`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};

use crate::model::Info;
use crate::{Model, files};

const EXAMPLES: &str = "\
Examples:
  tpca info meter.tpcm
  tpca info -m meter.tpcm streams/0040.tpca --json";

/// Explain a model or a stream
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A model or a stream
    file: PathBuf,
    /// The model to check a stream against
    #[arg(short, long, value_name = "MODEL.tpcm")]
    model: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (model, path) = (args.model.as_deref().map(Model::read).transpose()?, args.file.display());
    let file = files::read(&args.file, files::MAX_FILE_BYTES);
    let info =
        file.and_then(|file| Info::of(file, model.as_ref())).with_context(|| path.to_string())?;
    if args.json {
        outln!("{}", serde_json::to_string(&info)?);
    } else {
        outln!("{path}: {info}");
    }
    Ok(ExitCode::SUCCESS)
}
