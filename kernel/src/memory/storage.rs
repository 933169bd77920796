//! The caller's RAM or flash.

use core::ops::Range;

use crate::Error;

/// The size of every write to flash. Each begins at a multiple of this from the storage's start.
pub const BLOCK_BYTES: usize = 64;

pub(super) type Block = [u8; BLOCK_BYTES];

/// What an erased byte reads as.
pub(super) const ERASED: u8 = 0xff;

/// A driver of NOR flash, whose erased bytes read as `0xff`.
///
/// With the feature `embedded-storage`, every `NorFlash` is one. No block is written twice between
/// erases. When a call returns, the mapped bytes have to show its result, so the driver flushes any
/// cache.
pub trait Flash {
    /// The unit in which the flash is erased.
    fn page_bytes(&self) -> usize;

    /// Erases whole pages, and returns whether that succeeded.
    fn erase(&mut self, offset: u32, len: u32) -> bool;

    /// Writes an erased block, and returns whether that succeeded. `block` is aligned to 8 bytes.
    fn write(&mut self, offset: u32, block: &[u8; BLOCK_BYTES]) -> bool;
}

#[cfg(feature = "embedded-storage")]
impl<F: embedded_storage::nor_flash::NorFlash> Flash for F {
    fn page_bytes(&self) -> usize {
        F::ERASE_SIZE
    }

    fn erase(&mut self, offset: u32, len: u32) -> bool {
        F::erase(self, offset, offset.wrapping_add(len)).is_ok()
    }

    fn write(&mut self, offset: u32, block: &[u8; BLOCK_BYTES]) -> bool {
        const { assert!(BLOCK_BYTES.is_multiple_of(F::WRITE_SIZE), "WRITE_SIZE must divide 64") };
        F::write(self, offset, block).is_ok()
    }
}

/// Where a camera keeps its memory. It may hold anything at first.
pub struct Storage<'a>(Medium<'a>);

enum Medium<'a> {
    Ram(&'a mut [u8]),
    /// The bytes change under the pointer, so a reference to them lasts only until the next write.
    Flash {
        mapped: *const [u8],
        driver: &'a mut dyn Flash,
        offset: u32,
    },
}

impl<'a> Storage<'a> {
    /// Storage in RAM. It survives sleep and resets if the RAM does.
    pub fn ram(bytes: &'a mut [u8]) -> Self {
        Self(Medium::Ram(bytes))
    }

    /// Storage in flash that is read at `mapped` and written through `driver`, which knows the same
    /// bytes by `offset`. That has to be the start of a page.
    ///
    /// # Safety
    /// For all of `'a`, `mapped` must be readable, and nothing else may write to it or hold a
    /// reference to it. `driver` must change only the bytes that it is asked to.
    #[expect(
        unsafe_code,
        reason = "mapped flash is memory that changes behind the compiler's back"
    )]
    pub unsafe fn flash(mapped: *const [u8], driver: &'a mut dyn Flash, offset: u32) -> Self {
        Self(Medium::Flash { mapped, driver, offset })
    }

    /// The unit of erasing. It is an error if the storage does not begin with a whole page.
    pub(super) fn page_bytes(&self) -> Result<usize, Error> {
        let Medium::Flash { driver, offset, .. } = &self.0 else { return Ok(1) };
        let (offset, page_bytes) = (*offset as usize, driver.page_bytes());
        match offset.checked_rem(page_bytes) {
            Some(0) => Ok(page_bytes),
            _ => Err(Error::StorageOffset { offset, page_bytes }),
        }
    }

    pub(super) fn bytes(&self) -> &[u8] {
        match &self.0 {
            Medium::Ram(bytes) => bytes,
            // SAFETY: `flash` was promised that it is readable, and writing takes `&mut self`.
            #[expect(unsafe_code)]
            Medium::Flash { mapped, .. } => unsafe { &**mapped },
        }
    }

    /// Lends `range` for writing, and all the other bytes for reading.
    pub(super) fn split(&mut self, range: Range<usize>) -> Option<(Around<'_>, Writer<'_>)> {
        let (start, len) = (range.start, range.end.checked_sub(range.start)?);
        let (before, writer, after) = match &mut self.0 {
            Medium::Ram(bytes) => {
                let (before, rest) = bytes.split_at_mut_checked(start)?;
                let (inside, after) = rest.split_at_mut_checked(len)?;
                (&*before, Writer::Ram(inside), &*after)
            }
            Medium::Flash { mapped, driver, offset } => {
                let (first, left) = (mapped.cast::<u8>(), mapped.len().checked_sub(range.end)?);
                // SAFETY: both are within `mapped`, and the writer changes neither.
                #[expect(unsafe_code)]
                let (before, after) = unsafe {
                    let after = core::slice::from_raw_parts(first.add(range.end), left);
                    (core::slice::from_raw_parts(first, start), after)
                };
                let offset = offset.wrapping_add(start as u32);
                (before, Writer::Flash { driver: &mut **driver, offset, len }, after)
            }
        };
        Some((Around { before, after, after_start: range.end }, writer))
    }
}

/// The bytes of the storage that can be read while a range of it is being written.
#[derive(Clone, Copy)]
pub(super) struct Around<'a> {
    before: &'a [u8],
    after: &'a [u8],
    after_start: usize,
}

impl<'a> Around<'a> {
    /// All the storage, while nothing is being written.
    pub fn nothing(bytes: &'a [u8]) -> Self {
        Self { before: bytes, after: &[], after_start: bytes.len() }
    }

    /// The `len` bytes at `start`, or none if they are not all readable.
    pub fn get(self, start: usize, len: usize) -> &'a [u8] {
        let rest = match start.checked_sub(self.after_start) {
            Some(start) => self.after.get(start..),
            None => self.before.get(start..),
        };
        rest.and_then(|rest| rest.get(..len)).unwrap_or_default()
    }
}

/// Writes within one range of the storage. Each method returns whether it succeeded.
pub(super) enum Writer<'a> {
    Ram(&'a mut [u8]),
    Flash { driver: &'a mut dyn Flash, offset: u32, len: usize },
}

impl Writer<'_> {
    /// Makes the range writable, with at least its first `blank` bytes erased.
    pub fn erase(&mut self, blank: usize) -> bool {
        match self {
            Self::Ram(bytes) => bytes.get_mut(..blank).map(|bytes| bytes.fill(ERASED)).is_some(),
            Self::Flash { driver, offset, len } => driver.erase(*offset, *len as u32),
        }
    }

    /// Writes a block, `at` bytes into the range.
    #[inline(never)]
    pub fn write(&mut self, at: usize, block: &[u8; BLOCK_BYTES]) -> bool {
        match self {
            Self::Ram(bytes) => {
                let place = bytes.get_mut(at..).and_then(<[u8]>::first_chunk_mut);
                place.map(|place| *place = *block).is_some()
            }
            Self::Flash { driver, offset, len } => {
                let aligned = crate::codec::Plane(*block);
                at.saturating_add(BLOCK_BYTES) <= *len
                    && driver.write(offset.wrapping_add(at as u32), &aligned.0)
            }
        }
    }
}
