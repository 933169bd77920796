//! TIFF: the forms that the `image` crate would misread, or does not read.

use std::io::{BufRead, Seek};

use anyhow::{Context, Result, bail, ensure};
use tiff::ColorType;
use tiff::decoder::{Decoder, DecodingResult};
use tiff::tags::{PhotometricInterpretation, PlanarConfiguration, SampleFormat, Tag};
use tpca::Size;

use super::formats::SEVERAL;
use super::raster::{Raster, Samples};

const CONVERT: &str = "convert it with `magick IN.tif OUT.png`";

/// Whether this is the start of a TIFF or a BigTIFF.
pub(super) fn is_tiff(start: &[u8]) -> bool {
    matches!(start, [b'I', b'I', b'*' | b'+', 0, ..] | [b'M', b'M', 0, b'*' | b'+', ..])
}

/// Checks a TIFF, and reads it if it is a sensor's: grey, with signed or floating-point samples.
pub(super) fn check_or_read(file: impl BufRead + Seek) -> Result<Option<Raster>> {
    let mut tiff = Decoder::new(file).context("the TIFF cannot be read")?;
    let (width, height) = tiff.dimensions()?;
    Size::new(width as usize, height as usize, false)?;
    let mut tag = |tag| tiff.find_tag_unsigned::<u16>(tag);
    let (photometric, planar) =
        (tag(Tag::PhotometricInterpretation)?, tag(Tag::PlanarConfiguration)?);
    let (channels, orientation) = (tag(Tag::SamplesPerPixel)?, tag(Tag::Orientation)?);
    ensure!(
        photometric != Some(PhotometricInterpretation::RGBPalette.to_u16()),
        "a TIFF with a palette cannot be read; {CONVERT}"
    );
    if planar == Some(PlanarConfiguration::Planar.to_u16())
        && channels > Some(1)
        && let Some(tile_height) = tiff.find_tag_unsigned::<u32>(Tag::TileLength)?
    {
        // The `tiff` crate takes the wrong number of rows from the lowest tiles of later planes.
        ensure!(
            height.is_multiple_of(tile_height),
            "a tiled planar TIFF whose tiles overhang the picture cannot be read; {CONVERT}"
        );
    }

    let kinds = tiff.find_tag_unsigned_vec::<u16>(Tag::SampleFormat)?.unwrap_or_default();
    let unsigned = kinds.iter().all(|&kind| kind == SampleFormat::Uint.to_u16());
    let mut raster = None;
    if !unsigned && matches!(tiff.colortype()?, ColorType::Gray(_)) {
        ensure!(orientation.unwrap_or(1) == 1, "a turned TIFF of such samples cannot be read");
        let samples = match tiff.read_image().context("the TIFF cannot be read")? {
            DecodingResult::F32(values) => Samples::Floats(values),
            DecodingResult::F64(values) => {
                Samples::Floats(values.iter().map(|&v| v as f32).collect())
            }
            DecodingResult::I16(values) => {
                Samples::Integers(values.iter().map(|&v| v.into()).collect())
            }
            DecodingResult::I32(values) => Samples::Integers(values),
            _ => bail!("the TIFF's type of sample cannot be read; save it with 32-bit floats"),
        };
        raster =
            Some(Raster { width: width as usize, height: height as usize, channels: 1, samples });
    }

    // A smaller picture after the first is a thumbnail, and no page.
    let pages = tiff.more_images() && tiff.next_image().is_ok() && tiff.dimensions()?.0 >= width;
    ensure!(!pages, SEVERAL);
    Ok(raster)
}
