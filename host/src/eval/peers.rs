//! JPEG and WebP, through their usual C libraries.

use std::ops::RangeInclusive;

use anyhow::{Context, Result, anyhow};
use mozjpeg::qtable::{AnnexK_Chroma, AnnexK_Luma, QTable};
use mozjpeg::{ColorSpace, Compress, Decompress};
use tpca::{Frame, PixelFormat};

use crate::{Picture, Trial, files};

/// RIFF's 12 bytes, the chunk's 8, and the 10 that begin a VP8 key frame.
const WEBP_HEADER_BYTES: usize = 30;
/// WebP's slowest and best.
const WEBP_METHOD: i32 = 6;

/// A picture that has been through a codec.
#[derive(Clone, Debug)]
pub struct Coded {
    /// What had to be sent.
    pub bytes: usize,
    /// What came back.
    pub picture: Picture,
}

impl From<Trial> for Coded {
    fn from(trial: Trial) -> Self {
        Self { bytes: trial.stream.len(), picture: trial.decoded.picture }
    }
}

/// Another codec. It is charged for its payload alone, as if both ends knew its headers and tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Peer<'a> {
    /// Baseline, with the standard tables, as microcontrollers make it; 4:2:0 if in colour.
    Jpeg,
    /// The same without chroma subsampling.
    Jpeg444,
    /// Lossy.
    WebP,
    /// WebP of the difference from this usual scene, as a resourceful user would send it.
    WebPLess(&'a Picture),
}

impl<'a> Peer<'a> {
    pub const QUALITIES: RangeInclusive<u8> = 1..=100;

    pub fn all(colour: bool, mean: Option<&'a Picture>) -> impl Iterator<Item = Self> {
        [
            Some(Self::Jpeg),
            Some(Self::WebP),
            colour.then_some(Self::Jpeg444),
            mean.map(Self::WebPLess),
        ]
        .into_iter()
        .flatten()
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Jpeg => "JPEG",
            Self::Jpeg444 => "JPEG 4:4:4",
            Self::WebP => "WebP",
            Self::WebPLess(_) => "WebP − mean",
        }
    }

    pub fn code(self, picture: &Picture, quality: u8) -> Result<Coded> {
        match self {
            Self::Jpeg => jpeg(picture, quality, 2),
            Self::Jpeg444 => jpeg(picture, quality, 1),
            Self::WebP => webp(picture, quality),
            Self::WebPLess(mean) => webp_of_difference(picture, mean, quality),
        }
    }

    /// The lowest quality that takes at least `bytes`, so that the peer never gets fewer.
    pub fn code_in(self, picture: &Picture, bytes: usize) -> Result<(u8, Coded)> {
        let (mut low, mut high) = Self::QUALITIES.into_inner();
        while low < high {
            let middle = low.midpoint(high);
            if self.code(picture, middle)?.bytes < bytes {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        Ok((low, self.code(picture, low)?))
    }
}

fn jpeg(picture: &Picture, quality: u8, subsampling: u8) -> Result<Coded> {
    let colour = picture.size().colour;
    let mut settings =
        Compress::new(if colour { ColorSpace::JCS_RGB } else { ColorSpace::JCS_GRAYSCALE });
    // This turns off what mozjpeg adds to libjpeg-turbo.
    settings.set_fastest_defaults();
    settings.set_size(picture.width(), picture.height());
    // `set_quality` would go past baseline's 8-bit tables at low qualities.
    let scaled = |table: &QTable| table.scaled(quality.into(), quality.into());
    settings.set_luma_qtable(&scaled(&AnnexK_Luma));
    settings.set_chroma_qtable(&scaled(&AnnexK_Chroma));
    if colour {
        let pixel = (subsampling, subsampling);
        settings.set_chroma_sampling_pixel_sizes(pixel, pixel);
    }
    let mut encoder = settings.start_compress(Vec::new())?;
    encoder.write_scanlines(picture.samples())?;
    let file = encoder.finish()?;

    let decoder = Decompress::new_mem(&file)?;
    let mut decoder = if colour { decoder.rgb() } else { decoder.grayscale() }?;
    let mut decoded = Picture::blank(picture.size());
    decoder.read_scanlines_into::<u8>(decoded.samples_mut())?;
    let bytes = files::jpeg_scans(&file).context("libjpeg wrote no scan")?.len();
    Ok(Coded { bytes, picture: decoded })
}

fn webp(picture: &Picture, quality: u8) -> Result<Coded> {
    let (width, height) = (picture.width(), picture.height());
    let rgb = Picture::from_frame(picture.frame(), true);
    let mut config = webp::WebPConfig::new().map_err(|()| anyhow!("libwebp has no settings"))?;
    (config.quality, config.method) = (quality.into(), WEBP_METHOD);
    let file = webp::Encoder::from_rgb(rgb.samples(), width as u32, height as u32)
        .encode_advanced(&config)
        .map_err(|error| anyhow!("libwebp cannot encode the picture: {error:?}"))?;

    let decoded = webp::Decoder::new(&file).decode().context("libwebp cannot decode its file")?;
    let decoded = Frame::new(PixelFormat::Rgb888, &decoded, width, height)?;
    Ok(Coded {
        bytes: file.len() - WEBP_HEADER_BYTES,
        picture: Picture::from_frame(decoded, picture.size().colour),
    })
}

/// A difference that does not fit a byte is halved. The peer is not charged for saying so.
fn webp_of_difference(picture: &Picture, mean: &Picture, quality: u8) -> Result<Coded> {
    let differences = picture.samples().iter().zip(mean.samples());
    let differences = differences.map(|(&sample, &mean)| i16::from(sample) - i16::from(mean));
    let scale = if differences.clone().all(|by| i8::try_from(by).is_ok()) { 1 } else { 2 };
    let mut sent = picture.clone();
    for (sample, difference) in sent.samples_mut().iter_mut().zip(differences) {
        *sample = (128 + difference / scale) as u8;
    }
    let mut coded = webp(&sent, quality)?;
    for (sample, &mean) in coded.picture.samples_mut().iter_mut().zip(mean.samples()) {
        *sample = (i16::from(mean) + (i16::from(*sample) - 128) * scale).clamp(0, 255) as u8;
    }
    Ok(coded)
}
