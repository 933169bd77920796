//! Decodes a stream into a frame, or onto a display piece by piece.

mod bounded;
mod dead_zone;
pub(super) mod deblock;
#[cfg(feature = "embedded-graphics")]
pub(super) mod display;
mod view;

use super::entropy::range::{Reader, Source};
use super::grid::{Grid, Place};
use super::model::flags;
use super::walk::{BandHeader, Job};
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

impl<const PARTS: u32> Model<'_, PARTS> {
    /// Decodes a stream into `picture`, which has the size that [`Self::stream_size`] gives, and any
    /// format but YUV and Bayer. On an error, `picture` is untouched.
    pub fn decode(
        &self,
        stream: &[u8],
        scratch: &mut [u8],
        mut picture: FrameMut<'_>,
    ) -> Result<Report, Error> {
        let (size, quality, payload) = self.open(stream)?;
        let job = Job { model: self, grid: Grid(size), quality };
        if let Some(view) = self.view() {
            picture.expect_sides(view.picture_size().width, view.picture_size().height)?;
            let (stream, format) = ((payload, stream.len()), picture.format());
            let paste = &mut |x, y, part: Frame<'_>| picture.paste(x, y, part);
            return view::read(view, &job, stream, scratch, format, paste);
        }
        picture.expect_size(size.width, size.height)?;
        read(&job, payload, stream.len(), scratch, &mut |piece| match piece {
            Piece::Tile(tile, x, y) => extend::write(tile, job.grid.colour(), x, y, &mut picture),
            Piece::Row(pixels, y) if PARTS & parts::PIXELS != 0 => picture.write_grey(0, y, pixels),
            Piece::Row(..) => {}
        })
    }

    /// Decodes a stream into the form in which pictures are remembered. `put` is given each plane
    /// of each tile in the order of the stream, before the tiles' edges are smoothed.
    #[doc(hidden)]
    pub fn decode_planes(
        &self,
        stream: &[u8],
        scratch: &mut [u8],
        put: &mut dyn FnMut(&[u8; 64]),
    ) -> Result<Report, Error> {
        let (size, quality, payload) = self.open(stream)?;
        let model = &Self { flags: self.flags & !flags::DEBLOCK, ..*self };
        let job = Job { model, grid: Grid(size), quality };
        read(&job, payload, stream.len(), scratch, &mut |piece| {
            if let Piece::Tile(tile, ..) = piece {
                tile.iter().take(job.grid.planes()).for_each(|plane| put(&plane.0));
            }
        })
    }

    /// Decodes a stream with no frame buffer. `draw(x, y, pixels)` is given each pixel once, in
    /// rectangles of at most 8×8 in `format`, from left to right and then from top to bottom. With
    /// regions, they come in no such order. On an error it is never called.
    pub fn decode_with(
        &self,
        stream: &[u8],
        scratch: &mut [u8],
        format: PixelFormat,
        draw: &mut dyn FnMut(usize, usize, Frame<'_>),
    ) -> Result<Report, Error> {
        let (size, quality, payload) = self.open(stream)?;
        let job = Job { model: self, grid: Grid(size), quality };
        if let Some(view) = self.view() {
            return view::read(view, &job, (payload, stream.len()), scratch, format, draw);
        }
        format.expect_shallow()?;
        read_in_pieces(&job, (payload, stream.len()), scratch, format, draw)
    }
}

/// Decodes the payload of a stream of `bytes` into rectangles of the coded picture.
#[inline(always)]
pub(super) fn read_in_pieces<const PARTS: u32>(
    job: &Job<'_, PARTS>,
    (payload, bytes): (&[u8], usize),
    scratch: &mut [u8],
    format: PixelFormat,
    draw: &mut dyn FnMut(usize, usize, Frame<'_>),
) -> Result<Report, Error> {
    let (Grid(size), mut buffer) = (job.grid, [0; 3 * TILE * TILE]);
    FrameMut::new(format, &mut buffer, TILE, TILE)?;
    // Has `fill` write a rectangle of the picture, and passes it on. An empty one is dropped.
    let mut pass = |x, y, width, height, fill: &dyn Fn(&mut FrameMut<'_>)| {
        if let Ok(mut pixels) = FrameMut::new(format, &mut buffer, width, height) {
            fill(&mut pixels);
            draw(x, y, pixels.as_frame());
        }
    };
    read(job, payload, bytes, scratch, &mut |piece| match piece {
        Piece::Tile(tile, x, y) => {
            let columns = extend::visible(x, size.width.into());
            let rows = extend::visible(y, size.height.into());
            let fill = |out: &mut FrameMut<'_>| {
                extend::write(tile, job.grid.colour(), x.min(0), y.min(0), out)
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

/// Decodes the payload of a stream of `bytes`.
fn read<const PARTS: u32>(
    job: &Job<'_, PARTS>,
    payload: &[u8],
    bytes: usize,
    scratch: &mut [u8],
    put: &mut dyn FnMut(Piece<'_>),
) -> Result<Report, Error> {
    let Job { model, grid: Grid(size), quality } = *job;
    let (len, needed) = (scratch.len(), model.decode_scratch_bytes(size));
    let rows =
        scratch.get_mut(..needed).and_then(|s| s.split_at_mut_checked(model.above_bytes(size)));
    let (above, carry) = rows.ok_or(Error::ScratchTooSmall { len, needed })?;
    clear(above);

    let palette = model.palette(quality);
    let put_row = |row: &[u8], y| put(Piece::Row(row, y));
    let predicted = palette
        .is_some_and(|p| p.decode(model.table.get(), payload, size.width.into(), above, put_row))
        || read_tiles(job, payload, above, carry, put);

    // A frame that the model was of no use for may still be small, as with the lens covered.
    let is_outlier = (job.can_predict() || palette.is_some()) && !predicted;
    let percent = |usual: usize| (usual.saturating_mul(100) / bytes.max(1)).min(100) as u8;
    let fit = model.usual_bytes(quality).map(|usual| if is_outlier { 0 } else { percent(usual) });
    Ok(Report { quality, predicted, fit })
}

/// Decodes every band, and returns whether any was predicted.
#[inline(always)]
fn read_tiles<const PARTS: u32>(
    job: &Job<'_, PARTS>,
    payload: &[u8],
    above: &mut [u8],
    carry: &mut [u8],
    put: &mut dyn FnMut(Piece<'_>),
) -> bool {
    let deblocks = job.model.uses(parts::DEBLOCK);
    let mut deblocker = Deblocker::new(job.grid.0, job.steps()[0], carry);
    let source = Source::new(payload);
    let (mut reader, mut header, mut predicted) = (Reader::new(&source), BandHeader::PLAIN, false);
    for band in job.bands() {
        job.code_header(&mut reader, &band, &mut header);
        predicted |= header.predicted && header.levels.light.shows_scene();
        if job.model.is_bounded() {
            bounded::read_band(
                job,
                &mut reader,
                &band,
                &header,
                above,
                |tile, Place { column, row }| {
                    put(Piece::Tile(tile, (column * TILE) as isize, (row * TILE) as isize));
                },
            );
            continue;
        }
        dead_zone::read_band(
            job,
            &mut reader,
            &band,
            &header,
            above,
            |tile, Place { column, row }| {
                if deblocks {
                    deblocker.push(&tile[..job.grid.planes()], column, row, put);
                } else {
                    put(Piece::Tile(tile, (column * TILE) as isize, (row * TILE) as isize));
                }
            },
        );
    }
    predicted
}
