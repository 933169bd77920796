//! Telling what an output file holds, so that it is replaced only by its like.

use std::path::Path;

use tpca::stream::{self, Lead};

use super::find::{extension, lower_case_name};
use super::{decoded, is_model, table};
use crate::{export, html};

/// What a file holds, as far as `tpca` wrote it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Model,
    Stream,
    Packet,
    Decoded,
    Source,
    Report,
    Features,
    /// A picture that `tpca` did not decode.
    Original,
    Other,
}

impl Kind {
    /// A stream has no signature. It is known by its extension, or else by a checksum that holds
    /// under the model with this `fingerprint`.
    pub(super) fn of(path: &Path, bytes: &[u8], fingerprint: Option<u32>) -> Self {
        let checks = |fingerprint| {
            bytes
                .split_last_chunk()
                .is_some_and(|(body, &check)| stream::checksum(fingerprint, body) == check)
        };
        // Other signatures are as short as two bytes, which a stream may begin with.
        let name = lower_case_name(path);
        if is_model(bytes) {
            Self::Model
        } else if decoded::is_decoded(bytes) {
            Self::Decoded
        } else if export::is_exported(bytes) {
            Self::Source
        } else if html::is_page(bytes) {
            Self::Report
        } else if table::is_table(bytes) {
            Self::Features
        } else if extension(&name) == "pkt" {
            Self::Packet
        } else if Lead::parse(bytes).is_ok()
            && (extension(&name) == "tpca" || fingerprint.is_some_and(checks))
        {
            Self::Stream
        } else if image::guess_format(bytes).is_ok() {
            Self::Original
        } else {
            Self::Other
        }
    }

    /// Whether `tpca` can make such a file again from its inputs.
    pub(super) fn is_derived(self) -> bool {
        !matches!(self, Self::Model | Self::Original | Self::Other)
    }

    pub(super) fn describe(self) -> &'static str {
        match self {
            Self::Model => "another model, the only key to its streams",
            Self::Stream => "a stream",
            Self::Packet => "a packet",
            Self::Decoded => "a decoded picture",
            Self::Source => "exported tables",
            Self::Report => "a report",
            Self::Features => "a table of features",
            Self::Original => "a picture that tpca did not decode",
            Self::Other => "a file that is not known as an output of this command",
        }
    }
}
