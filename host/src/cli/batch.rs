//! Working through many inputs, with progress and errors on stderr.

use std::process::ExitCode;

use anyhow::{Error, Result};
use rayon::prelude::*;

use super::terminal::{complain_of_all, progress};
use crate::packets::{Missing, Received};
use crate::{Decoded, Model, memory};

fn on_all_cores<T: Send>(doing: &str, count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let bar = progress(doing, count);
    (0..count).into_par_iter().map(&work).inspect(|_| bar.inc(1)).collect()
}

/// What came of the inputs that did not fail, in their order.
pub struct Batch<T> {
    pub done: Vec<T>,
    pub errors: Vec<Error>,
}

impl<T: Send> Batch<T> {
    /// Does `work` on each index, on all cores. A failure is printed, and stops no other.
    pub fn run(doing: &str, count: usize, work: impl Fn(usize) -> Result<T> + Sync) -> Self {
        Self::of(on_all_cores(doing, count, work))
    }

    /// As [`Self::run`], but one index after another.
    pub fn in_order(doing: &str, count: usize, work: impl FnMut(usize) -> Result<T>) -> Self {
        let bar = progress(doing, count);
        let results = (0..count).map(work).inspect(|_| bar.inc(1)).collect();
        drop(bar);
        Self::of(results)
    }

    /// Decodes each picture that `read` gives with its model, and passes it to `write`. Those of a
    /// camera with a memory depend on each other, so they come last and in order.
    pub fn decode(
        missing: Missing,
        count: usize,
        read: impl Fn(usize) -> Result<(Model, Received)> + Sync,
        write: impl Fn(usize, Result<(Received, Decoded)>) -> Result<T> + Sync,
    ) -> Self {
        let (mut results, later): (Vec<_>, Vec<_>) = on_all_cores("decoding", count, |index| {
            let decode = |(model, received): (Model, Received)| {
                let decoded = received.decode(&model, missing)?;
                Ok((received, decoded))
            };
            match read(index) {
                Ok((model, received)) if received.has_names() => {
                    (None, Some((model, (index as u64, received))))
                }
                received => (Some(write(index, received.and_then(decode))), None),
            }
        })
        .into_iter()
        .unzip();
        let (models, later): (Vec<_>, Vec<_>) = later.into_iter().flatten().unzip();
        if let Some(model) = models.first() {
            let bar = progress("decoding", later.len());
            memory::decode_all(model, later, missing, |index, picture| {
                let picture = picture.map(|picture| (picture.received, picture.decoded));
                results[index as usize] = Some(write(index as usize, picture.map_err(Into::into)));
                bar.inc(1);
            });
        }
        Self::of(results.into_iter().flatten().collect())
    }

    /// Prints the errors. They wait for the end, so that they come in the inputs' order.
    pub fn of(results: Vec<Result<T>>) -> Self {
        let mut errors = Vec::new();
        let done = results.into_iter().filter_map(|result| result.map_err(|e| errors.push(e)).ok());
        let done = done.collect();
        complain_of_all(&errors);
        Self { done, errors }
    }

    /// Success if nothing failed. Says how many did.
    pub fn finish(&self) -> ExitCode {
        if self.errors.is_empty() {
            return ExitCode::SUCCESS;
        }
        let count = self.errors.len() + self.done.len();
        if count > 1 {
            eprintln!("error: {} of {count} failed", self.errors.len());
        }
        ExitCode::FAILURE
    }
}
