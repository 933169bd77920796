//! Receiving pictures from many cameras, for ever.
//!
//! A [`Gateway`] takes lines of `DEVICE PAYLOAD`. It writes a picture as soon as it is whole, or
//! with its missing parts marked once nothing new has come of it for a while.

mod album;
mod feed;
mod models;
mod pending;
mod recent;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Error, Result};
use serde::Serialize;
use tpca::packet::receiving::Role;

use super::assembly::{Assembly, Packet};
use super::input::{content, parse_payload, quoted};
use super::{Arrival, Missing, Received};
use crate::{Model, files};
use models::{DeviceName, Models};
use pending::{Pending, Waiting};
use recent::Recent;

/// How a gateway behaves.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// How long a picture waits for its next packet, and how long a repeat is known as one.
    pub timeout: Duration,
    /// What to show for what did not arrive.
    pub missing: Missing,
    /// The largest picture that a packet may claim to be of. A trained model fixes its own size.
    pub max_pixels: usize,
}

impl Default for Options {
    /// Ten minutes outlast LoRaWAN's duty cycle at its slowest rate. 1600×1200 is the largest frame
    /// of the usual sensors.
    fn default() -> Self {
        Self { timeout: Duration::from_secs(600), missing: Missing::Mark, max_pixels: 1600 * 1200 }
    }
}

/// Something that a gateway has to tell.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event {
    /// A picture was written.
    Picture(Record),
    /// A line or some packets were of no use.
    Refused(Error),
    /// A picture came, and could not be written.
    Failed(Error),
}

/// A picture that was written.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Record {
    /// Which device sent it.
    pub device: String,
    /// Where it is.
    pub picture: String,
    /// When it was written, in seconds since 1970.
    pub time: u64,
    /// How it came.
    #[serde(flatten)]
    pub arrival: Arrival,
}

/// Puts together the pictures of many devices, and writes them to a folder for each.
pub struct Gateway {
    options: Options,
    output: PathBuf,
    models: Models,
    pending: Pending,
    recent: Recent,
    lines: u64,
    events: Vec<Event>,
}

impl Gateway {
    /// A device's model is `DEVICE.tpcm` in the folder `models`, or the built-in one if there is a
    /// file `DEVICE.built-in`. Both are looked for at each packet.
    pub fn new(models: &Path, output: &Path, options: Options) -> Result<Self> {
        let models = Models::new(models)?;
        fs::create_dir_all(output)
            .with_context(|| format!("cannot make the folder {}", output.display()))?;
        let (pending, recent) = (Pending::default(), Recent::new(options.timeout));
        let output = output.into();
        Ok(Self { options, output, models, pending, recent, lines: 0, events: Vec::new() })
    }

    /// Takes one line of the feed, which came at `now`.
    pub fn line(&mut self, line: &str, now: Instant) -> Vec<Event> {
        self.events = self.expire(now);
        self.lines += 1;
        if let Some(Err(error)) = content(line).map(|line| self.take_line(line, now)) {
            self.events.push(Event::Refused(error.context(format!("line {}", self.lines))));
        }
        std::mem::take(&mut self.events)
    }

    /// When [`Self::expire`] will next have something to do.
    pub fn deadline(&self) -> Option<Instant> {
        self.pending.oldest()?.checked_add(self.options.timeout)
    }

    /// Writes the pictures that have timed out by `now`.
    pub fn expire(&mut self, now: Instant) -> Vec<Event> {
        while self.deadline().is_some_and(|deadline| deadline <= now)
            && let Some(waiting) = self.pending.take_oldest()
        {
            self.finish(&waiting, now);
        }
        std::mem::take(&mut self.events)
    }

    /// Writes the pictures that are still waiting.
    pub fn close(mut self) -> Vec<Event> {
        while let Some(waiting) = self.pending.take_oldest() {
            self.finish(&waiting, waiting.heard);
        }
        self.events
    }

    fn take_line(&mut self, line: &str, now: Instant) -> Result<()> {
        let fields = line.split_once(char::is_whitespace);
        let (name, payload) =
            fields.with_context(|| format!("{} is not DEVICE PAYLOAD", quoted(line)))?;
        let device = DeviceName::new(name)?;
        self.take_packet(&device, payload, now).with_context(|| name.to_owned())
    }

    fn take_packet(&mut self, device: &DeviceName, payload: &str, now: Instant) -> Result<()> {
        let (packet, source) = (parse_payload(payload)?, self.models.find(device)?);
        match source.key.open(&packet).ok_or(tpca::Error::DamagedPacket)? {
            Packet::Stream(stream) if self.recent.has_stream(device, stream, now) => {}
            Packet::Stream(stream) => {
                let model = self.models.load(&source)?;
                let received = Received::of_stream(&model, stream.into(), self.options.max_pixels)?;
                if self.write(device, &model, &received, now)? {
                    self.recent.add_stream(device, stream, now);
                }
            }
            Packet::Part(tag, address, _) if self.recent.has_tag(device, tag, now) => {
                // Repair packets go on coming after the picture is whole, however slowly.
                if matches!(address.role, Role::Repair(_)) {
                    self.recent.add_tag(device, tag, now);
                }
            }
            Packet::Part(tag, address, bytes) => {
                let mut waiting = self.pending.take(device, tag).unwrap_or_else(|| {
                    let (device, assembly) = (device.clone(), Assembly::new(tag));
                    Waiting { device, source, assembly, heard: now }
                });
                if waiting.assembly.add(address, bytes) {
                    waiting.heard = now;
                }
                if waiting.assembly.is_complete() {
                    self.finish(&waiting, now);
                } else {
                    self.pending.put(waiting);
                }
                while let Some(excess) = self.pending.take_excess(device) {
                    self.finish(&excess, now);
                }
            }
        }
        Ok(())
    }

    /// Writes what there is of a picture, or says why there is nothing.
    fn finish(&mut self, Waiting { device, source, assembly, .. }: &Waiting, now: Instant) {
        let outcome = self.models.load(source).and_then(|model| {
            let received = assembly.finish(&model, self.options.max_pixels)?;
            // It may have come in one packet before the payload shrank.
            let is_repeat = self.recent.has_stream(device, &received.stream, now);
            if (is_repeat || self.write(device, &model, &received, now)?) && received.is_whole() {
                self.recent.add_tag(device, assembly.tag, now);
            }
            Ok(())
        });
        if let Err(error) = outcome {
            self.events.push(Event::Refused(error.context(device.as_str().to_owned())));
        }
    }

    /// Returns whether the picture could be written. If not, a repeat of it is welcome.
    fn write(
        &mut self,
        device: &DeviceName,
        model: &Model,
        received: &Received,
        now: Instant,
    ) -> Result<bool> {
        let decoded = received.decode(model, self.options.missing)?;
        let folder = self.output.join(device.as_str());
        let written = album::add(&folder, &files::decoded_png(&decoded.picture));
        let succeeded = written.is_ok();
        self.events.push(match written {
            Ok((path, time)) => {
                self.recent.add_picture(device, now);
                Event::Picture(Record {
                    device: device.as_str().into(),
                    picture: path.display().to_string(),
                    time: time.as_secs(),
                    arrival: received.arrival(&decoded),
                })
            }
            Err(error) => {
                Event::Failed(error.context(format!("cannot write into {}", folder.display())))
            }
        });
        Ok(succeeded)
    }
}
