//! Choosing a picture's quality from a limit on its bytes or its error.

use tpca::Frame;
use tpca::codec::{Quality, WorstTile};

use super::{Decoded, Kernel, Model, with_room};
use crate::{Distortion, Error, Picture, Result};

/// PSNR does not quite rise with quality. It dips over fewer steps than this.
const DIP: u8 = 4;

/// How much to spend on a picture.
///
/// A `paper` model has only one stream for a picture. It takes no notice of a quality, and
/// refuses a picture whose stream misses a limit.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Rate {
    /// This quality.
    Quality(Quality),
    /// The fewest bytes with which every tile reaches this PSNR.
    WorstTile(WorstTile),
    /// The best quality that fits this many bytes.
    MaxBytes(usize),
    /// The fewest bytes that reach this PSNR, in dB.
    Psnr(f64),
}

impl Rate {
    /// The bound for [`Self::WorstTile`] that keeps at least so many dB, if that is within range.
    pub fn bound(decibels: f64) -> Option<WorstTile> {
        // The small margin keeps 31.1 from being rounded up to 31.2.
        WorstTile::from_tenths((10.0 * decibels - 1e-9).ceil() as u16).ok()
    }
}

impl Default for Rate {
    fn default() -> Self {
        Self::Quality(Quality::DEFAULT)
    }
}

/// A picture's stream, and what comes back from it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trial {
    /// The stream.
    pub stream: Vec<u8>,
    /// What the decoder makes of it.
    pub decoded: Decoded,
    /// How far that is from the picture as the model sees it.
    pub distortion: Distortion,
}

impl Model {
    /// The picture's stream. See [`Self::trial`] for what it reaches.
    pub fn encode(&self, picture: &Picture, rate: Rate) -> Result<Vec<u8>> {
        self.encode_frame(picture.frame(), rate)
    }

    /// The stream of a frame in any layout.
    pub(crate) fn encode_frame(&self, frame: Frame<'_>, rate: Rate) -> Result<Vec<u8>> {
        match rate {
            Rate::Quality(quality) => self.encode_at(frame, quality),
            Rate::WorstTile(bound) => {
                let (model, size) = (self.codec()?, self.size_for(frame)?);
                let scratch = &mut vec![0; model.scratch_bytes(size)];
                // It has to be ample, since a search for the quality stops at what does not fit.
                Ok(with_room(2 * size.pixels() * size.channels() + 1024, |out| {
                    Ok(model.encode_within(frame, bound, scratch, out)?.to_vec())
                })?)
            }
            Rate::MaxBytes(limit) => self.encode_to_fit(frame, limit),
            Rate::Psnr(target) => {
                let picture = Picture::from_frame(frame, self.size_for(frame)?.colour);
                Ok(self.search_psnr(&picture, target)?.stream)
            }
        }
    }

    /// Encodes a picture, decodes it, and measures the error.
    pub fn trial(&self, picture: &Picture, rate: Rate) -> Result<Trial> {
        let picture = self.prepare(picture)?;
        match rate {
            Rate::Psnr(target) => self.search_psnr(&picture, target),
            _ => self.measure(&picture, self.encode(&picture, rate)?),
        }
    }

    fn measure(&self, picture: &Picture, stream: Vec<u8>) -> Result<Trial> {
        let decoded = self.decode(&stream)?;
        let distortion = self.distortion(picture, &decoded.picture);
        Ok(Trial { stream, decoded, distortion })
    }

    /// Bisects the qualities, and tries those just under where that ends. Only a stream that was
    /// seen to reach the target is returned.
    fn search_psnr(&self, picture: &Picture, target: f64) -> Result<Trial> {
        let (mut smallest, mut best): (Option<Trial>, f64) = (None, 0.0);
        let mut reaches = |quality: u8| -> Result<bool> {
            let stream = self.encode_at(picture.frame(), Quality::new(quality)?)?;
            let trial = self.measure(picture, stream)?;
            let psnr = trial.distortion.psnr();
            best = best.max(psnr);
            if psnr >= target
                && smallest.as_ref().is_none_or(|s| trial.stream.len() < s.stream.len())
            {
                smallest = Some(trial);
            }
            Ok(psnr >= target)
        };
        let (lowest, mut high) =
            self.codec().map_or((0, 1), |model| (model.lowest_quality().get(), 101));
        let mut low = lowest;
        while low < high {
            let middle = low.midpoint(high);
            if reaches(middle)? {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        // Where one-pixel tiles give way to larger ones it can dip far, but such pictures are small.
        let dip = if self.codec().is_ok_and(|model| model.summary().tile == 1) { 100 } else { DIP };
        for quality in low.saturating_sub(dip).max(lowest)..low.saturating_sub(1) {
            reaches(quality)?;
        }
        smallest.ok_or(Error::PsnrOutOfReach { target, best })
    }

    fn encode_to_fit(&self, frame: Frame<'_>, limit: usize) -> Result<Vec<u8>> {
        let size = self.size_for(frame)?;
        let needed = match self.kernel() {
            Kernel::Codec(model) => {
                let mut scratch = vec![0; model.scratch_bytes(size)];
                let mut out = vec![0; limit.min(model.max_stream_bytes(size))];
                match model.encode_to_fit(frame, &mut scratch, &mut out) {
                    Err(tpca::Error::OutputTooSmall { needed, .. }) => needed,
                    stream => return Ok(stream?.to_vec()),
                }
            }
            Kernel::Paper(model) if model.stream_bytes() > limit => model.stream_bytes(),
            Kernel::Paper(_) => return self.encode_at(frame, Quality::DEFAULT),
        };
        Err(Error::StreamOverLimit { needed, limit })
    }
}
