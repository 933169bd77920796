//! `tpca decode --packets`

use std::cmp;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use serde::Serialize;
use serde_json::json;

use super::PARTS_MISSING;
use super::args::missing;
use super::batch::Batch;
use super::decode::Args;
use super::terminal::{counted, note_set_aside, tell};
use crate::Model;
use crate::files::{self, Destinations, Kind};
use crate::packets::{self, Arrival, Reassembled, Recording};

/// How many warnings of one kind are spelt out.
const NAMED: usize = 5;

#[derive(Serialize)]
struct Written {
    picture: String,
    #[serde(flatten)]
    arrival: Arrival,
}

/// Writes the most complete picture in `path` to the output or, if that is a folder, every picture.
pub fn run(path: &Path, args: &Args) -> Result<ExitCode> {
    let (model, out) = (args.model.load()?, args.output.as_path());
    let Recording { packets, paths, skipped } = Recording::read(path)?;
    let outputs = args.force.outputs(paths.iter().map(PathBuf::as_path).chain(args.model.path()));
    warn(&skipped, "passed over ");

    let sort = |model: Model| {
        (packets::reassemble_spellings(&model, packets.iter().map(Vec::as_slice)), model)
    };
    // With no model named, the packets are of whichever built-in one leaves the fewest over.
    let mut best = sort(model);
    if args.model.path().is_none() && best.0.strays > 0 {
        best = cmp::min_by_key(best, sort(Model::day_one()), |(sorted, _)| sorted.strays);
    }
    let (Reassembled { pictures, failures, strays }, model) = best;
    warn(&failures, "");
    if strays > 0 {
        let strays = counted(strays, "packet");
        eprintln!(
            "warning: {strays} fit no picture: damaged, made with another model, or without the \
             earlier pictures that they need"
        );
    }
    if pictures.is_empty() {
        let model = match args.model.path() {
            Some(model) => format!("were they made with {}?", model.display()),
            None => "if a trained model made them, name it with -m".into(),
        };
        outputs.set_aside(out, Kind::Decoded);
        note_set_aside(&outputs);
        let packets = counted(packets.len(), "packet");
        bail!("{}: no picture can be made of its {packets}; {model}", path.display());
    }
    let first = first_free_number(out);
    let names = (first..).take(pictures.len()).map(|number| format!("{number:04}").into());
    let destinations = Destinations::new(out, names, files::decoded_extension(&model), true)?;
    let path = |index| destinations.path(index, |other| other.to_string());
    let mut only = None;
    if path(0)? == out && pictures.len() > 1 {
        eprintln!(
            "warning: these packets are of {} pictures, and only the first of the most complete \
             is written; for all, give a folder as -o DIR/",
            pictures.len()
        );
        let missing = |&index: &usize| pictures[index].missing_share().to_bits();
        only = (0..pictures.len()).min_by_key(missing);
    }

    // Pictures that are not written are decoded all the same, since the one that is may need them.
    let read = |index: usize| Ok((model.clone(), pictures[index].clone()));
    let batch = Batch::decode(missing(args.conceal), pictures.len(), read, |index, picture| {
        if only.is_some_and(|only| only != index) {
            return Ok(None);
        }
        let path = path(if only.is_some() { 0 } else { index })?;
        let (received, decoded) = picture.with_context(|| path.display().to_string())?;
        outputs.write(path, &files::decoded_file(&model, &decoded.picture, path))?;
        Ok(Some(Written {
            picture: path.display().to_string(),
            arrival: received.arrival(&decoded),
        }))
    });
    let batch =
        Batch { done: Vec::from_iter(batch.done.into_iter().flatten()), errors: batch.errors };
    if args.json {
        tell(Some(out), json!({ "images": batch.done.len(), "each": batch.done }))?;
    } else {
        for Written { picture, arrival } in &batch.done {
            tell(Some(out), format!("{picture}: {}", describe(arrival, args.conceal)))?;
        }
    }
    let partial =
        batch.errors.is_empty() && batch.done.iter().any(|written| !written.arrival.whole);
    Ok(if partial { PARTS_MISSING.into() } else { batch.finish() })
}

/// The number after those that the files in a folder are named for, so that none is replaced.
fn first_free_number(folder: &Path) -> u64 {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let numbers = paths.filter_map(|path| path.file_stem()?.to_str()?.parse::<u32>().ok());
    numbers.max().map_or(0, |last| u64::from(last) + 1)
}

fn warn(reasons: &[impl std::fmt::Display], before: &str) {
    reasons.iter().take(NAMED).for_each(|why| eprintln!("warning: {before}{why:#}"));
    if reasons.len() > NAMED {
        eprintln!("warning: and {} more like those", reasons.len() - NAMED);
    }
}

fn describe(arrival: &Arrival, conceal: bool) -> String {
    let packets = counted(arrival.packets, "packet");
    let repaired = if arrival.repaired { " with repair" } else { "" };
    if arrival.whole {
        return format!("whole, from {packets}{repaired}");
    }
    // Rounded up, so that a little is never shown as none.
    let percent = (1000.0 * arrival.missing).ceil() / 10.0;
    let shown = if conceal { "concealed" } else { "marked with stripes" };
    format!("{percent:.1}% is missing, and {shown}; the rest is from {packets}{repaired}")
}
