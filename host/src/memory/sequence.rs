//! One camera's pictures when all of them are at hand, with no link between the two ends.

use std::mem;

use super::{DEFAULT_PICTURES, Delivered, Link, Memory, Sender};
use crate::packets::{self, Missing, Received, Sent};
use crate::{Error, Model, Picture, Rate, Result, Trial};

/// Which pictures of a [`Sequence`] are remembered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Remember {
    /// The first is, and then one in every so many.
    pub every: u32,
    /// How many are kept.
    pub pictures: usize,
}

impl Default for Remember {
    fn default() -> Self {
        Self { every: 1, pictures: DEFAULT_PICTURES }
    }
}

/// Encodes one camera's pictures in order. Each that is offered arrives before the next is taken.
#[derive(Clone, Debug)]
pub struct Sequence {
    sender: Sender,
    /// The pictures so far, which stand in for the camera's clock.
    count: u32,
}

impl Sequence {
    /// A sequence with no pictures yet.
    pub fn new(model: &Model, remember: Remember) -> Self {
        let link = Link::Unanswered { interval: remember.every, refresh: u32::MAX };
        Self { sender: Sender::new(model, remember.pictures, link), count: 0 }
    }

    /// As [`Model::trial`], for the next picture. One that fails does not count.
    pub fn trial(&mut self, picture: &Picture, rate: Rate) -> Result<Trial> {
        let trial = self.sender.trial(picture, rate, self.count)?;
        self.advance().map(|()| trial)
    }

    /// As [`packets::send`], for the next picture.
    pub fn send(
        &mut self,
        picture: &Picture,
        rate: Rate,
        options: packets::Options,
    ) -> Result<Sent> {
        let sent = self.sender.send(picture, rate, options, self.count)?;
        self.advance().map(|()| sent)
    }

    /// See [`Sender::last_model`].
    pub fn last_model(&self) -> &Model {
        self.sender.last_model()
    }

    fn advance(&mut self) -> Result<()> {
        self.count = self.count.wrapping_add(1);
        self.sender.delivered().map(drop)
    }
}

/// Decodes one camera's pictures, and gives `put` the outcome for each id once.
///
/// They are best given in the order in which they were taken. Those that come too early are tried
/// again after the rest.
pub fn decode_all(
    model: &Model,
    pictures: impl IntoIterator<Item = (u64, Received)>,
    missing: Missing,
    mut put: impl FnMut(u64, Result<Delivered>),
) {
    let lacking = Error::Kernel(tpca::Error::MemoryMissing);
    let (mut memory, mut left) = (Memory::default(), Vec::from_iter(pictures));
    loop {
        let mut is_done = vec![false; left.len()];
        for (place, (_, received)) in left.iter().enumerate() {
            let reception = memory.receive(model, received.clone(), place as u64, missing);
            let own = Some((place, reception.picture));
            let own = own.filter(|(_, picture)| picture.as_ref().err() != Some(&lacking));
            let released = reception.released.into_iter().map(|it| (it.id as usize, Ok(it)));
            for (place, picture) in own.into_iter().chain(released) {
                let id = left[place].0;
                put(id, picture.map(|picture| Delivered { id, ..picture }));
                is_done[place] = true;
            }
        }
        if !is_done.contains(&true) {
            return left.into_iter().for_each(|(id, _)| put(id, Err(lacking)));
        }
        let tried = mem::take(&mut left).into_iter().zip(is_done);
        left.extend(tried.filter_map(|(picture, is_done)| (!is_done).then_some(picture)));
        memory.waiting.clear();
    }
}
