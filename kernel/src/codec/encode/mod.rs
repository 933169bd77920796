//! Encodes whole frames, strips, and frames under a limit of bytes.

mod dead_zone;
mod strips;

use super::grid::Grid;
use super::project::Features;
use super::walk::Job;
use super::{Model, Quality, parts};
use crate::{Error, Frame, MAX_SIDE, PixelFormat, Size};
pub use strips::StripEncoder;

/// The lowest quality at which an 8×8 object, 40 levels off the prediction, is still plain when it
/// lies across four tiles.
const TRUE_TO_THE_SCENE: Quality = Quality(38);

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
        let mut encoder = StripEncoder::new(self, self.size_of(&frame)?, quality, scratch)?;
        encoder.push_bands(frame, out)
    }

    /// Encodes a frame at the finest quality whose stream fits `out`. It takes about eight times
    /// as long as [`Self::encode`].
    ///
    /// A change in the scene is never dropped to save bytes: if `out` is too small to show one, the
    /// error says what size would do.
    pub fn encode_to_fit<'o>(
        &self,
        frame: Frame<'_>,
        scratch: &mut [u8],
        out: &'o mut [u8],
    ) -> Result<&'o [u8], Error> {
        let bytes = |quality| match self.encode(frame, quality, scratch, &mut []) {
            Err(Error::OutputTooSmall { needed, .. }) => Ok(needed),
            result => result.map(<[u8]>::len),
        };
        let quality = self.finest_quality(out.len(), bytes)?;
        self.encode(frame, quality, scratch, out)
    }

    /// The search behind [`Self::encode_to_fit`], for a caller who counts `bytes` in another way,
    /// such as with the overhead of packets.
    pub(crate) fn finest_quality(
        &self,
        limit: usize,
        mut bytes: impl FnMut(Quality) -> Result<usize, Error>,
    ) -> Result<Quality, Error> {
        let predicts = !self.mean.is_empty() || !self.bases.is_empty();
        let lowest = if predicts { TRUE_TO_THE_SCENE } else { Quality::MIN };
        // `fits` is one more than the finest quality that is known to fit.
        let (mut fits, mut over, mut needed) = (lowest.0, Quality::MAX.0 + 1, 0);
        while fits < over {
            let middle = fits.midpoint(over);
            match bytes(Quality(middle))? {
                size if size <= limit => fits = middle + 1,
                size => (over, needed) = (middle, size),
            }
        }
        if fits > lowest.0 {
            Ok(Quality(fits - 1))
        } else {
            Err(Error::OutputTooSmall { len: limit, needed })
        }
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
        let (width, height) = (usize::from(size.width), usize::from(size.height));
        let (actual, size) = ((size.width, size.height), self.size().unwrap_or(size));
        if !self.takes_strips() || self.view().is_some_and(|view| !view.keeps_rows()) {
            Err(Error::NotAStripModel)
        } else if actual != (size.width, size.height) {
            Err(Error::FrameSize { actual, expected: (size.width, size.height) })
        } else if width == 0 || height == 0 || width.max(height) > MAX_SIDE {
            Err(Error::Dimensions { width, height })
        } else {
            StripEncoder::new(self, self.coded_size_for(size), quality, scratch)
        }
    }

    /// Writes a frame's features to the start of `out`, and returns them: first those derived from
    /// the mean, then those of the trained bases, strip by strip for a strip model.
    ///
    /// A feature of 8 stands for a change of the picture whose squares sum to 1.
    pub fn features<'o>(&self, frame: Frame<'_>, out: &'o mut [i32]) -> Result<&'o [i32], Error> {
        let job = Job { model: self, grid: Grid(self.size_of(&frame)?), quality: Quality::MAX };
        let mut needed = 0;
        for band in job.bands() {
            let (scene, mut features) = (job.scene(&band), Features::ZERO);
            features.measure(&scene, &job.rows(frame, 0));
            let bases = features.bases.iter().take(scene.bases().classes().len());
            for &feature in features.filter.iter().take(self.filter.0.len()).chain(bases) {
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
