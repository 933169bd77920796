//! `tpca decode`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use serde::Serialize;
use tpca_host::files::{self, Plan};
use tpca_host::model::{Decoded, Fit};

use crate::args::{ForceArg, ModelArg};
use crate::batch::{Batch, counted};
use crate::packets::{self, ReceiveArgs};

const EXAMPLES: &str = "\
The fit is a usual stream's bytes over this one's. If it stays under 50%, train again.

Examples:
  tpca decode photo.tpca -o back.png
  tpca decode -m meter.tpcm streams/ -o pictures/
  tpca decode --packets packets/ -o received.png";

/// Turn streams back into PNG pictures, and say how well the model still fits
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Streams, and folders of .tpca files
    #[arg(required_unless_present = "packets")]
    streams: Vec<PathBuf>,
    #[command(flatten)]
    model: ModelArg,
    /// A file for one stream; for more, a folder that gets NAME.png for each
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Print each stream's figures, as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    force: ForceArg,
    #[command(flatten)]
    receive: ReceiveArgs,
}

#[derive(Serialize)]
struct Figures {
    stream: String,
    picture: String,
    quality: Option<u8>,
    fit: Option<u8>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    if args.receive.packets.is_some() {
        return packets::decode(&args.receive, &args.model, (&args.force, &args.output), args.json);
    }
    let (model, streams) = (args.model.load()?, files::find_streams(&args.streams)?);
    let inputs = streams.iter().map(|stream| stream.path.as_path());
    let outputs = args.force.outputs(inputs.chain(args.model.path()));
    let names = streams.iter().map(|stream| stream.name.clone());
    let plan = Plan::new(&args.output, names, "png", files::is_one_file(&args.streams))?;

    let label = |index: usize| streams[index].path.display().to_string();
    let decode = |index: usize| -> Result<Figures> {
        let path = plan.path(index, label)?;
        let stream = files::read(&streams[index].path, files::MAX_FILE_BYTES)?;
        let Decoded { picture, report } = model.decode(&stream)?;
        outputs.write(path, &files::decoded_png(&picture))?;
        Ok(Figures {
            stream: label(index),
            picture: path.display().to_string(),
            quality: report.map(|report| report.quality.get()),
            fit: report.and_then(|report| report.fit),
        })
    };
    let batch = Batch::run("decoding", streams.len(), |at| decode(at).with_context(|| label(at)));

    if args.json {
        outln!("{}", serde_json::json!({ "images": batch.done.len(), "each": batch.done }));
    } else if !batch.done.is_empty() {
        let fit = Fit::of(batch.done.iter().filter_map(|figures| figures.fit));
        let fit = fit.map_or_else(String::new, |fit| format!("; {fit}"));
        outln!("{}: {}{fit}", args.output.display(), counted(batch.done.len(), "picture"));
    }
    Ok(batch.finish())
}
