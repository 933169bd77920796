//! `tpca reconstruct`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use tpca::Kind;

use super::args::ForceArg;
use super::batch::Batch;
use super::features::table;
use super::terminal::{counted, tell};
use crate::Model;
use crate::files::{self, Destinations, TableFormat};

const EXAMPLES: &str = "\
Examples:
  tpca reconstruct -m paper.tpcm features.csv -o pictures/
  tpca reconstruct -m paper.tpcm features.npy -o pictures/";

/// Turn features back into PNG pictures: the inverse of `features`
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A paper model
    #[arg(short, long, value_name = "MODEL.tpcm")]
    model: PathBuf,
    /// A table as `tpca features` writes it, one row a picture
    #[arg(value_name = "TABLE.csv|TABLE.npy", value_parser = table)]
    table: (PathBuf, TableFormat),
    /// A file for one row; for more, a folder that gets 00000.png, 00001.png and so on
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    force: ForceArg,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (model, (path, format)) = (Model::read(&args.model)?, &args.table);
    ensure!(
        model.kind() == Kind::Paper,
        "{} is a codec model, whose pictures come from streams and not from features alone; use \
         `tpca decode`, or train with --method paper",
        args.model.display()
    );
    let rows = files::read(path, files::MAX_FILE_BYTES)
        .and_then(|file| format.read(&file, model.feature_count()))
        .with_context(|| path.display().to_string())?;
    let outputs = args.force.outputs([path.as_path(), args.model.as_path()]);
    let names = (0..rows.len()).map(|row| format!("{row:05}").into());
    let destinations = Destinations::new(&args.output, names, "png", rows.len() == 1)?;

    let label = |row: usize| format!("{}, row {row}", path.display());
    let batch = Batch::run("reconstructing", rows.len(), |row| {
        let picture = model.reconstruct(&rows[row]).with_context(|| label(row))?;
        outputs.write(destinations.path(row, label)?, &files::decoded_png(&picture))
    });
    if !batch.done.is_empty() {
        let out = args.output.as_path();
        tell(Some(out), format!("{}: {}", out.display(), counted(batch.done.len(), "picture")))?;
    }
    Ok(batch.finish())
}
