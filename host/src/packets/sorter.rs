//! Sorts one camera's packets into pictures, and tells a new picture from a repeated packet.
//!
//! A camera whose counter restarts can send the very same packets for a second picture. So a packet
//! that a picture already has opens a *repeat* of that picture, if another picture or some time has
//! come between. The repeat counts as a new picture once over half of the packets have come again.
//!
//! A single packet does not say which model made it. It is filed under every model that could have,
//! and the first of these *rivals* to make a picture removes the others.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tpca::packet::receiving::{Role, Tag};

use super::Received;
use super::assembly::{Assembly, Key, Packet};
use super::reading::{Form, Readers, Reading, Stream};
use crate::{Model, Result};

/// A time, in microseconds since 1970.
pub(super) type Micros = u64;

/// A packet that comes again sooner than this, with no picture between, is only a duplicate.
const DUPLICATE_WINDOW: Micros = 10_000_000;

/// The bounds that [`Sorter::make_room`] keeps to.
const MAX_WAITING: usize = 64;
const MAX_GIVEN_UP: usize = 4;
const MAX_WHOLE: usize = 8;
const MAX_BYTES: usize = 16 << 20;
/// About what it takes to keep a packet, beside its bytes.
const PACKET_OVERHEAD: usize = 128;

/// When a packet came.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Times {
    /// When the network heard it. Without a clock, any pause may have come before a packet.
    pub sent: Option<Micros>,
    /// When it reached this program, which can be much later.
    pub arrived: Micros,
}

/// A packet's number among all that the camera has sent, and its times.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Stamp {
    pub number: u64,
    pub times: Times,
}

/// What some packets came to. A picture that was given out in part can come again with more.
pub(super) struct Sorted<'m> {
    pub model: &'m Model,
    /// The stamp of its first packet.
    pub first: Stamp,
    pub packets: usize,
    pub picture: Result<Received>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Sorter {
    entries: BTreeMap<Id, Entry>,
    /// The number of the last packet.
    count: u64,
    /// The number of the packet that began the latest picture. A lone part does not count.
    latest: u64,
    /// The number of the last packet before a [`Self::pause`].
    paused: u64,
    previous: Option<Previous>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Id {
    fingerprint: u32,
    tag: [u8; 3],
    /// The number of its first packet.
    number: u64,
}

/// A picture of several packets.
#[derive(Debug, Serialize, Deserialize)]
struct Entry {
    stage: Stage,
    /// Whether it has made a picture, which shows that its model is the right one.
    is_proven: bool,
    first: Stamp,
    /// The last packet that added something.
    last: Stamp,
    /// The packets that added something, with their numbers. A whole picture keeps only the count.
    packets: Vec<(u64, Vec<u8>)>,
    count: usize,
    bytes: usize,
    /// Built from `packets` when it is first needed.
    #[serde(skip)]
    assembly: Option<Assembly>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Stage {
    /// It may be no more than duplicates, until it has this many packets.
    Repeat(usize),
    Waiting,
    /// What there was has been given out. A late packet makes it wait again.
    GivenUp,
    Whole,
}

/// The last whole picture, of which a copy in one packet may yet come.
#[derive(Debug, Serialize, Deserialize)]
struct Previous {
    /// The CRC of its stream.
    check: u32,
    stamp: Stamp,
    /// Whether it came in one packet.
    is_single: bool,
    /// Whether the packet that marked copies follow has come, and their counter if any has.
    has_original: bool,
    counter: Option<u8>,
}

impl Previous {
    /// `form` is that of a picture of one packet.
    fn new(stream: &[u8], stamp: Stamp, form: Option<Form>) -> Self {
        let (check, is_single) = (crc32fast::hash(stream), form.is_some());
        let counter = if let Some(Form::Copy(counter)) = form { Some(counter) } else { None };
        Self { check, stamp, is_single, has_original: form == Some(Form::Original), counter }
    }
}

impl Stamp {
    fn pauses_before(self, later: Self) -> bool {
        let pause = self.times.sent.zip(later.times.sent).map(|(a, b)| a.abs_diff(b));
        pause.is_none_or(|pause| pause >= DUPLICATE_WINDOW)
    }
}

impl Entry {
    fn new(stage: Stage, first: Stamp) -> Self {
        let (packets, assembly) = (Vec::new(), None);
        Self { stage, is_proven: false, first, last: first, packets, count: 0, bytes: 0, assembly }
    }

    fn is_open(&self) -> bool {
        matches!(self.stage, Stage::Repeat(_) | Stage::Waiting)
    }

    fn assembly(&mut self, model: &Model, id: Id) -> &mut Assembly {
        self.assembly.get_or_insert_with(|| {
            let mut assembly = Assembly::new(Tag(id.tag));
            self.packets.iter().for_each(|(_, packet)| _ = add_to(&mut assembly, model, packet));
            assembly
        })
    }

    /// Returns whether the packet added anything.
    fn add(&mut self, model: &Model, id: Id, packet: &[u8], stamp: Stamp) -> bool {
        if self.stage == Stage::Whole || !add_to(self.assembly(model, id), model, packet) {
            return false;
        }
        self.packets.push((stamp.number, packet.to_vec()));
        (self.count, self.last) = (self.packets.len(), stamp);
        self.bytes = self.bytes.saturating_add(packet.len() + PACKET_OVERHEAD);
        if !matches!(self.stage, Stage::Repeat(needed) if self.count < needed) {
            self.stage = Stage::Waiting;
        }
        true
    }

    fn shares_a_packet_with(&self, other: &Self) -> bool {
        let has = |number| other.packets.binary_search_by_key(number, |(its, _)| *its).is_ok();
        self.packets.iter().any(|(number, _)| has(number))
    }
}

/// Returns whether the packet changed the assembly. The first that contradicts the others does.
fn add_to(assembly: &mut Assembly, model: &Model, packet: &[u8]) -> bool {
    let Some(Packet::Part(_, address, bytes)) = Key::of(model).open(packet) else { return false };
    let was_mixed = assembly.mixed;
    assembly.add(address, bytes) || assembly.mixed != was_mixed
}

impl Sorter {
    /// Takes a packet. If its text was ambiguous, `spellings` has each set of bytes that it could
    /// be, with the likeliest first.
    pub fn push<'m>(
        &mut self,
        readers: Readers<'_, 'm>,
        spellings: &[impl AsRef<[u8]>],
        times: Times,
    ) -> Vec<Sorted<'m>> {
        let (stamp, mut sorted) = (self.stamp(times), Vec::new());
        let seen = |model: &Model, tag| self.with_tag(model, tag).map(|(_, it)| it.is_proven).max();
        let readings = spellings.iter().map(|packet| Reading::of(packet.as_ref(), readers, seen));
        let Some(Reading { packet, stream, parts, .. }) =
            readings.flatten().min_by_key(Reading::rank)
        else {
            let picture = Err(tpca::Error::DamagedPacket.into());
            return vec![Sorted { model: readers.models[0], first: stamp, packets: 1, picture }];
        };
        sorted
            .extend(stream.and_then(|stream| self.take_stream(stream, stamp, readers.max_pixels)));
        let complete = parts.into_iter().flat_map(|part| self.take_part(part, packet, stamp));
        let complete: Vec<_> = complete.collect();
        sorted.extend(complete.into_iter().filter_map(|id| self.finish(readers, id)));
        sorted
    }

    /// Counts a packet.
    pub fn stamp(&mut self, times: Times) -> Stamp {
        self.count = self.count.wrapping_add(1);
        Stamp { number: self.count, times }
    }

    /// The entries with this tag, oldest first.
    fn with_tag(&self, model: &Model, tag: Tag) -> impl DoubleEndedIterator<Item = (&Id, &Entry)> {
        let id = |number| Id { fingerprint: model.fingerprint(), tag: tag.0, number };
        self.entries.range(id(0)..=id(u64::MAX))
    }

    /// Whether a picture or a pause has come between two packets.
    fn are_apart(&self, earlier: Stamp, later: Stamp) -> bool {
        earlier.number < self.latest
            || earlier.number <= self.paused
            || earlier.pauses_before(later)
    }

    /// Takes a picture of one packet, unless it is a copy of the last.
    fn take_stream<'m>(
        &mut self,
        Stream { model, bytes, form }: Stream<'m, '_>,
        stamp: Stamp,
        max_pixels: usize,
    ) -> Option<Sorted<'m>> {
        let is_close = self.previous.as_ref().is_some_and(|it| !self.are_apart(it.stamp, stamp));
        let new = Previous::new(bytes, stamp, Some(form));
        if let Some(last) = self.previous.as_mut().filter(|last| last.check == new.check) {
            let is_copy = match form {
                Form::Unmarked => is_close,
                Form::Original => is_close && !last.has_original,
                Form::Copy(counter) => {
                    last.stamp.number >= self.latest
                        && last.counter.is_none_or(|its| its == counter)
                }
            };
            if is_copy {
                last.has_original |= new.has_original;
                last.counter = last.counter.or(new.counter);
                return None;
            }
        }
        (self.previous, self.latest) = (Some(new), stamp.number);
        let picture = Received::of_stream(model, bytes.into(), max_pixels);
        Some(Sorted { model, first: stamp, packets: 1, picture })
    }

    /// Adds a packet to every picture with its tag, since their bytes are the same. Returns those
    /// that it completes.
    fn take_part(
        &mut self,
        (model, tag, role): (&Model, Tag, Role),
        packet: &[u8],
        stamp: Stamp,
    ) -> Vec<Id> {
        let is_repair = matches!(role, Role::Repair(_));
        // Only the latest few can still be in flight, and this keeps the time for a packet bounded.
        let ids: Vec<_> = self.with_tag(model, tag).rev().take(4).map(|(&id, _)| id).collect();
        let (mut added, mut opens) = (Vec::new(), ids.is_empty().then_some(Stage::Waiting));
        for (age, &id) in ids.iter().enumerate() {
            let Some(entry) = self.entries.get_mut(&id) else { continue };
            let is_repeat = matches!(entry.stage, Stage::Repeat(_));
            if is_repeat && is_repair {
                // Repair follows all the data, so the data did not come again.
                self.entries.remove(&id);
            } else if entry.add(model, id, packet, stamp) {
                added.push(id);
            } else if age == 0 && !is_repeat && !is_repair {
                let (last, needed) = (entry.last, (entry.count / 2 + 1).max(2));
                // While a picture is still coming, every one of its packets may be heard twice.
                let is_echo = entry.stage == Stage::Waiting
                    && last.number >= self.latest
                    && (stamp.times.sent.is_none()
                        || entry.packets.last().is_some_and(|it| it.1 == packet));
                opens = (!is_echo && self.are_apart(last, stamp)).then_some(Stage::Repeat(needed));
            }
        }
        if let Some(stage) = opens {
            let id = Id { fingerprint: model.fingerprint(), tag: tag.0, number: stamp.number };
            let mut entry = Entry::new(stage, stamp);
            entry.add(model, id, packet, stamp);
            self.entries.insert(id, entry);
            added.push(id);
        }
        added.sort();
        added.retain(|&id| {
            let Some(entry) = self.entries.get_mut(&id) else { return false };
            if entry.stage == Stage::Waiting && entry.count > 1 {
                self.latest = self.latest.max(id.number);
            }
            entry.assembly(model, id).is_complete()
        });
        added
    }

    /// Stops waiting for a picture, and returns what there is of it, unless that is nothing new.
    fn finish<'m>(&mut self, readers: Readers<'_, 'm>, id: Id) -> Option<Sorted<'m>> {
        let mut entry = self.entries.remove(&id)?;
        let model = *readers.models.iter().find(|model| model.fingerprint() == id.fingerprint)?;
        let is_complete = entry.assembly(model, id).is_complete();
        if entry.stage != Stage::Waiting && !is_complete {
            return None;
        }
        let picture = entry.assembly(model, id).finish(model, readers.max_pixels);
        let mut is_news = true;
        if readers.models.len() > 1 {
            let is_rival = |other_id: &Id, other: &Entry| {
                other_id.fingerprint != id.fingerprint && entry.shares_a_packet_with(other)
            };
            if picture.is_ok() {
                self.entries.retain(|id, other| !is_rival(id, other));
            } else {
                // Only the last of the rivals reports that the packets make no picture.
                is_news = !self.entries.iter().any(|(id, e)| e.is_open() && is_rival(id, e));
            }
        }
        let (first, packets) = (entry.first, entry.count);
        (entry.stage, entry.assembly) = (Stage::GivenUp, None);
        entry.is_proven |= picture.is_ok();
        if let Some(stream) = picture.as_ref().ok().and_then(Received::stream) {
            // It may have come in one packet already, before the payload shrank.
            let previous = self.previous.replace(Previous::new(stream, entry.last, None));
            is_news = !previous.is_some_and(|it| {
                it.is_single
                    && it.check == crc32fast::hash(stream)
                    && !it.stamp.pauses_before(first)
            });
            (entry.stage, entry.packets, entry.bytes) = (Stage::Whole, Vec::new(), 0);
        }
        if picture.is_ok() || !is_complete {
            self.entries.insert(id, entry);
        }
        is_news.then_some(Sorted { model, first, packets, picture })
    }

    /// Gives up on the pictures that have had nothing new since `time`, oldest first.
    pub fn expire<'m>(&mut self, readers: Readers<'_, 'm>, time: Micros) -> Vec<Sorted<'m>> {
        let is_due = |entry: &Entry| entry.is_open() && entry.last.times.arrived <= time;
        let mut due: Vec<_> =
            self.entries.iter().filter(|(_, entry)| is_due(entry)).map(|(&id, _)| id).collect();
        due.sort_by_key(|id| id.number);
        due.into_iter().filter_map(|id| self.finish(readers, id)).collect()
    }

    /// Gives up on every picture.
    pub fn flush<'m>(&mut self, readers: Readers<'_, 'm>) -> Vec<Sorted<'m>> {
        self.expire(readers, Micros::MAX)
    }

    /// Has what comes next not be taken for a duplicate of what came before, however soon it comes.
    #[cfg(feature = "full")]
    pub fn pause(&mut self) {
        self.paused = self.count;
    }

    /// When the picture that has waited longest last had something new.
    #[cfg(feature = "full")]
    pub fn waiting_since(&self) -> Option<Micros> {
        let open = self.entries.values().filter(|entry| entry.is_open());
        open.map(|entry| entry.last.times.arrived).min()
    }

    /// Gives up on, and then forgets, the oldest pictures that are over the bounds.
    pub fn make_room<'m>(&mut self, readers: Readers<'_, 'm>) -> Vec<Sorted<'m>> {
        let mut sorted = Vec::new();
        loop {
            let sizes = self.entries.values().map(|entry| entry.bytes);
            let is_full = sizes.fold(0, usize::saturating_add) > MAX_BYTES;
            let limit = |most| if is_full { 0 } else { most };
            let closed = self.excess(limit(MAX_GIVEN_UP), |entry| entry.stage == Stage::GivenUp);
            let closed = closed.or(self.excess(MAX_WHOLE, |entry| entry.stage == Stage::Whole));
            if let Some(id) = closed {
                self.entries.remove(&id);
            } else if let Some(id) = self.excess(limit(MAX_WAITING), Entry::is_open) {
                sorted.extend(self.finish(readers, id));
            } else {
                return sorted;
            }
        }
    }

    /// The entry to let go, if more than `limit` are of a kind.
    fn excess(&self, limit: usize, is_of_kind: impl Fn(&Entry) -> bool) -> Option<Id> {
        let entries = || self.entries.iter().filter(|(_, entry)| is_of_kind(entry));
        // A packet on its own is most likely noise, unless it has only just come.
        let worth = |(id, entry): &(&Id, &Entry)| {
            (entry.is_proven || entry.count > 1 || id.number == self.count, id.number)
        };
        entries().nth(limit).and(entries().min_by_key(worth)).map(|(&id, _)| id)
    }
}
