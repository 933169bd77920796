//! A model of either kind, with the buffers that the kernel leaves to its caller.
//!
//! ```
//! use tpca_host::demo::samples;
//! use tpca_host::model::{Model, Rate};
//! use tpca_host::quality::Distortion;
//!
//! let (model, picture) = (Model::built_in(), samples::street().test.remove(0));
//! let stream = model.encode(&picture, Rate::Psnr(32.0))?;
//! let decoded = model.decode(&stream)?;
//! assert!(Distortion::between(&picture, &decoded.picture).psnr() >= 32.0);
//! # anyhow::Ok(())
//! ```

mod info;
mod rate;
mod score;

use std::fmt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use tpca::codec::{self, Quality, Report};
use tpca::header::{Kind, MAX_MODEL_BYTES, ModelFile};
use tpca::stream::{Lead, Size};
use tpca::{Error, paper};

use crate::quality::Distortion;
use crate::{Picture, files};
pub use info::{Info, ModelInfo, StreamInfo};
pub use rate::{Rate, Trial};
pub(crate) use score::Decibels;
pub use score::{Fit, Score, Scores};

/// The kernel's view of a model's bytes.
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

/// A model that owns its bytes, which are checked once.
pub struct Model(Parsed);

/// What a stream holds.
#[derive(Clone, Debug)]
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
            Kind::Codec => codec::Model::from_bytes(bytes).map(Kernel::Codec),
            Kind::Paper => paper::Model::from_bytes(bytes).map(Kernel::Paper),
        });
        Ok(Self(parsed?))
    }

    /// Reads a model file. An error names it.
    pub fn read(path: &Path) -> Result<Self> {
        let model = files::read(path, MAX_MODEL_BYTES as u64).and_then(Self::new);
        model.with_context(|| path.display().to_string())
    }

    /// The model for any picture of any size.
    pub fn built_in() -> Self {
        Self::new(codec::BUILT_IN_BYTES.to_vec()).expect("checked when the kernel was compiled")
    }

    /// The model file, which is also what goes into flash.
    pub fn bytes(&self) -> &[u8] {
        self.0.borrow_owner()
    }

    /// The kernel's model.
    pub fn kernel(&self) -> Kernel<'_> {
        *self.0.borrow_dependent()
    }

    /// The kernel's model, for what only a `codec` model can do.
    pub fn codec(&self) -> Result<codec::Model<'_>, Error> {
        match self.kernel() {
            Kernel::Codec(model) => Ok(model),
            Kernel::Paper(_) => Err(Error::ModelKind(Kind::Paper)),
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
    pub fn scratch_bytes(&self, size: Size) -> usize {
        match self.kernel() {
            Kernel::Codec(model) => model.scratch_bytes(size),
            Kernel::Paper(model) => model.scratch_len() * size_of::<f32>(),
        }
    }

    /// An estimate of all the RAM that a device needs for such a picture, beside frame and stream.
    pub fn ram_bytes(&self, size: Size) -> usize {
        match self.kernel() {
            Kernel::Codec(model) => crate::train::ram_bytes(&model, size),
            Kernel::Paper(model) => crate::paper::ram_bytes(&model),
        }
    }

    /// The picture as the model sees it: in colour, or as its luma.
    pub fn prepare(&self, picture: &Picture) -> Result<Picture> {
        Ok(Picture::from_frame(picture.frame(), self.size_for(picture)?.colour))
    }

    fn size_for(&self, picture: &Picture) -> Result<Size> {
        let size @ Size { width, height, .. } = self.size().unwrap_or(picture.size());
        let Size { width: w, height: h, .. } = picture.size();
        let remedy = if w >= width && h >= height { "crop it with --crop" } else { "resize it" };
        ensure!(
            (w, h) == (width, height),
            "the picture is {w}×{h}, but this model was trained on {width}×{height}; {remedy} or \
             train again"
        );
        Ok(size)
    }

    /// The picture's stream. See [`Self::trial`] for what it reaches.
    pub fn encode(&self, picture: &Picture, rate: Rate) -> Result<Vec<u8>> {
        match rate {
            Rate::Quality(quality) => self.encode_at(picture, quality),
            Rate::MaxBytes(limit) => self.encode_to_fit(picture, limit),
            Rate::Psnr(_) => Ok(self.trial(picture, rate)?.stream),
        }
    }

    fn encode_at(&self, picture: &Picture, quality: Quality) -> Result<Vec<u8>> {
        let (size, frame) = (self.size_for(picture)?, picture.frame());
        Ok(match self.kernel() {
            Kernel::Codec(model) => {
                let mut scratch = vec![0; model.scratch_bytes(size)];
                let mut encode = |room: usize| {
                    model
                        .encode(frame, quality, &mut scratch, &mut vec![0; room])
                        .map(<[u8]>::to_vec)
                };
                // Few streams are larger than their picture; the worst case is many times larger.
                match encode(picture.samples().len()) {
                    Err(Error::OutputTooSmall { needed, .. }) => encode(needed),
                    stream => stream,
                }?
            }
            Kernel::Paper(model) => {
                let mut out = vec![0; model.stream_bytes()];
                model.encode(frame, &mut vec![0.0; model.scratch_len()], &mut out)?.to_vec()
            }
        })
    }

    /// Decodes a stream, to the size and channels that it was encoded with.
    pub fn decode(&self, stream: &[u8]) -> Result<Decoded> {
        self.decode_in_kernel(stream).map_err(|error| self.explain(error, stream))
    }

    fn decode_in_kernel(&self, stream: &[u8]) -> Result<Decoded, Error> {
        match self.kernel() {
            Kernel::Codec(model) => {
                let size = model.stream_size(stream)?;
                let (mut picture, mut scratch) =
                    (Picture::blank(size), vec![0; model.scratch_bytes(size)]);
                let report = model.decode(stream, &mut scratch, picture.frame_mut())?;
                Ok(Decoded { picture, report: Some(report) })
            }
            Kernel::Paper(model) => {
                let mut picture = Picture::blank(model.size());
                model.decode(stream, &mut vec![0.0; model.scratch_len()], picture.frame_mut())?;
                Ok(Decoded { picture, report: None })
            }
        }
    }

    /// Adds what a stream's lead suggests, though it cannot be trusted.
    fn explain(&self, error: Error, stream: &[u8]) -> anyhow::Error {
        let sized = Lead::parse(stream).ok().map(|(lead, _)| lead.size.is_some());
        match (sized, self.size()) {
            (Some(false), None) => {
                anyhow::anyhow!("{error}; if a trained model made it, name that with -m")
            }
            (Some(true), Some(_)) => {
                anyhow::anyhow!("{error}; if the built-in model made it, leave out -m")
            }
            _ => error.into(),
        }
    }

    /// The picture's features, before they are quantised.
    pub fn features(&self, picture: &Picture) -> Result<Vec<f32>> {
        self.size_for(picture)?;
        let (frame, count) = (picture.frame(), self.feature_count());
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

    /// The error that the f64 reference makes on `picture`, at the quality of its `stream`.
    pub fn reference(&self, picture: &Picture, stream: &[u8]) -> Result<Distortion> {
        let picture = self.prepare(picture)?;
        let exact = match self.kind() {
            Kind::Codec => {
                let quality = Quality::new(Lead::parse(stream)?.0.quality)?;
                crate::reference::round_trip(self.bytes(), &picture, quality)?
            }
            Kind::Paper => crate::paper::reference_picture(self.bytes(), &picture)?,
        };
        Ok(Distortion::between(&picture, &exact))
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} model {:08x}", self.kind(), self.fingerprint())
    }
}
