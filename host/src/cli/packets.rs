//! `tpca encode --packet-size` and `tpca decode --packets`

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;
use tpca::packet::MIN_BYTES;
use tpca_host::files::{self, ImageFiles, Outputs, Plan};
use tpca_host::model::{Model, Rate, Score, Scores};
use tpca_host::packets::{self, Capture, Figures, Missing, Options, Reassembled, Repair};

use crate::args::{ForceArg, ModelArg};
use crate::batch::{Batch, counted};

/// The exit code for a picture that was written with parts missing.
pub const PARTS_MISSING: u8 = 3;
/// How many of a log's bad lines are named.
const NAMED: usize = 5;

#[derive(clap::Args)]
pub struct SendArgs {
    /// Send radio packets of at most N bytes, from 11; --max-bytes then bounds them all together
    #[arg(long, value_name = "N", value_parser = size, help_heading = "Packets")]
    packet_size: Option<usize>,
    /// Add repair packets, so many or such a share; each makes up for any one that is lost
    #[arg(long, value_name = "N|N%", value_parser = repair, help_heading = "Packets")]
    #[arg(requires = "packet_size")]
    repair: Option<Repair>,
    /// The first picture's number [default: 0]
    #[arg(long, value_name = "0..255", requires = "packet_size", help_heading = "Packets")]
    counter: Option<u8>,
}

impl SendArgs {
    /// How to send, if in packets at all.
    pub fn options(&self) -> Option<Options> {
        let (counter, repair) = (self.counter.unwrap_or(0), self.repair.unwrap_or(Repair::NONE));
        self.packet_size.map(|size| Options { size, counter, repair })
    }
}

pub fn size(text: &str) -> Result<usize> {
    let size = crate::args::bytes(text)?;
    ensure!(size >= MIN_BYTES, "the smallest packet has {MIN_BYTES} bytes");
    Ok(size)
}

fn repair(text: &str) -> Result<Repair> {
    let repair = match text.strip_suffix('%') {
        Some(share) => share.parse().map(Repair::Percent),
        None => text.parse().map(Repair::Packets),
    };
    repair.ok().context("expected a number of packets, such as 2, or a share, such as 30%")
}

/// Writes one image's packets into the folder `out`, or each of several into `out/NAME`.
pub fn encode(
    (model, rate, options): (&Model, Rate, Options),
    images: &ImageFiles,
    (outputs, out): (&Outputs, &Path),
    as_json: bool,
) -> Result<ExitCode> {
    let plan = Plan::new(out, (0..images.count()).map(|index| images.name(index)), "", false)?;
    let batch = Batch::run("encoding", images.count(), |index| {
        images.with(index, |picture| {
            let folder = match images.is_single() {
                true => out,
                false => plan.path(index, |other| images.label(other))?,
            };
            let counter = options.counter.wrapping_add(index as u8);
            let sent = packets::send(model, &picture, rate, Options { counter, ..options })?;
            write_packets(outputs, folder, &sent.packets)?;
            let score = Score { bytes: sent.bytes(), ..sent.trial.score(images.label(index)) };
            Ok((score, sent.packets.len()))
        })
    });
    let status = batch.finish();
    let (scores, counts): (Vec<_>, Vec<_>) = batch.done.into_iter().unzip();
    let Some(scores) = Scores::new(scores) else { return Ok(status) };
    let count = counts.iter().sum();
    if as_json {
        let mut scores = serde_json::to_value(scores)?;
        scores["packets"] = json!(count);
        for (index, count) in counts.into_iter().enumerate() {
            scores["each"][index]["packets"] = json!(count);
        }
        outln!("{scores}");
    } else {
        outln!("{}: {}, {scores}", out.display(), counted(count, "packet"));
    }
    Ok(status)
}

fn write_packets(outputs: &Outputs, folder: &Path, packets: &[Vec<u8>]) -> Result<()> {
    let path = |number: usize| folder.join(format!("{number:05}.pkt"));
    for (number, packet) in packets.iter().enumerate() {
        outputs.write(&path(number), packet)?;
    }
    // The rest of a longer picture that this one has replaced would be sent along with it.
    for stale in (packets.len()..).map(path).take_while(|path| path.is_file()) {
        outputs.check(&stale)?;
        fs::remove_file(&stale).with_context(|| format!("cannot remove {}", stale.display()))?;
    }
    Ok(())
}

#[derive(clap::Args)]
pub struct ReceiveArgs {
    /// Decode a folder of packets, or a log with one hex or base64 payload a line
    #[arg(long, value_name = "DIR_OR_LOG", conflicts_with = "streams", help_heading = "Packets")]
    pub packets: Option<PathBuf>,
    /// Fill what is missing from the model, where it would be marked with stripes
    #[arg(long, requires = "packets", conflicts_with = "streams", help_heading = "Packets")]
    conceal: bool,
}

/// What to show of missing tiles, given `--conceal`.
pub fn missing(conceal: bool) -> Missing {
    if conceal { Missing::Conceal } else { Missing::Mark }
}

/// Writes the most complete picture to `out` or, if that is a folder, every picture into it.
pub fn decode(
    args: &ReceiveArgs,
    model_arg: &ModelArg,
    (force, out): (&ForceArg, &Path),
    as_json: bool,
) -> Result<ExitCode> {
    let (model, path) = (model_arg.load()?, args.packets.as_deref().context("no --packets")?);
    let Capture { packets, paths, skipped } = Capture::read(path)?;
    let outputs = force.outputs(paths.iter().map(PathBuf::as_path).chain(model_arg.path()));
    skipped.iter().take(NAMED).for_each(|why| eprintln!("warning: passed over {why:#}"));
    if skipped.len() > NAMED {
        eprintln!("warning: passed over {} more", skipped.len() - NAMED);
    }

    let Reassembled { mut pictures, failures, strays } = packets::reassemble(&model, &packets);
    failures.iter().for_each(|why| eprintln!("warning: {why:#}"));
    if strays > 0 {
        let strays = counted(strays, "packet");
        eprintln!("warning: {strays} fit no picture: damaged, or made with another model");
    }
    if pictures.is_empty() {
        let model = match model_arg.path() {
            Some(model) => format!("were they made with {}?", model.display()),
            None => "if a trained model made them, name it with -m".into(),
        };
        let packets = counted(packets.len(), "packet");
        bail!("{}: no picture can be made of its {packets}; {model}", path.display());
    }
    let names = (0..pictures.len()).map(|index| format!("{index:04}").into());
    let plan = Plan::new(out, names, "png", true)?;
    let path = |index| plan.path(index, |other| other.to_string());
    if path(0)? == out && pictures.len() > 1 {
        eprintln!(
            "warning: these packets are of {} pictures, and only the first of the most complete \
             is written; for all, give a folder as -o DIR/",
            pictures.len()
        );
        pictures.sort_by_cached_key(|picture| Reverse((1.0 - picture.missing_share()).to_bits()));
        pictures.truncate(1);
    }

    let batch = Batch::run("decoding", pictures.len(), |index| {
        let decoded = pictures[index].decode(&model, missing(args.conceal))?;
        outputs.write(path(index)?, &files::decoded_png(&decoded.picture))?;
        Ok((path(index)?, pictures[index].figures(&decoded)))
    });
    if as_json {
        let each = batch.done.iter().map(|(path, figures)| {
            let mut object = json!(figures);
            object["picture"] = json!(path.display().to_string());
            object
        });
        outln!("{}", json!({ "images": batch.done.len(), "each": each.collect::<Vec<_>>() }));
    } else {
        for (path, figures) in &batch.done {
            outln!("{}: {}", path.display(), describe(figures, args.conceal));
        }
    }
    let partial = batch.failed == 0 && batch.done.iter().any(|(_, figures)| !figures.whole);
    Ok(if partial { PARTS_MISSING.into() } else { batch.finish() })
}

fn describe(figures: &Figures, conceal: bool) -> String {
    let packets = counted(figures.packets, "packet");
    let repaired = if figures.repaired { " with repair" } else { "" };
    if figures.whole {
        return format!("whole, from {packets}{repaired}");
    }
    // Rounded up, so that a little is never shown as none.
    let percent = (1000.0 * figures.missing).ceil() / 10.0;
    let shown = if conceal { "concealed" } else { "marked with stripes" };
    format!("{percent:.1}% is missing, and {shown}; the rest is from {packets}{repaired}")
}
