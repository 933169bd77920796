//! C's pointers as Rust's references. All of these rely on the contract that opens the header.

use kernel::Error;

use crate::status::tpca_status::{self, TPCA_ERROR_ARGUMENT};

pub unsafe fn one<'a, T>(pointer: *const T) -> Result<&'a T, tpca_status> {
    // SAFETY: by the contract, a pointer is NULL or valid.
    unsafe { pointer.as_ref() }.ok_or(TPCA_ERROR_ARGUMENT)
}

pub unsafe fn many<'a, T>(pointer: *const T, len: usize) -> Result<&'a [T], tpca_status> {
    match len {
        0 => Ok(&[]),
        _ if pointer.is_null() => Err(TPCA_ERROR_ARGUMENT),
        // SAFETY: by the contract, it is valid for `len` elements.
        _ => Ok(unsafe { core::slice::from_raw_parts(pointer, len) }),
    }
}

pub unsafe fn many_mut<'a, T>(pointer: *mut T, len: usize) -> Result<&'a mut [T], tpca_status> {
    match len {
        0 => Ok(&mut []),
        _ if pointer.is_null() => Err(TPCA_ERROR_ARGUMENT),
        // SAFETY: by the contract, it is valid for `len` elements, and overlaps no other.
        _ => Ok(unsafe { core::slice::from_raw_parts_mut(pointer, len) }),
    }
}

/// Stores `value`, unless `pointer` is NULL.
pub unsafe fn put<T>(pointer: *mut T, value: T) {
    if !pointer.is_null() {
        // SAFETY: by the contract, it is valid.
        unsafe { pointer.write(value) }
    }
}

/// Has `write` fill the start of `out`. Sets `*len` to the length that it took, or would take.
#[inline(always)]
pub unsafe fn fill<T>(
    (out, capacity, len): (*mut T, usize, *mut usize),
    write: impl FnOnce(&mut [T]) -> Result<&[T], Error>,
) -> Result<(), tpca_status> {
    if len.is_null() {
        return Err(TPCA_ERROR_ARGUMENT);
    }
    // SAFETY: the contract.
    let result = write(unsafe { many_mut(out, capacity) }?).map(<[T]>::len);
    if let Ok(needed) | Err(Error::OutputTooSmall { needed, .. }) = result {
        // SAFETY: the contract.
        unsafe { len.write(needed) };
    }
    Ok(result.map(drop)?)
}
