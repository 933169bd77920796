//! From the files and folders that a user names to a list of files in time order.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::{DirEntry, WalkDir};

/// An input file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Found {
    /// Where it is.
    pub path: PathBuf,
    /// Its path below the folder that was named, without the extension.
    pub name: PathBuf,
}

/// Whether the user named one file, and so expects one file back.
pub fn is_one_file(paths: &[impl AsRef<Path>]) -> bool {
    matches!(paths, [path] if !path.as_ref().is_dir())
}

/// The streams in these files and folders.
pub fn find_streams(paths: &[impl AsRef<Path>]) -> Result<Vec<Found>> {
    find(paths, ".tpca streams (for packets, use --packets)", |name| extension(name) == "tpca")
}

/// Lists the files that are named, and those in the folders whose lower-case names are `wanted`.
///
/// A named path that does not exist, or a folder with nothing wanted, is an error: it is more
/// likely a slip than a bad frame.
pub fn find(
    paths: &[impl AsRef<Path>],
    what: &str,
    wanted: impl Fn(&str) -> bool,
) -> Result<Vec<Found>> {
    let mut found = Vec::new();
    for root in paths.iter().map(AsRef::as_ref) {
        let metadata = fs::metadata(root).with_context(|| root.display().to_string())?;
        if !metadata.is_dir() {
            let name = root.file_stem().unwrap_or_default().into();
            found.push(Found { path: root.into(), name });
            continue;
        }
        let mut paths = Vec::new();
        let entries = WalkDir::new(root).follow_links(true).into_iter();
        for entry in entries.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry)) {
            match entry {
                Ok(entry) if !entry.file_type().is_file() => {}
                Ok(entry) if wanted(&lower_case_name(entry.path())) => {
                    paths.push(entry.into_path())
                }
                Ok(_) => {}
                Err(error) if error.loop_ancestor().is_some() => {}
                // What cannot be looked at may be or hold frames. It fails by name when it is read.
                Err(error) => paths.push(error.path().unwrap_or(root).into()),
            }
        }
        ensure!(!paths.is_empty(), "{}: there are no {what} in this folder", root.display());
        paths.sort_by_cached_key(|path| {
            (path.iter().map(natural).collect::<Vec<_>>(), path.clone())
        });
        found.extend(paths.into_iter().map(|path| {
            let name = path.strip_prefix(root).unwrap_or(&path).with_extension("");
            Found { path, name }
        }));
    }
    Ok(found)
}

pub(super) fn lower_case_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub(super) fn extension(name: &str) -> &str {
    name.rsplit_once('.').map_or("", |(_, extension)| extension)
}

/// `.DS_Store`, `._*`, our own unfinished outputs, and the thumbnails that a Synology NAS keeps.
fn is_hidden(entry: &DirEntry) -> bool {
    let name = entry.file_name();
    name.as_encoded_bytes().starts_with(b".") || name == "@eaDir"
}

/// A key that puts `frame9` before `frame10`: each number loses its leading zeros, and gets its
/// length in front.
fn natural(name: &OsStr) -> Vec<u8> {
    let mut key = Vec::new();
    for run in name.as_encoded_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            let digits = &run[run.iter().take_while(|&&digit| digit == b'0').count()..];
            key.extend([b'0', digits.len() as u8]);
            key.extend(digits);
        } else {
            key.push(run[0].to_ascii_lowercase());
        }
    }
    key
}
