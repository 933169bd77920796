//! A receiver's memory as bytes.
//!
//! ```text
//! version:u8  index, in postcard's format  each distinct picture's planes  CRC-32
//! ```

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tpca::codec::Remembered;
use tpca::memory::MAX_PICTURES;
use tpca::memory::protocol::{Hash, LAST_NAME};
use tpca::stream::{parse_size, size_bytes};

use super::receive::{MAX_STATES, MAX_WAITING, Memory, Waiting};
use super::state::{Key, State};
use crate::packets::{Gap, Received};
use crate::{Error, Result};

const VERSION: u8 = 1;

#[derive(Serialize, Deserialize)]
struct Index {
    /// The bytes of each picture that follows the index.
    pictures: Vec<usize>,
    states: Vec<SavedState>,
    waiting: Vec<SavedPicture>,
}

#[derive(Serialize, Deserialize)]
struct SavedState {
    fingerprint: u32,
    name: u8,
    hash: u64,
    size: [u8; 4],
    capacity: u8,
    answers: bool,
    /// Places in [`Index::pictures`].
    pictures: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
struct SavedPicture {
    id: u64,
    offers: u8,
    size: Option<[u8; 4]>,
    packets: usize,
    repaired: bool,
    counter: Option<u8>,
    stream: Vec<u8>,
    gaps: Vec<Gap>,
}

impl Memory {
    /// The whole memory, for [`Self::load`]. With no losses it is the size of three decoded
    /// pictures more than the camera keeps.
    pub fn save(&self) -> Vec<u8> {
        let mut pictures: Vec<&Arc<[u8]>> = Vec::new();
        let mut place = |picture| {
            pictures.iter().position(|known| Arc::ptr_eq(known, picture)).unwrap_or_else(|| {
                pictures.push(picture);
                pictures.len() - 1
            })
        };
        let states = self.states.iter().map(|state| SavedState {
            fingerprint: state.fingerprint,
            name: state.name,
            hash: state.hash.0,
            size: size_bytes(state.size),
            capacity: state.capacity,
            answers: state.answers,
            pictures: state.pictures.iter().map(&mut place).collect(),
        });
        let index = Index {
            states: states.collect(),
            pictures: pictures.iter().map(|picture| picture.len()).collect(),
            waiting: self.waiting.iter().map(SavedPicture::of).collect(),
        };
        let mut bytes = postcard::to_extend(&index, vec![VERSION]).expect("a Vec takes any bytes");
        pictures.iter().for_each(|picture| bytes.extend_from_slice(picture));
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// The memory that [`Self::save`] gave these bytes for. If they are refused, go on with an empty
    /// memory, and the camera will start afresh.
    pub fn load(bytes: &[u8]) -> Result<Self> {
        Self::read(bytes).ok_or(Error::DamagedState)
    }

    fn read(bytes: &[u8]) -> Option<Self> {
        let (content, &check) = bytes.split_last_chunk()?;
        let is_sound = crc32fast::hash(content) == u32::from_le_bytes(check);
        let content = content.strip_prefix(&[VERSION]).filter(|_| is_sound)?;
        let (index, mut rest): (Index, _) = postcard::take_from_bytes(content).ok()?;
        if index.states.len() > MAX_STATES || index.waiting.len() > MAX_WAITING {
            return None;
        }
        let pictures = index.pictures.iter().map(|&len| rest.split_off(..len).map(Arc::from));
        let pictures: Vec<_> = pictures.collect::<Option<_>>()?;
        let states = index.states.into_iter().map(|state| state.restore(&pictures));
        let waiting = index.waiting.into_iter().map(SavedPicture::restore);
        Some(Self {
            states: states.collect::<Option<_>>()?,
            waiting: waiting.collect::<Option<_>>()?,
        })
    }
}

impl SavedState {
    fn restore(self, all: &[Arc<[u8]>]) -> Option<State> {
        let Self { fingerprint, name, capacity, answers, .. } = self;
        let size = parse_size(self.size)?;
        let picture = |&place: &usize| {
            all.get(place).filter(|bytes| bytes.len() == Remembered::picture_bytes(size)).cloned()
        };
        let pictures: Vec<_> = self.pictures.iter().map(picture).collect::<Option<_>>()?;
        let is_sound = (1..=LAST_NAME).contains(&name)
            && (pictures.len().max(1)..=MAX_PICTURES).contains(&capacity.into());
        let hash = Hash(self.hash);
        is_sound.then_some(State { fingerprint, name, hash, size, capacity, answers, pictures })
    }
}

impl SavedPicture {
    fn of(Waiting { id, received, offers, .. }: &Waiting) -> Self {
        let Received { size, packets, repaired, counter, stream, gaps } = received.clone();
        let size = (size != Received::UNKNOWN_SIZE).then(|| size_bytes(size));
        Self { id: *id, offers: *offers, size, packets, repaired, counter, stream, gaps }
    }

    fn restore(self) -> Option<Waiting> {
        let Self { id, offers, size, packets, repaired, counter, stream, gaps } = self;
        let size = size.map_or(Some(Received::UNKNOWN_SIZE), parse_size)?;
        let received = Received { size, packets, repaired, counter, stream, gaps };
        let key = Key::of(&received.stream).filter(|_| received.has_sound_gaps())?;
        Some(Waiting { id, key, received, offers: offers.min(u8::MAX - 1) })
    }
}
