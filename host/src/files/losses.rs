//! What images lose on their way to a model, which their owner has to be told.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use crate::view::Faults;

/// How many images a warning names.
const NAMED: usize = 5;

/// What is known of the images that have been read, by their source and their place in it.
#[derive(Debug, Default)]
pub(super) struct Losses(Mutex<BTreeMap<(usize, usize), (Faults, bool)>>);

impl Losses {
    pub fn record(&self, image: (usize, usize), faults: Faults, colour: bool) {
        if faults.total() > 0 || colour {
            self.0.lock().unwrap_or_else(PoisonError::into_inner).insert(image, (faults, colour));
        }
    }

    /// The samples of an image that the range could not hold, and whether it has colour.
    pub fn of(&self, image: (usize, usize)) -> (Faults, bool) {
        let all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        all.get(&image).copied().unwrap_or_default()
    }
}

/// The first few labels, and a count of the others.
pub(super) fn some_of(labels: impl ExactSizeIterator<Item = String>) -> String {
    let more = labels.len().saturating_sub(NAMED);
    let named = labels.take(NAMED).collect::<Vec<_>>().join(", ");
    if more > 0 { format!("{named} and {more} more") } else { named }
}
