//! Encodes whole frames and strips.
//!
//! A model has one of two coders. [`bounded`] holds every tile to a bound, and [`dead_zone`] quantises
//! every tile alike.

mod bounded;
mod dead_zone;
mod finer;
mod fit;
mod strips;

use super::bound::Target;
use super::grid::Grid;
use super::project::{Features, Scene};
use super::walk::Job;
use super::{Model, Quality, WorstTile, parts};
use crate::{Error, Frame, MAX_SIDE, PixelFormat, Size};
pub(super) use bounded::Histogram;
pub use fit::Fidelity;
pub use strips::StripEncoder;

impl<const PARTS: u32> Model<'_, PARTS> {
    /// Encodes a frame into the start of `out`, and returns that stream.
    ///
    /// A grey model takes a colour frame's luma. `scratch` has at least [`Self::scratch_bytes`].
    /// If `out` is too small, the error says what size would do.
    pub fn encode<'o>(
        &self,
        frame: Frame<'_>,
        quality: Quality,
        scratch: &mut [u8],
        out: &'o mut [u8],
    ) -> Result<&'o [u8], Error> {
        self.encode_for(frame, Target::of_quality(quality), scratch, out)
    }

    /// As [`Self::encode`], but in the fewest bytes with which every tile is within `bound`.
    ///
    /// A model of a fixed camera does that in one pass, and also sends any change in the scene that
    /// stands out from the frame's noise. Any other model, and one that version 0.1 trained, searches
    /// for a quality that is fine enough. That encodes and decodes the frame up to seven times,
    /// and takes the last eight bytes of `out` for each column of tiles.
    pub fn encode_within<'o>(
        &self,
        frame: Frame<'_>,
        bound: WorstTile,
        scratch: &mut [u8],
        out: &'o mut [u8],
    ) -> Result<&'o [u8], Error> {
        if self.is_bounded() {
            self.encode_for(frame, bound.into(), scratch, out)
        } else {
            finer::encode(self, frame, bound, scratch, out)
        }
    }

    fn encode_for<'o>(
        &self,
        frame: Frame<'_>,
        target: Target,
        scratch: &mut [u8],
        out: &'o mut [u8],
    ) -> Result<&'o [u8], Error> {
        StripEncoder::new(self, self.size_of(&frame)?, target, scratch)?.push_bands(frame, out)
    }

    /// Starts a picture that will arrive [`Self::strip_rows`] at a time, which is usually eight.
    ///
    /// The model is the built-in one, or was trained with `--strips`. `size` is the whole frame's.
    pub fn strip_encoder<'s>(
        &'s self,
        size: Size,
        quality: Quality,
        scratch: &'s mut [u8],
    ) -> Result<StripEncoder<'s, PARTS>, Error> {
        self.strip_encoder_for(size, Target::of_quality(quality), scratch)
    }

    /// As [`Self::strip_encoder`], but every tile will be within `bound`.
    ///
    /// Strips cannot be tried again, so a model that is not of a fixed camera takes a quality that
    /// is fine enough for any picture, and so more bytes than [`Self::encode_within`].
    pub fn strip_encoder_within<'s>(
        &'s self,
        size: Size,
        bound: WorstTile,
        scratch: &'s mut [u8],
    ) -> Result<StripEncoder<'s, PARTS>, Error> {
        let target = if self.is_bounded() {
            bound.into()
        } else {
            Target::of_quality(finer::safe_quality(bound))
        };
        self.strip_encoder_for(size, target, scratch)
    }

    fn strip_encoder_for<'s>(
        &'s self,
        size: Size,
        target: Target,
        scratch: &'s mut [u8],
    ) -> Result<StripEncoder<'s, PARTS>, Error> {
        let (width, height) = (usize::from(size.width), usize::from(size.height));
        let (actual, size) = ((size.width, size.height), self.size().unwrap_or(size));
        if !self.takes_strips() || self.view().is_some_and(|view| !view.keeps_rows()) {
            Err(Error::NotAStripModel)
        } else if actual != (size.width, size.height) {
            Err(Error::FrameSize { actual, expected: (size.width, size.height) })
        } else if width == 0 || height == 0 || width.max(height) > MAX_SIDE {
            Err(Error::Dimensions { width, height })
        } else {
            StripEncoder::new(self, self.coded_size_for(size), target, scratch)
        }
    }

    /// Writes a frame's features to the start of `out`, and returns them: first those derived from
    /// the mean, then those of the trained bases, strip by strip for a strip model.
    ///
    /// A feature of 8 stands for a change of the picture whose squares sum to 1. With a model of
    /// a fixed camera, the first eight are the levels of its light instead, as the format has them.
    pub fn features<'o>(&self, frame: Frame<'_>, out: &'o mut [i32]) -> Result<&'o [i32], Error> {
        let job = Job { model: self, grid: Grid(self.size_of(&frame)?), quality: Quality::MAX };
        let mut needed = 0;
        for band in job.bands() {
            let (scene, mut features) = (job.scene(&band), Features::ZERO);
            measure(&job, &scene, frame, &mut features);
            let light = features.light.features();
            let derived = if self.is_bounded() { &light[..] } else { &features.filter };
            let count = if self.is_bounded() && job.can_predict() {
                light.len()
            } else {
                self.filter.0.len()
            };
            let bases = features.bases.iter().take(scene.bases().classes().len());
            for &feature in derived.iter().take(count).chain(bases) {
                if let Some(slot) = out.get_mut(needed) {
                    *slot = feature;
                }
                needed += 1;
            }
        }
        out.get(..needed).ok_or(Error::OutputTooSmall { len: out.len(), needed })
    }

    /// The size at which `frame` will be coded.
    pub(super) fn size_of(&self, frame: &Frame<'_>) -> Result<Size, Error> {
        let (width, height) = (frame.width() as u16, frame.height() as u16);
        let colour = PARTS & parts::COLOUR != 0 && frame.format() != PixelFormat::Grey;
        let size = self.size().unwrap_or(Size { width, height, colour });
        self.expect_frame(frame, size.width, size.height).map(|()| self.coded_size_for(size))
    }

    /// Fails unless `frame` has these sides, and samples that the model can read.
    #[inline(always)]
    fn expect_frame(&self, frame: &Frame<'_>, width: u16, height: u16) -> Result<(), Error> {
        let Some(view) = self.view() else { return frame.expect_size(width, height) };
        view.expect_format(frame.format())?;
        frame.expect_sides(width, height)
    }
}

/// The features of a band of a whole frame, as the encoder would find them at the default bound.
pub(super) fn measure<const PARTS: u32>(
    job: &Job<'_, PARTS>,
    scene: &Scene<'_, PARTS>,
    frame: Frame<'_>,
    features: &mut Features,
) {
    if !job.model.is_bounded() {
        features.measure(scene, &job.rows(frame, 0));
    } else if job.can_predict() {
        let mean_square = Target::from(WorstTile::DEFAULT).mean_square();
        bounded::measure(job, scene, &job.rows(frame, 0), mean_square, features);
    }
}
