//! The envelope of a stream, for both kinds of model.
//!
//! ```text
//! lead byte  [names  [capacity]]  [size]  payload  CRC-16
//! ```
//!
//! The low seven bits of the lead byte are the quality, or [`PAPER`]. Its top bit says that the model
//! takes any size, so that the picture's size follows: 32 bits, little-endian, of which 13 are the
//! width less one, 13 the height less one, one is set for colour, and five are zero.
//!
//! A camera with a memory sends its quality as a value from 101 to 126, and then its [`Names`]. The
//! capacity and the size follow only if the memory is empty, since otherwise the receiver has them.
//!
//! The CRC starts from the model's fingerprint, so it catches a wrong model as it does damage.

use crate::{Error, Size};

/// The lead byte of a `paper` model's stream, which has no quality.
pub const PAPER: u8 = 127;
/// The size of the checksum that ends a stream.
pub const CHECK_BYTES: usize = 2;
/// The quality of a stream with [`Names`] is a multiple of this.
pub const QUALITY_STEP: u8 = 4;

const ANY_SIZE: u8 = 0x80;
/// The lead byte of a stream with [`Names`] and a quality of 0.
const NAMED: u8 = 101;
const ANSWERS: u8 = 0x80;

/// What a stream says of itself. It can be read without the model, but not checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Lead {
    /// The quality from 0 to 100, or [`PAPER`].
    pub quality: u8,
    /// Whether the model takes pictures of any size.
    pub any_size: bool,
    /// The picture's size, unless the model or the memory fixes it.
    pub size: Option<Size>,
    /// What it says of the camera's memory, if the camera has one.
    pub names: Option<Names>,
}

/// Which state of the camera's memory a stream uses, and which it offers. A name is 0 to 15.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Names {
    /// The state that the stream was coded against, or 0 for the empty memory.
    pub used: u8,
    /// The state that the memory has with this picture in it. It is `used` if there is no offer.
    pub offered: u8,
    /// How many pictures the camera keeps. It is only sent if `used` is 0.
    pub capacity: u8,
    /// Whether the camera waits for answers. It is only sent if `used` is 0.
    pub answers: bool,
}

impl Lead {
    /// The size of the longest lead.
    pub const MAX_BYTES: usize = 7;

    /// The lead of a stream from a camera with no memory.
    pub fn plain(quality: u8, size: Option<Size>) -> Self {
        Self { quality, any_size: size.is_some(), size, names: None }
    }

    /// Whether the stream was coded against remembered pictures.
    #[inline(always)]
    pub fn uses_memory(&self) -> bool {
        self.names.is_some_and(|names| names.used != 0)
    }

    /// Splits `bytes` into the lead and what follows it.
    pub fn parse(bytes: &[u8]) -> Result<(Self, &[u8]), Error> {
        Self::split(bytes, true).ok_or(Error::DamagedStream)
    }

    /// Firmware with no memory passes `false` for `named`, and leaves out the code for names.
    #[inline(always)]
    pub(crate) fn split(bytes: &[u8], named: bool) -> Option<(Self, &[u8])> {
        let (&first, mut rest) = bytes.split_first()?;
        let (quality, any_size) = (first & !ANY_SIZE, first & ANY_SIZE != 0);
        let mut lead = Self { quality, any_size, size: None, names: None };
        if named && (NAMED..PAPER).contains(&quality) {
            let &names = rest.split_off_first()?;
            let (used, offered) = (names >> 4, names & 15);
            let settings = if used == 0 { *rest.split_off_first()? } else { 0 };
            let (capacity, answers) = (settings & !ANSWERS, settings & ANSWERS != 0);
            lead.names = Some(Names { used, offered, capacity, answers });
            lead.quality = (quality - NAMED) * QUALITY_STEP;
        } else if quality > 100 && first != PAPER {
            return None;
        }
        if any_size && !lead.uses_memory() {
            let (&bits, after) = rest.split_first_chunk()?;
            (lead.size, rest) = (Some(parse_size(bits)?), after);
        }
        Some((lead, rest))
    }

    /// The lead as it is sent.
    #[inline(always)]
    pub fn bytes(self) -> impl Iterator<Item = u8> {
        let (mut bytes, mut len) = (u64::from(self.quality), 1);
        if let Some(Names { used, offered, capacity, answers }) = self.names {
            let settings = if answers { capacity | ANSWERS } else { capacity };
            let (first, names) = (NAMED + self.quality / QUALITY_STEP, used << 4 | offered);
            (bytes, len) = (u16::from_le_bytes([first, names]).into(), 2);
            if used == 0 {
                (bytes, len) = (bytes | u64::from(settings) << 16, 3);
            }
        }
        if let Some(size) = self.size {
            bytes |= u64::from(u32::from_le_bytes(size_bytes(size))) << (8 * len);
            len += 4;
        }
        bytes |= u64::from(if self.any_size { ANY_SIZE } else { 0 });
        bytes.to_le_bytes().into_iter().take(len)
    }
}

/// A size as it is sent.
pub fn size_bytes(Size { width, height, colour }: Size) -> [u8; 4] {
    let side = |side: u16| u32::from(side.wrapping_sub(1));
    (side(width) | side(height) << 13 | u32::from(colour) << 26).to_le_bytes()
}

/// The reverse of [`size_bytes`].
pub fn parse_size(bytes: [u8; 4]) -> Option<Size> {
    let (bits, side) = (u32::from_le_bytes(bytes), |bits: u32| (bits & 0x1fff) as u16 + 1);
    let size = Size { width: side(bits), height: side(bits >> 13), colour: bits >> 26 != 0 };
    (bits >> 27 == 0).then_some(size)
}

/// Whether `bytes` look like a whole stream that was coded against remembered pictures.
pub fn uses_memory(bytes: &[u8]) -> bool {
    matches!(*bytes, [first, 16..=255, _, _, ..] if (NAMED..PAPER).contains(&(first & !ANY_SIZE)))
}

/// Changes which state a stream with [`Names`] offers. `seed` is that of its checksum.
pub fn set_offered(seed: u32, stream: &mut [u8], offered: u8) {
    if let Some((bytes, check)) = stream.split_last_chunk_mut()
        && let Some(names) = bytes.get_mut(1)
    {
        *names = *names & 0xf0 | offered;
        *check = checksum(seed, bytes);
    }
}

/// The 16 bits that a checksum with this seed starts from.
pub const fn fold(seed: u32) -> u16 {
    (seed ^ seed >> 16) as u16
}

/// The one [`fold`]ed seed with which a stream's checksum agrees, found by running it backwards.
#[cfg(feature = "receiving")]
pub fn seed_of(stream: &[u8]) -> Option<u16> {
    let (bytes, &check) = stream.split_last_chunk()?;
    let undo_bit = |crc: u16, _| if crc & 1 == 0 { crc >> 1 } else { (crc ^ 0x1021) >> 1 | 0x8000 };
    let undo_byte = |crc, &byte| (0..8).fold(crc, undo_bit) ^ u16::from(byte) << 8;
    Some(bytes.iter().rev().fold(!u16::from_be_bytes(check), undo_byte))
}

/// The checksum of a stream as it accumulates: CRC-16/GENIBUS, but for where it starts.
#[derive(Clone)]
pub(crate) struct Check(u16);

impl Check {
    pub fn new(fingerprint: u32) -> Self {
        Self(fold(fingerprint))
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

/// A whole stream without its checksum, if that agrees.
pub(crate) fn checked(seed: u32, stream: &[u8]) -> Option<&[u8]> {
    let (bytes, &check) = stream.split_last_chunk()?;
    (checksum(seed, bytes) == check).then_some(bytes)
}

/// Checks a whole stream that has no [`Names`], and returns its lead and its payload.
pub(crate) fn open(fingerprint: u32, stream: &[u8]) -> Result<(Lead, &[u8]), Error> {
    let parts = checked(fingerprint, stream).and_then(|bytes| Lead::split(bytes, false));
    parts.ok_or(Error::DamagedStream)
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
