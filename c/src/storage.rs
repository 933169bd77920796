//! The caller's RAM or flash, for a camera's memory.

use core::ffi::c_void;

use kernel::memory::{BLOCK_BYTES, Flash, Storage};

use crate::pointers::many_mut;
use crate::status::tpca_status::{self, TPCA_ERROR_ARGUMENT};

/// Erases whole pages of flash to 0xff, and returns whether that succeeded.
pub type tpca_erase =
    Option<unsafe extern "C" fn(context: *mut c_void, offset: u32, len: u32) -> bool>;

/// Writes 64 erased bytes of flash, and returns whether that succeeded. `offset` is a multiple of
/// 64, and `bytes` is aligned to 8.
pub type tpca_write = Option<
    unsafe extern "C" fn(context: *mut c_void, offset: u32, bytes: *const u8, len: u32) -> bool,
>;

/// Where a camera keeps its whole state: RAM, or memory-mapped NOR flash. It may hold anything at
/// first. For RAM, set only `bytes` and `len`. The callbacks' offsets count from `bytes`, which has to
/// show their result when they return, so they flush any cache.
#[repr(C)]
pub struct tpca_storage {
    /// The RAM, or the address at which a page of the flash is mapped.
    pub bytes: *mut u8,
    /// At least `tpca_storage_bytes`. Flash lasts longer if it is given more.
    pub len: usize,
    /// The unit in which the flash is erased.
    pub page_bytes: usize,
    /// Erases the flash.
    pub erase: tpca_erase,
    /// Writes the flash.
    pub write: tpca_write,
    /// What the callbacks are given.
    pub context: *mut c_void,
}

impl Flash for tpca_storage {
    fn page_bytes(&self) -> usize {
        self.page_bytes
    }

    fn erase(&mut self, offset: u32, len: u32) -> bool {
        // SAFETY: the header's contract.
        self.erase.is_some_and(|erase| unsafe { erase(self.context, offset, len) })
    }

    fn write(&mut self, offset: u32, block: &[u8; BLOCK_BYTES]) -> bool {
        let (bytes, len) = (block.as_ptr(), BLOCK_BYTES as u32);
        // SAFETY: the header's contract.
        self.write.is_some_and(|write| unsafe { write(self.context, offset, bytes, len) })
    }
}

pub(crate) unsafe fn open<'a>(storage: *mut tpca_storage) -> Result<Storage<'a>, tpca_status> {
    // SAFETY: by the header's contract the bytes are valid, and only the callbacks change them.
    unsafe {
        let storage = storage.as_mut().ok_or(TPCA_ERROR_ARGUMENT)?;
        let (bytes, len) = (storage.bytes, storage.len);
        match (storage.erase, storage.write, storage.page_bytes) {
            (None, None, _) => Ok(Storage::ram(many_mut(bytes, len)?)),
            (Some(_), Some(_), 1..) if !bytes.is_null() => {
                Ok(Storage::flash(core::ptr::slice_from_raw_parts(bytes, len), storage, 0))
            }
            _ => Err(TPCA_ERROR_ARGUMENT),
        }
    }
}
