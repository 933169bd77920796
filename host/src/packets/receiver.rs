//! One camera's receiver, for a program that has its own clock and storage.

use std::collections::VecDeque;
use std::sync::Arc;

use tpca::packet::receiving::Tag;
use tpca::stream;

use super::assembly::{Assembly, Key, Packet};
use super::{Arrival, Missing, Received};
use crate::{Error, Model, Picture, Result};

/// The most pictures that wait for more packets, and the most memory that their blocks take.
const MAX_WAITING: usize = 64;
const MAX_WAITING_BYTES: usize = 16 << 20;
/// The number of finished pictures whose late packets are still known as such.
const MAX_FINISHED: usize = 8;

/// A state is this version, then records, then a stream's checksum, which ties it to the model. A
/// record is its kind, its length in two bytes with the low one first, and that many bytes.
const STATE_VERSION: u8 = 1;
const FINISHED_TAG: u8 = 0;
const WAITING_PACKET: u8 = 1;

/// Takes one camera's packets as they come, and gives back each picture as soon as it is whole.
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
    model: Arc<Model>,
    /// In the order of their first packets.
    waiting: Vec<Waiting>,
    finished: VecDeque<Tag>,
}

#[derive(Debug)]
struct Waiting {
    assembly: Assembly,
    /// The packets that it was made from, for [`Receiver::state`].
    packets: Vec<Vec<u8>>,
}

/// A picture that a [`Receiver`] has finished with.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Delivery {
    /// The decoded picture.
    pub picture: Picture,
    /// How it came, and how much of it is missing.
    pub arrival: Arrival,
}

impl Receiver {
    /// A receiver that has seen no packets.
    pub fn new(model: Arc<Model>) -> Self {
        let (waiting, finished) = Default::default();
        Self { missing: Missing::Mark, max_pixels: 1600 * 1200, model, waiting, finished }
    }

    /// Takes one packet, and returns the picture that it completes, if any. When too many pictures
    /// wait, it also returns what there is of the oldest.
    ///
    /// Packets may come in any order, and more than once. A picture of a single packet is returned
    /// each time that it comes, since an unchanged scene gives the same bytes again.
    pub fn push(&mut self, packet: &[u8]) -> Result<Vec<Delivery>> {
        let received = match self.open(packet)? {
            Packet::Stream(stream) => {
                Received::of_stream(&self.model, stream.to_vec(), self.max_pixels)?
            }
            Packet::Part(tag, ..) if self.finished.contains(&tag) => return Ok(Vec::new()),
            Packet::Part(..) => {
                let place = self.add(packet)?;
                if !self.waiting[place].assembly.is_complete() {
                    return Ok(self.make_room());
                }
                self.finish(place)?
            }
        };
        Ok(vec![self.deliver(&received)?])
    }

    /// Stops waiting, and returns what there is of each incomplete picture. Call it when the camera
    /// has been silent for a while. Packets that make no picture at all are dropped.
    pub fn flush(&mut self) -> Vec<Delivery> {
        (0..self.waiting.len()).filter_map(|_| self.give_up(0)).collect()
    }

    /// All that the receiver knows, for [`Self::restore`]. Its two settings are not included.
    pub fn state(&self) -> Vec<u8> {
        let tags = self.finished.iter().map(|tag| (FINISHED_TAG, &tag.0[..]));
        let packets = self.waiting.iter().flat_map(|waiting| &waiting.packets);
        let mut state = vec![STATE_VERSION];
        for (kind, bytes) in tags.chain(packets.map(|packet| (WAITING_PACKET, &packet[..]))) {
            state.push(kind);
            state.extend((bytes.len() as u16).to_le_bytes());
            state.extend(bytes);
        }
        state.extend(stream::checksum(self.model.fingerprint(), &state));
        state
    }

    /// The receiver that gave this [`Self::state`], which must have had the same model.
    pub fn restore(model: Arc<Model>, state: &[u8]) -> Result<Self> {
        let mut receiver = Self::new(model);
        receiver.read_state(state).ok_or(Error::DamagedState)?;
        Ok(receiver)
    }

    fn read_state(&mut self, state: &[u8]) -> Option<()> {
        let (content, &check) = state.split_last_chunk()?;
        let sound = stream::checksum(self.model.fingerprint(), content) == check;
        let mut records = content.strip_prefix(&[STATE_VERSION]).filter(|_| sound)?;
        while !records.is_empty() {
            let (&[kind, low, high], rest) = records.split_first_chunk()?;
            let (bytes, rest) = rest.split_at_checked(u16::from_le_bytes([low, high]).into())?;
            match kind {
                FINISHED_TAG => self.note_finished(Tag(bytes.try_into().ok()?)),
                WAITING_PACKET => _ = self.add(bytes).ok()?,
                _ => return None,
            }
            records = (self.waiting.len() <= MAX_WAITING).then_some(rest)?;
        }
        Some(())
    }

    fn open<'a>(&self, packet: &'a [u8]) -> Result<Packet<'a>> {
        Ok(Key::of(&self.model).open(packet).ok_or(tpca::Error::DamagedPacket)?)
    }

    /// Adds part of a picture to the others of its tag, and returns their place in `waiting`.
    fn add(&mut self, packet: &[u8]) -> Result<usize> {
        let Packet::Part(tag, address, bytes) = self.open(packet)? else {
            return Err(tpca::Error::DamagedPacket.into());
        };
        let known = self.waiting.iter().position(|waiting| waiting.assembly.tag == tag);
        let place = known.unwrap_or_else(|| {
            self.waiting.push(Waiting { assembly: Assembly::new(tag), packets: Vec::new() });
            self.waiting.len() - 1
        });
        let Waiting { assembly, packets } = &mut self.waiting[place];
        // The first packet that contradicts the others is kept too, so that a restored receiver
        // refuses the same pictures.
        let was_mixed = assembly.mixed;
        if assembly.add(address, bytes) || assembly.mixed != was_mixed {
            packets.push(packet.to_vec());
        }
        Ok(place)
    }

    fn make_room(&mut self) -> Vec<Delivery> {
        let mut deliveries = Vec::new();
        let bytes = |waiting: &Waiting| waiting.assembly.footprint();
        while self.waiting.len() > MAX_WAITING
            || self.waiting.iter().map(bytes).sum::<usize>() > MAX_WAITING_BYTES
        {
            // A packet on its own is most likely noise, unless it has only just come.
            let older = &self.waiting[..self.waiting.len() - 1];
            let single = older.iter().position(|waiting| waiting.assembly.packets <= 1);
            deliveries.extend(self.give_up(single.unwrap_or(0)));
        }
        deliveries
    }

    fn give_up(&mut self, place: usize) -> Option<Delivery> {
        self.finish(place).and_then(|received| self.deliver(&received)).ok()
    }

    fn finish(&mut self, place: usize) -> Result<Received> {
        let assembly = self.waiting.remove(place).assembly;
        let received = assembly.finish(&self.model, self.max_pixels)?;
        if received.is_whole() {
            self.note_finished(assembly.tag);
        }
        Ok(received)
    }

    fn note_finished(&mut self, tag: Tag) {
        self.finished.push_back(tag);
        if self.finished.len() > MAX_FINISHED {
            self.finished.pop_front();
        }
    }

    fn deliver(&self, received: &Received) -> Result<Delivery> {
        let decoded = received.decode(&self.model, self.missing)?;
        Ok(Delivery { arrival: received.arrival(&decoded), picture: decoded.picture })
    }
}
