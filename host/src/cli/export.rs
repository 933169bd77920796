//! `tpca export`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};

use super::args::{ForceArg, ModelArg};
use crate::export;

const EXAMPLES: &str = "\
Examples:
  tpca export -m meter.tpcm -o src/meter.rs    then `mod meter;` and `meter::MODEL`
  tpca export -m meter.tpcm -o meter.h         then `meter_model` and `METER_SCRATCH_BYTES`";

/// Write a model as Rust or C source, with the sizes of its buffers
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    model: ModelArg,
    /// The file to write: NAME.rs or NAME.h
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    force: ForceArg,
}

pub fn run(Args { model: model_arg, output, force }: Args) -> Result<ExitCode> {
    let export = match output.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("rs") => export::rust,
        Some("h" | "hpp") => export::c,
        _ => bail!("{} should end in .rs for Rust, or in .h for C", output.display()),
    };
    let model = model_arg.load()?;
    let name = output.file_stem().unwrap_or_default().to_string_lossy();
    force.outputs(model_arg.path()).write(&output, export(&model, &name).as_bytes())?;
    outln!("{}: {} bytes of flash", output.display(), model.bytes().len());
    Ok(ExitCode::SUCCESS)
}
