//! Files that hold one picture: PNG, JPEG, BMP, TIFF, WebP, GIF, PGM and PPM.

use std::io::{BufRead, Seek};
use std::panic::{self, AssertUnwindSafe};

use anyhow::{Context, Result, bail, ensure};
use image::codecs::gif::GifDecoder;
use image::codecs::png::PngDecoder;
use image::codecs::pnm::PnmDecoder;
use image::codecs::webp::WebPDecoder;
use image::{AnimationDecoder, DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use tpca::Size;

use super::raster::{Raster, Samples};
use super::{is_model, jpeg, tiff};

pub(super) const SEVERAL: &str = "the file holds several pictures; save each as a file of its own";
pub(super) const VIDEO: &str = "take a video apart with `ffmpeg -i VIDEO frames/%05d.png`";

/// Decodes a picture, whose format is told from its bytes, and turns it upright.
pub(super) fn decode(file: impl BufRead + Seek) -> Result<Raster> {
    // A decoder's panic is that file's failure, and must not end a batch.
    panic::catch_unwind(AssertUnwindSafe(|| decode_any(file))).unwrap_or_else(|_| {
        bail!("the decoder failed on this file; convert it with `magick IN OUT.png`")
    })
}

fn decode_any(mut file: impl BufRead + Seek) -> Result<Raster> {
    let start = file.fill_buf()?;
    ensure!(!start.is_empty(), "the file is empty");
    ensure!(!is_model(start), "this is a model, not a picture; name it with -m");
    let format = match (image::guess_format(start), jpeg::start(start)) {
        (Ok(ImageFormat::Jpeg) | Err(_), Some(at)) => {
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes)?;
            return Ok(raster(jpeg::decode(&bytes[at..])?, u16::MAX));
        }
        _ if tiff::is_tiff(start) => ImageFormat::Tiff,
        (format, _) => format.ok().filter(ImageFormat::reading_enabled).with_context(|| {
            format!(
                "this is not a PNG, JPEG, BMP, TIFF, WebP, GIF, PGM or PPM picture; convert it, \
                 give a sensor dump's layout with --raw, or {VIDEO}"
            )
        })?,
    };
    if format == ImageFormat::Tiff {
        if let Some(raster) = tiff::check_or_read(&mut file)? {
            return Ok(raster);
        }
        file.rewind()?;
    }
    let decoder = ImageReader::with_format(&mut file, format).into_decoder();
    let image = upright(decoder.map_err(unreadable)?)?;

    file.rewind()?;
    let mut white = u16::MAX;
    match format {
        ImageFormat::Png => ensure!(!PngDecoder::new(file)?.is_apng()?, SEVERAL),
        ImageFormat::WebP => ensure!(!WebPDecoder::new(file)?.has_animation(), SEVERAL),
        ImageFormat::Gif => {
            let second = GifDecoder::new(file)?.into_frames().nth(1);
            ensure!(second.transpose().map_err(unreadable)?.is_none(), SEVERAL);
        }
        ImageFormat::Pnm => white = PnmDecoder::new(file)?.header().maximal_sample().try_into()?,
        _ => {}
    }
    Ok(raster(image, white))
}

fn upright(mut decoder: impl ImageDecoder) -> Result<DynamicImage> {
    let (width, height) = decoder.dimensions();
    Size::new(width as usize, height as usize, false)?;
    let orientation = decoder.orientation().map_err(unreadable)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(unreadable)?;
    image.apply_orientation(orientation);
    Ok(image)
}

/// `white` is the largest sample that the file allows. The decoder has stretched that to 65,535.
fn raster(image: DynamicImage, white: u16) -> Raster {
    let (width, height) = (image.width() as usize, image.height() as usize);
    let channels = usize::from(image.color().channel_count());
    let samples = if let Some(words) = image.as_flat_samples_u16() {
        let stored = |&word: &u16| ((u32::from(word) * u32::from(white) + 0x7fff) / 0xffff) as u16;
        Samples::Words { values: words.samples.iter().map(stored).collect(), white }
    } else if let Some(floats) = image.as_flat_samples_f32() {
        Samples::Floats(floats.samples.to_vec())
    } else {
        Samples::Bytes(image.into_bytes())
    };
    Raster { width, height, channels, samples }
}

fn unreadable(error: image::ImageError) -> anyhow::Error {
    // Its text already includes its source's.
    anyhow::anyhow!("the picture cannot be read: {}", error.to_string().trim_end())
}
