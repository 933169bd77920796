//! What a packet may be, to a camera that may be using any of several models.

use tpca::packet::receiving::{Role, Tag, copied};
use tpca::stream::{self, Lead};

use super::assembly::{Key, Packet};
use crate::Model;
use crate::memory::Memory;

/// What the packets are read with.
#[derive(Clone, Copy)]
pub(super) struct Readers<'a, 'm> {
    /// At least one, with the likeliest first.
    pub models: &'a [&'m Model],
    /// Only this can check a stream that was coded against remembered pictures.
    pub memory: &'a Memory,
    pub max_pixels: usize,
}

/// The ways in which a packet can be read.
pub(super) struct Reading<'m, 'p> {
    pub packet: &'p [u8],
    /// As a picture of one packet.
    pub stream: Option<Stream<'m, 'p>>,
    /// As part of a picture with this tag.
    pub parts: Vec<(&'m Model, Tag, Role)>,
    evidence: Evidence,
}

pub(super) struct Stream<'m, 'p> {
    pub model: &'m Model,
    pub bytes: &'p [u8],
    pub form: Form,
}

/// What a picture of one packet says of its repair copies.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// It may be one, since version 1 does not mark them.
    Unmarked,
    /// It is none.
    Original,
    /// It is one, of the picture with this counter.
    Copy(u8),
}

/// The strongest is first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    /// Its 24-bit tag is that of an earlier packet.
    Tag,
    /// Its 16-bit checksum agrees.
    Checksum,
    /// It may be a picture's first part, or a stream whose remembered pictures are missing.
    None,
}

impl<'m, 'p> Reading<'m, 'p> {
    /// Keeps the readings that have the best evidence, and is `None` if there are no readings.
    /// `seen` says of a tag that has come before whether it has made a picture.
    pub fn of(
        packet: &'p [u8],
        readers: Readers<'_, 'm>,
        seen: impl Fn(&Model, Tag) -> Option<bool>,
    ) -> Option<Self> {
        let mut reading =
            Self { packet, stream: None, parts: Vec::new(), evidence: Evidence::None };
        for &model in readers.models {
            let key = Key::of(model);
            let copy = || copied(packet).and_then(|(bytes, n)| Some((key.open(bytes)?, Some(n))));
            match key.open(packet).map(|packet| (packet, None)).or_else(copy) {
                Some((Packet::Stream(bytes), counter)) => {
                    let is_checked = !stream::uses_memory(bytes)
                        || readers.memory.fingerprint_for(bytes) == Some(model.fingerprint());
                    let evidence = if is_checked { Evidence::Checksum } else { Evidence::None };
                    if reading.stream.is_none() || evidence < reading.evidence {
                        let form = counter.map_or_else(|| plain_form(model, bytes), Form::Copy);
                        reading.stream = Some(Stream { model, bytes, form });
                    }
                    reading.evidence = reading.evidence.min(evidence);
                }
                Some((Packet::Part(tag, address, _), None)) => {
                    let (part, seen) = ((model, tag, address.role), seen(model, tag));
                    reading.evidence = seen.map_or(reading.evidence, |_| Evidence::Tag);
                    if seen == Some(true) {
                        reading.parts = vec![part];
                        break;
                    }
                    reading.parts.push(part);
                }
                _ => {}
            }
        }
        match reading.evidence {
            Evidence::Tag => reading.stream = None,
            Evidence::Checksum => reading.parts.clear(),
            Evidence::None => {}
        }
        (reading.stream.is_some() || !reading.parts.is_empty()).then_some(reading)
    }

    /// The lower, the likelier.
    pub fn rank(&self) -> impl Ord + use<> {
        self.evidence
    }
}

fn plain_form(model: &Model, stream: &[u8]) -> Form {
    let has_names = Lead::parse(stream).is_ok_and(|(lead, _)| lead.names.is_some());
    let marks = has_names || model.codec().is_ok_and(|codec| codec.marks_copies());
    if marks { Form::Original } else { Form::Unmarked }
}
