//! What is known of each camera, for `tpca fleet`.

use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::device::Device;
use super::{Record, album, store};
use crate::packets::sorter::Micros;

/// The fit that is shown is the median over this many pictures, so that one odd frame does not count.
const FITS: usize = 9;

/// How one device has fared since the store was made.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Status {
    /// Its name.
    pub device: String,
    /// The path of its latest picture.
    pub picture: Option<String>,
    /// When that was sent, in seconds since 1970.
    pub time: Option<u64>,
    /// How many pictures have been written.
    pub pictures: u64,
    /// How many of those have parts missing.
    pub partial: u64,
    /// How many packets have come.
    pub packets: u64,
    /// The bytes of all those packets.
    pub bytes: u64,
    /// How many times a packet, or the packets of one picture, made no picture.
    pub refused: u64,
    /// How many payloads came on other ports.
    pub ignored: u64,
    /// How many uplinks the network server has delivered, on any port.
    pub uplinks: u64,
    /// How many uplinks were lost, by the network's frame counter.
    pub lost: u64,
    /// How well a trained model has fitted its last few pictures, in percent.
    pub fit: Option<u8>,
}

/// Every device that a gateway with this output folder has heard, by name. The gateway may be running.
pub fn fleet(output: &Path) -> Result<Vec<Status>> {
    let mut fleet = Vec::new();
    store::read_devices(output, |name, record| {
        let Device { tally, frames, .. } =
            postcard::from_bytes(record).with_context(|| format!("{name:?} is damaged"))?;
        let Tally { latest, pictures, partial, packets, bytes, refused, ignored, mut fits } = tally;
        fits.sort_unstable();
        fleet.push(Status {
            device: name.into(),
            picture: latest.map(|time| album::path(output, name, time).display().to_string()),
            time: latest.map(|time| time / 1_000_000),
            pictures,
            partial,
            packets,
            bytes,
            refused,
            ignored,
            uplinks: frames.received,
            lost: frames.lost,
            fit: fits.get(fits.len() / 2).copied(),
        });
        Ok(())
    })?;
    Ok(fleet)
}

/// The counts behind a [`Status`].
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Tally {
    latest: Option<Micros>,
    pictures: u64,
    partial: u64,
    packets: u64,
    bytes: u64,
    refused: u64,
    ignored: u64,
    /// Oldest first.
    fits: Vec<u8>,
}

impl Tally {
    pub fn note_packet(&mut self, bytes: usize) {
        self.packets = self.packets.saturating_add(1);
        self.bytes = self.bytes.saturating_add(bytes as u64);
    }

    pub fn note_refusal(&mut self) {
        self.refused = self.refused.saturating_add(1);
    }

    pub fn note_ignored(&mut self) {
        self.ignored = self.ignored.saturating_add(1);
    }

    pub fn note_picture(&mut self, time: Micros, &Record { replaces, arrival, .. }: &Record) {
        self.latest = self.latest.max(Some(time));
        self.pictures = self.pictures.saturating_add((!replaces).into());
        let partial = self.partial.saturating_add((!arrival.whole).into());
        self.partial = partial.saturating_sub(replaces.into());
        match arrival.fit {
            Some(fit) => self.fits.push(fit),
            None if arrival.whole => self.fits.clear(),
            None => {}
        }
        self.fits.drain(..self.fits.len().saturating_sub(FITS));
    }
}
