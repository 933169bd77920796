//! `tpca encode`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::args::{ForceArg, ImageArgs, ModelArg, RateArgs, RememberArgs, SendArgs};
use super::batch::Batch;
use super::terminal::{counted, note_set_aside, tell, warn_of_losses};
use crate::Images;
use crate::files::{Destinations, Kind};
use crate::memory::Sequence;
use crate::model::{Score, Scores};
use crate::packets::{self, Options};

const EXAMPLES: &str = "\
Examples:
  tpca encode photo.png -o photo.tpca --quality 60
  tpca encode -m meter.tpcm later/ -o streams/
  tpca encode -m meter.tpcm later/ -o streams/ --worst-tile 34
  tpca encode -m meter.tpcm later/0040.png -o message.tpca --max-bytes 222
  tpca encode frames/ -o streams/ --remember 6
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
    memory: RememberArgs,
    #[command(flatten)]
    packets: SendArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let model = args.model.load_for(args.memory.remember().is_some())?;
    let images = args.images.open_for(&model)?;
    let rate = args.rate.rate(&model)?;
    let outputs = args.force.outputs(images.paths().chain(args.model.path()));
    let outputs = outputs.with_streams_of(model.fingerprint());
    let (out, sending) = (args.output.as_path(), args.packets.options());
    // Packets go into a folder: `out` itself for one image, and `out/NAME` for each of several.
    let extension = if sending.is_some() { "" } else { "tpca" };
    let names = (0..images.count()).map(|index| images.name(index));
    let destinations =
        Destinations::new(out, names, extension, images.is_single() && sending.is_none())?;

    let encode = |index, sequence: Option<&mut Sequence>| {
        images.with(index, |picture| {
            let path = destinations.path(index, |other| images.label(other))?;
            let Some(options) = sending else {
                let trial = match sequence {
                    Some(sequence) => sequence.trial(&picture, rate)?,
                    None => model.trial(&picture, rate)?,
                };
                outputs.write(path, &trial.stream)?;
                return Ok(trial.score(images.label(index)));
            };
            let counter = options.counter.wrapping_add(index as u8);
            let options = Options { counter, ..options };
            let sent = match sequence {
                Some(sequence) => sequence.send(&picture, rate, options)?,
                None => packets::send(&model, &picture, rate, options)?,
            };
            outputs.write_packets(if images.is_single() { out } else { path }, &sent.packets)?;
            let (bytes, packets) = (sent.bytes(), Some(sent.packets.len()));
            Ok(Score { bytes, packets, ..sent.trial.score(images.label(index)) })
        })
    };
    let set_aside = |index| match sending {
        None => outputs.set_aside(destinations.intended(index), Kind::Stream),
        Some(_) if images.is_single() => outputs.set_aside(out, Kind::Packet),
        Some(_) => outputs.set_aside(destinations.intended(index), Kind::Packet),
    };
    let batch = match args.memory.remember() {
        None => Batch::run("encoding", images.count(), |index| {
            encode(index, None).inspect_err(|_| set_aside(index))
        }),
        Some(remember) => {
            ensure!(model.can_remember(), tpca::Error::ModelWithoutMemory);
            let mut sequence = Sequence::new(&model, remember);
            Batch::in_order("encoding", images.count(), |index| {
                // No later stream may depend on one that could not be written.
                let mut next = sequence.clone();
                let score = encode(index, Some(&mut next)).inspect_err(|_| set_aside(index))?;
                sequence = next;
                Ok(score)
            })
        }
    };
    note_set_aside(&outputs);
    warn_of_losses(&images, Some(&model));
    let status = batch.finish();
    let Some(scores) = Scores::new(batch.done) else { return Ok(status) };
    let result = match scores.packets {
        _ if args.json => serde_json::to_string(&scores)?,
        Some(count) => format!("{}: {}, {scores}", out.display(), counted(count, "packet")),
        None => format!("{}: {scores}", out.display()),
    };
    tell(Some(out), result)?;
    Ok(status)
}
