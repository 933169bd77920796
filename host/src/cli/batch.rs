//! Working through many inputs, with progress and errors on stderr.

use std::process::ExitCode;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Error, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::prelude::*;

/// What came of the inputs that did not fail, in their order.
pub struct Batch<T> {
    pub done: Vec<T>,
    pub failed: usize,
}

impl<T: Send> Batch<T> {
    /// Does `work` on each index, on all cores. A failure is printed, and stops no other.
    pub fn run(doing: &str, count: usize, work: impl Fn(usize) -> Result<T> + Sync) -> Self {
        let bar = progress(doing, count);
        let results = (0..count).into_par_iter().map(&work).inspect(|_| bar.inc(1));
        // Errors wait for the end, so that they come in the inputs' order.
        let results: Vec<_> = results.collect();
        drop(bar);
        let done: Vec<_> =
            results.into_iter().filter_map(|result| result.inspect_err(complain).ok()).collect();
        Self { failed: count - done.len(), done }
    }

    /// Success if nothing failed. Says how many did.
    pub fn finish(&self) -> ExitCode {
        if self.failed == 0 {
            return ExitCode::SUCCESS;
        }
        let count = self.failed + self.done.len();
        if count > 1 {
            eprintln!("error: {} of {count} failed", self.failed);
        }
        ExitCode::FAILURE
    }
}

/// A bar on stderr, if that is a terminal. It goes when it is dropped.
pub fn progress(doing: &str, steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg:32} {bar:30} {percent:>3}%  {elapsed}");
    ProgressBar::new(steps as u64)
        .with_style(style.expect("a valid template"))
        .with_message(doing.to_owned())
        .with_finish(ProgressFinish::AndClear)
}

/// Prints an error. It may quote a file or its name, which must not steer the terminal.
pub fn complain(error: &Error) {
    let steers = |character: char| character.is_control() && character != '\n';
    eprintln!("error: {}", format!("{error:#}").replace(steers, "\u{fffd}"));
}

/// The progress of a job with named stages: a bar on a terminal, and elsewhere a line a stage.
pub struct Stages(Mutex<ProgressBar>);

impl Stages {
    const STEPS: usize = 1000;

    pub fn new() -> Self {
        let bar = progress("", Self::STEPS);
        bar.enable_steady_tick(Duration::from_millis(200));
        Self(Mutex::new(bar))
    }

    /// `done` runs from 0 to 1.
    pub fn show(&self, stage: &str, done: f32) {
        // Threads report together, and a stage is to be printed once.
        let Ok(bar) = self.0.lock() else { return };
        if bar.message() != stage {
            bar.set_message(stage.to_owned());
            if bar.is_hidden() && done < 1.0 {
                eprintln!("{stage}");
            }
        }
        bar.set_position((done * Self::STEPS as f32) as u64);
    }
}

/// `1 image`, `2 images`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
