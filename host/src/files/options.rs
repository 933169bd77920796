//! What a user can say about images that the files themselves do not.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use tpca::view::Range;
use tpca::{Frame, PixelFormat, Size};

use super::raster::{Raster, Samples};
use crate::Picture;

/// How to read images.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReadOptions {
    /// Takes every file as a sensor dump with this layout.
    pub raw: Option<Raw>,
    /// Keeps only this window of each image.
    pub crop: Option<Crop>,
    /// What shows through transparent pixels. Without it, they are refused.
    pub background: Option<Background>,
    /// What the levels 0 to 255 stand for in 16-bit and floating-point images. Without it, those
    /// are refused unless they hold an 8-bit picture or state their own maximum.
    pub range: Option<Range>,
}

/// What a picture with transparent pixels is laid on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Background {
    /// Level 0.
    Black = 0,
    /// Level 255.
    White = 255,
}

impl FromStr for Background {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        match text {
            "black" => Ok(Self::Black),
            "white" => Ok(Self::White),
            _ => bail!("expected black or white"),
        }
    }
}

/// The layout of a sensor dump: one frame, with no header and no padding.
///
/// It is written `FORMAT:WIDTHxHEIGHT`, as in `rgb565be:320x240`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Raw {
    format: PixelFormat,
    width: usize,
    height: usize,
}

const FORMATS: [(&str, PixelFormat); 17] = [
    ("grey", PixelFormat::Grey),
    ("rgb565be", PixelFormat::Rgb565Be),
    ("rgb565le", PixelFormat::Rgb565Le),
    ("rgb888", PixelFormat::Rgb888),
    ("bgr888", PixelFormat::Bgr888),
    ("yuyv", PixelFormat::Yuyv),
    ("uyvy", PixelFormat::Uyvy),
    ("yuyv-limited", PixelFormat::YuyvLimited),
    ("uyvy-limited", PixelFormat::UyvyLimited),
    ("nv12", PixelFormat::Nv12),
    ("nv12-limited", PixelFormat::Nv12Limited),
    ("bayer-rggb", PixelFormat::BayerRggb),
    ("bayer-grbg", PixelFormat::BayerGrbg),
    ("bayer-gbrg", PixelFormat::BayerGbrg),
    ("bayer-bggr", PixelFormat::BayerBggr),
    ("grey16le", PixelFormat::Grey16Le),
    ("grey16be", PixelFormat::Grey16Be),
];

impl Raw {
    /// The pixel format with this name, such as `rgb565be`.
    pub(crate) fn format_named(name: &str) -> Result<PixelFormat> {
        let plain = name.to_lowercase().replace(['-', '_'], "").replace("gray", "grey");
        let found = FORMATS
            .iter()
            .find(|(known, _)| known.replace('-', "") == plain)
            .map(|&(_, format)| format);
        found.with_context(|| {
            format!("{name:?} is not one of {}", FORMATS.map(|(name, _)| name).join(", "))
        })
    }

    /// The size of one dump.
    pub(super) fn bytes(self) -> usize {
        self.format.frame_bytes(self.width, self.height)
    }

    /// A dump of any other length has another layout, and would be read as a wrong picture.
    pub(super) fn check_length(self, length: u64) -> Result<()> {
        let (Self { format, width, height }, needed) = (self, self.bytes());
        ensure!(
            length == needed as u64,
            "the file has {length} bytes, but a {width}×{height} frame of {format:?} has {needed}"
        );
        Ok(())
    }

    /// The dump's pixels, as the kernel reads them with a model of this `range`.
    pub(super) fn raster(self, bytes: &[u8], range: Option<Range>) -> Result<Raster> {
        let Self { format, width, height } = self;
        if format.is_deep() {
            let big_endian = format == PixelFormat::Grey16Be;
            let count = if big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
            let values = bytes.as_chunks().0.iter().copied().map(count);
            let samples = match range.filter(|range| range.is_signed()) {
                Some(range) => {
                    let per_unit = f32::from(range.counts_per_unit());
                    let units = |count: u16| f32::from(count.cast_signed()) / per_unit;
                    Samples::Floats(values.map(units).collect())
                }
                None => Samples::Words { values: values.collect(), white: u16::MAX },
            };
            return Ok(Raster { width, height, channels: 1, samples });
        }
        let frame = Frame::new(format, bytes, width, height)?;
        let picture = Picture::from_frame(frame, format != PixelFormat::Grey);
        let (channels, samples) = (picture.channels(), Samples::Bytes(picture.samples().to_vec()));
        Ok(Raster { width, height, channels, samples })
    }
}

impl FromStr for Raw {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        const FORM: &str = "expected FORMAT:WIDTHxHEIGHT, such as rgb565be:320x240";
        let (name, size) = text.split_once(':').context(FORM)?;
        let (width, height) = sides(size).context(FORM)?;
        Size::new(width, height, false)?;
        Ok(Self { format: Self::format_named(name.trim())?, width, height })
    }
}

/// A window of an image.
///
/// It is written `WIDTHxHEIGHT+LEFT+TOP`, as in `96x96+112+72`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Crop {
    pub(crate) left: usize,
    pub(crate) top: usize,
    pub(crate) width: usize,
    pub(crate) height: usize,
}

impl Crop {
    /// Fails unless the window lies within a frame of this size.
    pub(crate) fn check(self, width: usize, height: usize) -> Result<()> {
        ensure!(
            self.left.saturating_add(self.width) <= width
                && self.top.saturating_add(self.height) <= height,
            "the window {self} reaches outside the {width}×{height} frame"
        );
        Ok(())
    }
}

impl fmt::Display for Crop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}+{}+{}", self.width, self.height, self.left, self.top)
    }
}

impl FromStr for Crop {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        const FORM: &str = "expected WIDTHxHEIGHT+LEFT+TOP, such as 96x96+112+72";
        let (size, corner) = text.split_once('+').context(FORM)?;
        let (width, height) = sides(size).context(FORM)?;
        let (left, top) = pair(corner, &['+']).context(FORM)?;
        Size::new(width, height, false)?;
        Ok(Self { left, top, width, height })
    }
}

/// The numbers of `WIDTHxHEIGHT`.
pub fn sides(text: &str) -> Option<(usize, usize)> {
    pair(text, &['x', 'X', '×'])
}

fn pair(text: &str, separators: &[char]) -> Option<(usize, usize)> {
    let (first, second) = text.split_once(separators)?;
    Some((first.trim().parse().ok()?, second.trim().parse().ok()?))
}
