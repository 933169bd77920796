//! Putting together all the pictures in a log of packets.

use super::Received;
use super::reading::Readers;
use super::sorter::{Sorter, Times};
use crate::memory::Memory;
use crate::{Error, Model};

/// What a heap of packets comes to.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Reassembled {
    /// The pictures, in the order of their first packets.
    pub pictures: Vec<Received>,
    /// Why packets that belong together made no picture.
    pub failures: Vec<Error>,
    /// The number of packets that belong with no other: damaged, or not of this model.
    pub strays: usize,
}

/// Sorts out packets that came in any order, twice, damaged, or of several pictures.
///
/// A picture whose packets come again after another picture's is a new picture: the scene has
/// changed back.
pub fn reassemble(model: &Model, packets: &[impl AsRef<[u8]>]) -> Reassembled {
    reassemble_spellings(model, packets.iter().map(std::slice::from_ref))
}

/// As [`reassemble`], for packets of which each may be spelt in several ways.
pub(crate) fn reassemble_spellings<'a, P: AsRef<[u8]> + 'a>(
    model: &Model,
    packets: impl Iterator<Item = &'a [P]>,
) -> Reassembled {
    let readers = Readers { models: &[model], memory: &Memory::default(), max_pixels: usize::MAX };
    // A log has no times, so only another picture can part a picture from its duplicate.
    let (mut sorter, times) = (Sorter::default(), Times { sent: Some(0), arrived: 0 });
    let mut all: Vec<_> = packets.flat_map(|packet| sorter.push(readers, packet, times)).collect();
    all.extend(sorter.flush(readers));
    all.sort_by_key(|sorted| sorted.first.number);

    let mut result = Reassembled::default();
    for sorted in all {
        match sorted.picture {
            Ok(picture) => result.pictures.push(picture),
            Err(_) if sorted.packets <= 1 => result.strays += 1,
            Err(error) => result.failures.push(error),
        }
    }
    result.strays += Received::drop_unvouched(&mut result.pictures);
    result
}
