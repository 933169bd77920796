//! Codec models, and whole frames.

use core::ffi::c_void;

use kernel::codec::{self, Fidelity, Quality, Report, WorstTile, parts};

use crate::frame::{self, from_frame, tpca_format, tpca_frame, tpca_frame_mut, tpca_size};
use crate::holder::{Holder, held, store};
use crate::pointers::{fill, many, many_mut, put};
use crate::status::{status_of, tpca_status};

/// The stages to link, from the variable `TPCA_PARTS`.
pub(crate) const PARTS: u32 = match option_env!("TPCA_PARTS") {
    None => parts::ALL,
    Some(text) => match u32::from_str_radix(text, 10) {
        Ok(parts) => parts,
        Err(_) => panic!("TPCA_PARTS must be the number that `tpca export` gives as NAME_PARTS"),
    },
};

/// cbindgen:ignore
type Model = codec::Model<'static, PARTS>;

/// An open codec model.
#[repr(C)]
pub struct tpca_model {
    opaque: [usize; 48],
}

impl Holder for tpca_model {
    type Value = Model;
}

/// What the decoder learned of a stream.
#[repr(C)]
pub struct tpca_report {
    /// The quality that it was encoded at.
    pub quality: u8,
    /// How well the model still fits, from 0 to 100. If it stays under 50, train again. It is -1
    /// for the built-in model.
    pub fit: i8,
}

impl From<Report> for tpca_report {
    fn from(report: Report) -> Self {
        let fit = report.fit.map_or(-1, u8::cast_signed);
        Self { quality: report.quality.get(), fit }
    }
}

/// How true a picture is. It is 32 bits wide.
#[repr(i32)]
pub enum tpca_fidelity {
    /// Every tile is within the bound that was asked for.
    TPCA_AS_ASKED = 0,
    /// Every tile is within 28 dB.
    TPCA_FLOOR = 1,
    /// The picture is coarse. It was not predicted, so it shows nothing that is not there.
    TPCA_BLURRED = 2,
}

impl From<Fidelity> for tpca_fidelity {
    fn from(fidelity: Fidelity) -> Self {
        match fidelity {
            Fidelity::AsAsked => Self::TPCA_AS_ASKED,
            Fidelity::Floor => Self::TPCA_FLOOR,
            Fidelity::Blurred => Self::TPCA_BLURRED,
        }
    }
}

/// Takes a rectangle of decoded pixels, whose top left corner is at (`x`, `y`). Its rows follow one
/// another without a gap, and last until this returns.
pub type tpca_draw =
    Option<unsafe extern "C" fn(context: *mut c_void, x: u16, y: u16, pixels: *const tpca_frame)>;

/// The quality that `tpca encode` uses by default.
pub const TPCA_DEFAULT_QUALITY: u8 = 55;
const _: () = assert!(TPCA_DEFAULT_QUALITY == Quality::DEFAULT.get());

/// The usual bound on every tile: 31 dB. A bound is in tenths of a dB, from 200 to 450.
pub const TPCA_DEFAULT_WORST_TILE: u16 = 310;
const _: () = assert!(TPCA_DEFAULT_WORST_TILE == WorstTile::DEFAULT.tenths());

/// Checks the model that `bytes` begins with: an exported array, or a flash partition. The bytes
/// are not copied, and must last as long as `model` is used.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tpca_open(
    model: *mut tpca_model,
    bytes: *const u8,
    bytes_len: usize,
) -> tpca_status {
    // SAFETY: the header's contract.
    unsafe { store(model, || Ok(Model::from_bytes(many(bytes, bytes_len)?)?)) }
}

/// Opens the built-in model for a camera that has no trained one yet. It takes frames of any size.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tpca_open_day_one(model: *mut tpca_model) -> tpca_status {
    // SAFETY: the header's contract.
    unsafe { store(model, || Ok(Model::from_bytes(codec::DAY_ONE_BYTES)?)) }
}

/// The size of the model's frames. It is all zeros if the model takes any size, or is not open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tpca_model_size(model: *const tpca_model) -> tpca_size {
    // SAFETY: the header's contract.
    let size = unsafe { held(model) }.ok().and_then(Model::size);
    size.map_or(tpca_size { width: 0, height: 0, colour: false }, Into::into)
}

/// The scratch that any call needs for a picture of this size, or 0 if the model is not open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tpca_scratch_bytes(model: *const tpca_model, size: tpca_size) -> usize {
    // SAFETY: the header's contract.
    unsafe { held(model) }.map_or(0, |model| model.scratch_bytes(size.into()))
}

/// A length that no stream of a picture of this size exceeds, or 0 if the model is not open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tpca_max_stream_bytes(model: *const tpca_model, size: tpca_size) -> usize {
    // SAFETY: the header's contract.
    unsafe { held(model) }.map_or(0, |model| model.max_stream_bytes(size.into()))
}

/// Encodes a frame at a quality from 0 to 100, and sets `*len` to the stream's length.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tpca_encode(
    model: *const tpca_model,
    frame: *const tpca_frame,
    quality: u8,
    scratch: *mut u8,
    scratch_len: usize,
    out: *mut u8,
    capacity: usize,
    len: *mut usize,
) -> tpca_status {
    // SAFETY: the header's contract.
    unsafe {
        from_frame(
            model,
            frame,
            (scratch, scratch_len),
            (out, capacity, len),
            |model, frame, scratch, out| model.encode(frame, Quality::new(quality)?, scratch, out),
        )
    }
}

/// As `tpca_encode`, so that no 8x8 tile has a PSNR under `worst_tile` tenths of a dB.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tpca_encode_within(
    model: *const tpca_model,
    frame: *const tpca_frame,
    worst_tile: u16,
    scratch: *mut u8,
    scratch_len: usize,
    out: *mut u8,
    capacity: usize,
    len: *mut usize,
) -> tpca_status {
    // SAFETY: the header's contract.
    unsafe {
        from_frame(
            model,
            frame,
            (scratch, scratch_len),
            (out, capacity, len),
            |model, frame, scratch, out| {
                model.encode_within(frame, WorstTile::from_tenths(worst_tile)?, scratch, out)
            },
        )
    }
}

/// As `tpca_encode_within` if that fits `capacity`, and otherwise within 28 dB. A frame that is too
/// large even for that comes out plainly blurred, and never stale. `fidelity` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tpca_encode_or_blur(
    model: *const tpca_model,
    frame: *const tpca_frame,
    worst_tile: u16,
    scratch: *mut u8,
    scratch_len: usize,
    out: *mut u8,
    capacity: usize,
    len: *mut usize,
    fidelity: *mut tpca_fidelity,
) -> tpca_status {
    // SAFETY: the header's contract.
    unsafe {
        from_frame(
            model,
            frame,
            (scratch, scratch_len),
            (out, capacity, len),
            |model, frame, scratch, out| {
                let bound = WorstTile::from_tenths(worst_tile)?;
                let (stream, made) = model.encode_or_blur(frame, bound, scratch, out)?;
                put(fidelity, made.into());
                Ok(stream)
            },
        )
    }
}

/// Encodes a frame at the finest quality that fits `capacity`, which takes several times as long as
/// `tpca_encode`. A change in the scene is never dropped to fit: that is an error instead.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tpca_encode_to_fit(
    model: *const tpca_model,
    frame: *const tpca_frame,
    scratch: *mut u8,
    scratch_len: usize,
    out: *mut u8,
    capacity: usize,
    len: *mut usize,
) -> tpca_status {
    // SAFETY: the header's contract.
    unsafe {
        from_frame(model, frame, (scratch, scratch_len), (out, capacity, len), Model::encode_to_fit)
    }
}

/// Writes a frame's features, and sets `*len` to their number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tpca_features(
    model: *const tpca_model,
    frame: *const tpca_frame,
    out: *mut i32,
    capacity: usize,
    len: *mut usize,
) -> tpca_status {
    // SAFETY: the header's contract.
    status_of(|| unsafe {
        let (model, frame) = (held(model)?, frame::input(frame)?);
        fill((out, capacity, len), |out| model.features(frame, out))
    })
}

/// Checks a stream, and sets `*size` to its picture's size. `size` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tpca_stream_size(
    model: *const tpca_model,
    stream: *const u8,
    stream_len: usize,
    size: *mut tpca_size,
) -> tpca_status {
    // SAFETY: the header's contract.
    status_of(|| unsafe {
        put(size, held(model)?.stream_size(many(stream, stream_len)?)?.into());
        Ok(())
    })
}

/// Decodes a stream into `picture`, which is untouched on an error. `report` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tpca_decode(
    model: *const tpca_model,
    stream: *const u8,
    stream_len: usize,
    scratch: *mut u8,
    scratch_len: usize,
    picture: *const tpca_frame_mut,
    report: *mut tpca_report,
) -> tpca_status {
    // SAFETY: the header's contract.
    status_of(|| unsafe {
        let (stream, scratch) = (many(stream, stream_len)?, many_mut(scratch, scratch_len)?);
        put(report, held(model)?.decode(stream, scratch, frame::output(picture)?)?.into());
        Ok(())
    })
}

/// Decodes a stream with no frame buffer. `draw` is given each pixel once, in rectangles of at most
/// 8x8, and is never called on an error. `context` and `report` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tpca_decode_with(
    model: *const tpca_model,
    stream: *const u8,
    stream_len: usize,
    scratch: *mut u8,
    scratch_len: usize,
    format: tpca_format,
    draw: tpca_draw,
    context: *mut c_void,
    report: *mut tpca_report,
) -> tpca_status {
    // SAFETY: the header's contract.
    status_of(|| unsafe {
        let (stream, scratch) = (many(stream, stream_len)?, many_mut(scratch, scratch_len)?);
        let draw = draw.ok_or(tpca_status::TPCA_ERROR_ARGUMENT)?;
        let layout = frame::pixel_format(format)?;
        let decoded = held(model)?.decode_with(stream, scratch, layout, &mut |x, y, block| {
            // The kernel's rows may have gaps, which a display's driver could not take.
            let (mut packed, mut len) = ([0; 3 * codec::TILE * codec::TILE], 0);
            let bytes = (0..block.height()).flat_map(|row| block.row(row));
            for (to, &byte) in packed.iter_mut().zip(bytes) {
                (*to, len) = (byte, len + 1);
            }
            let (width, height) = (block.width() as u16, block.height() as u16);
            let pixels =
                tpca_frame { pixels: packed.as_ptr(), len, format, width, height, stride: 0 };
            draw(context, x as u16, y as u16, &pixels);
        })?;
        put(report, decoded.into());
        Ok(())
    })
}
