//! The receiver's side of the protocol.

use std::collections::VecDeque;

use tpca::memory::protocol::Answer;

use super::state::{Key, State, names};
use crate::packets::{Missing, Received};
use crate::{Decoded, Error, Model, Result};

/// The state in use, the one before it for late packets, and two offers whose answers may be lost.
pub(super) const MAX_STATES: usize = 4;
/// The most pictures that wait for their memory, and the most bytes in their streams.
pub(super) const MAX_WAITING: usize = 256;
const MAX_WAITING_BYTES: usize = 4 << 20;
/// A picture waits through this many later offers. It has to be gone well before the camera comes
/// round to the same name again, when only 16 bits would tell the two states apart.
const MAX_WAITING_OFFERS: u8 = 7;

const MISSING: Error = Error::Kernel(tpca::Error::MemoryMissing);

/// What a receiver keeps of one camera, whichever models that uses. It does no I/O.
#[derive(Clone, Debug, Default)]
pub struct Memory {
    /// The one that was least recently offered or built on is first.
    pub(super) states: Vec<State>,
    /// Oldest first.
    pub(super) waiting: VecDeque<Waiting>,
}

/// A picture whose state is missing.
#[derive(Clone, Debug)]
pub(super) struct Waiting {
    pub id: u64,
    pub key: Key,
    pub received: Received,
    /// The offers that have been stored since it came.
    pub offers: u8,
}

/// A picture that has been decoded.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Delivered {
    /// The number that it was given to [`Memory::receive`] with.
    pub id: u64,
    /// How it came.
    pub received: Received,
    /// What it holds.
    pub decoded: Decoded,
}

/// All that came of giving a picture to a [`Memory`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reception {
    /// The picture. If the error is [`tpca::Error::MemoryMissing`], the memory keeps the picture, and
    /// its id turns up later among those released or dropped.
    pub picture: Result<Delivered>,
    /// The pictures that were waiting for this one.
    pub released: Vec<Delivered>,
    /// The ids of pictures that will wait no longer.
    pub dropped: Vec<u64>,
    /// The downlink for the camera. Send it only once the changed memory is safely stored.
    pub answer: Option<Vec<u8>>,
    /// Whether the memory has to be saved again.
    pub changed: bool,
}

impl Reception {
    fn refusing(error: Error) -> Self {
        let (released, dropped) = Default::default();
        Self { picture: Err(error), released, dropped, answer: None, changed: false }
    }
}

impl Memory {
    /// The number of pictures in the latest state.
    pub fn pictures(&self) -> usize {
        self.states.last().map_or(0, |state| state.pictures.len())
    }

    /// The number of pictures that wait for their memory.
    pub fn waiting(&self) -> usize {
        self.waiting.len()
    }

    /// The fingerprint of the model that decodes `stream`, if that uses a state which is here. A
    /// model alone cannot check such a stream.
    pub fn fingerprint_for(&self, stream: &[u8]) -> Option<u32> {
        Some(self.find(Key::of(stream)?)?.fingerprint)
    }

    /// Whether the sender is sure to be a camera with a memory. A lone packet that uses memory cannot
    /// be checked, and noise often looks like one, but two that differ seldom name the same state.
    #[cfg(feature = "full")]
    pub(crate) fn is_vouched_for(&self) -> bool {
        let Some(last) = self.waiting.back() else { return !self.states.is_empty() };
        let agrees =
            |it: &Waiting| it.key == last.key && it.received.stream != last.received.stream;
        !self.states.is_empty()
            || last.received.packets > 1
            || self.waiting.iter().rev().take(4).any(agrees)
    }

    fn find(&self, key: Key) -> Option<&State> {
        self.states.iter().find(|state| state.key() == key && !state.pictures.is_empty())
    }

    /// As [`Self::receive`], for a picture that did not come in packets.
    pub fn receive_stream(&mut self, model: &Model, stream: &[u8], id: u64) -> Reception {
        match Received::of_stream(model, stream.to_vec(), usize::MAX) {
            Ok(received) => self.receive(model, received, id, Missing::Mark),
            Err(error) => Reception::refusing(error),
        }
    }

    /// Decodes a picture, and remembers it if it is whole and the camera offers it.
    ///
    /// Pictures may come late, twice, or from a camera with no memory. `id` is any number by which
    /// you will know the picture if it has to wait.
    pub fn receive(
        &mut self,
        model: &Model,
        received: Received,
        id: u64,
        missing: Missing,
    ) -> Reception {
        let mut reception = Reception::refusing(MISSING);
        let is_here = |memory: &Self, key| {
            memory.find(key).is_some_and(|state| state.fingerprint == model.fingerprint())
        };
        if let Some(key) = Key::of(&received.stream).filter(|&key| !is_here(self, key)) {
            self.keep(Waiting { id, key, received, offers: 0 }, &mut reception);
            return reception;
        }
        reception.picture = self.deliver(model, received, id, missing, &mut reception);
        if !reception.changed {
            return reception;
        }
        // Pictures that only use a state go first, since an offer may push that state out.
        while let Some(ready) = (self.waiting.iter().enumerate())
            .filter(|(_, waiting)| is_here(self, waiting.key))
            .min_by_key(|(_, waiting)| offered(&waiting.received).is_some())
            .map(|(place, _)| place)
            && let Some(Waiting { id, received, .. }) = self.waiting.remove(ready)
        {
            match self.deliver(model, received, id, missing, &mut reception) {
                Ok(delivered) => reception.released.push(delivered),
                Err(_) => reception.dropped.push(id),
            }
        }
        self.waiting.retain_mut(|waiting| {
            waiting.offers += 1;
            reception.dropped.extend((waiting.offers > MAX_WAITING_OFFERS).then_some(waiting.id));
            waiting.offers <= MAX_WAITING_OFFERS
        });
        reception
    }

    /// Keeps a picture until its state comes, and tells the camera that the state is missing.
    fn keep(&mut self, waiting: Waiting, reception: &mut Reception) {
        // The camera has budgeted a downlink for each offer. Only one more is spent on a lost state.
        let is_known = self.waiting.iter().any(|other| other.key == waiting.key);
        let is_heard = self.states.last().is_none_or(|state| state.answers);
        if is_heard && (!is_known || offered(&waiting.received).is_some()) {
            let Key { name, seed } = waiting.key;
            reception.answer = Some(Answer::Missing { name, seed }.bytes().collect());
        }
        self.waiting.push_back(waiting);
        let bytes = |waiting: &Waiting| waiting.received.stream.len();
        while self.waiting.len() > MAX_WAITING
            || self.waiting.iter().map(bytes).sum::<usize>() > MAX_WAITING_BYTES
        {
            reception.dropped.extend(self.waiting.pop_front().map(|oldest| oldest.id));
        }
        reception.changed = true;
    }

    /// Decodes a picture whose state is here, and stores the state that it offers.
    fn deliver(
        &mut self,
        model: &Model,
        mut received: Received,
        id: u64,
        missing: Missing,
        reception: &mut Reception,
    ) -> Result<Delivered> {
        let Some(names) = names(&received.stream) else {
            return Ok(Delivered { id, decoded: received.decode(model, missing)?, received });
        };
        let used = match Key::of(&received.stream) {
            Some(key) => self.find(key).ok_or(MISSING)?.clone(),
            None => State::empty(model, model.coded_size_for(received.size), names)?,
        };
        // The head of a segment states a size too, and the gaps were counted by that.
        let size = model.picture_size_for(used.size);
        if !received.is_whole() && received.size != size {
            return Err(tpca::Error::MemorySize { actual: received.size, expected: size }.into());
        }
        received.size = size;
        let model = used.model(model)?;
        let decoded = received.decode(&model, missing)?;
        if let Some(name) = offered(&received).filter(|_| received.is_whole()) {
            let state = used.then(&model, &received.stream, name)?;
            let answer = Answer::Stored { name, hash: state.hash };
            let is_stored = self.store(state, used.key());
            reception.answer = (is_stored && used.answers).then(|| answer.bytes().collect());
            reception.changed = true;
        }
        Ok(Delivered { id, received, decoded })
    }

    /// Adds a state, and returns whether it can be used. If another has the same key, no stream
    /// could tell them apart, so neither can.
    fn store(&mut self, mut state: State, parent: Key) -> bool {
        let mut take = |key| {
            let place = self.states.iter().position(|state| state.key() == key)?;
            Some(self.states.remove(place))
        };
        let is_same = |twin: State| twin.hash == state.hash && !twin.pictures.is_empty();
        let (is_usable, parent) = (take(state.key()).is_none_or(is_same), take(parent));
        if !is_usable {
            state.pictures.clear();
        }
        self.states.extend(parent.into_iter().chain([state]));
        self.states.drain(..self.states.len().saturating_sub(MAX_STATES));
        is_usable
    }
}

/// The name of the state that a picture offers, if any.
fn offered(received: &Received) -> Option<u8> {
    let names = names(&received.stream)?;
    (names.offered != names.used && names.offered != 0).then_some(names.offered)
}
