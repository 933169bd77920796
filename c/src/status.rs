//! Errors as numbers.

use core::ffi::c_char;

use kernel::Error;

/// What a function returns. It is 32 bits wide, whatever the compiler's size of an enum.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(i32)]
pub enum tpca_status {
    /// Success.
    TPCA_OK = 0,
    /// A pointer is NULL, a format is unknown, a model is not open, or features are too few.
    TPCA_ERROR_ARGUMENT = 1,
    /// A side of the picture is 0, or over 8192.
    TPCA_ERROR_DIMENSIONS = 2,
    /// The stride is less than a row.
    TPCA_ERROR_STRIDE = 3,
    /// The pixel buffer is too short for the frame.
    TPCA_ERROR_FRAME_TOO_SHORT = 4,
    /// Pictures cannot be written as YUV or Bayer.
    TPCA_ERROR_OUTPUT_FORMAT = 5,
    /// The frame or strip is not of the size that the model, the stream or the memory has.
    TPCA_ERROR_FRAME_SIZE = 6,
    /// The quality is over 100.
    TPCA_ERROR_QUALITY = 7,
    /// The scratch buffer is too small.
    TPCA_ERROR_SCRATCH_TOO_SMALL = 8,
    /// The output buffer is too small. `*len` is set to a size that would do.
    TPCA_ERROR_OUTPUT_TOO_SMALL = 9,
    /// The bytes do not begin as a model does.
    TPCA_ERROR_NOT_A_MODEL = 10,
    /// The model is for another version of tpca.
    TPCA_ERROR_VERSION = 11,
    /// The model is damaged or cut short.
    TPCA_ERROR_DAMAGED_MODEL = 12,
    /// A paper model was opened as a codec model, or the reverse.
    TPCA_ERROR_MODEL_KIND = 13,
    /// The model needs a part that the library was built without.
    TPCA_ERROR_UNSUPPORTED_MODEL = 14,
    /// The model needs whole frames.
    TPCA_ERROR_NOT_A_STRIP_MODEL = 15,
    /// The stream is damaged or cut short, or was made with another model.
    TPCA_ERROR_DAMAGED_STREAM = 16,
    /// The packet would be too small to carry anything.
    TPCA_ERROR_PACKET_TOO_SMALL = 17,
    /// The picture takes more packets than can be numbered.
    TPCA_ERROR_TOO_MANY_PACKETS = 18,
    /// The packet is damaged, or was made with another model.
    TPCA_ERROR_DAMAGED_PACKET = 19,
    /// The picture is too large for the assembler's buffer.
    TPCA_ERROR_ASSEMBLER_FULL = 20,
    /// The model cannot use remembered pictures, or `TPCA_PARTS` lacks 256.
    TPCA_ERROR_MODEL_WITHOUT_MEMORY = 21,
    /// The number of pictures to remember is not 1 to 8.
    TPCA_ERROR_MEMORY_PICTURES = 22,
    /// The stream needs the camera's earlier pictures.
    TPCA_ERROR_MEMORY_MISSING = 23,
    /// The memory's storage has less than `tpca_storage_bytes`.
    TPCA_ERROR_STORAGE_TOO_SMALL = 24,
    /// The memory's storage could not be erased or written.
    TPCA_ERROR_STORAGE_FAILED = 25,
    /// The frame has 16-bit samples, and the model has no range for them.
    TPCA_ERROR_NO_RANGE = 26,
    /// The bound on each tile is not 200 to 450 tenths of a dB.
    TPCA_ERROR_WORST_TILE = 27,
}

use tpca_status::*;

impl From<Error> for tpca_status {
    fn from(error: Error) -> Self {
        match error {
            Error::Dimensions { .. } => TPCA_ERROR_DIMENSIONS,
            Error::Stride { .. } => TPCA_ERROR_STRIDE,
            Error::FrameTooShort { .. } => TPCA_ERROR_FRAME_TOO_SHORT,
            Error::OutputFormat(_) => TPCA_ERROR_OUTPUT_FORMAT,
            Error::NoRange => TPCA_ERROR_NO_RANGE,
            Error::FrameSize { .. } | Error::MemorySize { .. } => TPCA_ERROR_FRAME_SIZE,
            Error::Quality(_) => TPCA_ERROR_QUALITY,
            Error::WorstTile(_) => TPCA_ERROR_WORST_TILE,
            Error::ScratchTooSmall { .. } => TPCA_ERROR_SCRATCH_TOO_SMALL,
            Error::OutputTooSmall { .. } => TPCA_ERROR_OUTPUT_TOO_SMALL,
            Error::NotAModel => TPCA_ERROR_NOT_A_MODEL,
            Error::Version(_)
            | Error::SampleBits(_)
            | Error::UnknownSection(_)
            | Error::UnknownFlags(_) => TPCA_ERROR_VERSION,
            Error::DamagedModel => TPCA_ERROR_DAMAGED_MODEL,
            Error::ModelKind(_) => TPCA_ERROR_MODEL_KIND,
            Error::UnsupportedModel => TPCA_ERROR_UNSUPPORTED_MODEL,
            Error::NotAStripModel => TPCA_ERROR_NOT_A_STRIP_MODEL,
            Error::DamagedStream => TPCA_ERROR_DAMAGED_STREAM,
            Error::PacketTooSmall { .. } => TPCA_ERROR_PACKET_TOO_SMALL,
            Error::TooManyPackets { .. } => TPCA_ERROR_TOO_MANY_PACKETS,
            Error::DamagedPacket => TPCA_ERROR_DAMAGED_PACKET,
            Error::AssemblerFull { .. } => TPCA_ERROR_ASSEMBLER_FULL,
            Error::ModelWithoutMemory => TPCA_ERROR_MODEL_WITHOUT_MEMORY,
            Error::MemoryPictures(_) => TPCA_ERROR_MEMORY_PICTURES,
            Error::MemoryMissing => TPCA_ERROR_MEMORY_MISSING,
            Error::StorageTooSmall { .. } => TPCA_ERROR_STORAGE_TOO_SMALL,
            Error::StorageFailed => TPCA_ERROR_STORAGE_FAILED,
            _ => TPCA_ERROR_ARGUMENT,
        }
    }
}

/// The status of `work`.
#[inline(always)]
pub(crate) fn status_of(work: impl FnOnce() -> Result<(), tpca_status>) -> tpca_status {
    work().err().unwrap_or(TPCA_OK)
}

/// What a `tpca_status` means, as a constant string.
#[unsafe(no_mangle)]
pub extern "C" fn tpca_status_message(status: i32) -> *const c_char {
    const MESSAGES: &[(tpca_status, &core::ffi::CStr)] = &[
        (TPCA_OK, c"success"),
        (TPCA_ERROR_ARGUMENT, c"an argument is NULL, unknown, too short or not open"),
        (TPCA_ERROR_DIMENSIONS, c"a side of the picture must be 1 to 8192"),
        (TPCA_ERROR_STRIDE, c"the stride is less than a row"),
        (TPCA_ERROR_FRAME_TOO_SHORT, c"the pixel buffer is too short for the frame"),
        (TPCA_ERROR_OUTPUT_FORMAT, c"cannot decode to YUV or Bayer; choose grey or an RGB format"),
        (TPCA_ERROR_FRAME_SIZE, c"the frame's size is not the model's or the stream's"),
        (TPCA_ERROR_QUALITY, c"the quality must be 0 to 100"),
        (TPCA_ERROR_SCRATCH_TOO_SMALL, c"the scratch buffer is too small"),
        (TPCA_ERROR_OUTPUT_TOO_SMALL, c"the output buffer is too small"),
        (TPCA_ERROR_NOT_A_MODEL, c"this is not a tpca model"),
        (TPCA_ERROR_VERSION, c"the model is for another version of tpca"),
        (TPCA_ERROR_DAMAGED_MODEL, c"the model is damaged or cut short"),
        (TPCA_ERROR_MODEL_KIND, c"this cannot be done with this kind of model"),
        (TPCA_ERROR_UNSUPPORTED_MODEL, c"the model needs a part that TPCA_PARTS left out"),
        (TPCA_ERROR_NOT_A_STRIP_MODEL, c"the model needs whole frames; train it with --strips"),
        (TPCA_ERROR_DAMAGED_STREAM, c"the stream is damaged, or was made with another model"),
        (TPCA_ERROR_PACKET_TOO_SMALL, c"the packet is too small"),
        (TPCA_ERROR_TOO_MANY_PACKETS, c"too many packets; lower the quality or send larger ones"),
        (TPCA_ERROR_DAMAGED_PACKET, c"the packet is damaged, or was made with another model"),
        (TPCA_ERROR_ASSEMBLER_FULL, c"the picture is too large for the assembler's buffer"),
        (TPCA_ERROR_MODEL_WITHOUT_MEMORY, c"the model cannot remember, or TPCA_PARTS lacks 256"),
        (TPCA_ERROR_MEMORY_PICTURES, c"a camera can remember 1 to 8 pictures"),
        (TPCA_ERROR_MEMORY_MISSING, c"the stream needs the camera's earlier pictures"),
        (TPCA_ERROR_STORAGE_TOO_SMALL, c"the memory's storage is too small"),
        (TPCA_ERROR_STORAGE_FAILED, c"the memory's storage could not be written"),
        (TPCA_ERROR_NO_RANGE, c"the samples are 16-bit, but the model has no range"),
        (TPCA_ERROR_WORST_TILE, c"the worst tile must be 200 to 450 tenths of a dB"),
    ];
    let found = MESSAGES.iter().find(|(known, _)| *known as i32 == status);
    found.map_or(c"unknown status", |&(_, message)| message).as_ptr()
}
