//! A picture that came in packets, and what to show where it has holes.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use tpca::codec::TILE;
use tpca::{Size, stream};

use crate::{Decoded, Error, Model, Picture, Result};

/// What to show in place of tiles that did not arrive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Missing {
    /// Slanting stripes: black and white, or in colour black and magenta.
    #[default]
    Mark,
    /// The model's prediction or, where the sender had no use for that, a blend of the rows above
    /// and below. Whatever was new in those tiles is not shown.
    Conceal,
}

/// A picture, whole or in part, that has not been decoded yet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Received {
    /// Its size. If only the camera's [`Memory`](crate::memory::Memory) knows that, it is 0×0 until
    /// the memory has delivered the picture.
    pub size: Size,
    /// How many packets it was made from.
    pub packets: usize,
    /// Whether repair packets made up for any that were lost or late.
    pub repaired: bool,
    /// The sender's counter. Only a whole picture of several packets tells it.
    pub counter: Option<u8>,
    pub(crate) stream: Vec<u8>,
    pub(crate) gaps: Vec<Gap>,
}

/// How a picture came.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Arrival {
    /// See [`Received::is_whole`].
    pub whole: bool,
    /// See [`Received::missing_share`].
    pub missing: f64,
    /// See [`Received::packets`].
    pub packets: usize,
    /// See [`Received::repaired`].
    pub repaired: bool,
    /// See [`Received::counter`].
    pub counter: Option<u8>,
    /// The quality that it was encoded at, unless by a `paper` model.
    pub quality: Option<u8>,
    /// How well a trained model fits a whole picture, in percent.
    pub fit: Option<u8>,
}

/// Consecutive tiles that did not arrive.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Gap {
    tiles: Range<usize>,
    predicted: bool,
}

impl Gap {
    /// Adds a tile that is after all those in `gaps`.
    pub fn extend(gaps: &mut Vec<Self>, tile: usize, predicted: bool) {
        match gaps.last_mut() {
            Some(gap) if gap.tiles.end == tile && gap.predicted == predicted => gap.tiles.end += 1,
            _ => gaps.push(Self { tiles: tile..tile + 1, predicted }),
        }
    }
}

/// Refuses a size that a sender chose, if it is over the `limit`. A trained model fixes its own size.
pub(super) fn check_pixels(model: &Model, size: Size, limit: usize) -> Result<()> {
    if model.size().is_none() && size.pixels() > limit {
        return Err(Error::PixelsOverLimit { size, limit });
    }
    Ok(())
}

impl Received {
    pub(crate) const UNKNOWN_SIZE: Size = Size { width: 0, height: 0, colour: false };

    pub(crate) fn of_stream(model: &Model, stream: Vec<u8>, max_pixels: usize) -> Result<Self> {
        let size = if model.can_remember() && stream::uses_memory(&stream) {
            model.size().map_or(Self::UNKNOWN_SIZE, |size| model.picture_size_for(size))
        } else {
            model.stream_size(&stream).map_err(|error| model.explain(error, &stream))?
        };
        check_pixels(model, size, max_pixels)?;
        Ok(Self { size, packets: 1, repaired: false, counter: None, stream, gaps: Vec::new() })
    }

    /// Whether it is from a camera with a memory.
    pub(crate) fn has_names(&self) -> bool {
        stream::Lead::parse(&self.stream).is_ok_and(|(lead, _)| lead.names.is_some())
    }

    /// A lone packet that uses memory cannot be checked, and a tenth of all noise looks like one.
    /// This removes those unless a checked picture shows that the camera has a memory, and returns
    /// how many it removed.
    pub(super) fn drop_unvouched(pictures: &mut Vec<Self>) -> usize {
        let is_checked = |picture: &Self| {
            picture.counter.is_some()
                || !picture.is_whole()
                || !stream::uses_memory(&picture.stream)
        };
        let before = pictures.len();
        if !pictures.iter().any(|picture| is_checked(picture) && picture.has_names()) {
            pictures.retain(is_checked);
        }
        before - pictures.len()
    }

    /// Whether the gaps are in order and inside the picture, as they are unless read from a file.
    pub(crate) fn has_sound_gaps(&self) -> bool {
        let tiles = self.columns() * usize::from(self.size.height).div_ceil(TILE);
        let ends = self.gaps.iter().flat_map(|gap| [gap.tiles.start, gap.tiles.end]);
        ends.chain([tiles]).is_sorted()
    }

    /// Whether nothing is missing, and the checksum over all of it agrees.
    pub fn is_whole(&self) -> bool {
        self.gaps.is_empty()
    }

    /// The very stream that was sent, if the picture is whole.
    pub fn stream(&self) -> Option<&[u8]> {
        self.is_whole().then_some(&self.stream)
    }

    /// The columns and the rows of pixels of each tile that did not arrive.
    pub fn missing_tiles(&self) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
        self.gaps.iter().flat_map(|gap| gap.tiles.clone()).map(|tile| self.pixels_of(tile))
    }

    /// The share of the pixels that did not arrive, from 0 to 1.
    pub fn missing_share(&self) -> f64 {
        let pixels: usize = self.missing_tiles().map(|(xs, ys)| xs.len() * ys.len()).sum();
        pixels as f64 / self.size.pixels().max(1) as f64
    }

    /// Decodes it with the model that it was put together with. If its camera has a memory, give
    /// it to [`Memory::receive`](crate::memory::Memory::receive) instead.
    pub fn decode(&self, model: &Model, missing: Missing) -> Result<Decoded> {
        let mut decoded = model.decode(&self.stream)?;
        match missing {
            Missing::Mark => self.mark(&mut decoded.picture),
            Missing::Conceal => self.blend(&mut decoded.picture),
        }
        // The fit is told by the stream's size, which says nothing if part of it is missing.
        if let Some(report) = decoded.report.as_mut().filter(|_| !self.is_whole()) {
            report.fit = None;
        }
        Ok(decoded)
    }

    /// Sums it up, given what [`Self::decode`] returned.
    pub fn arrival(&self, decoded: &Decoded) -> Arrival {
        let Self { packets, repaired, counter, .. } = *self;
        let (whole, missing) = (self.is_whole(), self.missing_share());
        let (quality, fit) = (decoded.quality(), decoded.fit());
        Arrival { whole, missing, packets, repaired, counter, quality, fit }
    }

    fn columns(&self) -> usize {
        usize::from(self.size.width).div_ceil(TILE)
    }

    fn pixels_of(&self, tile: usize) -> (Range<usize>, Range<usize>) {
        let span = |at: usize, side: u16| at * TILE..((at + 1) * TILE).min(side.into());
        (
            span(tile % self.columns(), self.size.width),
            span(tile / self.columns(), self.size.height),
        )
    }

    fn mark(&self, picture: &mut Picture) {
        let (width, channels) = (picture.width(), picture.channels());
        for (xs, ys) in self.missing_tiles() {
            for (x, y) in ys.flat_map(|y| xs.clone().map(move |x| (x, y))) {
                let colour = if (x + y) % TILE < TILE / 2 { [255, 0, 255] } else { [0; 3] };
                let pixel = &mut picture.samples_mut()[(y * width + x) * channels..][..channels];
                pixel.copy_from_slice(&colour[..channels]);
            }
        }
    }

    /// Fills each stack of missing tiles that have no prediction from the rows at its ends.
    fn blend(&self, picture: &mut Picture) {
        let unpredicted = self.gaps.iter().filter(|gap| !gap.predicted);
        let mut tiles: Vec<_> = unpredicted.flat_map(|gap| gap.tiles.clone()).collect();
        tiles.sort_by_key(|tile| tile % self.columns());
        let (channels, height) = (picture.channels(), picture.height());
        let stride = picture.width() * channels;
        let samples = picture.samples_mut();
        for stack in tiles.chunk_by(|above, below| above + self.columns() == *below) {
            let (xs, Range { start, .. }) = self.pixels_of(stack[0]);
            let end = self.pixels_of(stack[stack.len() - 1]).1.end;
            let (above, below) = (start.checked_sub(1), Some(end).filter(|&end| end < height));
            let Some((above, below)) = above.or(below).zip(below.or(above)) else { continue };
            let steps = end - start + 1;
            for (y, step) in (start..end).zip(1..) {
                for x in xs.start * channels..xs.end * channels {
                    let [a, b] = [above, below].map(|y| usize::from(samples[y * stride + x]));
                    let sum = a * (steps - step) + b * step;
                    samples[y * stride + x] = ((sum + steps / 2) / steps) as u8;
                }
            }
        }
    }
}
