//! Rust values in structs that C declares but cannot look into.

use core::mem::MaybeUninit;

use crate::status::status_of;
use crate::status::tpca_status::{self, TPCA_ERROR_ARGUMENT};

/// A C struct of words. It is all zeros, or is as [`store`] left it.
pub trait Holder {
    type Value;
}

#[repr(C)]
struct Slot<T> {
    is_full: usize,
    value: MaybeUninit<T>,
}

fn slot<H: Holder>(holder: *mut H) -> Result<*mut Slot<H::Value>, tpca_status> {
    const {
        assert!(size_of::<Slot<H::Value>>() <= size_of::<H>(), "give the C struct more words");
        assert!(align_of::<Slot<H::Value>>() <= align_of::<H>());
    }
    if holder.is_null() { Err(TPCA_ERROR_ARGUMENT) } else { Ok(holder.cast()) }
}

/// Puts what `make` returns into `holder`. On an error, `holder` is left empty.
#[inline(always)]
pub unsafe fn store<H: Holder>(
    holder: *mut H,
    make: impl FnOnce() -> Result<H::Value, tpca_status>,
) -> tpca_status {
    // SAFETY: by the header's contract `holder` is valid, and `slot` has checked that there is room.
    status_of(|| unsafe {
        let slot = slot(holder)?;
        (*slot).is_full = 0;
        slot.write(Slot { is_full: 1, value: MaybeUninit::new(make()?) });
        Ok(())
    })
}

/// What [`store`] has put into `holder`.
pub unsafe fn held<'a, H: Holder>(holder: *const H) -> Result<&'a H::Value, tpca_status> {
    // SAFETY: as for `store`, which alone marks a slot as full.
    match unsafe { &*slot(holder.cast_mut())? } {
        // SAFETY: it is full.
        Slot { is_full: 1, value } => Ok(unsafe { value.assume_init_ref() }),
        _ => Err(TPCA_ERROR_ARGUMENT),
    }
}

/// The same, to change.
pub unsafe fn held_mut<'a, H: Holder>(holder: *mut H) -> Result<&'a mut H::Value, tpca_status> {
    // SAFETY: `held` has checked that it is there and full.
    unsafe { held(holder).map(|_| &mut *(*holder.cast::<Slot<H::Value>>()).value.as_mut_ptr()) }
}
