//! Working through many inputs, with progress and errors on stderr.

use std::process::ExitCode;

use anyhow::{Error, Result};
use rayon::prelude::*;

use super::terminal::{complain_of_all, progress};

/// What came of the inputs that did not fail, in their order.
pub struct Batch<T> {
    pub done: Vec<T>,
    pub failed: usize,
    pub errors: Vec<Error>,
}

impl<T: Send> Batch<T> {
    /// Does `work` on each index, on all cores. A failure is printed, and stops no other.
    pub fn run(doing: &str, count: usize, work: impl Fn(usize) -> Result<T> + Sync) -> Self {
        let bar = progress(doing, count);
        let results = (0..count).into_par_iter().map(&work).inspect(|_| bar.inc(1));
        // Errors wait for the end, so that they come in the inputs' order.
        let results: Vec<_> = results.collect();
        drop(bar);
        let mut errors = Vec::new();
        let done = results.into_iter().filter_map(|result| result.map_err(|e| errors.push(e)).ok());
        let done = done.collect();
        complain_of_all(&errors);
        Self { failed: errors.len(), done, errors }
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
