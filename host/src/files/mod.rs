//! Reading people's images: PNG, JPEG, BMP, TIFF, WebP, GIF, PNM, IDX, `.npy` and sensor dumps.
//!
//! ```
//! use tpca_host::files::{self, ImageFiles, ReadOptions};
//! use tpca_host::{Images, samples};
//!
//! let (folder, frame) = (tempfile::tempdir()?, samples::street().test.remove(0));
//! std::fs::write(folder.path().join("gate.png"), files::png(&frame))?;
//!
//! let images = ImageFiles::open(&[folder.path()], ReadOptions::default())?;
//! assert_eq!(images.load(0)?, frame);
//! # anyhow::Ok(())
//! ```

mod array;
mod decoded;
mod destinations;
mod find;
mod formats;
mod images;
mod jpeg;
mod kind;
mod losses;
mod options;
mod output;
mod png;
mod raster;
mod span;
mod table;
mod tiff;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, ensure};
use tpca::header::ModelFile;

pub(crate) use array::pictures_in_gzipped_idx;
pub(crate) use decoded::{decoded_extension, decoded_file};
pub(crate) use destinations::Destinations;
pub(crate) use find::{find, find_streams, is_one_file};
pub use images::ImageFiles;
pub(crate) use jpeg::jpeg_scans;
pub(crate) use kind::Kind;
pub(crate) use options::sides;
pub use options::{Background, Crop, Raw, ReadOptions};
#[doc(hidden)]
pub use output::write_whole;
pub(crate) use output::{Outputs, is_stdout};
pub(crate) use png::decoded_png;
pub use png::png;
pub use span::Span;
pub(crate) use table::{Row, TableFormat};

/// The size of the largest input file; for a gzipped one, of what it holds.
pub(crate) const MAX_FILE_BYTES: u64 = 1 << 30;
/// The most images in one IDX or `.npy` file.
const MAX_IMAGES_IN_FILE: usize = 1_000_000;

/// Decodes the 8-bit picture in a file that is already in memory.
pub(crate) fn decode(file: &[u8]) -> Result<crate::Picture> {
    formats::decode(std::io::Cursor::new(file))?.picture(None)
}

/// Reads a whole file, unless it has more than `limit` bytes.
///
/// The error does not name the file.
pub(crate) fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let (file, length) = open(path, limit)?;
    let mut bytes = Vec::with_capacity(length as usize);
    // A pipe does not know its length.
    file.take(limit + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= limit, "the file is over the limit of {limit} bytes");
    Ok(bytes)
}

/// Opens a file of at most `limit` bytes, and gives its length.
fn open(path: &Path, limit: u64) -> Result<(File, u64)> {
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    ensure!(length <= limit, "the file has {length} bytes, over the limit of {limit}");
    Ok((file, length))
}

/// Whether a file begins as a model does.
pub(crate) fn is_model(start: &[u8]) -> bool {
    !matches!(ModelFile::parse(start), Err(tpca::Error::NotAModel))
}
