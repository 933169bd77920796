//! `tpca features`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::args::{ForceArg, ImageArgs};
use super::batch::Batch;
use super::terminal::{counted, note_set_aside, warn_of_losses};
use crate::files::{Kind, Row, TableFormat};
use crate::{Images, Model};

const EXAMPLES: &str = "\
Examples:
  tpca features -m meter.tpcm later/ -o features.csv
  tpca features -m meter.tpcm later/ -o features.npy";

/// Write each image's features, as the device computes them
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A model of either kind
    #[arg(short, long, value_name = "MODEL.tpcm")]
    model: PathBuf,
    /// Where to write them, one row an image
    #[arg(short, long, value_name = "OUT.csv|OUT.npy", value_parser = table)]
    output: (PathBuf, TableFormat),
    #[command(flatten)]
    force: ForceArg,
    #[command(flatten)]
    images: ImageArgs,
}

pub fn table(path: &str) -> Result<(PathBuf, TableFormat)> {
    Ok((path.into(), TableFormat::of(path.as_ref())?))
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (model, (path, format)) = (Model::read(&args.model)?, &args.output);
    let columns = model.feature_count();
    ensure!(
        columns > 0,
        "{} has no features, as none paid for its bytes; train with --method paper to choose how many",
        args.model.display()
    );
    let images = args.images.open_for(&model)?;
    let outputs = args.force.outputs(images.paths().chain([args.model.as_path()]));
    outputs.check(path, Kind::Features)?;

    let mut batch = Batch::run("projecting", images.count(), |index| {
        images.with(index, |picture| Ok((index, model.features(&picture)?)))
    });
    warn_of_losses(&images, Some(&model));
    if batch.done.is_empty() {
        outputs.set_aside(path, Kind::Features);
        note_set_aside(&outputs);
    } else {
        let row = |index| Row { label: images.label(index), values: None };
        let mut rows: Vec<_> = (0..images.count()).map(row).collect();
        for (index, features) in &mut batch.done {
            rows[*index].values = Some(std::mem::take(features));
        }
        outputs.write(path, &format.write(columns, &rows)?)?;
        let (features, images) = (counted(columns, "feature"), counted(batch.done.len(), "image"));
        outln!("wrote {features} of {images} to {}", path.display());
    }
    Ok(batch.finish())
}
