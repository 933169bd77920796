//! The error type of pictures, models and packets.

use std::fmt;

use tpca::Size;

/// The result of a call on a picture, a model or packets.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a picture could not be made, encoded, decoded or put together from its packets.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's text names its fields")]
pub enum Error {
    /// The kernel refused the model, the stream or an argument.
    Kernel(tpca::Error),
    /// `len` samples were given for a picture of this `size`, which has more or fewer.
    SampleCount { len: usize, size: Size },
    /// The picture's size is `actual`, and the model was trained on `expected`.
    PictureSize { actual: Size, expected: Size },
    /// The built-in model cannot decode the stream, which looks like a trained model's.
    StreamOfTrainedModel,
    /// A trained model cannot decode the stream, which looks like the built-in model's.
    StreamOfBuiltInModel,
    /// No quality reaches the `target` PSNR. The highest, in dB, is `best`.
    PsnrOutOfReach { target: f64, best: f64 },
    /// The picture's smallest stream takes `needed` bytes, which is over the `limit`.
    StreamOverLimit { needed: usize, limit: usize },
    /// The picture's packets take at least `needed` bytes in all, which is over the `limit`.
    PacketsOverLimit { needed: usize, limit: usize },
    /// The sender claims a picture of this `size`, which has more pixels than the `limit`.
    PixelsOverLimit { size: Size, limit: usize },
    /// This many `packets` belong together, but they lack the part that every tile depends on.
    TooFewPackets { packets: usize },
    /// All of a picture's `packets` arrived, but its checksum disagrees.
    PictureChecksum { packets: usize },
    /// This many `packets` have the same tag, but they contradict each other.
    MixedPackets { packets: usize },
    /// A receiver's saved state is damaged, or is of another model or a later release.
    DamagedState,
    /// `len` features were given, and the model has `needed`.
    FeatureCount { len: usize, needed: usize },
    /// The feature at `index` is infinite or not a number.
    FeatureNotFinite { index: usize },
}

/// What an [`Error`] is about. The bindings to other languages sort their exceptions by it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The model is damaged, too new, or of the wrong kind for the call.
    Model,
    /// The picture has a size that cannot be used.
    Picture,
    /// A stream, a packet or a saved state is damaged, or is of another model.
    Stream,
    /// The picture cannot be kept within a limit on its bytes, error or pixels.
    Limit,
    /// Another argument is out of range.
    Argument,
}

impl Error {
    /// The error of this type, or of the kernel's, that is among the causes of `error`.
    #[cfg(feature = "full")]
    pub fn find_in(error: &anyhow::Error) -> Option<Self> {
        error.chain().find_map(|cause| {
            let kernel = || cause.downcast_ref().copied().map(Self::Kernel);
            cause.downcast_ref().copied().or_else(kernel)
        })
    }

    /// What the error is about.
    pub fn kind(self) -> ErrorKind {
        use tpca::Error as Kernel;
        match self {
            Self::Kernel(
                Kernel::NotAModel
                | Kernel::Version(_)
                | Kernel::SampleBits(_)
                | Kernel::UnknownSection(_)
                | Kernel::UnknownFlags(_)
                | Kernel::DamagedModel
                | Kernel::ModelKind(_)
                | Kernel::ModelWithoutMemory
                | Kernel::UnsupportedModel,
            ) => ErrorKind::Model,
            Self::Kernel(
                Kernel::Dimensions { .. } | Kernel::MemorySize { .. } | Kernel::NoRange,
            )
            | Self::SampleCount { .. }
            | Self::PictureSize { .. } => ErrorKind::Picture,
            Self::Kernel(Kernel::DamagedStream | Kernel::DamagedPacket | Kernel::MemoryMissing)
            | Self::StreamOfTrainedModel
            | Self::StreamOfBuiltInModel
            | Self::TooFewPackets { .. }
            | Self::PictureChecksum { .. }
            | Self::MixedPackets { .. }
            | Self::DamagedState => ErrorKind::Stream,
            Self::Kernel(Kernel::TooManyPackets { .. })
            | Self::PsnrOutOfReach { .. }
            | Self::StreamOverLimit { .. }
            | Self::PacketsOverLimit { .. }
            | Self::PixelsOverLimit { .. } => ErrorKind::Limit,
            _ => ErrorKind::Argument,
        }
    }
}

impl From<tpca::Error> for Error {
    fn from(error: tpca::Error) -> Self {
        Self::Kernel(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let damaged = tpca::Error::DamagedStream;
        match *self {
            Self::Kernel(error) => error.fmt(f),
            Self::SampleCount { len, size } => {
                let needed = size.pixels() * size.channels();
                write!(f, "there are {len} samples, but a picture of {size} has {needed}")
            }
            Self::PictureSize { actual, expected } => write!(
                f,
                "the picture is {}×{}, but this model was trained on {}×{}",
                actual.width, actual.height, expected.width, expected.height
            ),
            Self::StreamOfTrainedModel => write!(f, "{damaged}, perhaps a trained one"),
            Self::StreamOfBuiltInModel => write!(f, "{damaged}, perhaps the built-in one"),
            Self::PsnrOutOfReach { target, best } => {
                write!(f, "{target} dB cannot be reached; this model's best here is {best:.2} dB")
            }
            Self::StreamOverLimit { needed, limit } => {
                write!(f, "the picture needs {needed} bytes, but the limit is {limit}")
            }
            Self::PacketsOverLimit { needed, limit } => write!(
                f,
                "the picture needs {needed} bytes of packets to stay true, and the limit is {limit}"
            ),
            Self::PixelsOverLimit { size: Size { width, height, .. }, limit } => {
                write!(f, "the picture is {width}×{height}, over the limit of {limit} pixels")
            }
            Self::TooFewPackets { packets: 1 } => f.write_str(
                "a packet is damaged, was made with another model, or is all that came of its \
                 picture",
            ),
            Self::TooFewPackets { packets } => write!(
                f,
                "{packets} packets make no picture: its features are lost, or it was made with \
                 another model"
            ),
            Self::PictureChecksum { packets } => {
                write!(f, "the picture in {packets} packets fails its checksum")
            }
            Self::MixedPackets { packets } => {
                write!(f, "{packets} packets with one tag are of two pictures")
            }
            Self::DamagedState => f.write_str(
                "the receiver's state is damaged, or was saved with another model or a later release",
            ),
            Self::FeatureCount { len, needed } => {
                write!(f, "there are {len} features, but this model has {needed}")
            }
            Self::FeatureNotFinite { index } => write!(f, "feature {index} is not a finite number"),
        }
    }
}

impl std::error::Error for Error {}
