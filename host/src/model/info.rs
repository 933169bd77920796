//! What can be told of a model or a stream.

use std::fmt;

use anyhow::{Context, Result, bail};
use serde::Serialize;
use tpca::Size;
use tpca::stream::{self, CHECK_BYTES, Lead};

use super::{Kernel, Model};
use crate::view;

/// A description of a file.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "file", rename_all = "lowercase")]
pub enum Info {
    /// A model.
    Model(ModelInfo),
    /// A stream.
    Stream(StreamInfo),
}

/// A description of a model. Its text is for people, and its JSON is listed in `docs/cli.md`.
#[derive(Clone, Debug, Serialize)]
pub struct ModelInfo {
    #[serde(flatten)]
    kind: KindInfo,
    fingerprint: String,
    #[serde(flatten, serialize_with = "as_fields")]
    size: Option<Size>,
    #[serde(skip_serializing_if = "Option::is_none")]
    view: Option<view::Info>,
    features: usize,
    /// The size of the model, in its file and in flash.
    pub flash_bytes: usize,
    /// The RAM that the caller lends the kernel, unless that depends on the picture.
    scratch_bytes: Option<usize>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum KindInfo {
    Codec { tile: usize, strips: bool, mean: bool, derived: usize, usual_bytes: Option<usize> },
    Paper { t_scalar: String, dims: usize, tables: String, stream_bytes: usize },
}

/// A description of a stream.
#[derive(Clone, Debug, Serialize)]
pub struct StreamInfo {
    kind: String,
    bytes: usize,
    quality: Option<u8>,
    #[serde(flatten, serialize_with = "as_fields")]
    size: Option<Size>,
    /// Whether its checksum was tried, which takes its model.
    checked: bool,
    /// Whether it needs remembered pictures, without which it cannot be checked.
    remembers: bool,
    fit: Option<u8>,
}

impl Info {
    /// Describes a model, or a stream. A stream is checked against `model`, or against the built-in
    /// one if it says that it is of that.
    pub fn of(file: Vec<u8>, model: Option<&Model>) -> Result<Self> {
        if crate::files::is_model(&file) {
            return Ok(Self::Model(Model::new(file)?.info()));
        }
        let decode = |model: &Model| model.decode(&file);
        let lead = Lead::parse(&file).ok().filter(|(_, rest)| rest.len() >= CHECK_BYTES);
        let Some((Lead { quality, size, names, .. }, _)) = lead else { bail!(NEITHER) };
        let remembers =
            names.is_some_and(|names| names.used != 0) && image::guess_format(&file).is_err();
        let decoded = match (model, size) {
            _ if remembers => None,
            (Some(model), _) => Some(decode(model)?),
            (None, Some(_)) => Some(decode(&Model::built_in_for(&file)).context(NEITHER)?),
            // A stream has no signature, so only the likeliest mistake can be ruled out.
            (None, None) if image::guess_format(&file).is_ok() => bail!(NEITHER),
            (None, None) => None,
        };
        Ok(Self::Stream(StreamInfo {
            kind: if quality == stream::PAPER { "paper" } else { "codec" }.into(),
            bytes: file.len(),
            quality: Some(quality).filter(|&quality| quality != stream::PAPER),
            size: decoded.as_ref().map(|decoded| decoded.picture.size()),
            checked: decoded.is_some(),
            remembers,
            fit: decoded.and_then(|decoded| decoded.fit()),
        }))
    }
}

const NEITHER: &str = "this is neither a tpca model nor a whole stream";

impl Model {
    /// Describes the model.
    pub(crate) fn info(&self) -> ModelInfo {
        let kind = match self.kernel() {
            Kernel::Codec(model) => {
                let tpca::codec::Summary { tile, strips, mean, derived, .. } = model.summary();
                let usual_bytes = model.usual_bytes(tpca::codec::Quality::DEFAULT);
                KindInfo::Codec { tile, strips, mean, derived, usual_bytes }
            }
            Kernel::Paper(model) => KindInfo::Paper {
                t_scalar: model.shape().to_string(),
                dims: model.dims(),
                tables: model.precision().to_string(),
                stream_bytes: model.stream_bytes(),
            },
        };
        ModelInfo {
            kind,
            fingerprint: format!("{:08x}", self.fingerprint()),
            size: self.size(),
            view: self.view().as_ref().map(view::Info::of),
            features: self.feature_count(),
            flash_bytes: self.bytes().len(),
            scratch_bytes: self.size().map(|size| self.scratch_bytes(size)),
        }
    }
}

/// A size as the fields `width`, `height` and `channels`.
fn as_fields<S: serde::Serializer>(size: &Option<Size>, to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(size.iter().flat_map(|size| {
        [("width", size.width), ("height", size.height), ("channels", size.channels() as u16)]
    }))
}

impl fmt::Display for Info {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Model(model) => model.fmt(f),
            Self::Stream(stream) => stream.fmt(f),
        }
    }
}

fn line(f: &mut fmt::Formatter<'_>, name: &str, value: impl fmt::Display) -> fmt::Result {
    write!(f, "\n  {name:13}{value}")
}

impl fmt::Display for ModelInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.kind {
            KindInfo::Codec { .. } => "codec model, for compression",
            KindInfo::Paper { .. } => "paper model, for features and reconstruction",
        })?;
        line(f, "fingerprint", &self.fingerprint)?;
        line(f, "pictures", self.size.map_or("any".into(), |size| size.to_string()))?;
        self.view.as_ref().map_or(Ok(()), |view| line(f, "view", view))?;
        line(f, "flash", format_args!("{} bytes", self.flash_bytes))?;
        if let Some(bytes) = self.scratch_bytes {
            line(f, "scratch", format_args!("{bytes} bytes"))?;
        }
        match &self.kind {
            KindInfo::Codec { tile, strips, mean, derived, usual_bytes } => {
                line(f, "input", if *strips { "frames or strips" } else { "whole frames" })?;
                line(f, "tiles", format_args!("{tile}×{tile}"))?;
                line(f, "mean", if *mean { "yes" } else { "no" })?;
                let trained = self.features - derived;
                line(
                    f,
                    "features",
                    format_args!("{trained} trained, {derived} derived from the mean"),
                )?;
                usual_bytes.map_or(Ok(()), |bytes| {
                    line(f, "stream", format_args!("usually {bytes} bytes at the default quality"))
                })
            }
            KindInfo::Paper { t_scalar, dims, tables, stream_bytes } => {
                line(f, "t-scalar", t_scalar)?;
                line(f, "tables", tables)?;
                line(
                    f,
                    "features",
                    format_args!("{dims} a slice, {} real numbers", self.features),
                )?;
                line(f, "stream", format_args!("{stream_bytes} bytes"))
            }
        }
    }
}

impl fmt::Display for StreamInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.checked {
            true => write!(f, "stream of a {} model", self.kind)?,
            false if self.remembers => {
                f.write_str("perhaps a stream that needs its camera's earlier pictures")?
            }
            false => {
                write!(f, "perhaps a stream of a {} model; name that with -m to check", self.kind)?
            }
        }
        line(f, "size", format_args!("{} bytes", self.bytes))?;
        self.quality.map_or(Ok(()), |quality| line(f, "quality", quality))?;
        self.size.map_or(Ok(()), |size| line(f, "picture", size))?;
        self.fit.map_or(Ok(()), |fit| line(f, "model's fit", format_args!("{fit}%")))
    }
}
