//! Results on stdout; progress and errors on stderr.

use std::collections::HashMap;
use std::fmt::Display;
use std::path::Path;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Error, Result, anyhow};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::hints::explained;
use crate::Model;
use crate::files::{ImageFiles, Outputs, is_stdout};

/// Prints the result of a command that wrote `output`: on stdout, unless the output went there.
pub fn tell(output: Option<&Path>, result: impl Display) -> Result<()> {
    if output.is_some_and(is_stdout) {
        eprintln!("{result}");
    } else {
        outln!("{result}");
    }
    Ok(())
}

/// A bar on stderr, if that is a terminal. It goes when it is dropped.
pub fn progress(doing: &str, steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg:32} {bar:30} {percent:>3}%  {elapsed}");
    ProgressBar::new(steps as u64)
        .with_style(style.expect("a valid template"))
        .with_message(doing.to_owned())
        .with_finish(ProgressFinish::AndClear)
}

/// Prints an error.
pub fn complain(error: &Error) {
    eprintln!("error: {}", harmless(&explained(error)));
}

/// Prints an error that the command carries on from.
pub fn warn(error: &Error) {
    eprintln!("warning: {}", harmless(&explained(error)));
}

/// A message may quote a file or its name, which must not steer the terminal.
fn harmless(text: &str) -> String {
    text.replace(|character: char| character.is_control() && character != '\n', "\u{fffd}")
}

/// Prints errors that each begin with the name of an input. Many with one cause, whatever its
/// numbers, give the first in full, and a count and some names of the others.
pub fn complain_of_all(errors: &[Error]) {
    const IN_FULL: usize = 3;
    const NAMED: usize = 8;
    let (mut groups, mut places) = (Vec::<Vec<&Error>>::new(), HashMap::new());
    for error in errors {
        let cause =
            error.root_cause().to_string().replace(|c: char| c.is_ascii_digit() || c == '-', "");
        let place = *places.entry(cause).or_insert_with(|| {
            groups.push(Vec::new());
            groups.len() - 1
        });
        groups[place].push(error);
    }
    for group in groups {
        if group.len() <= IN_FULL {
            group.into_iter().for_each(complain);
            continue;
        }
        complain(group[0]);
        let others = &group[1..];
        let names: Vec<_> = others.iter().take(NAMED).map(ToString::to_string).collect();
        let more = if others.len() > NAMED { ", …" } else { "" };
        complain(&anyhow!("the same for {} more: {}{more}", others.len(), names.join(", ")));
    }
}

/// Warns of what the images that were read have lost to their range, and to a model.
pub fn warn_of_losses(images: &ImageFiles, model: Option<&Model>) {
    let is_grey = model.and_then(Model::size).is_some_and(|size| !size.colour);
    for warning in images.warnings(is_grey) {
        eprintln!("warning: {}", harmless(&warning));
    }
}

/// Says what became of earlier outputs that a failure left standing.
pub fn note_set_aside(outputs: &Outputs) {
    if let Some(note) = outputs.note() {
        eprintln!("note: {note}");
    }
}

/// `1 image`, `2 images`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Does a job, and shows its progress until it ends.
pub fn with_progress<T>(job: impl FnOnce(crate::Progress<'_>) -> T) -> T {
    const STEPS: usize = 1000;
    let bar = progress("", STEPS);
    bar.enable_steady_tick(Duration::from_millis(200));
    // Threads report together, and where there is no bar a stage is to be printed once.
    let bar = Mutex::new(bar);
    job(&|stage, done| {
        let Ok(bar) = bar.lock() else { return };
        if bar.message() != stage {
            bar.set_message(stage.to_owned());
            if bar.is_hidden() && done < 1.0 {
                eprintln!("{stage}");
            }
        }
        bar.set_position((done * STEPS as f32) as u64);
    })
}
