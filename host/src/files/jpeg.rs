//! JPEG, through libjpeg, which reports a damaged scan where other decoders fill it in.

use std::ffi::{CStr, c_int};
use std::panic::{self, AssertUnwindSafe};

use anyhow::{Result, ensure};
use image::metadata::Orientation;
use image::{DynamicImage, GrayImage, RgbImage};
use mozjpeg::{ColorSpace, Decompress, Format, Marker};
use mozjpeg_sys::{self as ffi, jpeg_common_struct, jpeg_error_mgr};
use tpca::Size;

use super::formats::VIDEO;

/// The start-of-image marker, and the first byte of the next.
const START: [u8; 3] = [0xff, 0xd8, 0xff];
/// Cameras that are read over SPI give a few dummy bytes before the picture.
const MAX_DUMMY_BYTES: usize = 4;

/// Where the picture begins, if this is the start of a JPEG.
pub(super) fn start(file: &[u8]) -> Option<usize> {
    file.windows(START.len()).take(MAX_DUMMY_BYTES + 1).position(|bytes| bytes == START)
}

/// Decodes a JPEG, and turns it upright.
pub(super) fn decode(file: &[u8]) -> Result<DynamicImage> {
    let (image, size, rest) = catching(|| {
        let decoder = read_header(file)?;
        let size @ (width, height) = decoder.size();
        Size::new(width, height, false)?;
        let exif = decoder.markers().find_map(|marker| marker.data.strip_prefix(b"Exif\0\0"));
        let orientation = exif.and_then(Orientation::from_exif_chunk);

        let (Format::Gray(mut rows) | Format::RGB(mut rows) | Format::CMYK(mut rows)) =
            decoder.image()?;
        let (samples, width, height) = (rows.read_scanlines::<u8>()?, width as u32, height as u32);
        let image = match rows.color_space() {
            ColorSpace::JCS_GRAYSCALE => {
                GrayImage::from_raw(width, height, samples).map(Into::into)
            }
            ColorSpace::JCS_CMYK => {
                RgbImage::from_raw(width, height, rgb(&samples)).map(Into::into)
            }
            _ => RgbImage::from_raw(width, height, samples).map(Into::into),
        };
        let mut image: DynamicImage = image.expect("libjpeg gives every row");
        image.apply_orientation(orientation.unwrap_or(Orientation::NoTransforms));
        Ok((image, size, rows.finish_into_inner()?))
    })?;

    // A picture of another size after the first is a preview or a gain map, and no further frame.
    let next = rest.windows(START.len()).position(|bytes| bytes == START);
    let next = next.and_then(|at| catching(|| Ok(read_header(&rest[at..])?.size())).ok());
    ensure!(next != Some(size), "the file holds several JPEG frames; {VIDEO}");
    Ok(image)
}

/// From Adobe's CMYK, in which 255 is no ink.
fn rgb(cmyk: &[u8]) -> Vec<u8> {
    let darken = |ink: u8, black: u8| ((u32::from(ink) * u32::from(black) + 127) / 255) as u8;
    cmyk.as_chunks()
        .0
        .iter()
        .flat_map(|&[c, m, y, k]| [c, m, y].map(|ink| darken(ink, k)))
        .collect()
}

#[allow(unsafe_code, reason = "libjpeg's warnings are given only to a C callback")]
fn read_header(file: &[u8]) -> Result<Decompress<&[u8]>> {
    // SAFETY: every field is a number or a nullable pointer, and `jpeg_std_error` only sets them.
    let mut errors = unsafe {
        let mut errors: jpeg_error_mgr = std::mem::zeroed();
        ffi::jpeg_std_error(&mut errors);
        errors
    };
    errors.error_exit = Some(on_error);
    errors.emit_message = Some(on_message);
    Ok(Decompress::builder().with_err(errors).with_markers(&[Marker::APP(1)]).from_mem(file)?)
}

/// What a callback unwinds with. libjpeg has no other way to stop.
struct Stopped(String);

fn catching<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        match payload.downcast::<Stopped>() {
            Ok(stopped) => Err(anyhow::Error::msg(stopped.0)),
            Err(other) => panic::resume_unwind(other),
        }
    })
}

fn stop(why: String) -> ! {
    panic::resume_unwind(Box::new(Stopped(why)))
}

#[allow(unsafe_code, reason = "as for `read_header`")]
extern "C-unwind" fn on_error(state: &mut jpeg_common_struct) {
    type Format = unsafe extern "C-unwind" fn(&mut jpeg_common_struct, *mut u8);
    /// libjpeg's `JMSG_LENGTH_MAX`.
    const LONGEST: usize = 200;
    let mut text = [0; LONGEST];
    // SAFETY: `err` is the manager of `read_header`. The C function writes a string of at most
    // `LONGEST` bytes; the binding wrongly declares its buffer as shorter, and as read-only.
    unsafe {
        if let Some(format) =
            std::mem::transmute::<Option<_>, Option<Format>>((*state.err).format_message)
        {
            format(state, text.as_mut_ptr());
        }
    }
    let text = CStr::from_bytes_until_nul(&text).unwrap_or_default().to_string_lossy();
    stop(format!("the JPEG is damaged, or of a kind that libjpeg cannot read: {text}"));
}

/// Stops at each warning that means wrong pixels.
#[allow(unsafe_code, reason = "as for `read_header`")]
extern "C-unwind" fn on_message(state: &mut jpeg_common_struct, level: c_int) {
    const WARNING: c_int = -1;
    // libjpeg's `DSTATE_INHEADER` and `DSTATE_SCANNING`. It reads a file of several scans to its
    // end between the two, and a file of one scan from the second on.
    const IN_HEADER: c_int = 201;
    const SCANNING: c_int = 205;
    if level != WARNING {
        return;
    }
    // SAFETY: `err` is the manager of `read_header`.
    let why = match unsafe { (*state.err).msg_code } {
        // If the only scan is cut short, the next warning says so.
        ffi::JWRN_JPEG_EOF if state.global_state < SCANNING => "it is cut short",
        ffi::JWRN_HIT_MARKER => "its scan is cut short, or has lost bytes",
        // Cameras pad between the headers.
        ffi::JWRN_EXTRANEOUS_DATA if state.global_state > IN_HEADER => {
            "its scan goes on after the picture's last block"
        }
        ffi::JWRN_HUFF_BAD_CODE => "its scan has a code that is not in its tables",
        ffi::JWRN_MUST_RESYNC => "a restart marker is missing",
        ffi::JWRN_BOGUS_PROGRESSION => "a scan is missing",
        _ => return,
    };
    stop(format!("the JPEG is damaged: {why}"));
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
