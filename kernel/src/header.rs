//! The header that every model file begins with.
//!
//! ```text
//! 0      4        5     6     7         8      10      12      16        20
//! "TPCM" version  kind  bits  channels  width  height  length  CRC-32    body
//! ```
//!
//! Numbers are little-endian. The CRC covers every other byte of the model, and is its
//! *fingerprint*.

use core::fmt;

use crate::{Error, MAX_SIDE};

/// The latest version of the format. Each is a superset of the one before, and all are read.
pub const VERSION: u8 = 2;
/// The size of the largest model.
pub const MAX_MODEL_BYTES: usize = 64 << 20;

const MAGIC: [u8; 4] = *b"TPCM";
const SAMPLE_BITS: u8 = 8;
static CRC: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);

/// What a model is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Kind {
    /// Compression: see [`crate::codec`].
    Codec = 0,
    /// Features and reconstruction: see [`crate::paper`].
    Paper = 1,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Codec => "codec",
            Self::Paper => "paper",
        })
    }
}

/// What is common to every model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    /// The version of the model's format, which covers its streams and packets too.
    pub version: u8,
    /// What the model is for.
    pub kind: Kind,
    /// 1 for grey, 3 for colour.
    pub channels: u8,
    /// The width of the model's frames, or 0 if it takes any size.
    pub width: u16,
    /// The height of the model's frames, or 0 if it takes any size.
    pub height: u16,
}

/// A model file whose header and checksum are in order.
#[derive(Clone, Copy, Debug)]
pub struct ModelFile<'a> {
    /// The header.
    pub header: Header,
    /// The checksum, which tells this model from others.
    pub fingerprint: u32,
    /// What follows the header; its layout depends on the kind.
    pub body: &'a [u8],
}

impl Header {
    /// The header's size in the file.
    pub const BYTES: usize = 20;

    /// The bytes that go before `body` in a model file.
    pub fn to_bytes(self, body: &[u8]) -> [u8; Self::BYTES] {
        let [m0, m1, m2, m3] = MAGIC;
        let ([w0, w1], [h0, h1]) = (self.width.to_le_bytes(), self.height.to_le_bytes());
        let [l0, l1, l2, l3] = ((Self::BYTES + body.len()) as u32).to_le_bytes();
        let Self { version, channels, .. } = self;
        let (kind, bits) = (self.kind as u8, SAMPLE_BITS);
        let fields =
            [m0, m1, m2, m3, version, kind, bits, channels, w0, w1, h0, h1, l0, l1, l2, l3];
        let mut bytes = [0; Self::BYTES];
        bytes[..16].copy_from_slice(&fields);
        bytes[16..].copy_from_slice(&checksum(&fields, body).to_le_bytes());
        bytes
    }
}

impl<'a> ModelFile<'a> {
    /// Checks the model that `bytes` begins with. What follows it, such as the rest of a flash
    /// partition, is ignored.
    pub const fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        let Some((&MAGIC, _)) = bytes.split_first_chunk() else { return Err(Error::NotAModel) };
        let Some((fields, rest)) = bytes.split_first_chunk::<16>() else {
            return Err(Error::DamagedModel);
        };
        let [_, _, _, _, version, kind, bits, channels, w0, w1, h0, h1, length @ ..] = *fields;
        if version == 0 || version > VERSION {
            return Err(Error::Version(version));
        }
        let length = u32::from_le_bytes(length) as usize;
        let Some((stored, rest)) = rest.split_first_chunk() else {
            return Err(Error::DamagedModel);
        };
        let Some((body, _)) = rest.split_at_checked(length.wrapping_sub(Header::BYTES)) else {
            return Err(Error::DamagedModel);
        };
        let fingerprint = u32::from_le_bytes(*stored);
        if length > MAX_MODEL_BYTES || checksum(fields, body) != fingerprint {
            return Err(Error::DamagedModel);
        }
        if bits != SAMPLE_BITS {
            return Err(Error::SampleBits(bits));
        }
        let kind = match kind {
            0 => Kind::Codec,
            1 => Kind::Paper,
            _ => return Err(Error::DamagedModel),
        };
        let (width, height) = (u16::from_le_bytes([w0, w1]), u16::from_le_bytes([h0, h1]));
        let sized = width as usize <= MAX_SIDE && height as usize <= MAX_SIDE;
        if !sized || (width == 0) != (height == 0) || !matches!(channels, 1 | 3) {
            return Err(Error::DamagedModel);
        }
        Ok(Self { header: Header { version, kind, channels, width, height }, fingerprint, body })
    }
}

const fn checksum(fields: &[u8], body: &[u8]) -> u32 {
    let mut digest = CRC.digest();
    digest.update(fields);
    digest.update(body);
    digest.finalize()
}
