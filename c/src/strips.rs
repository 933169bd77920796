//! Frames that arrive eight rows at a time.

use kernel::codec::{Quality, StripEncoder, WorstTile};

use crate::codec::{PARTS, tpca_model};
use crate::frame::{self, tpca_frame, tpca_size};
use crate::holder::{Holder, held, held_mut, store};
use crate::pointers::{fill, many_mut};
use crate::status::{status_of, tpca_status};

/// A picture that is being encoded in strips.
#[repr(C)]
pub struct tpca_strips {
    opaque: [usize; 32],
}

impl Holder for tpca_strips {
    type Value = StripEncoder<'static, PARTS>;
}

/// Starts a picture of the whole size `size`. The model is the built-in one, or was trained with
/// `--strips`. `model` and `scratch` must stay where they are until the last strip.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tpca_strips_begin(
    strips: *mut tpca_strips,
    model: *const tpca_model,
    size: tpca_size,
    quality: u8,
    scratch: *mut u8,
    scratch_len: usize,
) -> tpca_status {
    // SAFETY: the header's contract.
    unsafe {
        store(strips, || {
            let (model, scratch) = (held(model)?, many_mut(scratch, scratch_len)?);
            Ok(model.strip_encoder(size.into(), Quality::new(quality)?, scratch)?)
        })
    }
}

/// As `tpca_strips_begin`, with the bound of `tpca_encode_within`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tpca_strips_begin_within(
    strips: *mut tpca_strips,
    model: *const tpca_model,
    size: tpca_size,
    worst_tile: u16,
    scratch: *mut u8,
    scratch_len: usize,
) -> tpca_status {
    // SAFETY: the header's contract.
    unsafe {
        store(strips, || {
            let (model, scratch) = (held(model)?, many_mut(scratch, scratch_len)?);
            let bound = WorstTile::from_tenths(worst_tile)?;
            Ok(model.strip_encoder_within(size.into(), bound, scratch)?)
        })
    }
}

/// Encodes the next eight rows, or fewer at the bottom, and sets `*len` to the number of bytes that
/// are ready. Together they are the stream of `tpca_encode`. After an error, push the strip again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tpca_strips_push(
    strips: *mut tpca_strips,
    strip: *const tpca_frame,
    out: *mut u8,
    capacity: usize,
    len: *mut usize,
) -> tpca_status {
    // SAFETY: the header's contract.
    status_of(|| unsafe {
        let (encoder, strip) = (held_mut(strips)?, frame::input(strip)?);
        fill((out, capacity, len), |out| encoder.push(strip, out))
    })
}
