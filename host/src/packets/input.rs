//! Packets as people keep them: a file each, or a line of text each.

use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, bail, ensure};
use base64::Engine as _;
use base64::alphabet::STANDARD;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use tpca::packet::MAX_BYTES;

use crate::files;

/// The size of the largest log.
const MAX_LOG_BYTES: u64 = 64 << 20;
/// Longer text that is valid hex is hex. Base64 of this length is valid hex once in 2 billion times.
const MAX_AMBIGUOUS: usize = 20;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// Reads a payload in hex or in base64, and takes text that could be both in the likelier way.
pub fn parse_payload(text: &str) -> Result<Vec<u8>> {
    Ok(spellings(text)?.swap_remove(0))
}

/// The bytes that a payload's text may stand for, with the likelier first.
///
/// Hex is in either case, and may have spaces, colons or commas between its bytes and `0x` before
/// them. Base64 is in either alphabet, padded or not.
pub(super) fn spellings(text: &str) -> Result<Vec<Vec<u8>>> {
    let text = text.trim();
    let words = text.split(|c: char| c.is_whitespace() || matches!(c, ':' | ','));
    let words =
        words.map(|word| word.strip_prefix("0x").or(word.strip_prefix("0X")).unwrap_or(word));
    let hex = words.map(hex::decode).collect::<Result<Vec<_>, _>>().map(|words| words.concat());
    let hex = hex.ok().filter(|bytes| !bytes.is_empty());
    let base64 = (hex.is_none() || text.len() <= MAX_AMBIGUOUS).then(|| decode_base64(text));
    let mut spellings: Vec<_> = hex.into_iter().chain(base64.flatten()).collect();
    if text.contains(|c| matches!(c, 'a'..='f')) && text.contains(|c| matches!(c, 'A'..='F')) {
        spellings.reverse();
    }
    let first = spellings.first();
    check_size(first.with_context(|| format!("{} is neither hex nor base64", quoted(text)))?)?;
    Ok(spellings)
}

/// Reads a payload that is known to be in base64.
pub(super) fn from_base64(text: &str) -> Result<Vec<u8>> {
    let bytes = decode_base64(text).with_context(|| format!("{} is not base64", quoted(text)))?;
    check_size(&bytes).map(|()| bytes)
}

fn decode_base64(text: &str) -> Option<Vec<u8>> {
    BASE64.decode(text.replace('-', "+").replace('_', "/")).ok().filter(|bytes| !bytes.is_empty())
}

fn check_size(payload: &[u8]) -> Result<()> {
    let count = payload.len();
    ensure!(count <= MAX_BYTES, "the payload has {count} bytes, over the limit of {MAX_BYTES}");
    Ok(())
}

/// The start of someone's text, safe to print.
pub(super) fn quoted(text: &str) -> String {
    let start: String = text.chars().take(40).collect();
    format!("{start:?}{}", if start.len() < text.len() { "…" } else { "" })
}

/// A line without its end, and without the byte-order mark that it has if it began a file. `None`
/// if it is blank or a comment.
pub(super) fn content(line: &str) -> Option<&str> {
    let line = line.trim_start_matches('\u{feff}').trim();
    (!line.is_empty() && !line.starts_with('#')).then_some(line)
}

/// The packets in a folder or a log.
#[derive(Debug, Default)]
pub struct Recording {
    /// The [`spellings`] of each packet.
    pub packets: Vec<Vec<Vec<u8>>>,
    /// The files that were read.
    pub paths: Vec<PathBuf>,
    /// Why some files or lines were passed over.
    pub skipped: Vec<Error>,
}

impl Recording {
    /// Reads a folder with one packet a file, or a log with one payload a line.
    pub fn read(path: &Path) -> Result<Self> {
        let recording = if path.is_dir() {
            Self::of_folder(path)?
        } else {
            let log = files::read(path, MAX_LOG_BYTES);
            let log = log.with_context(|| path.display().to_string())?;
            Self { paths: vec![path.into()], ..Self::of_log(&log) }
        };
        if recording.packets.is_empty() {
            let why =
                recording.skipped.first().map_or_else(String::new, |why| format!(" ({why:#})"));
            bail!(
                "{} holds no packets{why}; give a folder with one packet a file, or a log with one \
                 hex or base64 payload a line",
                path.display()
            );
        }
        Ok(recording)
    }

    fn of_log(log: &[u8]) -> Self {
        let (text, mut recording) = (encoding_rs::UTF_8.decode(log).0, Self::default());
        for (number, line) in (1..).zip(text.lines().flat_map(|line| line.split('\r'))) {
            if let Some(line) = content(line) {
                recording.take(spellings(line).with_context(|| format!("line {number}")));
            }
        }
        recording
    }

    fn of_folder(folder: &Path) -> Result<Self> {
        let mut recording = Self::default();
        for file in files::find(&[folder], "packets", |_| true)? {
            let packet = files::read(&file.path, MAX_BYTES as u64).map(|packet| vec![packet]);
            recording.paths.extend(packet.is_ok().then(|| file.path.clone()));
            recording.take(packet.with_context(|| file.path.display().to_string()));
        }
        Ok(recording)
    }

    fn take(&mut self, packet: Result<Vec<Vec<u8>>>) {
        match packet {
            Ok(packet) => self.packets.push(packet),
            Err(error) => self.skipped.push(error),
        }
    }
}
