//! The bound on the error of every tile.

use super::Quality;
use crate::{Error, rolled};

/// The PSNR that every 8×8 tile of a picture reaches, from 20 to 45 dB.
///
/// It holds for the picture as it is decoded to 8-bit grey or RGB, over a tile's channels and the
/// pixels that it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct WorstTile(u16);

impl WorstTile {
    /// 20 dB.
    pub const MIN: Self = Self(200);
    /// 28 dB. Where a scene is predicted, no quality, bound or byte limit gives less.
    pub const FLOOR: Self = Self(280);
    /// 31 dB, which is what [`Quality::DEFAULT`] gives where a scene is predicted.
    pub const DEFAULT: Self = Self(310);
    /// 45 dB.
    pub const MAX: Self = Self(450);

    /// A bound of so many dB.
    pub const fn new(decibels: u8) -> Result<Self, Error> {
        Self::from_tenths(10 * decibels as u16)
    }

    /// A bound of so many tenths of a dB.
    pub const fn from_tenths(tenths: u16) -> Result<Self, Error> {
        if Self::MIN.0 <= tenths && tenths <= Self::MAX.0 {
            Ok(Self(tenths))
        } else {
            Err(Error::WorstTile(tenths))
        }
    }

    /// The bound in tenths of a dB.
    pub const fn tenths(self) -> u16 {
        self.0
    }
}

impl Default for WorstTile {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// What the encoder is asked for.
#[derive(Clone, Copy)]
pub(crate) struct Target {
    /// The quality that the stream states. It is all that the dead-zone coder looks at.
    pub quality: Quality,
    /// The bound in tenths of a dB, which may be outside the range of [`WorstTile`].
    pub tenths: u16,
    /// Whether the picture may be predicted.
    pub predicts: bool,
}

impl Target {
    /// The bound rises in two straight lines: from the floor to the default, and on to 48 dB.
    pub fn of_quality(quality: Quality) -> Self {
        let tenths = match u16::from(quality.0) {
            q @ ..=55 => WorstTile::FLOOR.0 + q * 6 / 11,
            q => WorstTile::DEFAULT.0 + (q - 55) * 34 / 9,
        };
        Self { quality, tenths, predicts: true }
    }

    /// The inverse of [`Self::of_quality`].
    pub fn of_tenths(tenths: u16) -> Self {
        let quality = match tenths.checked_sub(WorstTile::DEFAULT.0) {
            None => tenths.saturating_sub(WorstTile::FLOOR.0) * 11 / 6,
            Some(more) => 55 + more.min(170) * 9 / 34,
        };
        Self { quality: Quality(quality as u8), tenths, predicts: true }
    }

    /// How many times the step has to double to suit a bound under the floor: once for each 6 dB.
    pub fn coarser(self) -> u8 {
        ((WorstTile::FLOOR.0 + 20).saturating_sub(self.tenths) / 60) as u8
    }

    /// The largest mean squared error that meets the bound, in 256ths and rounded down.
    pub fn mean_square(self) -> u32 {
        // ⌊2³² × 10^(−2ⁱ/100)⌋
        static FACTORS: [u32; 9] = [
            4197201904, 4101661924, 3917056728, 3572398194, 2971391394, 2055700593, 983920164,
            225403087, 11829322,
        ];
        let mut square = (255 * 255) << 16;
        for (bit, &factor) in rolled(&FACTORS).enumerate() {
            if self.tenths >> (bit % 16) & 1 != 0 {
                square = ((u64::from(square) * u64::from(factor)) >> 32) as u32;
            }
        }
        square >> 8
    }
}

impl From<WorstTile> for Target {
    fn from(bound: WorstTile) -> Self {
        Self::of_tenths(bound.0)
    }
}

#[cfg(test)]
mod tests {
    extern crate std;

    use super::*;

    #[test]
    fn the_mean_square_is_just_under_the_exact_one() {
        for tenths in 60..=480 {
            let exact = 256.0 * 65025.0 / 10f64.powf(f64::from(tenths) / 100.0);
            let ours = f64::from(Target::of_tenths(tenths).mean_square());
            assert!(ours <= exact && ours > exact - 1.1, "{tenths}: {ours} for {exact}");
        }
    }
}
