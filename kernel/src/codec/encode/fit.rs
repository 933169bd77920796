//! Encodes a frame under a limit of bytes.

use crate::codec::bound::Target;
use crate::codec::{Model, Quality, WorstTile};
use crate::{Error, Frame};

/// The dead-zone coder's lowest quality at which an 8×8 object, 40 levels off the prediction, is
/// still plain when it lies across four tiles.
const TRUE_TO_THE_SCENE: Quality = Quality(38);

/// What [`Model::encode_or_blur`] made of a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Fidelity {
    /// Every tile is within the bound that was asked for.
    AsAsked,
    /// Every tile is within [`WorstTile::FLOOR`].
    Floor,
    /// The picture is coarse. It was not predicted, so it shows nothing that is not there.
    Blurred,
}

impl<const PARTS: u32> Model<'_, PARTS> {
    /// Encodes a frame at the finest quality whose stream fits `out`.
    ///
    /// With a model of a fixed camera, that is within 1 dB of the tightest bound that fits, and it
    /// encodes the frame a few times to find it. It never goes under
    /// [`WorstTile::FLOOR`]: if `out` is too small for that, the error says what size would do.
    /// With any other model it takes about eight times as long.
    pub fn encode_to_fit<'o>(
        &self,
        frame: Frame<'_>,
        scratch: &mut [u8],
        out: &'o mut [u8],
    ) -> Result<&'o [u8], Error> {
        let mut last = (Quality::MIN, 0);
        let quality = self.finest_quality(out.len(), |quality| {
            last = (quality, needed(self.encode(frame, quality, scratch, out))?);
            Ok(last.1)
        })?;
        if quality == last.0 {
            return Ok(out.get(..last.1).unwrap_or_default());
        }
        self.encode(frame, quality, scratch, out)
    }

    /// Encodes a frame within `bound` if that fits `out`, and otherwise within
    /// [`WorstTile::FLOOR`]. A frame that is too large even for that is sent without prediction, as
    /// finely as fits, so that it is plainly blurred and never stale.
    ///
    /// It fails for want of room only if `out` has under about two bits for each plane of each tile.
    pub fn encode_or_blur<'o>(
        &self,
        frame: Frame<'_>,
        bound: WorstTile,
        scratch: &mut [u8],
        out: &'o mut [u8],
    ) -> Result<(&'o [u8], Fidelity), Error> {
        let (len, mut bytes) = (out.len(), 0);
        for attempt in crate::rolled(0..11) {
            let (stream, fidelity) = match attempt {
                0 => (self.encode_within(frame, bound, scratch, out), Fidelity::AsAsked),
                1 if self.founds_memory() => {
                    // It has nothing to be predicted from, and first gives up being finer than asked.
                    let target = Target { predicts: false, ..bound.into() };
                    (self.encode_for(frame, target, scratch, out), Fidelity::AsAsked)
                }
                1 if bound <= WorstTile::FLOOR => continue,
                1 => (self.encode_within(frame, WorstTile::FLOOR, scratch, out), Fidelity::Floor),
                _ => {
                    // From 28 dB down, in steps of 3. The dead-zone coder reads the quality instead.
                    let (tenths, quality) = (340 - 30 * attempt, Quality(50 - 5 * attempt as u8));
                    let quality = if self.is_bounded() { Quality::MIN } else { quality };
                    let target = Target { quality, tenths, predicts: false };
                    let is_floor = self.is_bounded() && tenths == WorstTile::FLOOR.tenths();
                    let fidelity = if is_floor { Fidelity::Floor } else { Fidelity::Blurred };
                    (self.encode_for(frame, target, scratch, out), fidelity)
                }
            };
            bytes = needed(stream)?;
            if bytes <= len {
                return Ok((out.get(..bytes).unwrap_or_default(), fidelity));
            }
        }
        Err(Error::OutputTooSmall { len, needed: bytes })
    }

    /// The lowest quality that the encoder chooses by itself.
    #[doc(hidden)]
    pub fn lowest_quality(&self) -> Quality {
        let predicts = !self.mean.is_empty() || !self.bases.is_empty();
        if predicts && !self.is_bounded() { TRUE_TO_THE_SCENE } else { Quality::MIN }
    }

    /// The search behind [`Self::encode_to_fit`], for a caller who counts `bytes` in another way,
    /// such as with the overhead of packets.
    pub(crate) fn finest_quality(
        &self,
        limit: usize,
        mut bytes: impl FnMut(Quality) -> Result<usize, Error>,
    ) -> Result<Quality, Error> {
        let (lowest, is_bounded) = (self.lowest_quality().0, self.is_bounded());
        // `fits` is one more than the finest quality that is known to fit.
        let (mut fits, mut over, mut needed) = (lowest, Quality::MAX.0 + 1, 0);
        let mut guess = is_bounded.then(|| self.first_guess(limit));
        while fits < over {
            let quality =
                guess.map_or(fits.midpoint(over), |guess| guess.0.max(fits).min(over - 1));
            let size = bytes(Quality(quality))?;
            if size <= limit {
                fits = quality + 1;
            } else {
                (over, needed) = (quality, size);
            }
            if is_bounded {
                // Beyond the first few, a stream's bytes grow by more than a sixteenth for each dB.
                let is_full = size <= limit && size >= (limit - limit / 16).max(64);
                if is_full || fits > lowest && tenths(over) <= tenths(fits - 1) + 10 {
                    break;
                }
                let bracket = (fits > lowest).then(|| tenths(fits - 1));
                guess = Some(next_guess(quality, size, limit, bracket, over));
            }
        }
        if fits > lowest {
            Ok(Quality(fits - 1))
        } else {
            Err(Error::OutputTooSmall { len: limit, needed })
        }
    }

    /// The finest quality whose usual stream fits, in fives.
    fn first_guess(&self, limit: usize) -> Quality {
        let usual = |quality: u8| self.usual_bytes(Quality(quality));
        let finest =
            (0..=20).map(|fives| 5 * fives).take_while(|&q| usual(q) <= Some(limit)).last();
        usual(0).map_or(Quality::DEFAULT, |_| Quality(finest.unwrap_or(0)))
    }
}

/// The size of a stream, whether or not it fitted its buffer.
pub(super) fn needed(stream: Result<&[u8], Error>) -> Result<usize, Error> {
    match stream {
        Err(Error::OutputTooSmall { needed, .. }) => Ok(needed),
        stream => stream.map(<[u8]>::len),
    }
}

#[inline(never)]
fn tenths(quality: u8) -> i32 {
    Target::of_quality(Quality(quality)).tenths.into()
}

/// The quality to try after one that took `size`. `fits` is the tightest bound that is known to
/// fit, and `over` the lowest quality that is known not to.
fn next_guess(quality: u8, size: usize, limit: usize, fits: Option<i32>, over: u8) -> Quality {
    // Bytes grow by about a quarter for each dB, and ln(a / b) is near 2 (a − b) / (a + b).
    let [wanted, size] = [limit - limit / 32, size].map(|bytes| bytes.min(1 << 23) as i32);
    let step = 90 * (wanted - size) / (wanted + size).max(1);
    // A step of at least 0.9 dB into a wide bracket either closes it or narrows it by that much.
    let (low, high) = (fits.map_or(0, |fits| fits + 9), tenths(over) - 9);
    let guess = if size < 64 || step.abs() > 9 {
        (tenths(quality) + step).min(high).max(low)
    } else {
        tenths(quality) + step
    };
    Target::of_tenths(guess.max(0) as u16).quality
}
