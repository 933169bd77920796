//! Receiving pictures from many cameras, for years.
//!
//! A [`Gateway`] takes lines of `DEVICE PAYLOAD`, or the events of ChirpStack 4 and The Things
//! Stack, from a reader or from an MQTT [`Broker`]. It writes a picture as soon as it is whole, or
//! with its missing parts marked once nothing new has come of it for a while. All its state is in a
//! store in the output folder, so it may be stopped or killed at any moment.

mod album;
mod broker;
mod device;
mod feed;
mod fleet;
mod frames;
mod models;
mod mqtt;
mod store;
mod uplink;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::{Context, Error, Result};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use redb::ReadableTable;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::input::quoted;
use super::sorter::Micros;
use super::{Arrival, Missing};
use album::Place;
pub use broker::Broker;
use device::{GiveUp, Turns, Work};
pub use fleet::{Status, fleet};
use models::Models;
use store::Store;
pub use uplink::Message;

/// How long a picture that could not be written waits for the next try.
const RETRY: Micros = 10_000_000;
/// How many files are written at once. Each mostly waits for the disk, which serves them together.
const WRITERS: usize = 16;

/// How a gateway behaves.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// How long a picture waits for its next packet before it is written in part.
    pub timeout: Duration,
    /// What to show for what did not arrive.
    pub missing: Missing,
    /// The largest picture that a packet may claim to be of. A trained model fixes its own size.
    pub max_pixels: usize,
    /// The LoRaWAN port that pictures come on. Without it, every port is taken for theirs.
    pub port: Option<u8>,
}

impl Default for Options {
    /// Half an hour outlasts five lost packets in a row at LoRaWAN's slowest rate. 1600×1200 is the
    /// largest frame of the usual sensors.
    fn default() -> Self {
        let timeout = Duration::from_secs(1800);
        Self { timeout, missing: Missing::Mark, max_pixels: 1600 * 1200, port: None }
    }
}

/// Something that a gateway has to tell.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event {
    /// A picture was written.
    Picture(Record),
    /// A camera with memory is to be sent a downlink.
    Answer(Answer),
    /// A message, some packets or a model's file were of no use.
    Refused(Error),
    /// A file, the store or the broker could not be used. The gateway will try again.
    Failed(Error),
    /// The broker has accepted the gateway's subscription.
    Connected,
}

/// A picture that was written.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Record {
    /// Which device sent it.
    pub device: String,
    /// Where it is.
    pub picture: String,
    /// When its first packet was sent, in seconds since 1970. That is by the network server's
    /// clock, or failing that by the gateway's.
    pub time: u64,
    /// The size of its stream, if it is whole.
    pub bytes: Option<usize>,
    /// Whether it takes the place of the same picture with more missing.
    pub replaces: bool,
    /// How it came.
    #[serde(flatten)]
    pub arrival: Arrival,
}

/// A downlink for a camera with memory. What it confirms is in the store already.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// Which device it is for.
    pub device: String,
    /// The payload, in base64.
    pub downlink: String,
    /// The MQTT topic on which the device's network server takes it, if the uplink named a server.
    pub topic: Option<String>,
    /// The message to publish there.
    pub message: Option<Value>,
}

/// Puts together the pictures of many devices, and writes them to a folder for each.
pub struct Gateway {
    options: Options,
    output: PathBuf,
    models: Models,
    store: Store,
    writers: ThreadPool,
    stop: Arc<AtomicBool>,
    /// How many messages have been taken, and the time that the last was given.
    messages: u64,
    clock: Micros,
    /// When the first call was made. What came while the gateway was down has a timeout to arrive.
    started: Option<Micros>,
    /// When the picture that has waited longest last had something new.
    waiting_since: Option<Micros>,
    /// The pictures in the outbox that have been written, and those to be tried again at `retry`.
    written: Vec<Place>,
    unwritten: BTreeSet<Place>,
    retry: Micros,
}

impl Gateway {
    /// Opens the store in `output`, or makes one.
    ///
    /// A device's model is `DEVICE.tpcm` in the folder `models`, in either case, or failing that
    /// `default.tpcm`. The device may also use its two models before that, and the built-in ones.
    pub fn new(models: &Path, output: &Path, options: Options) -> Result<Self> {
        let models = Models::new(models)?;
        fs::create_dir_all(output)
            .with_context(|| format!("cannot make the folder {}", output.display()))?;
        let mut store = Store::open(output)?;
        let (unwritten, waiting_since) =
            store.look(|tables| Ok((album::posted(tables)?, waiting_since(tables)?)))?;
        let (stop, messages, clock, started, written, retry) = Default::default();
        Ok(Self {
            options,
            output: output.into(),
            models,
            store,
            writers: ThreadPoolBuilder::new().num_threads(WRITERS).build()?,
            stop,
            messages,
            clock,
            started,
            waiting_since,
            written,
            unwritten,
            retry,
        })
    }

    /// Takes messages that came at `now`, and writes the pictures that they complete and those that
    /// have timed out. Call it with no messages at the [`Self::deadline`].
    ///
    /// Once it returns, the messages are stored and may be acknowledged. If it fails, none is, and
    /// the call can be made again. The next call, or [`Self::close`], notes that the returned
    /// pictures have been dealt with; until then a restart returns them again, under the same names.
    pub fn take(&mut self, messages: &[Message], now: SystemTime) -> Result<Vec<Event>> {
        let now = micros(now.duration_since(UNIX_EPOCH).unwrap_or_default());
        let (started, timeout) = (*self.started.get_or_insert(now), micros(self.options.timeout));
        let since = now.checked_sub(timeout).filter(|&since| since >= started.min(now));
        self.step(messages, now, since.map_or(GiveUp::None, GiveUp::Since))
    }

    /// When [`Self::take`] will next have something to do without a message.
    pub fn deadline(&self) -> Option<SystemTime> {
        let timeout = micros(self.options.timeout);
        let since = self.waiting_since.map(|since| since.max(self.started.unwrap_or(0)));
        let deadlines = [
            since.map(|since| since.saturating_add(timeout)),
            (!self.unwritten.is_empty()).then_some(self.retry),
            (!self.written.is_empty()).then_some(0),
        ];
        UNIX_EPOCH.checked_add(Duration::from_micros(deadlines.into_iter().flatten().min()?))
    }

    /// Writes what there is of the pictures that are still waiting. Late packets can complete them
    /// yet, also after a restart.
    pub fn flush(&mut self) -> Result<Vec<Event>> {
        self.step(&[], self.clock.max(self.retry), GiveUp::All)
    }

    /// Closes the store. The pictures that are waiting stay in it.
    pub fn close(mut self) -> Result<()> {
        self.store.change(|tables| forget(tables, &self.written))
    }

    /// Sorts messages by device, and gives each a time of its own, to keep the pictures in order.
    fn sort(&mut self, messages: &[Message], now: Micros) -> (BTreeMap<String, Work>, Vec<Event>) {
        let (mut work, mut events) = (BTreeMap::<_, Work>::new(), Vec::new());
        for (number, message) in (self.messages + 1..).zip(messages) {
            let is_close_behind = now <= self.clock && self.clock - now < 1_000_000;
            self.clock = if is_close_behind { self.clock.saturating_add(1) } else { now };
            match message.uplink() {
                Ok(Some(uplink)) => {
                    work.entry(uplink.device.clone())
                        .or_default()
                        .uplinks
                        .push((uplink, self.clock));
                }
                Ok(None) => {}
                Err(error) => events.push(Event::Refused(error.context(match &message.topic {
                    Some(topic) => format!("a message on {}", quoted(topic)),
                    None => format!("line {number}"),
                }))),
            }
        }
        (work, events)
    }

    fn step(&mut self, messages: &[Message], now: Micros, give_up: GiveUp) -> Result<Vec<Event>> {
        let ((mut work, mut events), run) = (self.sort(messages, now), self.started.unwrap_or(0));
        if !work.is_empty() {
            events.extend(self.models.refresh().err().map(Event::Refused));
        }
        let (mut events, mut posted, since) = self.store.change(|tables| {
            forget(tables, &self.written)?;
            let is_due = |since| match give_up {
                GiveUp::None => false,
                GiveUp::Since(time) => since <= time,
                GiveUp::All => true,
            };
            while let Some(since) = waiting_since(tables)?
                && is_due(since)
                && let Some((key, _)) = tables.waiting.pop_first()?
            {
                work.entry(key.value().1.into()).or_default().give_up = give_up;
            }
            let (options, output, models) = (self.options, &self.output, &mut self.models);
            let mut turns =
                Turns { options, run, output, models, tables, events, posted: BTreeSet::new() };
            work.into_iter().try_for_each(|(name, work)| turns.take(&name, work))?;
            Ok((turns.events, turns.posted, waiting_since(turns.tables)?))
        })?;
        self.written.clear();
        (self.messages, self.waiting_since) = (self.messages + messages.len() as u64, since);

        if now >= self.retry {
            posted.append(&mut self.unwritten);
            self.retry = now.saturating_add(RETRY);
        }
        self.write(posted, &mut events);
        Ok(events)
    }

    /// Writes pictures of the outbox to their files. Of several failures, it reports the first.
    fn write(&mut self, places: BTreeSet<Place>, events: &mut Vec<Event>) {
        if places.is_empty() {
            return;
        }
        let outcomes = self.store.look(|tables| {
            let write = |place| album::write(&self.output, tables, place);
            self.writers.install(|| places.par_iter().map(write).collect())
        });
        let mut outcomes = outcomes.unwrap_or_else(|error| vec![Event::Failed(error)]).into_iter();
        let mut failure = None;
        for place in places {
            if let Some(event) = outcomes.next() {
                if let Event::Picture(_) = event {
                    events.push(event);
                    self.unwritten.remove(&place);
                    self.written.push(place);
                    continue;
                }
                failure.get_or_insert(event);
            }
            self.unwritten.insert(place);
        }
        events.extend(failure);
    }
}

fn micros(duration: Duration) -> Micros {
    duration.as_micros().try_into().unwrap_or(Micros::MAX)
}

fn waiting_since(tables: &store::Tables<'_>) -> Result<Option<Micros>> {
    Ok(tables.waiting.first()?.map(|(key, _)| key.value().0))
}

/// Takes pictures out of the outbox.
fn forget(tables: &mut store::Tables<'_>, places: &[Place]) -> Result<()> {
    for (time, device) in places {
        tables.outbox.remove((*time, device.as_str()))?;
    }
    Ok(())
}
