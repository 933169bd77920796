//! Models of the paper's TPCA.

use crate::frame::{self, from_frame, tpca_frame, tpca_frame_mut};
use crate::holder::{Holder, held, store};
use crate::pointers::{many, many_mut};
use crate::status::{status_of, tpca_status};

/// cbindgen:ignore
type Model = kernel::paper::Model<'static>;

/// An open paper model.
#[repr(C)]
pub struct tpca_paper_model {
    opaque: [usize; 20],
}

impl Holder for tpca_paper_model {
    type Value = Model;
}

/// As `tpca_open`, for a model that was trained with `--method paper`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tpca_paper_open(
    model: *mut tpca_paper_model,
    bytes: *const u8,
    bytes_len: usize,
) -> tpca_status {
    // SAFETY: the header's contract.
    unsafe { store(model, || Ok(Model::from_bytes(many(bytes, bytes_len)?)?)) }
}

/// The floats of scratch that any call needs, or 0 if the model is not open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tpca_paper_scratch_len(model: *const tpca_paper_model) -> usize {
    // SAFETY: the header's contract.
    unsafe { held(model) }.map_or(0, Model::scratch_len)
}

/// Writes a frame's features, and sets `*len` to their number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tpca_paper_features(
    model: *const tpca_paper_model,
    frame: *const tpca_frame,
    scratch: *mut f32,
    scratch_len: usize,
    out: *mut f32,
    capacity: usize,
    len: *mut usize,
) -> tpca_status {
    // SAFETY: the header's contract.
    unsafe {
        from_frame(model, frame, (scratch, scratch_len), (out, capacity, len), Model::features)
    }
}

/// Draws the picture that `features` stand for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tpca_paper_reconstruct(
    model: *const tpca_paper_model,
    features: *const f32,
    features_len: usize,
    picture: *const tpca_frame_mut,
) -> tpca_status {
    // SAFETY: the header's contract.
    status_of(|| unsafe {
        Ok(held(model)?.reconstruct(many(features, features_len)?, frame::output(picture)?)?)
    })
}

/// Writes a frame's features as a stream, and sets `*len` to its length.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tpca_paper_encode(
    model: *const tpca_paper_model,
    frame: *const tpca_frame,
    scratch: *mut f32,
    scratch_len: usize,
    out: *mut u8,
    capacity: usize,
    len: *mut usize,
) -> tpca_status {
    // SAFETY: the header's contract.
    unsafe { from_frame(model, frame, (scratch, scratch_len), (out, capacity, len), Model::encode) }
}

/// Decodes a stream into `picture`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tpca_paper_decode(
    model: *const tpca_paper_model,
    stream: *const u8,
    stream_len: usize,
    scratch: *mut f32,
    scratch_len: usize,
    picture: *const tpca_frame_mut,
) -> tpca_status {
    // SAFETY: the header's contract.
    status_of(|| unsafe {
        let (stream, scratch) = (many(stream, stream_len)?, many_mut(scratch, scratch_len)?);
        Ok(held(model)?.decode(stream, scratch, frame::output(picture)?)?)
    })
}
