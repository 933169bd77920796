//! `tpca encode`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use tpca_host::files::Plan;
use tpca_host::model::Scores;

use crate::args::{ForceArg, ImageArgs, ModelArg, RateArgs};
use crate::batch::Batch;
use crate::packets::{self, SendArgs};

const EXAMPLES: &str = "\
Examples:
  tpca encode photo.png -o photo.tpca --quality 60
  tpca encode -m meter.tpcm later/ -o streams/
  tpca encode -m meter.tpcm later/ -o streams/ --psnr 34
  tpca encode -m meter.tpcm later/0040.png -o message.tpca --max-bytes 222
  tpca encode photo.png -o packets/ --packet-size 51 --repair 25%";

/// Compress images, to the same bytes as a device would
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    model: ModelArg,
    /// A file for one image; for more, a folder that gets NAME.tpca for each
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    rate: RateArgs,
    /// Print each image's figures, as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    force: ForceArg,
    #[command(flatten)]
    images: ImageArgs,
    #[command(flatten)]
    packets: SendArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (model, images) = (args.model.load()?, args.images.open()?);
    let rate = args.rate.rate(&model)?;
    let outputs = args.force.outputs(images.paths().chain(args.model.path()));
    if let Some(options) = args.packets.options() {
        let to = (&outputs, args.output.as_path());
        return packets::encode((&model, rate, options), &images, to, args.json);
    }
    let names = (0..images.count()).map(|index| images.name(index));
    let plan = Plan::new(&args.output, names, "tpca", images.is_single())?;

    let batch = Batch::run("encoding", images.count(), |index| {
        images.with(index, |picture| {
            let path = plan.path(index, |other| images.label(other))?;
            let trial = model.trial(&picture, rate)?;
            outputs.write(path, &trial.stream)?;
            Ok(trial.score(images.label(index)))
        })
    });
    let status = batch.finish();
    match Scores::new(batch.done) {
        Some(scores) if args.json => outln!("{}", serde_json::to_string(&scores)?),
        Some(scores) => outln!("{}: {scores}", args.output.display()),
        None => {}
    }
    Ok(status)
}
