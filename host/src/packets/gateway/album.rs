//! Writing a gateway's pictures, each under a name of its own.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use anyhow::Result;

use crate::files::hidden_file_in;

/// Writes a PNG into `folder`, named for the time in seconds and microseconds since 1970. It
/// appears whole, and never in the place of another file, even if the clock has been set back.
pub(super) fn add(folder: &Path, png: &[u8]) -> Result<(PathBuf, Duration)> {
    let mut file = hidden_file_in(folder)?;
    file.write_all(png)?;
    let mut time = UNIX_EPOCH.elapsed().unwrap_or_default();
    loop {
        let path = folder.join(format!("{}-{:06}.png", time.as_secs(), time.subsec_micros()));
        match file.persist_noclobber(&path) {
            Ok(_) => return Ok((path, time)),
            Err(taken) if taken.error.kind() == ErrorKind::AlreadyExists => file = taken.file,
            Err(failure) => return Err(failure.error.into()),
        }
        time += Duration::from_micros(1);
    }
}
