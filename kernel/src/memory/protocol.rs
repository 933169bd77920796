//! What both ends of the protocol have to agree on: the identity of a state, and the answers.

use super::ANSWER_BYTES;

/// The highest name of a state. Names are used in turn from 1, and 0 is the empty memory.
pub const LAST_NAME: u8 = 15;

const STORED: u8 = 0xa0;
const MISSING: u8 = 0xb0;
const NAME: u8 = 0x0f;

/// The identity of a state of the memory: 64-bit FNV-1a over the model's fingerprint and then every
/// stream that was remembered since the memory was last empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Hash(pub u64);

impl Hash {
    /// The hash of a model's empty memory.
    pub fn of_model(fingerprint: u32) -> Self {
        Self(0xcbf2_9ce4_8422_2325).then(&fingerprint.to_le_bytes())
    }

    /// The hash once `bytes` have been added.
    #[inline(never)]
    pub fn then(self, bytes: &[u8]) -> Self {
        let step = |hash: u64, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
        Self(crate::rolled(bytes).fold(self.0, step))
    }

    /// The 16 bits that seed the checksum of a stream that uses this state.
    pub fn check(self) -> u16 {
        crate::stream::fold((self.0 ^ self.0 >> 32) as u32)
    }
}

/// A message from the receiver to the camera.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each variant's text names its fields")]
pub enum Answer {
    /// The receiver has stored the offered state with this `name` and `hash`.
    Stored { name: u8, hash: Hash },
    /// A stream used the state with this `name`, which the receiver does not have. `seed` is what that
    /// stream's checksum started from.
    Missing { name: u8, seed: u16 },
}

impl Answer {
    /// The answer that `bytes` are, if any.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let (&first, rest) = bytes.split_first()?;
        let name = first & NAME;
        match first & !NAME {
            STORED => {
                Some(Self::Stored { name, hash: Hash(u64::from_le_bytes(rest.try_into().ok()?)) })
            }
            MISSING => {
                Some(Self::Missing { name, seed: u16::from_le_bytes(rest.try_into().ok()?) })
            }
            _ => None,
        }
    }

    /// The answer as it is sent.
    pub fn bytes(self) -> impl Iterator<Item = u8> {
        let (first, number, len) = match self {
            Self::Stored { name, hash } => (STORED | name, hash.0, ANSWER_BYTES),
            Self::Missing { name, seed } => (MISSING | name, seed.into(), 3),
        };
        core::iter::once(first).chain(number.to_le_bytes()).take(len)
    }
}
