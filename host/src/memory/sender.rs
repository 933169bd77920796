//! A camera with a memory, run on the PC.

use tpca::Size;
use tpca::memory::{Camera, Heard, Link, Options, Storage};

use crate::model::Recalled;
use crate::packets::{self, Sent};
use crate::{Model, Picture, Rate, Result, Trial};

/// The kernel's [`Camera`], with its storage in RAM. It sends the bytes that a device would.
#[derive(Clone, Debug)]
pub struct Sender {
    model: Model,
    pictures: usize,
    link: Link,
    /// The size of the first picture, which the rest have to share.
    size: Option<Size>,
    storage: Vec<u8>,
    last_model: Model,
}

impl Sender {
    /// A camera that keeps so many `pictures`, and has none yet.
    pub fn new(model: &Model, pictures: usize, link: Link) -> Self {
        let (model, last_model) = (model.clone(), model.clone());
        Self { model, pictures, link, size: None, storage: Vec::new(), last_model }
    }

    /// As [`Model::trial`], for the camera's next picture. `now` is its clock, in seconds.
    pub fn trial(&mut self, picture: &Picture, rate: Rate, now: u32) -> Result<Trial> {
        self.take(picture, now, |model| model.trial(picture, rate))
    }

    /// As [`packets::send`], for the camera's next picture.
    pub fn send(
        &mut self,
        picture: &Picture,
        rate: Rate,
        options: packets::Options,
        now: u32,
    ) -> Result<Sent> {
        // A picture that cannot go into packets must not be offered, so they are tried first.
        let send = |model: &Model| Ok(packets::send(model, picture, rate, options)?.trial);
        let trial = self.take(picture, now, send)?;
        Ok(Sent { packets: packets::split(&self.last_model, &trial.stream, options)?, trial })
    }

    /// Acts on a downlink. See [`Camera::answer`].
    pub fn answer(&mut self, downlink: &[u8]) -> Result<Heard> {
        let Some(size) = self.size else { return Ok(Heard::Nothing) };
        self.wake(size, |mut camera| Ok(camera.answer(downlink)?))
    }

    /// Takes the picture on offer to have arrived. See [`Camera::delivered`].
    pub fn delivered(&mut self) -> Result<bool> {
        let Some(size) = self.size else { return Ok(false) };
        self.wake(size, |mut camera| Ok(camera.delivered()?))
    }

    /// The model with the memory in it that the latest picture was coded against.
    pub fn last_model(&self) -> &Model {
        &self.last_model
    }

    /// Wakes the camera, whose whole state is in its storage.
    fn wake<T>(&mut self, size: Size, work: impl FnOnce(Camera<'_>) -> Result<T>) -> Result<T> {
        let options = Options { size, pictures: self.pictures, link: self.link };
        options.check()?;
        self.storage.resize(options.storage_bytes(1), 0);
        work(Camera::new(&self.model.codec()?, options, Storage::ram(&mut self.storage))?)
    }

    fn take(
        &mut self,
        picture: &Picture,
        now: u32,
        encode: impl FnOnce(&Model) -> Result<Trial>,
    ) -> Result<Trial> {
        let actual = self.model.coded_size_for(self.model.size_for(picture.frame())?);
        // As with a trained model, a picture in the other kind of colour is converted.
        let size = self.size.unwrap_or(actual);
        if (actual.width, actual.height) != (size.width, size.height) {
            return Err(tpca::Error::MemorySize { actual, expected: size }.into());
        }
        let model = self.model.clone();
        let (model, trial) = self.wake(size, |mut camera| {
            let model = model.remembering(Recalled::copy(&camera.recall(now)))?;
            let mut trial = encode(&model)?;
            camera.offer(&mut trial.stream, now, &mut vec![0; model.scratch_bytes(size)])?;
            Ok((model, trial))
        })?;
        (self.size, self.last_model) = (Some(size), model);
        Ok(trial)
    }
}
