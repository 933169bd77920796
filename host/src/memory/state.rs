//! One state of a camera's memory, as the receiver holds it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tpca::Size;
use tpca::codec::Remembered;
use tpca::memory::MAX_PICTURES;
use tpca::memory::protocol::Hash;
use tpca::stream::{self, Lead, Names};

use crate::model::Recalled;
use crate::{Model, Result};

/// All that a stream tells of the state that it uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Key {
    pub name: u8,
    /// What the stream's checksum starts from.
    pub seed: u16,
}

impl Key {
    /// The key of the state that `stream` uses, unless it uses none.
    pub fn of(stream: &[u8]) -> Option<Self> {
        let name = names(stream).filter(|names| names.used != 0)?.used;
        Some(Self { name, seed: stream::seed_of(stream)? })
    }
}

/// What a stream says of its camera's memory, if the camera has one.
pub(super) fn names(stream: &[u8]) -> Option<Names> {
    Lead::parse(stream).ok()?.0.names
}

#[derive(Clone, Debug)]
pub(super) struct State {
    /// The fingerprint of the model that decoded the pictures.
    pub fingerprint: u32,
    pub name: u8,
    pub hash: Hash,
    pub size: Size,
    pub capacity: u8,
    /// Whether the camera waits for answers.
    pub answers: bool,
    /// Newest first. There are none if two states had this key, so that neither may be used.
    pub pictures: Vec<Arc<[u8]>>,
}

impl State {
    /// The empty memory, as a stream that uses it describes it.
    pub fn empty(model: &Model, size: Size, names: Names) -> Result<Self> {
        let Names { capacity, answers, .. } = names;
        if !(1..=MAX_PICTURES).contains(&capacity.into()) {
            return Err(tpca::Error::MemoryPictures(capacity.into()).into());
        }
        let (fingerprint, pictures) = (model.fingerprint(), Vec::new());
        let hash = Hash::of_model(fingerprint);
        Ok(Self { fingerprint, name: 0, hash, size, capacity, answers, pictures })
    }

    pub fn key(&self) -> Key {
        Key { name: self.name, seed: stream::fold(self.fingerprint) ^ self.check() }
    }

    fn check(&self) -> u16 {
        if self.name == 0 { 0 } else { self.hash.check() }
    }

    /// The model that decodes the streams that use this state.
    pub fn model(&self, model: &Model) -> Result<Model> {
        let Self { name, size, capacity, answers, .. } = *self;
        let names = Names { used: name, offered: name, capacity, answers };
        model.remembering(Recalled {
            pictures: self.pictures.clone(),
            size,
            names,
            check: self.check(),
        })
    }

    /// The state that `stream` offers under this `name`. `model` is from [`Self::model`].
    pub fn then(&self, model: &Model, stream: &[u8], name: u8) -> Result<Self> {
        let mut planes = Vec::with_capacity(Remembered::picture_bytes(self.size));
        let (codec, scratch) = (model.codec()?, &mut vec![0; model.scratch_bytes(self.size)]);
        codec.decode_planes(stream, scratch, &mut |plane| planes.extend(plane))?;
        let older = self.pictures.iter().cloned();
        let pictures = [planes.into()].into_iter().chain(older).take(self.capacity.into());
        Ok(Self { name, hash: self.hash.then(stream), pictures: pictures.collect(), ..*self })
    }
}
