//! The decoder's public face: a stream to a frame, or to a display piece by piece.

mod band;
pub(super) mod deblock;
#[cfg(feature = "embedded-graphics")]
pub(super) mod display;

use super::band::{Head, Job};
use super::entropy::range::{Reader, Source};
use super::{Model, Quality, TILE, Tile, clear, extend, parts};
use crate::{Error, Frame, FrameMut, PixelFormat};
use deblock::Deblocker;

/// What a decoder learned of a stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Report {
    /// The quality that it was encoded at.
    pub quality: Quality,
    /// Whether the encoder found the model's scene of use. For strips: in any of them.
    pub predicted: bool,
    /// How well the model still fits: a usual stream's bytes over this one's, in percent, at most
    /// 100, and 0 if it was not predicted.
    /// If it stays under 50, train again. `None` for the built-in model.
    pub fit: Option<u8>,
}

/// A decoded part of a picture.
#[derive(Clone, Copy)]
pub(crate) enum Piece<'a> {
    /// A tile, and its top left pixel. Part of it may lie outside the picture.
    Tile(&'a Tile, isize, isize),
    /// A whole row of grey pixels, and its number.
    Row(&'a [u8], usize),
}

impl<const PARTS: u8> Model<'_, PARTS> {
    /// Decodes a stream into `picture`, which has the size that [`Self::stream_size`] gives, and any
    /// format but YUV. On an error, `picture` is untouched.
    pub fn decode(
        &self,
        stream: &[u8],
        scratch: &mut [u8],
        mut picture: FrameMut<'_>,
    ) -> Result<Report, Error> {
        let (size, quality, payload) = self.open(stream)?;
        picture.expect_size(size.width, size.height)?;
        let job = Job { model: self, size, quality };
        job.read(payload, stream.len(), scratch, &mut |piece| match piece {
            Piece::Tile(tile, x, y) => extend::write(tile, job.colour(), x, y, &mut picture),
            Piece::Row(pixels, y) if PARTS & parts::PIXELS != 0 => picture.write_grey(0, y, pixels),
            Piece::Row(..) => {}
        })
    }

    /// Decodes a stream with no frame buffer. `draw(x, y, pixels)` is given each pixel once, in
    /// rectangles of at most 8×8 in `format`, from left to right and then from top to bottom. On an
    /// error it is never called.
    pub fn decode_with(
        &self,
        stream: &[u8],
        scratch: &mut [u8],
        format: PixelFormat,
        draw: &mut dyn FnMut(usize, usize, Frame<'_>),
    ) -> Result<Report, Error> {
        let (size, quality, payload) = self.open(stream)?;
        let (job, mut buffer) = (Job { model: self, size, quality }, [0; 3 * TILE * TILE]);
        FrameMut::new(format, &mut buffer, TILE, TILE)?;
        // Has `fill` write a rectangle of the picture, and passes it on. An empty one is dropped.
        let mut pass = |x, y, width, height, fill: &dyn Fn(&mut FrameMut<'_>)| {
            if let Ok(mut pixels) = FrameMut::new(format, &mut buffer, width, height) {
                fill(&mut pixels);
                draw(x, y, pixels.as_frame());
            }
        };
        job.read(payload, stream.len(), scratch, &mut |piece| match piece {
            Piece::Tile(tile, x, y) => {
                let columns = extend::visible(x, size.width.into());
                let rows = extend::visible(y, size.height.into());
                let fill = |out: &mut FrameMut<'_>| {
                    extend::write(tile, job.colour(), x.min(0), y.min(0), out)
                };
                pass(x.max(0) as usize, y.max(0) as usize, columns.len(), rows.len(), &fill);
            }
            Piece::Row(pixels, y) => {
                for (i, pixels) in pixels.chunks(TILE).enumerate() {
                    pass(i * TILE, y, pixels.len(), 1, &|out| out.write_grey(0, 0, pixels));
                }
            }
        })
    }
}

impl<const PARTS: u8> Job<'_, PARTS> {
    /// Decodes every band of a stream of `bytes`.
    fn read(
        &self,
        payload: &[u8],
        bytes: usize,
        scratch: &mut [u8],
        put: &mut dyn FnMut(Piece<'_>),
    ) -> Result<Report, Error> {
        let (len, needed) = (scratch.len(), self.model.decode_scratch_bytes(self.size));
        let parts = scratch
            .get_mut(..needed)
            .and_then(|s| s.split_at_mut_checked(self.model.above_bytes(self.size)));
        let (above, carry) = parts.ok_or(Error::ScratchTooSmall { len, needed })?;
        clear(above);
        let deblocks = self.model.uses(parts::DEBLOCK);
        let mut deblocker = Deblocker::new(self.size, self.step(0), carry);

        let source = Source::new(payload);
        let mut reader = Reader::new(&source);
        let (mut band, mut head, mut predicted) = (self.band_after(None), Head::PLAIN, false);
        while let Some(this) = band {
            self.code_head(&mut reader, &this, &mut head);
            predicted |= head.predicted;
            match self.palette().filter(|_| head.predicted) {
                Some(palette) => palette.read(&mut reader, self.size, above, put),
                None => self.read_tiles(&mut reader, &this, &head, above, |tile, column, row| {
                    if deblocks {
                        deblocker.push(&tile[..self.planes()], column, row, put);
                    } else {
                        put(Piece::Tile(tile, (column * TILE) as isize, (row * TILE) as isize));
                    }
                }),
            }
            band = self.band_after(Some(&this));
        }
        // A frame that the model was of no use for may still be small, as with the lens covered.
        let (quality, stranger) = (self.quality, self.can_predict() && !predicted);
        let percent = |usual: usize| (usual.saturating_mul(100) / bytes.max(1)).min(100) as u8;
        let fit =
            self.model.usual_bytes(quality).map(|usual| if stranger { 0 } else { percent(usual) });
        Ok(Report { quality, predicted, fit })
    }
}
