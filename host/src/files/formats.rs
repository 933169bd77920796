//! Files that hold one picture: PNG, JPEG, BMP, TIFF, WebP, PGM and PPM.

use std::io::{BufRead, Cursor, Seek};

use anyhow::{Context, Result, ensure};
use image::codecs::png::PngDecoder;
use image::codecs::webp::WebPDecoder;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use tiff::tags::{SampleFormat, Tag};
use tpca::Size;

use super::raster::{FLOATING_POINT, Raster};
use super::{Background, is_model};
use crate::Picture;

const SEVERAL: &str = "the file holds several pictures; save each as a file of its own";
/// The PNG comment that tells a decoded picture from an original.
const DECODED: &str = "decoded by tpca";

/// Decodes a picture, whose format is told from its bytes, and turns it upright.
pub(crate) fn decode(
    mut file: impl BufRead + Seek,
    background: Option<Background>,
) -> Result<Picture> {
    let start = file.fill_buf()?;
    ensure!(!start.is_empty(), "the file is empty");
    ensure!(!is_model(start), "this is a model, not a picture; name it with -m");
    let format = image::guess_format(start).ok().filter(ImageFormat::reading_enabled).context(
        "this is not a PNG, JPEG, BMP, TIFF, WebP, PGM or PPM picture; convert it, or if it is a \
         sensor dump, give its layout with --raw",
    )?;
    if format == ImageFormat::Tiff {
        check_tiff(&mut file)?;
        file.rewind()?;
    }
    let decoder = ImageReader::with_format(&mut file, format).into_decoder();
    let image = upright(decoder.map_err(unreadable)?)?;
    file.rewind()?;
    check_complete(file, format)?;

    let (width, height) = (image.width() as usize, image.height() as usize);
    let channels = usize::from(image.color().channel_count());
    let samples = match image.as_flat_samples_u16() {
        Some(wide) => Raster { width, height, channels, values: wide.samples.to_vec() }.narrow()?,
        None => Raster { width, height, channels, values: image.into_bytes() },
    };
    samples.flatten(background)
}

fn upright(mut decoder: impl ImageDecoder) -> Result<DynamicImage> {
    let (width, height) = decoder.dimensions();
    Size::new(width as usize, height as usize, false)?;
    let orientation = decoder.orientation().map_err(unreadable)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(unreadable)?;
    image.apply_orientation(orientation);
    Ok(image)
}

fn unreadable(error: image::ImageError) -> anyhow::Error {
    // Its text already includes its source's.
    anyhow::anyhow!("the picture cannot be read: {}", error.to_string().trim_end())
}

/// Refuses files of which the decoders give only a part without saying so.
fn check_complete(mut file: impl BufRead + Seek, format: ImageFormat) -> Result<()> {
    let animated = match format {
        ImageFormat::Jpeg => {
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes)?;
            return jpeg_scans(&bytes).map(drop).context("the JPEG is cut short");
        }
        ImageFormat::Png => PngDecoder::new(file)?.is_apng()?,
        ImageFormat::WebP => WebPDecoder::new(file)?.has_animation(),
        _ => false,
    };
    ensure!(!animated, SEVERAL);
    Ok(())
}

fn check_tiff(file: impl BufRead + Seek) -> Result<()> {
    let mut tiff = tiff::decoder::Decoder::new(file).context("the TIFF cannot be read")?;
    let kinds = tiff.find_tag_unsigned_vec(Tag::SampleFormat)?.unwrap_or_default();
    ensure!(!kinds.contains(&SampleFormat::IEEEFP.to_u16()), FLOATING_POINT);
    // A smaller picture after the first is a thumbnail, and no page.
    let (width, _) = tiff.dimensions()?;
    let pages = tiff.more_images() && tiff.next_image().is_ok() && tiff.dimensions()?.0 >= width;
    ensure!(!pages, SEVERAL);
    Ok(())
}

/// What lies between a JPEG's headers and its end marker, if it has one.
pub(crate) fn jpeg_scans(jpeg: &[u8]) -> Option<&[u8]> {
    const START_OF_SCAN: u8 = 0xda;
    const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];
    let mut rest = jpeg.get(2..)?;
    loop {
        let [0xff, marker @ 0x01..=0xfe, high, low] = *rest.first_chunk()? else {
            // Cameras pad between segments.
            rest = &rest[1..];
            continue;
        };
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..)?;
        if marker == START_OF_SCAN {
            return Some(&rest[..rest.windows(2).position(|pair| pair == END_OF_IMAGE)?]);
        }
    }
}

/// The picture as a PNG file.
pub fn png(picture: &Picture) -> Vec<u8> {
    write_png(picture, None).expect("a picture's size is valid, and memory takes any write")
}

/// As [`png()`], with a comment that lets [`Outputs`](super::Outputs) replace the file later.
pub fn decoded_png(picture: &Picture) -> Vec<u8> {
    write_png(picture, Some(DECODED)).expect("as for `png`")
}

fn write_png(picture: &Picture, comment: Option<&str>) -> Result<Vec<u8>> {
    let (Size { width, height, colour }, mut bytes) = (picture.size(), Vec::new());
    let mut encoder = png::Encoder::new(&mut bytes, width.into(), height.into());
    encoder.set_color(if colour { png::ColorType::Rgb } else { png::ColorType::Grayscale });
    encoder.set_compression(png::Compression::Fast);
    if let Some(comment) = comment {
        encoder.add_text_chunk("Comment".into(), comment.into())?;
    }
    encoder.write_header()?.write_image_data(picture.samples())?;
    Ok(bytes)
}

/// Whether a file that begins with `start` is a picture, and not one that we decoded.
pub(super) fn is_original(start: &[u8]) -> bool {
    let decoded = png::Decoder::new(Cursor::new(start)).read_info().is_ok_and(|png| {
        png.info().uncompressed_latin1_text.iter().any(|chunk| chunk.text == DECODED)
    });
    !decoded && image::guess_format(start).is_ok()
}
