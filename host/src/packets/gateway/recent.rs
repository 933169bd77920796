//! The pictures that were just written, so that their repeats and late packets make no more.

use std::collections::HashMap;
use std::hash::{BuildHasher, Hash, RandomState};
use std::time::{Duration, Instant};

use tpca::packet::receiving::Tag;

use super::models::DeviceName;

/// At least this many of the latest entries are remembered, and at most twice as many.
const GENERATION: usize = 100_000;
/// How late a repeat may come once another picture has come between.
const OVERTAKEN: Duration = Duration::from_secs(10);

#[derive(Hash)]
enum Entry<'a> {
    Tag(Tag),
    Stream(&'a [u8]),
    /// When the device's last picture was written.
    Latest,
}

pub(super) struct Recent {
    timeout: Duration,
    hasher: RandomState,
    /// When each entry was made, by its hash. The newer generation is first.
    times: [HashMap<u64, Instant>; 2],
}

impl Recent {
    pub fn new(timeout: Duration) -> Self {
        Self { timeout, hasher: RandomState::new(), times: Default::default() }
    }

    pub fn has_tag(&self, device: &DeviceName, tag: Tag, now: Instant) -> bool {
        self.age(device, Entry::Tag(tag), now).is_some()
    }

    pub fn add_tag(&mut self, device: &DeviceName, tag: Tag, now: Instant) {
        self.add(device, Entry::Tag(tag), now);
    }

    /// A picture of one packet has no counter, so the same bytes after another picture may mean
    /// that the scene has changed back: a gate that is shut again.
    pub fn has_stream(&self, device: &DeviceName, stream: &[u8], now: Instant) -> bool {
        let latest = self.age(device, Entry::Latest, now);
        self.age(device, Entry::Stream(stream), now)
            .is_some_and(|age| age < OVERTAKEN || latest == Some(age))
    }

    pub fn add_stream(&mut self, device: &DeviceName, stream: &[u8], now: Instant) {
        self.add(device, Entry::Stream(stream), now);
    }

    /// Notes that one of the device's pictures was written.
    pub fn add_picture(&mut self, device: &DeviceName, now: Instant) {
        self.add(device, Entry::Latest, now);
    }

    fn age(&self, device: &DeviceName, entry: Entry<'_>, now: Instant) -> Option<Duration> {
        let hash = self.hasher.hash_one((device, entry));
        let time = self.times.iter().find_map(|times| times.get(&hash))?;
        Some(now.duration_since(*time)).filter(|age| *age < self.timeout)
    }

    fn add(&mut self, device: &DeviceName, entry: Entry<'_>, now: Instant) {
        if self.times[0].len() >= GENERATION {
            self.times.swap(0, 1);
            self.times[0].clear();
        }
        self.times[0].insert(self.hasher.hash_one((device, entry)), now);
    }
}
