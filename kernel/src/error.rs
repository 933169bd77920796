//! The kernel's one error type.

use core::fmt;

use crate::header::{Kind, VERSION};
use crate::memory::MAX_PICTURES;
use crate::{MAX_SIDE, PixelFormat, Size};

/// Why a call failed. No error leaves anything behind: the next call starts afresh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's text names its fields")]
pub enum Error {
    /// `width` or `height` is zero or over [`MAX_SIDE`].
    Dimensions { width: usize, height: usize },
    /// Rows are `stride` bytes apart, but one row takes `needed`.
    Stride { stride: usize, needed: usize },
    /// The pixel buffer has `len` bytes, and the frame takes `needed`.
    FrameTooShort { len: usize, needed: usize },
    /// A window reaches outside its frame of `width` × `height`.
    Window { width: usize, height: usize },
    /// Pictures cannot be written in this format.
    OutputFormat(PixelFormat),
    /// The frame has 16-bit samples, and the model has no range for them.
    NoRange,
    /// The frame or strip is `actual` (width, height), and has to be `expected`.
    FrameSize { actual: (u16, u16), expected: (u16, u16) },
    /// The quality is over 100.
    Quality(u8),
    /// The bound on each tile is this many tenths of a dB, which is outside 20 to 45 dB.
    WorstTile(u16),
    /// The scratch buffer has `len` elements, and the job takes `needed`.
    ScratchTooSmall { len: usize, needed: usize },
    /// The features or the spectrum passed in have `len` numbers, and the job takes `needed`.
    InputTooShort { len: usize, needed: usize },
    /// The output buffer has `len` elements, and `needed` would do.
    OutputTooSmall { len: usize, needed: usize },
    /// The bytes do not begin as a model does.
    NotAModel,
    /// The model is in a format version that this release does not know.
    Version(u8),
    /// The model has a section with this tag, which this release does not know.
    UnknownSection([u8; 4]),
    /// The model has these flags set, which this release does not know.
    UnknownFlags(u8),
    /// The model is for samples of this many bits; only 8 are supported.
    SampleBits(u8),
    /// The model is cut short, fails its checksum or contradicts itself.
    DamagedModel,
    /// The model is of this kind, and was opened as the other.
    ModelKind(Kind),
    /// The model needs a part or a size that this firmware was built without.
    UnsupportedModel,
    /// The model looks at whole frames, so it cannot take strips.
    NotAStripModel,
    /// The stream is cut short or damaged, or was made with another model.
    DamagedStream,
    /// A packet of `len` bytes was asked for, and the smallest takes `needed`.
    PacketTooSmall { len: usize, needed: usize },
    /// The packet is cut short or damaged, or was made with another model.
    DamagedPacket,
    /// The picture takes more packets than `limit`, which is all that can be numbered.
    TooManyPackets { limit: usize },
    /// A picture's packets do not fit the assembler's buffer of `len` bytes.
    AssemblerFull { len: usize },
    /// The model cannot use remembered pictures, or `parts::MEMORY` is not linked.
    ModelWithoutMemory,
    /// A camera cannot remember this many pictures.
    MemoryPictures(usize),
    /// The picture's size is `actual`, and the model or the memory is for `expected`.
    MemorySize { actual: Size, expected: Size },
    /// The stream needs remembered pictures that are not there. Damage can look the same.
    MemoryMissing,
    /// The memory's storage has `len` bytes, and takes `needed`.
    StorageTooSmall { len: usize, needed: usize },
    /// The memory's storage begins at `offset` in the flash, which is not a multiple of `page_bytes`.
    StorageOffset { offset: usize, page_bytes: usize },
    /// The memory's storage could not be erased or written.
    StorageFailed,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Dimensions { width, height } => {
                write!(f, "the picture is {width}×{height}, but a side must be 1 to {MAX_SIDE}")
            }
            Self::Stride { stride, needed } => {
                write!(f, "the stride is {stride} bytes, but a row takes {needed}")
            }
            Self::FrameTooShort { len, needed } => {
                write!(f, "the pixel buffer has {len} bytes, but the frame takes {needed}")
            }
            Self::Window { width, height } => {
                write!(f, "the window reaches outside the {width}×{height} frame")
            }
            Self::OutputFormat(format) => {
                write!(f, "cannot decode to {format:?}; choose grey or an RGB format")
            }
            Self::NoRange => f.write_str("the samples are 16-bit, but the model has no range"),
            Self::FrameSize { actual: (w, h), expected: (width, height) } => {
                write!(f, "the frame is {w}×{h}, but has to be {width}×{height}")
            }
            Self::Quality(quality) => write!(f, "the quality is {quality}, but must be 0 to 100"),
            Self::WorstTile(tenths) => {
                let (whole, tenth) = (tenths / 10, tenths % 10);
                write!(f, "the worst tile is to be {whole}.{tenth} dB, but must be 20 to 45")
            }
            Self::ScratchTooSmall { len, needed } => {
                write!(f, "the scratch buffer's length is {len}, but {needed} is needed")
            }
            Self::InputTooShort { len, needed } => {
                write!(f, "{len} numbers were passed in, but {needed} are needed")
            }
            Self::OutputTooSmall { len, needed } => {
                write!(f, "the output has room for {len}, but {needed} is needed")
            }
            Self::NotAModel => f.write_str("this is not a tpca model"),
            Self::Version(version) => write!(
                f,
                "the model is in format version {version}, but this release reads versions 1 to \
                 {VERSION}; update tpca"
            ),
            Self::UnknownSection(tag) => write!(
                f,
                "the model has a section \"{}\" that this release does not know; update tpca",
                tag.escape_ascii()
            ),
            Self::UnknownFlags(flags) => write!(
                f,
                "the model has flags {flags:#04x} that this release does not know; update tpca"
            ),
            Self::SampleBits(bits) => {
                write!(f, "the model is for {bits}-bit samples, but only 8 bits are supported")
            }
            Self::DamagedModel => f.write_str("the model is damaged or cut short"),
            Self::ModelKind(kind) => write!(f, "this cannot be done with a {kind} model"),
            Self::UnsupportedModel => {
                f.write_str("the model needs a part that this firmware was built without")
            }
            Self::NotAStripModel => f.write_str("the model needs whole frames, not strips"),
            Self::DamagedStream => {
                f.write_str("the stream is damaged or cut short, or was made with another model")
            }
            Self::PacketTooSmall { len, needed } => {
                write!(f, "a packet of {len} bytes is too small; the smallest takes {needed}")
            }
            Self::DamagedPacket => {
                f.write_str("the packet is damaged or cut short, or was made with another model")
            }
            Self::TooManyPackets { limit } => write!(
                f,
                "the picture takes more than {limit} packets; lower the quality or send larger ones"
            ),
            Self::AssemblerFull { len } => {
                write!(f, "the picture is too large for the assembler's buffer of {len} bytes")
            }
            Self::ModelWithoutMemory => f.write_str(
                "this model cannot use remembered pictures; that takes the day-one model or one \
                 newly trained on a fixed camera, and in firmware parts::MEMORY",
            ),
            Self::MemoryPictures(count) => {
                write!(f, "a camera can remember 1 to {MAX_PICTURES} pictures, not {count}")
            }
            Self::MemorySize { actual, expected } => {
                write!(f, "the picture is {actual}, but the memory is for {expected}")
            }
            Self::MemoryMissing => f.write_str(
                "the stream needs the camera's earlier pictures, which are missing, or it is damaged",
            ),
            Self::StorageTooSmall { len, needed } => {
                write!(f, "the memory's storage has {len} bytes, but {needed} are needed")
            }
            Self::StorageOffset { offset, page_bytes } => write!(
                f,
                "the memory's storage begins at {offset:#x}, but flash pages are {page_bytes} bytes"
            ),
            Self::StorageFailed => f.write_str("the memory's storage could not be written"),
        }
    }
}

impl core::error::Error for Error {}
