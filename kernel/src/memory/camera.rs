//! The camera's side of the protocol.

use super::protocol::{Answer, Hash, LAST_NAME};
use super::schedule::{History, Outcome, Step};
use super::slots::{Layout, Mark, Record, Slots, no_record};
use super::storage::Around;
use super::{Options, Storage};
use crate::codec::{Fidelity, Model, Remembered, WorstTile, parts};
use crate::packet::{self, Packets};
use crate::stream::{self, Lead, Names};
use crate::{Error, Frame};

/// A model, and the pictures that the receiver is known to have.
pub struct Camera<'a, const PARTS: u32 = { parts::ALL }> {
    model: &'a Model<'a, PARTS>,
    options: Options,
    slots: Slots<'a>,
    /// The latest offer.
    latest: Record,
    /// What has become of it.
    outcome: Outcome,
    /// The state that pictures are coded against. It has no pictures if the memory is empty.
    state: Record,
}

/// A picture that is ready to be sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Encoded<'o> {
    /// Its stream.
    pub stream: &'o [u8],
    /// Whether the stream offers it to be remembered.
    pub offer: Offer,
    /// Whether it fitted the output within the bound.
    pub fidelity: Fidelity,
}

/// Whether a picture is offered to be remembered. Its stream can be sent in every case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Offer {
    /// It is not.
    None,
    /// It is, so it is worth some repair packets.
    Made,
    /// It is not, because the storage could not be written.
    StorageFailed,
}

/// What a downlink did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Heard {
    /// The picture on offer has arrived, and is now remembered.
    Remembered,
    /// The receiver has lost the memory, so the camera has emptied its own.
    Forgot,
    /// Nothing: it is repeated, out of date, or no answer at all.
    Nothing,
}

/// The pictures of a state, where they lie in the storage.
#[inline(never)]
fn recall<'s>(
    options: &Options,
    layout: Layout,
    bytes: Around<'s>,
    state: &Record,
) -> Remembered<'s> {
    let (capacity, answers) = (options.pictures as u8, options.link.has_answers());
    let names = Names { used: state.name, offered: state.name, capacity, answers };
    let pictures = state.pictures().map(|slot| layout.planes(bytes, slot));
    Remembered::new(pictures, options.size, names, state.check())
}

impl<'a, const PARTS: u32> Camera<'a, PARTS> {
    /// Takes up the memory that `storage` holds, or an empty one if it holds none that is sound.
    ///
    /// This reads every remembered picture once, to check it. `storage` has at least
    /// [`Options::storage_bytes`].
    pub fn new(
        model: &'a Model<'a, PARTS>,
        options: Options,
        storage: Storage<'a>,
    ) -> Result<Self, Error> {
        let options = Options { size: model.coded_size_for(options.size), ..options };
        let Options { size, pictures, link } = options;
        options.check()?;
        let key = [pictures as u8, link.has_answers().into()];
        let key = Hash::of_model(model.fingerprint()).then(&key);
        let slots = Slots::new(storage, size, pictures + 1, key)?;
        let (latest, state) = (no_record(), no_record());
        let mut camera = Self { model, options, slots, latest, outcome: Outcome::Forgotten, state };
        camera.with_state(&state, |_| Ok(()))?;
        camera.load();
        Ok(camera)
    }

    /// Reads the whole state from the storage.
    #[inline(never)]
    fn load(&mut self) {
        let latest = self.slots.latest();
        self.outcome = latest.map_or(Outcome::Forgotten, |latest| self.slots.outcome(&latest));
        self.latest = latest.unwrap_or(no_record());
        let state = match self.outcome {
            Outcome::Confirmed => latest,
            Outcome::Open | Outcome::Overdue => self.slots.record(self.latest.parent),
            Outcome::Forgotten => None,
        };
        self.state = state.filter(|state| self.slots.holds(state)).unwrap_or(no_record());
    }

    /// How many pictures are remembered.
    pub fn pictures(&self) -> usize {
        self.state.count.into()
    }

    /// Encodes a frame against the memory, and offers it if that is due.
    ///
    /// `now` is in seconds, on any clock that keeps running while the camera sleeps. The other
    /// arguments are those of [`Model::encode_or_blur`].
    pub fn encode<'o>(
        &mut self,
        frame: Frame<'_>,
        bound: WorstTile,
        now: u32,
        scratch: &mut [u8],
        out: &'o mut [u8],
    ) -> Result<Encoded<'o>, Error> {
        let (len, fidelity) = self.with_model(now, |model| {
            let (stream, fidelity) = model.encode_or_blur(frame, bound, scratch, out)?;
            Ok((stream.len(), fidelity))
        })?;
        let stream = out.get_mut(..len).unwrap_or_default();
        let offer = self.offer(stream, now, scratch)?;
        Ok(Encoded { stream, offer, fidelity })
    }

    /// Lends `encode` the model with the memory in it, to encode in any other way: to fit a limit,
    /// or in strips. Pass the whole stream to [`Self::offer`] before you send any of it.
    pub fn with_model<T>(
        &self,
        now: u32,
        encode: impl FnOnce(&Model<'_, PARTS>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        encode(&self.model.with_remembered(&self.recall(now))?)
    }

    /// The state that a picture at this time is coded against.
    #[doc(hidden)]
    pub fn recall(&self, now: u32) -> Remembered<'_> {
        let falls_back = self.options.link.falls_back(&self.latest.history, self.outcome, now);
        let state = if falls_back { &no_record() } else { &self.state };
        recall(&self.options, self.slots.layout, self.slots.bytes(), state)
    }

    fn with_state<T>(
        &self,
        state: &Record,
        work: impl FnOnce(&Model<'_, PARTS>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let remembered = recall(&self.options, self.slots.layout, self.slots.bytes(), state);
        work(&self.model.with_remembered(&remembered)?)
    }

    /// The state that one of this camera's streams was coded against.
    fn state_of(&self, stream: &[u8]) -> Result<Record, Error> {
        match Lead::parse(stream)?.0.names {
            Some(Names { used: 0, .. }) => Ok(no_record()),
            Some(Names { used, .. }) if used == self.state.name => Ok(self.state),
            _ => Err(Error::DamagedStream),
        }
    }

    /// As [`Self::with_model`], with the memory that `stream` was coded against.
    fn with_model_of<T>(
        &self,
        stream: &[u8],
        work: impl FnOnce(&Model<'_, PARTS>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.with_state(&self.state_of(stream)?, work)
    }

    /// Decides whether to offer a stream from [`Self::with_model`]. If so, this decodes it into the
    /// storage and marks it as an offer, which does not change its size. Call it once for each
    /// picture that you send.
    pub fn offer(
        &mut self,
        stream: &mut [u8],
        now: u32,
        scratch: &mut [u8],
    ) -> Result<Offer, Error> {
        let (parent, size) = (self.state_of(stream)?, self.options.size);
        let actual = self.with_state(&parent, |model| model.open(stream).map(|(size, ..)| size))?;
        let (len, needed) = (scratch.len(), self.model.scratch_bytes(size));
        if actual != size {
            return Err(Error::MemorySize { actual, expected: size });
        } else if len < needed {
            return Err(Error::ScratchTooSmall { len, needed });
        }
        let (link, bytes) = (self.options.link, stream.len() as u32);
        let done = match link.step(&self.latest.history, self.outcome, now, bytes, parent.count > 0)
        {
            Step::Send => Ok(Offer::None),
            Step::Wait => {
                self.outcome = Outcome::Overdue;
                self.slots.mark(&self.latest, Mark::Overdue).map(|()| Offer::None)
            }
            Step::Offer(history) => self.store(stream, &parent, history, scratch),
        };
        match done {
            Err(Error::StorageFailed) => Ok(Offer::StorageFailed),
            done => done,
        }
    }

    /// Makes `stream` an offer, and stores its picture in the next free slot that can be written.
    fn store(
        &mut self,
        stream: &mut [u8],
        parent: &Record,
        history: History,
        scratch: &mut [u8],
    ) -> Result<Offer, Error> {
        let (model, options, layout) = (self.model, self.options, self.slots.layout);
        let after = |name: u8| name % LAST_NAME + 1;
        let name = after(self.latest.name);
        let name = if name == self.state.name { after(name) } else { name };
        let seed = model.fingerprint() ^ u32::from(parent.check());
        stream::set_offered(seed, stream, name);

        let mut record = no_record();
        let start = Hash::of_model(model.fingerprint());
        record.hash = if parent.count == 0 { start } else { Hash(parent.hash) }.then(stream).0;
        record.history = history;
        record.sequence = self.latest.sequence.wrapping_add(1);
        record.slots.iter_mut().skip(1).zip(parent.slots).for_each(|(to, slot)| *to = slot);
        record.count = parent.count.saturating_add(1).min(options.pictures as u8);
        (record.name, record.parent) = (name, parent.slots[0]);

        let (mut slot, mut stored) = (self.latest.slots[0], Err(Error::StorageFailed));
        for _ in 0..self.slots.count {
            slot = if slot >= self.slots.count - 1 { 0 } else { slot + 1 };
            if stored == Err(Error::StorageFailed) && parent.pictures().all(|used| used != slot) {
                record.slots[0] = slot;
                stored = self.slots.store(&mut record, &mut |others, put| {
                    let memory = recall(&options, layout, others, parent);
                    model.with_remembered(&memory)?.decode_planes(stream, scratch, put).map(drop)
                });
            }
        }
        if stored.is_ok() {
            (self.latest, self.outcome, self.state) = (record, Outcome::Open, *parent);
        } else {
            stream::set_offered(seed, stream, parent.name);
            self.load();
        }
        stored.map(|()| Offer::Made)
    }

    /// As [`Model::packets`], for the latest stream. Call it before the next [`Self::answer`] or
    /// [`Self::delivered`], which may then come between the packets.
    pub fn packets<'p>(
        &self,
        stream: &'p [u8],
        options: packet::Options,
        scratch: &mut [u8],
        blocks: &'p mut [u8],
    ) -> Result<Packets<'p>, Error> {
        self.with_model_of(stream, |model| model.packets(stream, options, scratch, blocks))
    }

    /// Acts on a downlink. It may be late, repeated or meant for something else.
    pub fn answer(&mut self, downlink: &[u8]) -> Result<Heard, Error> {
        let is_heard = match Answer::parse(downlink) {
            Some(Answer::Stored { name, hash }) => {
                (name, hash.0) == (self.latest.name, self.latest.hash) && self.delivered()?
            }
            Some(Answer::Missing { name, seed }) if self.state.count > 0 => {
                // Without answers, the camera has moved on from the state that the receiver lacks.
                let ours = stream::fold(self.model.fingerprint()) ^ self.state.check();
                let is_current = (name, seed) == (self.state.name, ours);
                if is_current || !self.options.link.has_answers() {
                    return self.forget().map(|()| Heard::Forgot);
                }
                false
            }
            _ => false,
        };
        Ok(if is_heard { Heard::Remembered } else { Heard::Nothing })
    }

    /// Takes the picture on offer to have arrived, and returns whether that changed the memory.
    ///
    /// This is for [`Link::Unanswered`](super::Link::Unanswered). Call it when a picture has been sent.
    pub fn delivered(&mut self) -> Result<bool, Error> {
        let is_pending = matches!(self.outcome, Outcome::Open | Outcome::Overdue);
        // The offer's older pictures are those of the state, which was checked when it was loaded.
        let has_parent = self.latest.parent == self.state.slots[0];
        if !(is_pending && has_parent && self.slots.is_intact(&self.latest)) {
            return Ok(false);
        }
        self.slots.mark(&self.latest, Mark::Confirmed)?;
        let is_confirmed = self.slots.outcome(&self.latest) == Outcome::Confirmed;
        if is_confirmed {
            (self.outcome, self.state) = (Outcome::Confirmed, self.latest);
        }
        Ok(is_confirmed)
    }

    /// Empties the memory, so that the next picture needs none.
    pub fn forget(&mut self) -> Result<(), Error> {
        let was = core::mem::replace(&mut self.outcome, Outcome::Forgotten);
        self.state = no_record();
        if was == Outcome::Forgotten {
            Ok(())
        } else {
            self.slots.mark(&self.latest, Mark::Forgotten)
        }
    }
}
