//! Reading and writing people's files.
//!
//! [`ImageFiles`] lists the images in any number of files and folders, and loads them one at a
//! time. [`Outputs`] writes results so that nothing is lost.
//!
//! ```
//! use tpca_host::demo::samples;
//! use tpca_host::files::{self, ImageFiles, ReadOptions};
//!
//! let folder = tempfile::tempdir()?;
//! let frame = samples::street().test.remove(0);
//! files::write_whole(&folder.path().join("gate.png"), &files::png(&frame))?;
//!
//! let images = ImageFiles::open(&[folder.path()], ReadOptions::default())?;
//! assert_eq!(images.load(0)?, frame);
//! # anyhow::Ok(())
//! ```

mod array;
mod find;
mod formats;
mod images;
mod options;
mod output;
mod samples;
mod table;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, ensure};

pub(crate) use array::pictures_in_gzipped_idx;
pub use find::{Found, find_streams, is_one_file};
pub(crate) use formats::{decode, jpeg_scans};
pub use formats::{decoded_png, png};
pub use images::ImageFiles;
pub use options::{Background, Crop, Raw, ReadOptions};
pub use output::{Outputs, Plan, write_whole};
pub use table::{Row, TableFormat};

/// The size of the largest input file; for a gzipped one, of what it holds.
pub const MAX_FILE_BYTES: u64 = 1 << 30;
/// The most images in one IDX or `.npy` file.
pub const MAX_IMAGES_IN_FILE: usize = 1_000_000;

/// Reads a whole file, unless it has more than `limit` bytes.
///
/// The error does not name the file.
pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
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

/// Refuses a size that a header claims, before anything is allocated for it.
fn check_sides(width: usize, height: usize) -> Result<(), tpca::Error> {
    let fits = [width, height].iter().all(|side| (1..=tpca::MAX_SIDE).contains(side));
    if fits { Ok(()) } else { Err(tpca::Error::Dimensions { width, height }) }
}
