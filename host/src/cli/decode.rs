//! `tpca decode`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow};
use serde::Serialize;
use serde_json::json;

use super::args::{ForceArg, ModelArg};
use super::batch::Batch;
use super::reassemble;
use super::terminal::{counted, note_set_aside, tell};
use crate::files::{self, Destinations, Kind};
use crate::packets::{Missing, Received};
use crate::{Decoded, Error, Model};

/// A fit that stays under this many percent calls for training again.
pub const POOR_FIT: u8 = 50;

const EXAMPLES: &str = "\
The fit is a usual stream's bytes over this one's. If it stays under 50%, train again.

Examples:
  tpca decode photo.tpca -o back.png
  tpca decode -m meter.tpcm streams/ -o pictures/
  tpca decode --packets packets/ -o received.png";

/// Turn streams back into pictures, and say how well the model still fits
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Streams, and folders of .tpca files
    #[arg(required_unless_present = "packets")]
    streams: Vec<PathBuf>,
    #[command(flatten)]
    pub model: ModelArg,
    /// A file for one stream; for more, a folder that gets NAME.png for each (.npy for floats)
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    /// Print each stream's figures, as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub force: ForceArg,
    /// Decode a folder of packets, or a log with one hex or base64 payload a line
    #[arg(long, value_name = "DIR_OR_LOG", conflicts_with = "streams", help_heading = "Packets")]
    packets: Option<PathBuf>,
    /// Fill what is missing from the model, where it would be marked with stripes
    #[arg(long, requires = "packets", conflicts_with = "streams", help_heading = "Packets")]
    pub conceal: bool,
}

#[derive(Serialize)]
struct Written {
    stream: String,
    picture: String,
    quality: Option<u8>,
    fit: Option<u8>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    if let Some(packets) = &args.packets {
        return reassemble::run(packets, &args);
    }
    let (model, streams) = (args.model.load()?, files::find_streams(&args.streams)?);
    let inputs = streams.iter().map(|stream| stream.path.as_path());
    let outputs = args.force.outputs(inputs.chain(args.model.path()));
    let names = streams.iter().map(|stream| stream.name.clone());
    let extension = files::decoded_extension(&model);
    let destinations =
        Destinations::new(&args.output, names, extension, files::is_one_file(&args.streams))?;

    let label = |index: usize| streams[index].path.display().to_string();
    let read = |index: usize| {
        let stream = files::read(&streams[index].path, files::MAX_FILE_BYTES)?;
        let model =
            args.model.path().map_or_else(|| Model::built_in_for(&stream), |_| model.clone());
        let received = Received::of_stream(&model, stream, usize::MAX)?;
        Ok((model, received))
    };
    let write = |index: usize, picture: Result<(Received, Decoded)>| -> Result<Written> {
        let path = destinations.path(index, label)?;
        let is_packet = streams[index].path.extension().is_some_and(|end| end == "pkt");
        let (_, decoded) = picture.map_err(|error| match error.downcast_ref() {
            Some(_) if is_packet => anyhow!("{error}; for packets, give their folder to --packets"),
            Some(Error::Kernel(tpca::Error::MemoryMissing)) if streams.len() == 1 => {
                anyhow!("{error}; decode the whole folder of the camera's streams")
            }
            _ => error,
        })?;
        outputs.write(path, &files::decoded_file(&model, &decoded.picture, path))?;
        let (stream, picture) = (label(index), path.display().to_string());
        Ok(Written { stream, picture, quality: decoded.quality(), fit: decoded.fit() })
    };
    let batch = Batch::decode(Missing::Mark, streams.len(), read, |index, picture| {
        let failed = |_: &_| outputs.set_aside(destinations.intended(index), Kind::Decoded);
        write(index, picture).inspect_err(failed).with_context(|| label(index))
    });
    note_set_aside(&outputs);

    let out = args.output.as_path();
    if args.json {
        tell(Some(out), json!({ "images": batch.done.len(), "each": batch.done }))?;
    } else if !batch.done.is_empty() {
        let (pictures, fit) = (counted(batch.done.len(), "picture"), describe_fit(&batch.done));
        tell(Some(out), format!("{}: {pictures}{fit}", out.display()))?;
    }
    Ok(batch.finish())
}

/// A clause on how well the model fitted, if it can tell.
fn describe_fit(written: &[Written]) -> String {
    let mut fits: Vec<_> = written.iter().filter_map(|written| written.fit).collect();
    fits.sort_unstable();
    let Some(&median) = fits.get(fits.len() / 2) else { return String::new() };
    let mut text = format!("; the model fits {median}%");
    if fits[0] < median {
        text += &format!(" (the median; lowest {}%)", fits[0]);
    }
    if median < POOR_FIT {
        text += ": the scene has changed, and if it stays so, train again";
    }
    text
}
