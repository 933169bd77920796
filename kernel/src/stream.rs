//! The envelope of a stream, for both kinds of model.
//!
//! ```text
//! lead  [size]  payload  CRC-16
//! ```
//!
//! The low seven bits of the lead byte are the quality, or [`PAPER`]. Its top bit says that the
//! picture's size follows, which only a model for any size needs: 32 bits, little-endian, of which
//! 13 are the width less one, 13 the height less one, one is set for colour, and five are zero.
//!
//! The CRC starts from the model's fingerprint, so it catches a wrong model as it does damage.

use crate::{Error, Size};

/// The lead byte of a `paper` model's stream, which has no quality.
pub const PAPER: u8 = 127;
/// The size of the checksum that ends a stream.
pub const CHECK_BYTES: usize = 2;

const SIZED: u8 = 0x80;

/// What a stream says of itself. It can be read without the model, but not checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Lead {
    /// The quality from 0 to 100, or [`PAPER`].
    pub quality: u8,
    /// The picture's size, unless the model fixes it.
    pub size: Option<Size>,
}

impl Lead {
    /// The size of the longest lead.
    pub const MAX_BYTES: usize = 5;

    /// Splits `bytes` into the lead and what follows it.
    pub fn parse(bytes: &[u8]) -> Result<(Self, &[u8]), Error> {
        let (&first, rest) = bytes.split_first().ok_or(Error::DamagedStream)?;
        let quality = first & !SIZED;
        if quality > 100 && first != PAPER {
            return Err(Error::DamagedStream);
        }
        if first & SIZED == 0 {
            return Ok((Self { quality, size: None }, rest));
        }
        let (&bits, rest) = rest.split_first_chunk().ok_or(Error::DamagedStream)?;
        let bits = u32::from_le_bytes(bits);
        if bits >> 27 != 0 {
            return Err(Error::DamagedStream);
        }
        let side = |bits: u32| (bits & 0x1fff) as u16 + 1;
        let size = Size { width: side(bits), height: side(bits >> 13), colour: bits >> 26 != 0 };
        Ok((Self { quality, size: Some(size) }, rest))
    }

    /// The lead as it is sent.
    pub fn bytes(self) -> impl Iterator<Item = u8> {
        let Some(Size { width, height, colour }) = self.size else {
            return [self.quality, 0, 0, 0, 0].into_iter().take(1);
        };
        let side = |side: u16| u32::from(side.wrapping_sub(1));
        let [a, b, c, d] =
            (side(width) | side(height) << 13 | u32::from(colour) << 26).to_le_bytes();
        [self.quality | SIZED, a, b, c, d].into_iter().take(Self::MAX_BYTES)
    }
}

/// The checksum of a stream as it accumulates: CRC-16/GENIBUS, but for where it starts.
#[derive(Clone)]
pub(crate) struct Check(u16);

impl Check {
    pub fn new(fingerprint: u32) -> Self {
        Self((fingerprint ^ fingerprint >> 16) as u16)
    }

    #[inline(never)]
    pub fn update(&mut self, bytes: &[u8]) {
        let (pairs, last) = bytes.as_chunks();
        let mut crc = self.0;
        for &pair in crate::rolled(pairs) {
            crc = remainder(crc ^ u16::from_be_bytes(pair));
        }
        if let &[byte] = last {
            crc = crc << 8 ^ remainder(crc >> 8 ^ u16::from(byte));
        }
        self.0 = crc;
    }

    /// Inverted, so that zeros appended to a stream do not pass.
    pub fn finish(self) -> [u8; CHECK_BYTES] {
        (!self.0).to_be_bytes()
    }
}

/// `bits` · x¹⁶ modulo x¹⁶ + x¹² + x⁵ + 1, which is sparse enough to need no table. The quotient is
/// `bits` · (1 + x⁻⁴ + x⁻⁸ + x⁻¹¹ + x⁻¹²).
#[inline(always)]
fn remainder(bits: u16) -> u16 {
    let half = bits ^ bits >> 4;
    let quotient = half ^ half >> 8 ^ bits >> 11;
    quotient << 12 ^ quotient << 5 ^ quotient
}

/// The checksum that follows `bytes` under the model with this fingerprint.
pub fn checksum(fingerprint: u32, bytes: &[u8]) -> [u8; CHECK_BYTES] {
    let mut check = Check::new(fingerprint);
    check.update(bytes);
    check.finish()
}

/// Checks a whole stream, and returns its lead and its payload.
pub(crate) fn open(fingerprint: u32, stream: &[u8]) -> Result<(Lead, &[u8]), Error> {
    match stream.split_last_chunk() {
        Some((bytes, &check)) if checksum(fingerprint, bytes) == check => Lead::parse(bytes),
        _ => Err(Error::DamagedStream),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_check_is_crc_16_genibus_however_the_bytes_are_split() {
        let standard = crc::Crc::<u16>::new(&crc::CRC_16_GENIBUS);
        for pair in 0..=u16::MAX {
            let [a, b] = pair.to_be_bytes();
            let (bytes, mut check) = ([a, b, b, a, 7], Check::new(0xffff));
            bytes.chunks(1 + usize::from(b % 5)).for_each(|part| check.update(part));
            assert_eq!(check.finish(), standard.checksum(&bytes).to_be_bytes());
        }
    }
}
