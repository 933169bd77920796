//! The layout of the storage, which a reset at any moment leaves usable.
//!
//! ```text
//! slot  record  confirmed  overdue  forgotten  planes of one decoded picture
//! ```
//!
//! Each of the first four is one block, and is written at most once after the slot is erased. An
//! offer erases a slot that the memory does not use, writes the planes, and writes the record last.
//! The three marks then say what became of the offer. The record with the highest sequence number,
//! its marks and the slots that it lists are the camera's whole state.

use bytemuck::Zeroable;

use super::MAX_PICTURES;
use super::protocol::Hash;
use super::schedule::{History, Outcome};
use super::storage::{Around, BLOCK_BYTES, Block, ERASED, Storage};
use crate::codec::Remembered;
use crate::{Error, Size};

const HEAD_BYTES: usize = 4 * BLOCK_BYTES;
/// The parent of an offer that used no memory. No slot has this number.
pub const NO_SLOT: u8 = u8::MAX;

pub const fn slot_bytes(size: Size, page_bytes: usize) -> usize {
    let unit = if page_bytes > BLOCK_BYTES { page_bytes } else { BLOCK_BYTES };
    Remembered::picture_bytes(size).saturating_add(HEAD_BYTES).div_ceil(unit).saturating_mul(unit)
}

/// An offer, and the state that the memory has once it is confirmed.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Record {
    /// The hash of the camera's settings and of the other fields.
    seal: u64,
    /// The state's [`Hash`].
    pub hash: u64,
    sum: Sum,
    pub history: History,
    /// One more than that of the offer before.
    pub sequence: u32,
    /// The slots of the state's pictures, newest first. The first is the record's own.
    pub slots: [u8; MAX_PICTURES],
    /// How many of those there are.
    pub count: u8,
    pub name: u8,
    /// The slot of the state that the offer was coded against.
    pub parent: u8,
    unused: [u8; 9],
}

impl Record {
    pub fn pictures(&self) -> impl Iterator<Item = u8> {
        self.slots.into_iter().take(self.count.into())
    }

    /// What the checksum of a stream that uses this state is seeded with.
    pub fn check(&self) -> u16 {
        if self.count == 0 { 0 } else { Hash(self.hash).check() }
    }
}

/// The marks, by their blocks in a slot.
#[derive(Clone, Copy)]
pub enum Mark {
    Confirmed = 1,
    Overdue = 2,
    Forgotten = 3,
}

/// Fletcher's checksum on 32-bit words, which is cheap enough to check every picture after each
/// sleep. The first sum rotates, since otherwise two changes to a word's top bit could cancel.
#[derive(Clone, Copy, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Sum([u32; 2]);

impl Sum {
    #[inline(never)]
    fn then(self, blocks: &[Block]) -> Self {
        let Self([mut low, mut high]) = self;
        for block in blocks {
            for &word in block.as_chunks().0 {
                low = low.rotate_left(7).wrapping_add(u32::from_le_bytes(word));
                high = high.wrapping_add(low);
            }
        }
        Self([low, high])
    }
}

/// Where the slots are.
#[derive(Clone, Copy)]
pub struct Layout {
    slot_bytes: usize,
    planes_bytes: usize,
}

impl Layout {
    fn start(self, slot: u8) -> usize {
        self.slot_bytes.wrapping_mul(slot.into())
    }

    pub fn planes(self, bytes: Around<'_>, slot: u8) -> &[u8] {
        bytes.get(self.start(slot).wrapping_add(HEAD_BYTES), self.planes_bytes)
    }
}

/// Gives a picture's planes to its second argument. It may read the other slots meanwhile.
pub type Fill<'f> = &'f mut dyn FnMut(Around<'_>, &mut dyn FnMut(&Block)) -> Result<(), Error>;

/// The storage, divided into slots.
pub struct Slots<'a> {
    storage: Storage<'a>,
    pub layout: Layout,
    pub count: u8,
    /// The hash of all that has to stay the same for a record to count.
    settings: Hash,
}

impl<'a> Slots<'a> {
    pub fn new(storage: Storage<'a>, size: Size, least: usize, key: Hash) -> Result<Self, Error> {
        let (len, slot_bytes) = (storage.bytes().len(), slot_bytes(size, storage.page_bytes()?));
        let count = (len / slot_bytes.max(1)).min(NO_SLOT.into());
        if count < least {
            return Err(Error::StorageTooSmall { len, needed: slot_bytes.saturating_mul(least) });
        }
        let layout = Layout { slot_bytes, planes_bytes: Remembered::picture_bytes(size) };
        let shape = [size.width.into(), size.height.into(), size.colour.into(), slot_bytes as u32];
        let settings = key.then(bytemuck::bytes_of(&shape));
        Ok(Self { storage, layout, count: count as u8, settings })
    }

    pub fn bytes(&self) -> Around<'_> {
        Around::nothing(self.storage.bytes())
    }

    fn block(&self, slot: u8, block: usize) -> &[u8] {
        self.bytes().get(self.layout.start(slot).wrapping_add(block * BLOCK_BYTES), BLOCK_BYTES)
    }

    fn seal(&self, record: &Record) -> u64 {
        self.settings.then(bytemuck::bytes_of(&Record { seal: 0, ..*record })).0
    }

    /// The record in this slot, if it is sound.
    #[inline(never)]
    pub fn record(&self, slot: u8) -> Option<Record> {
        let record: Record = bytemuck::cast(*self.block(slot, 0).first_chunk::<BLOCK_BYTES>()?);
        (slot < self.count && record.slots[0] == slot && record.seal == self.seal(&record))
            .then_some(record)
    }

    /// The latest offer.
    pub fn latest(&self) -> Option<Record> {
        (0..self.count).filter_map(|slot| self.record(slot)).max_by_key(|record| record.sequence)
    }

    /// Whether the record's own picture is as it was written.
    pub fn is_intact(&self, record: &Record) -> bool {
        let planes = self.layout.planes(self.bytes(), record.slots[0]);
        Sum::default().then(planes.as_chunks().0) == record.sum
    }

    /// Whether all the state's pictures are as they were written, and none has been replaced since.
    pub fn holds(&self, state: &Record) -> bool {
        let is_sound = |own: Record| own.sequence <= state.sequence && self.is_intact(&own);
        state.pictures().all(|slot| self.record(slot).is_some_and(is_sound))
    }

    fn is_blank(&self, record: &Record, mark: Mark) -> bool {
        self.block(record.slots[0], mark as usize).iter().all(|&byte| byte == ERASED)
    }

    /// A mark is a copy of the record. Half of one counts as well, unless it would confirm: a reset
    /// in the middle of an erase may leave anything there.
    #[inline(never)]
    pub fn outcome(&self, record: &Record) -> Outcome {
        let confirmation = self.block(record.slots[0], Mark::Confirmed as usize);
        if !self.is_blank(record, Mark::Forgotten) {
            Outcome::Forgotten
        } else if confirmation.iter().eq(bytemuck::bytes_of(record)) {
            Outcome::Confirmed
        } else if self.is_blank(record, Mark::Overdue) {
            Outcome::Open
        } else {
            Outcome::Overdue
        }
    }

    /// Writes a mark, unless a write to its block has been begun before.
    pub fn mark(&mut self, record: &Record, mark: Mark) -> Result<(), Error> {
        if self.is_blank(record, mark) { self.write(record, mark as usize) } else { Ok(()) }
    }

    /// Writes the record to one block of its slot, and reads it back.
    #[inline(never)]
    fn write(&mut self, record: &Record, block: usize) -> Result<(), Error> {
        let (slot, bytes) = (record.slots[0], bytemuck::cast(*record));
        let start = self.layout.start(slot);
        let parts = self.storage.split(start..start.wrapping_add(HEAD_BYTES));
        let written = parts.is_some_and(|(_, mut head)| head.write(block * BLOCK_BYTES, &bytes));
        let is_sound = written && self.block(slot, block).iter().eq(&bytes);
        if is_sound { Ok(()) } else { Err(Error::StorageFailed) }
    }

    /// Erases the record's slot and fills it. The record follows once the planes have been read back.
    pub fn store(&mut self, record: &mut Record, fill: Fill<'_>) -> Result<(), Error> {
        let start = self.layout.start(record.slots[0]);
        let parts = self.storage.split(start..start.wrapping_add(self.layout.slot_bytes));
        let (others, mut slot) = parts.ok_or(Error::StorageFailed)?;
        if !slot.erase(HEAD_BYTES) {
            return Err(Error::StorageFailed);
        }
        let (mut at, mut sum, mut written) = (HEAD_BYTES, Sum::default(), true);
        fill(others, &mut |plane| {
            sum = sum.then(core::slice::from_ref(plane));
            written = written && slot.write(at, plane);
            at = at.wrapping_add(BLOCK_BYTES);
        })?;
        record.sum = sum;
        record.seal = self.seal(record);
        let marks = [Mark::Confirmed, Mark::Overdue, Mark::Forgotten];
        if written && self.is_intact(record) && marks.iter().all(|&m| self.is_blank(record, m)) {
            self.write(record, 0)
        } else {
            Err(Error::StorageFailed)
        }
    }
}

/// The record before the first offer.
pub fn no_record() -> Record {
    Record { slots: [NO_SLOT; MAX_PICTURES], ..Record::zeroed() }
}
