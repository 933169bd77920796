//! A model of either kind, with the buffers that the kernel leaves to its caller.

#[cfg(feature = "full")]
mod info;
mod rate;
mod recalled;
#[cfg(feature = "full")]
mod score;
mod view;

use std::fmt;
use std::sync::Arc;

use tpca::codec::{self, Quality, Report};
use tpca::header::ModelFile;
use tpca::stream::Lead;
use tpca::{Frame, FrameMut, Kind, PixelFormat, Size, paper};

use crate::{Error, Picture, Result};
#[cfg(feature = "full")]
pub(crate) use info::{Info, ModelInfo};
pub use rate::{Rate, Trial};
pub(crate) use recalled::Recalled;
#[cfg(feature = "full")]
pub(crate) use score::{Score, Scores};

/// The kernel's view of a model's bytes.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub enum Kernel<'a> {
    /// For compression.
    Codec(codec::Model<'a>),
    /// For features and reconstruction.
    Paper(paper::Model<'a>),
}

self_cell::self_cell!(
    struct Parsed {
        owner: Vec<u8>,
        #[covariant]
        dependent: Kernel,
    }
);

/// A model of either kind. It encodes and decodes by calling the kernel, so its streams and pixels
/// are those of a device.
#[derive(Clone)]
pub struct Model {
    parsed: Arc<Parsed>,
    /// The pictures that it codes against, if it stands for a camera with a memory.
    held: Option<Arc<recalled::Held>>,
    /// Whether it takes and gives coded pictures, and leaves its view aside.
    is_coded: bool,
}

/// What a stream holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Decoded {
    /// The picture.
    pub picture: Picture,
    /// Its quality, and how well the model fitted it. A `paper` model has neither.
    pub report: Option<Report>,
}

impl Model {
    /// Checks a model file's bytes.
    pub fn new(bytes: Vec<u8>) -> Result<Self> {
        let parsed = Parsed::try_new(bytes, |bytes| match ModelFile::parse(bytes)?.header.kind {
            Kind::Paper => paper::Model::from_bytes(bytes).map(Kernel::Paper),
            _ => codec::Model::from_bytes(bytes).map(Kernel::Codec),
        });
        Ok(Self { parsed: Arc::new(parsed?), held: None, is_coded: false })
    }

    /// Reads a model file. An error names it.
    #[cfg(feature = "full")]
    pub fn read(path: &std::path::Path) -> anyhow::Result<Self> {
        let bytes = crate::files::read(path, tpca::header::MAX_MODEL_BYTES as u64);
        let model = bytes.and_then(|bytes| Ok(Self::new(bytes)?));
        model.map_err(|error| error.context(path.display().to_string()))
    }

    /// The model for any picture of any size.
    pub fn built_in() -> Self {
        Self::new(codec::BUILT_IN_BYTES.to_vec()).expect("checked when the kernel was compiled")
    }

    /// The model for a fixed camera that has none of its own. It learns the scene from a memory.
    pub fn day_one() -> Self {
        Self::new(codec::DAY_ONE_BYTES.to_vec()).expect("checked when the kernel was compiled")
    }

    /// Whichever of the two built-in models a stream seems to be of.
    pub fn built_in_for(stream: &[u8]) -> Self {
        let day_one = Self::day_one();
        let is_its = tpca::stream::uses_memory(stream) || day_one.stream_size(stream).is_ok();
        if is_its { day_one } else { Self::built_in() }
    }

    /// The model file, which is also what goes into flash.
    pub fn bytes(&self) -> &[u8] {
        self.parsed.borrow_owner()
    }

    /// The kernel's model.
    #[doc(hidden)]
    pub fn kernel(&self) -> Kernel<'_> {
        let kernel = match *self.parsed.borrow_dependent() {
            Kernel::Codec(model) if self.is_coded => Kernel::Codec(model.without_view()),
            kernel => kernel,
        };
        match (kernel, self.remembered()) {
            (Kernel::Codec(model), Some(remembered)) => {
                Kernel::Codec(model.with_remembered(remembered).expect("tried by `remembering`"))
            }
            (kernel, _) => kernel,
        }
    }

    /// Whether a camera can use the model together with a memory.
    pub fn can_remember(&self) -> bool {
        self.codec().is_ok_and(|model| model.can_remember())
    }

    /// The kernel's model, for what only a `codec` model can do.
    #[doc(hidden)]
    pub fn codec(&self) -> Result<codec::Model<'_>, tpca::Error> {
        match self.kernel() {
            Kernel::Codec(model) => Ok(model),
            Kernel::Paper(_) => Err(tpca::Error::ModelKind(Kind::Paper)),
        }
    }

    /// What the model is for.
    pub fn kind(&self) -> Kind {
        match self.kernel() {
            Kernel::Codec(_) => Kind::Codec,
            Kernel::Paper(_) => Kind::Paper,
        }
    }

    /// The checksum that tells this model from others.
    pub fn fingerprint(&self) -> u32 {
        match self.kernel() {
            Kernel::Codec(model) => model.fingerprint(),
            Kernel::Paper(model) => model.fingerprint(),
        }
    }

    /// The size of the model's frames, unless it takes any.
    pub fn size(&self) -> Option<Size> {
        match self.kernel() {
            Kernel::Codec(model) => model.size(),
            Kernel::Paper(model) => Some(model.size()),
        }
    }

    /// The number of features of a picture.
    pub fn feature_count(&self) -> usize {
        match self.kernel() {
            Kernel::Codec(model) => model.summary().derived + model.summary().bases,
            Kernel::Paper(model) => model.feature_count(),
        }
    }

    /// The RAM that the caller lends the kernel for a picture of this size.
    #[doc(hidden)]
    pub fn scratch_bytes(&self, size: Size) -> usize {
        match self.kernel() {
            Kernel::Codec(model) => model.scratch_bytes(size),
            Kernel::Paper(model) => model.scratch_len() * size_of::<f32>(),
        }
    }

    /// An estimate of all the RAM that a device needs for such a picture, beside frame and stream.
    #[cfg(feature = "full")]
    pub fn ram_bytes(&self, size: Size) -> usize {
        match self.kernel() {
            Kernel::Codec(model) => crate::train::ram_bytes(&model, size),
            Kernel::Paper(model) => crate::paper::ram_bytes(&model),
        }
    }

    /// The picture with the model's channels: in colour, or as its luma.
    #[doc(hidden)]
    pub fn prepare(&self, picture: &Picture) -> Result<Picture> {
        Ok(Picture::from_frame(picture.frame(), self.size_for(picture.frame())?.colour))
    }

    /// The frame's size with the model's channels, if the model takes the frame.
    pub(crate) fn size_for(&self, frame: Frame<'_>) -> Result<Size> {
        let actual = Size::new(frame.width(), frame.height(), frame.format() != PixelFormat::Grey)?;
        let expected = self.size().unwrap_or(actual);
        if (actual.width, actual.height) != (expected.width, expected.height) {
            return Err(Error::PictureSize { actual, expected });
        }
        Ok(expected)
    }

    fn encode_at(&self, frame: Frame<'_>, quality: Quality) -> Result<Vec<u8>> {
        let size = self.size_for(frame)?;
        Ok(match self.kernel() {
            Kernel::Codec(model) => {
                let scratch = &mut vec![0; model.scratch_bytes(size)];
                // Few streams are larger than their picture; the worst case is many times larger.
                with_room(size.pixels() * size.channels(), |out| {
                    Ok(model.encode(frame, quality, scratch, out)?.to_vec())
                })?
            }
            Kernel::Paper(model) => {
                let mut out = vec![0; model.stream_bytes()];
                model.encode(frame, &mut vec![0.0; model.scratch_len()], &mut out)?.to_vec()
            }
        })
    }

    /// Decodes a stream, to the size and channels that it was encoded with, or that its view gives.
    pub fn decode(&self, stream: &[u8]) -> Result<Decoded> {
        let decoded = self.stream_size(stream).and_then(|size| {
            let mut picture = Picture::blank(size);
            let report = self.decode_into(stream, size, picture.frame_mut())?;
            Ok(Decoded { picture, report })
        });
        decoded.map_err(|error| self.explain(error, stream))
    }

    /// The size of a stream's picture.
    pub(crate) fn stream_size(&self, stream: &[u8]) -> Result<Size, tpca::Error> {
        match self.kernel() {
            Kernel::Codec(model) => model.stream_size(stream),
            Kernel::Paper(model) => Ok(model.size()),
        }
    }

    /// Decodes the stream of a picture of this size into a frame of any layout.
    pub(crate) fn decode_into(
        &self,
        stream: &[u8],
        size: Size,
        frame: FrameMut<'_>,
    ) -> Result<Option<Report>, tpca::Error> {
        match self.kernel() {
            Kernel::Codec(model) => {
                model.decode(stream, &mut vec![0; model.scratch_bytes(size)], frame).map(Some)
            }
            Kernel::Paper(model) => {
                model.decode(stream, &mut vec![0.0; model.scratch_len()], frame).map(|()| None)
            }
        }
    }

    /// Only the built-in model's streams state their size, so a stream's first bytes suggest which
    /// kind of model made it. They may be damaged too.
    pub(crate) fn explain(&self, error: tpca::Error, stream: &[u8]) -> Error {
        let sized = Lead::parse(stream).ok().map(|(lead, _)| lead.any_size);
        match (error, sized, self.size()) {
            (tpca::Error::DamagedStream, Some(false), None) => Error::StreamOfTrainedModel,
            (tpca::Error::DamagedStream, Some(true), Some(_)) => Error::StreamOfBuiltInModel,
            _ => error.into(),
        }
    }

    /// The picture's features, before they are quantised.
    pub fn features(&self, picture: &Picture) -> Result<Vec<f32>> {
        let (frame, count) = (picture.frame(), self.feature_count());
        self.size_for(frame)?;
        Ok(match self.kernel() {
            Kernel::Codec(model) => {
                model.features(frame, &mut vec![0; count])?.iter().map(|&f| f as f32).collect()
            }
            Kernel::Paper(model) => {
                let mut scratch = vec![0.0; model.scratch_len()];
                model.features(frame, &mut scratch, &mut vec![0.0; count])?.to_vec()
            }
        })
    }

    /// The picture that these [`Self::features`] of a `paper` model stand for.
    pub fn reconstruct(&self, features: &[f32]) -> Result<Picture> {
        let Kernel::Paper(model) = self.kernel() else {
            return Err(tpca::Error::ModelKind(Kind::Codec).into());
        };
        let needed = model.feature_count();
        if features.len() != needed {
            return Err(Error::FeatureCount { len: features.len(), needed });
        }
        if let Some(index) = features.iter().position(|feature| !feature.is_finite()) {
            return Err(Error::FeatureNotFinite { index });
        }
        let mut picture = Picture::blank(model.size());
        model.reconstruct(features, picture.frame_mut())?;
        Ok(picture)
    }
}

/// Gives `work` a buffer of the `usual` size, and if that is too small, one of the size it asks for.
pub(crate) fn with_room<T>(
    usual: usize,
    mut work: impl FnMut(&mut [u8]) -> Result<T, tpca::Error>,
) -> Result<T, tpca::Error> {
    match work(&mut vec![0; usual]) {
        Err(tpca::Error::OutputTooSmall { needed, .. }) => work(&mut vec![0; needed]),
        result => result,
    }
}

impl Decoded {
    /// The quality that the picture was encoded at, unless a `paper` model encoded it.
    pub fn quality(&self) -> Option<u8> {
        self.report.map(|report| report.quality.get())
    }

    /// How well a trained model fits the picture: a usual stream's bytes over this one's, in percent.
    pub fn fit(&self) -> Option<u8> {
        self.report?.fit
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} model {:08x}", self.kind(), self.fingerprint())
    }
}
