//! How fine a picture to send.

use crate::Error;

/// How fine a picture to send, from 0 to 100.
///
/// With a model of a fixed camera, it sets a bound on every tile: 28 dB at 0, 31 dB at the default,
/// and 45 dB at 92. With any other, every 13 halve the quantiser's step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Quality(pub(super) u8);

impl Quality {
    /// The fewest bytes: about 22 dB on a photograph.
    pub const MIN: Self = Self(0);
    /// About 36 dB on a photograph, and [`WorstTile::DEFAULT`](super::WorstTile) on a fixed camera.
    pub const DEFAULT: Self = Self(55);
    /// The finest picture: over 48 dB.
    pub const MAX: Self = Self(100);

    /// A quality from 0 to 100.
    pub const fn new(quality: u8) -> Result<Self, Error> {
        if quality <= 100 { Ok(Self(quality)) } else { Err(Error::Quality(quality)) }
    }

    /// The quality whose step is this one's, halved so many times. It may be over 100.
    #[inline(always)]
    pub(crate) fn finer(self, halvings: u8) -> Self {
        Self((usize::from(self.0) + 13 * usize::from(halvings)).min(108) as u8)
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
