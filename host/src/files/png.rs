//! Writing pictures as PNG.

use std::io::Cursor;

use anyhow::Result;
use tpca::Size;

use crate::Picture;

/// The PNG comment that tells a decoded picture from an original.
const DECODED: &str = "decoded by tpca";

/// The picture as a PNG file.
pub fn png(picture: &Picture) -> Vec<u8> {
    write_png(picture.size(), picture.samples(), None)
        .expect("a picture's size is valid, and memory takes any write")
}

/// As [`png()`], with a comment that lets [`Outputs`](super::Outputs) replace the file later.
pub fn decoded_png(picture: &Picture) -> Vec<u8> {
    decoded_samples(picture.size(), picture.samples())
}

/// The same for samples of one byte, or of two with the high one first.
pub(super) fn decoded_samples(size: Size, samples: &[u8]) -> Vec<u8> {
    write_png(size, samples, Some(DECODED)).expect("as for `png`")
}

fn write_png(size: Size, samples: &[u8], comment: Option<&str>) -> Result<Vec<u8>> {
    let (Size { width, height, colour }, mut bytes) = (size, Vec::new());
    let mut encoder = png::Encoder::new(&mut bytes, width.into(), height.into());
    encoder.set_color(if colour { png::ColorType::Rgb } else { png::ColorType::Grayscale });
    if samples.len() > size.pixels() * size.channels() {
        encoder.set_depth(png::BitDepth::Sixteen);
    }
    encoder.set_compression(png::Compression::Fast);
    if let Some(comment) = comment {
        encoder.add_text_chunk("Comment".into(), comment.into())?;
    }
    encoder.write_header()?.write_image_data(samples)?;
    Ok(bytes)
}

/// Whether a file that begins with `start` came from [`decoded_png`].
pub(super) fn is_decoded(start: &[u8]) -> bool {
    png::Decoder::new(Cursor::new(start)).read_info().is_ok_and(|png| {
        png.info().uncompressed_latin1_text.iter().any(|chunk| chunk.text == DECODED)
    })
}
