//! The file that a decoded picture is written as.

use std::path::Path;

use tpca::Size;

use super::find::{extension, lower_case_name};
use super::png;
use crate::{Model, Picture};

/// The start of a `.npy` file of version 1.0, up to the length of its header.
const NPY: &[u8] = b"\x93NUMPY\x01\x00";
/// NumPy writes single quotes and sorts the keys, so this tells a decoded array from a user's own.
const HEADER_START: &str = r#"{"shape": ("#;

/// The extension of the files that can hold all that the model decodes. PNG has no signed samples.
pub fn decoded_extension(model: &Model) -> &'static str {
    if model.range().is_some_and(|range| range.is_signed()) { "npy" } else { "png" }
}

/// A picture that `model` decoded, as an array if `path` ends in `.npy`, and otherwise as a PNG.
/// The samples are in the sensor's units wherever the format can hold them.
pub fn decoded_file(model: &Model, picture: &Picture, path: &Path) -> Vec<u8> {
    let (size, units) = (picture.size(), model.units(picture));
    let is_array = extension(&lower_case_name(path)) == "npy";
    let is_signed = model.range().is_some_and(|range| range.is_signed());
    let bytes = |to_bytes: fn(u16) -> [u8; 2], values: &[f32]| -> Vec<u8> {
        values.iter().flat_map(|&value| to_bytes(value as u16)).collect()
    };
    match (units.map(|units| units.values), is_array, is_signed) {
        (Some(values), true, true) => {
            npy(size, "<f4", &values.into_iter().flat_map(f32::to_le_bytes).collect::<Vec<_>>())
        }
        (Some(values), true, false) => npy(size, "<u2", &bytes(u16::to_le_bytes, &values)),
        (Some(values), false, false) => {
            png::decoded_samples(size, &bytes(u16::to_be_bytes, &values))
        }
        (None, true, _) => npy(size, "|u1", picture.samples()),
        (_, false, _) => png::decoded_png(picture),
    }
}

fn npy(Size { width, height, colour }: Size, dtype: &str, samples: &[u8]) -> Vec<u8> {
    /// With the ten bytes before it, the header ends on a multiple of 64, as the format asks.
    const LENGTH: usize = 118;
    let channels = if colour { ", 3" } else { "" };
    let header = format!(
        r#"{HEADER_START}{height}, {width}{channels}), "descr": "{dtype}", "fortran_order": False}}"#
    );
    let header = format!("{header:0$}\n", LENGTH - 1);
    [NPY, &(LENGTH as u16).to_le_bytes(), header.as_bytes(), samples].concat()
}

/// Whether a file that begins with `start` came from [`decoded_file`].
pub(super) fn is_decoded(start: &[u8]) -> bool {
    let header = start.strip_prefix(NPY).and_then(|rest| rest.get(2..));
    header.is_some_and(|header| header.starts_with(HEADER_START.as_bytes()))
        || png::is_decoded(start)
}
