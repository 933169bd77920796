//! The pictures that wait for more packets, within a bound on memory.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::time::Instant;

use tpca::packet::receiving::Tag;

use super::models::{DeviceName, Source};
use crate::packets::assembly::Assembly;

/// The most memory that waiting pictures take.
const ALL_BYTES: usize = 64 << 20;
/// The most for one device, so that a babbling one cannot push out the others' pictures.
const DEVICE_BYTES: usize = 16 << 20;
const DEVICE_PICTURES: usize = 256;
/// About what it takes to keep a picture, beside its blocks.
const OVERHEAD: usize = 1024;

pub(super) struct Waiting {
    pub device: DeviceName,
    pub source: Rc<Source>,
    pub assembly: Assembly,
    /// When its last new packet came.
    pub heard: Instant,
}

impl Waiting {
    fn bytes(&self) -> usize {
        OVERHEAD + self.assembly.footprint()
    }
}

/// A picture's place in the queue: when it was last heard of, and a number to break ties.
type Place = (Instant, u64);

#[derive(Default)]
pub(super) struct Pending {
    queue: BTreeMap<Place, Waiting>,
    devices: HashMap<DeviceName, Share>,
    bytes: usize,
    count: u64,
}

/// One device's part of the queue.
#[derive(Default)]
struct Share {
    places: Vec<(Tag, Place)>,
    bytes: usize,
}

impl Pending {
    pub fn put(&mut self, waiting: Waiting) {
        self.count += 1;
        let place = (waiting.heard, self.count);
        let share = self.devices.entry(waiting.device.clone()).or_default();
        share.places.push((waiting.assembly.tag, place));
        share.bytes += waiting.bytes();
        self.bytes += waiting.bytes();
        self.queue.insert(place, waiting);
    }

    pub fn take(&mut self, device: &DeviceName, tag: Tag) -> Option<Waiting> {
        let &(_, place) = self.devices.get(device)?.places.iter().find(|(its, _)| *its == tag)?;
        self.remove(place)
    }

    /// When the picture that has waited longest was last heard of.
    pub fn oldest(&self) -> Option<Instant> {
        self.queue.keys().next().map(|&(heard, _)| heard)
    }

    pub fn take_oldest(&mut self) -> Option<Waiting> {
        self.remove(*self.queue.keys().next()?)
    }

    /// A picture that has to go, now that `device` has added to the queue.
    pub fn take_excess(&mut self, device: &DeviceName) -> Option<Waiting> {
        let is_over =
            |share: &&Share| share.places.len() > DEVICE_PICTURES || share.bytes > DEVICE_BYTES;
        if let Some(share) = self.devices.get(device).filter(is_over) {
            // A packet on its own is most likely noise.
            let worth = |place: &Place| (self.queue[place].assembly.packets > 1, *place);
            self.remove(share.places.iter().map(|&(_, place)| place).min_by_key(worth)?)
        } else if self.bytes > ALL_BYTES {
            self.take_oldest()
        } else {
            None
        }
    }

    fn remove(&mut self, place: Place) -> Option<Waiting> {
        let waiting = self.queue.remove(&place)?;
        self.bytes -= waiting.bytes();
        let share = self.devices.get_mut(&waiting.device)?;
        share.places.retain(|&(_, its)| its != place);
        share.bytes -= waiting.bytes();
        if share.places.is_empty() {
            self.devices.remove(&waiting.device);
        } else {
            share.places.shrink_to(2 * share.places.len());
        }
        Some(waiting)
    }
}
