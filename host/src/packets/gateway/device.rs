//! One device's turn in a transaction: its state is read, its uplinks are taken, and it is saved.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Error, Result, anyhow};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use redb::ReadableTable;
use serde::{Deserialize, Serialize};

use super::album::{self, Place};
use super::fleet::Tally;
use super::frames::Frames;
use super::models::{ModelId, Models};
use super::store::Tables;
use super::uplink::{Route, Uplink};
use super::{Answer, Event, Options, Record};
use crate::memory::Memory;
use crate::packets::receiver::State;
use crate::packets::sorter::{Micros, Times};
use crate::packets::{Delivery, Receiver};

/// How many of a device's partial pictures can still be replaced by a better one.
const MAX_PARTIAL: usize = 16;

/// All that is stored of a device, but for its remembered pictures.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Device {
    pub tally: Tally,
    pub frames: Frames,
    /// Newest first.
    models: Vec<ModelId>,
    /// The other name that its model's file may have.
    alias: Option<String>,
    /// The way that its last packet came, and an answer that has not been sent back yet.
    route: Option<Route>,
    answer: Option<Vec<u8>>,
    /// The number of each picture that was written in part, and the time in its file's name.
    partial: Vec<(u64, Micros)>,
    /// When the last gateway that took a packet of its had started.
    run: Micros,
    receiver: State,
}

/// What is to be done for one device.
#[derive(Default)]
pub(super) struct Work {
    /// Each uplink, with when it arrived.
    pub uplinks: Vec<(Uplink, Micros)>,
    pub give_up: GiveUp,
}

/// Which of the waiting pictures are written as they are.
#[derive(Clone, Copy, Default)]
pub(super) enum GiveUp {
    #[default]
    None,
    /// Those that have had nothing new since this time.
    Since(Micros),
    All,
}

/// What the devices' turns share, and what comes of them.
pub(super) struct Turns<'a, 't> {
    pub options: Options,
    /// When the gateway started.
    pub run: Micros,
    pub output: &'a Path,
    pub models: &'a mut Models,
    pub tables: &'a mut Tables<'t>,
    pub events: Vec<Event>,
    /// The pictures that were put in the outbox.
    pub posted: BTreeSet<Place>,
}

impl Turns<'_, '_> {
    /// Does one device's work. Only a failure of the store is an error.
    pub fn take(&mut self, name: &str, work: Work) -> Result<()> {
        let stored = self.tables.devices.get(name)?.map(|it| postcard::from_bytes(it.value()));
        let mut device: Device = self.or_afresh(name, stored);
        if let Some(since) = device.receiver.sorter.waiting_since() {
            self.tables.waiting.remove((since, name))?;
        }
        let mut uplinks = work.uplinks;
        uplinks.retain(|(uplink, _)| device.admits(uplink, self.options.port));
        if !uplinks.is_empty() || !matches!(work.give_up, GiveUp::None) {
            self.receive(name, &mut device, &uplinks, work.give_up)?;
        }
        if let Some(since) = device.receiver.sorter.waiting_since() {
            self.tables.waiting.insert((since, name), ())?;
        }
        self.tables.devices.insert(name, &postcard::to_allocvec(&device)?[..])?;
        Ok(())
    }

    fn receive(
        &mut self,
        name: &str,
        device: &mut Device,
        uplinks: &[(Uplink, Micros)],
        give_up: GiveUp,
    ) -> Result<()> {
        let names: Vec<_> = [name].into_iter().chain(device.alias.as_deref()).collect();
        let warn = &mut |why: Error| self.events.push(Event::Refused(why.context(name.to_owned())));
        let models = self.models.of_device(&names, &mut device.models, self.tables, warn)?;
        // Lines have no times, so the same lines in a later run are taken for a later picture.
        if std::mem::replace(&mut device.run, self.run) != self.run
            && uplinks.iter().all(|(uplink, _)| uplink.network.is_none())
            && device.receiver.sorter.waiting_since().is_none()
        {
            device.receiver.sorter.pause();
        }
        let memory = self.tables.memories.get(name)?.map(|it| Memory::load(it.value()));
        let memory = self.or_afresh(name, memory);
        let mut receiver = Receiver::resume(models, std::mem::take(&mut device.receiver), memory);
        (receiver.missing, receiver.max_pixels) = (self.options.missing, self.options.max_pixels);

        for &(ref uplink, arrived) in uplinks {
            let heard = uplink.network.as_ref().and_then(|network| network.time);
            let times = Times { sent: Some(heard.unwrap_or(arrived)), arrived };
            let outcomes =
                receiver.sort(|sorter, with| sorter.push(with, &uplink.spellings, times));
            self.file(name, device, outcomes)?;
            self.file(name, device, receiver.make_room())?;
        }
        let outcomes = receiver.sort(|sorter, with| match give_up {
            GiveUp::None => Vec::new(),
            GiveUp::Since(time) => sorter.expire(with, time),
            GiveUp::All => sorter.flush(with),
        });
        self.file(name, device, outcomes)?;
        self.file(name, device, receiver.make_room())?;
        if receiver.has_new_memory {
            self.tables.memories.insert(name, &receiver.memory.save()[..])?;
        }
        // The camera acts only on the answer to its latest offer, so earlier ones are not sent.
        // Another kind of device could take a downlink for a command, so it waits for some proof.
        device.answer = receiver.take_answer().or(device.answer.take());
        if let Some(answer) = device.answer.take_if(|_| receiver.memory.is_vouched_for()) {
            let (downlink, route) = (BASE64_STANDARD.encode(answer), device.route.as_ref());
            let topic = route.map(|route| route.topic.clone());
            let message = route.map(|route| route.downlink(name, &downlink));
            self.events.push(Event::Answer(Answer {
                device: name.into(),
                downlink,
                topic,
                message,
            }));
        }
        device.receiver = receiver.state;
        Ok(())
    }

    /// Puts each picture in the outbox, and reports each refusal.
    fn file(
        &mut self,
        name: &str,
        device: &mut Device,
        outcomes: Vec<crate::Result<Delivery>>,
    ) -> Result<()> {
        for outcome in outcomes {
            match outcome {
                Ok(delivery) => self.post(name, device, &delivery)?,
                Err(error) => {
                    device.tally.note_refusal();
                    self.refuse(name, error.into());
                }
            }
        }
        Ok(())
    }

    fn post(&mut self, name: &str, device: &mut Device, delivery: &Delivery) -> Result<()> {
        let &Delivery { arrival, number, bytes, sent, .. } = delivery;
        let earlier = device.partial.extract_if(.., |&mut (its, _)| its == number).next();
        let time = match earlier {
            Some((_, time)) => time,
            None => album::free_time(self.output, self.tables, name, sent.unwrap_or(0))?,
        };
        if !arrival.whole {
            device.partial.push((number, time));
            device.partial.drain(..device.partial.len().saturating_sub(MAX_PARTIAL));
        }
        let record = Record {
            device: name.into(),
            picture: String::new(),
            time: time / 1_000_000,
            bytes,
            replaces: earlier.is_some(),
            arrival,
        };
        device.tally.note_picture(time, &record);
        album::post(self.tables, time, &record, delivery)?;
        self.posted.insert((time, name.into()));
        Ok(())
    }

    /// What was stored for a device, unless there was nothing or it is damaged.
    fn or_afresh<T: Default, E>(&mut self, name: &str, stored: Option<Result<T, E>>) -> T {
        if let Some(Err(_)) = stored {
            self.refuse(name, anyhow!("its state in the store is damaged, so it starts afresh"));
        }
        stored.and_then(Result::ok).unwrap_or_default()
    }

    fn refuse(&mut self, name: &str, why: Error) {
        self.events.push(Event::Refused(why.context(name.to_owned())));
    }
}

impl Device {
    /// Counts an uplink, and returns whether it is a packet that has not been taken yet.
    fn admits(&mut self, uplink: &Uplink, port: Option<u8>) -> bool {
        let payload = uplink.spellings.first();
        if let Some(network) = &uplink.network {
            if !self.frames.note(network, payload.map_or(&[], Vec::as_slice)) {
                return false;
            }
            self.alias.clone_from(&uplink.alias);
            if payload.is_some() && port.is_some_and(|port| port != network.route.port) {
                self.tally.note_ignored();
                return false;
            }
        }
        let Some(payload) = payload else { return false };
        self.tally.note_packet(payload.len());
        self.route = uplink.network.as_ref().map(|network| network.route.clone());
        true
    }
}
