//! How fine a picture to send.

use crate::Error;

/// How fine a picture to send, from 0 to 100. Every 13 halve the quantiser's step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Quality(pub(super) u8);

impl Quality {
    /// The fewest bytes: about 22 dB on a photograph.
    pub const MIN: Self = Self(0);
    /// About 36 dB on a photograph, and more on a trained scene.
    pub const DEFAULT: Self = Self(55);
    /// The finest picture: over 48 dB.
    pub const MAX: Self = Self(100);

    /// A quality from 0 to 100.
    pub const fn new(quality: u8) -> Result<Self, Error> {
        if quality <= 100 { Ok(Self(quality)) } else { Err(Error::Quality(quality)) }
    }

    /// The number, from 0 to 100.
    pub const fn get(self) -> u8 {
        self.0
    }
}

impl Default for Quality {
    fn default() -> Self {
        Self::DEFAULT
    }
}
