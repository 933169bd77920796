//! Frames that arrive eight rows at a time.

use kernel::codec::{Quality, StripEncoder};

use crate::codec::{PARTS, opened, tpca_model};
use crate::frame::{self, tpca_frame, tpca_size};
use crate::pointers::{fill, many_mut, store, stored};
use crate::status::{status_of, tpca_status};

/// A picture that is being encoded in strips.
#[repr(C)]
pub struct tpca_strips {
    opaque: [usize; 32],
}

/// cbindgen:ignore
type Encoder = StripEncoder<'static, PARTS>;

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
    status_of(|| unsafe {
        let begun = opened(model).and_then(|model| {
            let scratch = many_mut(scratch, scratch_len)?;
            Ok(model.strip_encoder(size.into(), Quality::new(quality)?, scratch)?)
        });
        store::<_, Encoder>(strips, begun)
    })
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
    // SAFETY: the header's contract; and only `tpca_strips_begin` fills a `tpca_strips`.
    status_of(|| unsafe {
        let (encoder, strip) = (&mut *stored::<_, Encoder>(strips)?, frame::input(strip)?);
        fill((out, capacity, len), |out| encoder.push(strip, out))
    })
}
