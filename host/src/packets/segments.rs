//! Finds the segments in what is known of a picture's blocks.

use tpca::codec::{self, Remembered};
use tpca::packet::receiving::{Pointer, Preamble, Segment, Tag};

use super::blocks::{Blocks, Prefix};
use crate::model::Recalled;
use crate::{Model, Result};

/// More than a reader can take in before two bounds of a code disagree.
const CEILING: [u8; 8] = [0xff; 8];

/// A segment whose start is known.
pub(super) struct Found {
    bytes: Vec<u8>,
    has_head: bool,
    /// Its first tile, once that has been read.
    start: Option<usize>,
    end: End,
}

#[derive(Clone, Copy, PartialEq)]
enum End {
    /// At least one more byte was sent. [`read`] puts [`CEILING`] in its place.
    Missing,
    /// The next segment that was found follows it.
    Next,
    /// It is the picture's last.
    Last,
}

/// Follows the blocks' pointers.
pub(super) fn find(blocks: &Blocks) -> Vec<Found> {
    let (mut found, mut continues_in) = (Vec::<Found>::new(), None);
    for Prefix { block, bytes, complete } in blocks.prefixes() {
        let Some((&pointer, bytes)) = bytes.split_first() else { continue };
        let pointer = Pointer::parse(pointer);
        let start = pointer.and_then(|pointer| bytes.split_at_checked(pointer.offset));
        let mut is_open = continues_in == Some(block);
        if let Some(segment) = found.last_mut().filter(|_| is_open) {
            segment.bytes.extend(start.map_or(bytes, |(tail, _)| tail));
            segment.end = if start.is_some() { End::Next } else { End::Missing };
        }
        if let Some((Pointer { has_head, .. }, (_, bytes))) = pointer.zip(start) {
            let start = (block == 0).then_some(0);
            found.push(Found { bytes: bytes.to_vec(), has_head, start, end: End::Missing });
            is_open = true;
        }
        continues_in = (is_open && complete).then_some(block + 1);
        if let Some(segment) = found.last_mut()
            && continues_in.is_some()
            && blocks.is_last(block)
        {
            segment.end = End::Last;
        }
    }
    found
}

/// The first head that vouches for `tag`.
pub(super) fn preamble(model: &codec::Model<'_>, tag: Tag, found: &[Found]) -> Option<Preamble> {
    let mut heads = found.iter().filter(|segment| segment.has_head);
    heads.find_map(|segment| Some(model.preamble(tag, &segment.bytes)?.0))
}

/// The model that reads the syntax of a picture with this head. That depends on how many pictures
/// are remembered and not on what they show, so blank ones stand in for them.
pub(super) fn model_for(model: &Model, preamble: Preamble) -> Result<Model> {
    let Preamble { size, lead, remembered, check, .. } = preamble;
    let Some(names) = lead.names.filter(|_| remembered > 0) else { return Ok(model.clone()) };
    let pictures = vec![vec![0; Remembered::picture_bytes(size)].into(); remembered];
    model.remembering(Recalled { pictures, size, names, check })
}

/// Those whose first tile can be read, as the kernel takes them.
pub(super) fn read<'a>(
    model: &codec::Model<'_>,
    (tag, preamble): (Tag, Preamble),
    found: &'a mut [Found],
) -> Vec<Segment<'a>> {
    // Backwards, since a segment is only whole if it is known where the next begins.
    let (mut segments, mut follows) = (Vec::<Segment<'_>>::new(), false);
    for Found { bytes, has_head, start, end } in found.iter_mut().rev() {
        if *end == End::Next && !follows {
            // Its last byte is what keeps a reader from going on past its last tile.
            bytes.pop();
            *end = End::Missing;
        }
        let unknown = if *end == End::Missing { &CEILING[..] } else { &[] };
        bytes.extend(unknown);
        let low = &bytes[..bytes.len() - unknown.len()];
        let code = match *has_head {
            true => model.preamble(tag, low).filter(|head| head.0 == preamble).map(|head| head.1),
            false => Some(low),
        };
        let segment = code.and_then(|code| {
            let high = &bytes[low.len() - code.len()..];
            let segment = Segment { low: code, high, start: 0, has_head: *has_head };
            let start = start.or_else(|| model.segment_start(preamble, &segment))?;
            let in_order = segments.last().is_none_or(|next| start < next.start);
            in_order.then_some(Segment { start, ..segment })
        });
        follows = segment.is_some();
        segments.extend(segment);
    }
    segments.reverse();
    segments
}
