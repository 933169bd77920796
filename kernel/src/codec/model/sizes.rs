//! The buffers that a picture takes, known at compile time.

use super::Model;
use crate::Size;
use crate::codec::decode::deblock;
use crate::codec::encode::Histogram;
use crate::codec::entropy::modes::ModeCoder;
use crate::codec::entropy::tiles::ABOVE_BYTES;
use crate::codec::pixels::Palette;
use crate::codec::{MAX_FEATURES, TILE, parts};
use crate::stream::{CHECK_BYTES, Lead};

impl<const PARTS: u32> Model<'_, PARTS> {
    /// The scratch that it takes to encode or to decode a picture of this size.
    pub const fn scratch_bytes(&self, size: Size) -> usize {
        let size = self.coded_size_for(size);
        let (encode, decode) = (self.encode_scratch_bytes(size), self.decode_scratch_bytes(size));
        if encode > decode { encode } else { decode }
    }

    pub(crate) const fn encode_scratch_bytes(&self, size: Size) -> usize {
        self.above_bytes(size) * if self.is_bounded() { 2 } else { 3 }
    }

    pub(crate) const fn decode_scratch_bytes(&self, size: Size) -> usize {
        self.above_bytes(size)
            + if self.uses(parts::DEBLOCK) { deblock::carry_bytes(size) } else { 0 }
    }

    /// What the entropy coder remembers of the row above. For pixels, the current row is there too.
    /// The bounded encoder keeps its histogram of the strips so far at the end.
    pub(crate) const fn above_bytes(&self, size: Size) -> usize {
        if self.uses(parts::PIXELS) {
            Palette::work_bytes(size.width as usize)
        } else {
            let more = ModeCoder::above_bytes(size.columns()) + size_of::<Histogram>();
            ABOVE_BYTES * size.columns() * size.planes() + if self.is_bounded() { more } else { 0 }
        }
    }

    /// A size that no stream for such a picture exceeds. With a height of 8, it bounds what one
    /// strip gives. It allows for the worst possible tables, so it is far too large to reserve on a
    /// device. Give [`Self::encode`] what you can spare, and it will say if that is too little.
    pub const fn max_stream_bytes(&self, size: Size) -> usize {
        // A symbol costs at most 8 bits, an even bit 1.1, and giving up part of the interval 1 in 16.
        // A slice takes 2¼ symbols and 21 even bits, a pixel less, and a feature 2 and 52.
        // That leaves room for the modes and the light of the bounded coder.
        let (sample, size) = (6, self.coded_size_for(size));
        let samples = size.columns() * size.rows() * size.planes() * TILE * TILE;
        let bands = if self.takes_strips() { size.rows() } else { 1 };
        let predicts = self.is_bounded() || !self.bases.is_empty() || !self.mean.is_empty();
        let features = if predicts { MAX_FEATURES } else { 0 };
        sample * samples + bands * (10 * features + 2) + Lead::MAX_BYTES + 4 + CHECK_BYTES
    }
}
