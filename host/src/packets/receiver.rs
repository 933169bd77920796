//! One camera's receiver, for a program that has its own clock and storage.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tpca::stream;

use super::reading::Readers;
use super::sorter::{Micros, Sorted, Sorter, Stamp, Times};
use super::{Arrival, Missing, Received};
use crate::memory::{Delivered, Memory};
use crate::{Error, Model, Picture, Result};

/// A state is this version, a [`State`] in the `postcard` format, a saved [`Memory`], and a
/// stream's checksum, which ties it to the model.
const STATE_VERSION: u8 = 1;

/// Takes one camera's packets as they come, and gives back each picture as soon as it is whole. It
/// keeps the camera's [`Memory`], if that has one.
///
/// ```
/// use std::sync::Arc;
/// use tpca_host::packets::{self, Options, Receiver};
/// use tpca_host::{Model, Picture, Rate};
///
/// let model = Arc::new(Model::built_in());
/// let picture = Picture::grey(64, 64, (0..4096).map(|i| (i % 251) as u8).collect())?;
/// let sent = packets::send(&model, &picture, Rate::default(), Options::new(51))?;
/// let (last, others) = sent.packets.split_last().unwrap();
///
/// let mut receiver = Receiver::new(model.clone());
/// for packet in others {
///     assert!(receiver.push(packet)?.is_empty());
/// }
/// // The program may stop here, and go on later from the state that it saved.
/// let mut receiver = Receiver::restore(model, &receiver.state())?;
/// assert_eq!(receiver.push(last)?[0].picture, sent.trial.decoded.picture);
/// # Ok::<(), tpca_host::Error>(())
/// ```
#[derive(Debug)]
pub struct Receiver {
    /// What to show for tiles that did not arrive.
    pub missing: Missing,
    /// The largest picture that a packet may claim to be of; at first 1600×1200. A trained model
    /// fixes its own size.
    pub max_pixels: usize,
    /// At least one, with the likeliest first.
    models: Vec<Arc<Model>>,
    pub(super) state: State,
    pub(super) memory: Memory,
    /// Whether the memory has changed since the receiver was made.
    pub(super) has_new_memory: bool,
    answer: Option<Vec<u8>>,
}

/// All that a receiver knows, but for its memory.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct State {
    pub sorter: Sorter,
    /// The first packet of each picture that the memory keeps until it can be decoded.
    kept: Vec<Stamp>,
}

/// A picture that a [`Receiver`] gives out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Delivery {
    /// The decoded picture.
    pub picture: Picture,
    /// How it came, and how much of it is missing.
    pub arrival: Arrival,
    /// Later pictures have higher numbers. A picture that was given out in part comes again under
    /// the same number if late packets add to it.
    pub number: u64,
    /// The size of its stream, if it is whole.
    pub bytes: Option<usize>,
    /// When its first packet was sent, if that is known.
    #[cfg_attr(not(feature = "full"), expect(dead_code, reason = "only the gateway has a clock"))]
    pub(super) sent: Option<Micros>,
    #[cfg_attr(not(feature = "full"), expect(dead_code, reason = "only the gateway has several"))]
    pub(super) model: Model,
}

impl Receiver {
    /// A receiver that has seen no packets.
    pub fn new(model: Arc<Model>) -> Self {
        Self::resume(vec![model], State::default(), Memory::default())
    }

    /// A receiver for a camera that may use any of these models.
    pub(super) fn resume(models: Vec<Arc<Model>>, state: State, memory: Memory) -> Self {
        let (missing, max_pixels) = (Missing::Mark, 1600 * 1200);
        Self { missing, max_pixels, models, state, memory, has_new_memory: false, answer: None }
    }

    /// Takes one packet, and returns the picture that it completes, if any. When too many pictures
    /// wait, it also returns what there is of the oldest.
    ///
    /// Packets may come in any order, and more than once. But a picture whose packets all come
    /// again is returned again, since an unchanged scene can give the same bytes. A picture whose
    /// remembered pictures are missing is refused, and is returned later if they come after all.
    pub fn push(&mut self, packet: &[u8]) -> Result<Vec<Delivery>> {
        let mut own = self.sort(|sorter, with| sorter.push(with, &[packet], Times::default()));
        own.extend(self.make_room().into_iter().filter(Result::is_ok));
        pictures_or_refusal(own)
    }

    /// As [`Self::push`], for a whole stream of any length that came over a link with no packets.
    pub fn push_stream(&mut self, stream: &[u8]) -> Result<Vec<Delivery>> {
        pictures_or_refusal(self.sort(|sorter, Readers { models, max_pixels, .. }| {
            let (model, first) = (models[0], sorter.stamp(Times::default()));
            let picture = Received::of_stream(model, stream.into(), max_pixels);
            vec![Sorted { model, first, packets: 1, picture }]
        }))
    }

    /// Stops waiting, and returns what there is of each incomplete picture. Call it when the camera
    /// has been silent for a while. Packets that make no picture at all are passed over.
    pub fn flush(&mut self) -> Vec<Delivery> {
        let outcomes = self.sort(|sorter, readers| sorter.flush(readers));
        outcomes.into_iter().chain(self.make_room()).flatten().collect()
    }

    /// The downlink for a camera with memory, if the pictures since the last call have asked for
    /// one. Send it only once the [`Self::state`] is safely stored.
    pub fn take_answer(&mut self) -> Option<Vec<u8>> {
        self.answer.take()
    }

    /// All that the receiver knows, for [`Self::restore`]. Its two settings are not included.
    pub fn state(&self) -> Vec<u8> {
        let mut state =
            postcard::to_extend(&self.state, vec![STATE_VERSION]).expect("a vector has room");
        state.extend(self.memory.save());
        state.extend(stream::checksum(self.models[0].fingerprint(), &state));
        state
    }

    /// The receiver that gave this [`Self::state`], which must have had the same model.
    pub fn restore(model: Arc<Model>, state: &[u8]) -> Result<Self> {
        let read = || {
            let (content, &check) = state.split_last_chunk()?;
            let is_sound = stream::checksum(model.fingerprint(), content) == check;
            let content = content.strip_prefix(&[STATE_VERSION]).filter(|_| is_sound)?;
            postcard::take_from_bytes(content).ok()
        };
        let (state, memory) = read().ok_or(Error::DamagedState)?;
        Ok(Self::resume(vec![model], state, Memory::load(memory)?))
    }

    /// Keeps the state within its bounds, and returns the pictures that this gives up on.
    pub(super) fn make_room(&mut self) -> Vec<Result<Delivery>> {
        self.sort(|sorter, readers| sorter.make_room(readers))
    }

    /// Has the sorter do some `work`, and decodes the pictures that come of it.
    pub(super) fn sort(
        &mut self,
        work: impl for<'m> FnOnce(&mut Sorter, Readers<'_, 'm>) -> Vec<Sorted<'m>>,
    ) -> Vec<Result<Delivery>> {
        let Self { missing, max_pixels, state, memory, .. } = self;
        let models: Vec<_> = self.models.iter().map(Arc::as_ref).collect();
        let readers = Readers { models: &models, memory, max_pixels: *max_pixels };
        let mut outcomes = Vec::new();
        for Sorted { model, first, picture, .. } in work(&mut state.sorter, readers) {
            let reception = match picture {
                Ok(received) => memory.receive(model, received, first.number, *missing),
                Err(error) => {
                    outcomes.push(Err(error));
                    continue;
                }
            };
            if matches!(reception.picture, Err(Error::Kernel(tpca::Error::MemoryMissing))) {
                state.kept.push(first);
            }
            outcomes.push(
                reception.picture.map(|picture| Delivery::new(picture, model, first.times.sent)),
            );
            let released = reception.released.into_iter();
            outcomes.extend(released.map(|picture| {
                let sent = state.release(picture.id);
                Ok(Delivery::new(picture, model, sent))
            }));
            reception.dropped.into_iter().for_each(|id| _ = state.release(id));
            self.answer = reception.answer.or(self.answer.take());
            self.has_new_memory |= reception.changed;
        }
        outcomes
    }
}

impl State {
    /// Notes that the memory no longer keeps a picture, and returns when that was sent.
    fn release(&mut self, number: u64) -> Option<Micros> {
        self.kept.extract_if(.., |stamp| stamp.number == number).next()?.times.sent
    }
}

impl Delivery {
    fn new(
        Delivered { id, received, decoded }: Delivered,
        model: &Model,
        sent: Option<Micros>,
    ) -> Self {
        let (arrival, bytes) = (received.arrival(&decoded), received.stream().map(<[u8]>::len));
        Self { picture: decoded.picture, arrival, number: id, bytes, sent, model: model.clone() }
    }
}

/// The pictures among some outcomes or, if there are none, the first refusal.
fn pictures_or_refusal(outcomes: Vec<Result<Delivery>>) -> Result<Vec<Delivery>> {
    if outcomes.iter().any(Result::is_ok) {
        Ok(outcomes.into_iter().flatten().collect())
    } else {
        outcomes.into_iter().collect()
    }
}
