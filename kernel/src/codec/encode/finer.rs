//! Meets a bound on every tile with the dead-zone coder, which knows of none, by a finer quality.

use super::fit::needed;
use crate::codec::bound::Target;
use crate::codec::extend::Rows;
use crate::codec::grid::{Grid, Place};
use crate::codec::quantise::Step;
use crate::codec::walk::Job;
use crate::codec::{Model, Quality, TILE, WorstTile, decode};
use crate::{Error, Frame, PixelFormat, rolled};

/// Bisects the qualities, and decodes each trial to see whether it is within the bound. The errors
/// of two rows of tiles are summed at the end of `out`.
pub(super) fn encode<'o, const PARTS: u32>(
    model: &Model<'_, PARTS>,
    frame: Frame<'_>,
    bound: WorstTile,
    scratch: &mut [u8],
    out: &'o mut [u8],
) -> Result<&'o [u8], Error> {
    let (len, size) = (out.len(), model.size_of(&frame)?);
    let spare = 2 * size.columns() * size_of::<u32>();
    let (out, sums) = out.split_at_mut_checked(len.wrapping_sub(spare)).unwrap_or_default();
    let (mut low, mut high) = (model.lowest_quality().0, Quality::MAX.0);
    while low < high {
        let quality = Quality(low.midpoint(high));
        let is_enough = match model.encode(frame, quality, scratch, out) {
            Ok(stream) => is_within(model, frame, stream, bound, scratch, sums.as_chunks_mut().0)?,
            // No finer stream would fit either.
            stream => needed(stream).map(|_| true)?,
        };
        (low, high) = if is_enough { (low, quality.0) } else { (quality.0 + 1, high) };
    }
    let bytes = needed(model.encode(frame, Quality(low), scratch, out))?;
    if let Some(stream) = out.get(..bytes) {
        return Ok(stream);
    }
    // Which quality is enough is not known, but the finest is.
    let finest = needed(model.encode(frame, Quality::MAX, scratch, &mut []))?;
    Err(Error::OutputTooSmall { len, needed: (finest + finest / 8).max(bytes) + spare })
}

/// Whether every tile of `stream` decodes to within `bound` of the frame.
fn is_within<const PARTS: u32>(
    model: &Model<'_, PARTS>,
    frame: Frame<'_>,
    stream: &[u8],
    bound: WorstTile,
    scratch: &mut [u8],
    sums: &mut [[u8; 4]],
) -> Result<bool, Error> {
    let (size, quality, payload) = model.open(stream)?;
    let job = Job { model, grid: Grid(size), quality };
    let (rows, mean_square) = (job.rows(frame, 0), Target::from(bound).mean_square());
    let format = if job.grid.colour() { PixelFormat::Rgb888 } else { PixelFormat::Grey };
    let mut is_within = true;
    decode::read_in_pieces(&job, (payload, stream.len()), scratch, format, &mut |x, y, piece| {
        // A piece lies across up to four tiles. Their top left pixels come before their others.
        for row in rolled(y / TILE..(y + piece.height()).div_ceil(TILE)) {
            for column in rolled(x / TILE..(x + piece.width()).div_ceil(TILE)) {
                let Some(sum) = sums.get_mut(2 * column + row % 2) else { continue };
                let is_first = TILE * column >= x && TILE * row >= y;
                let (error, samples) = error(&rows, Place { column, row }, &piece, [x, y]);
                let error = error + if is_first { 0 } else { u32::from_ne_bytes(*sum) };
                is_within &= error <= (mean_square * samples) >> 8;
                *sum = error.to_ne_bytes();
            }
        }
    })?;
    Ok(is_within)
}

/// The squared error of a tile's part of a piece at (`x`, `y`), and the samples of the whole tile.
#[inline(never)]
fn error<const PARTS: u32>(
    rows: &Rows<'_, PARTS>,
    place: Place,
    piece: &Frame<'_>,
    [x, y]: [usize; 2],
) -> (u32, u32) {
    let mut original = [crate::codec::Plane::ZERO; 3];
    let [width, height] = rows.samples(place, &mut original);
    let (original, channels) = (bytemuck::bytes_of(&original), rows.grid.planes());
    let (left, top, mut error) = (TILE * place.column, TILE * place.row, 0);
    for row in rolled(top.max(y)..(top + height).min(y + piece.height())) {
        let columns = left.max(x)..(left + width).min(x + piece.width());
        let ours = original.get(channels * (TILE * (row - top) + columns.start - left)..);
        let pairs =
            piece.bytes_from(columns.start - x, row - y).iter().zip(ours.unwrap_or_default());
        let squares = rolled(pairs.take(channels * columns.len()))
            .map(|(a, b)| u32::from(a.abs_diff(*b)).pow(2));
        error += squares.sum::<u32>();
    }
    (error, (width * height * channels) as u32)
}

/// A quality at which no tile of any picture is outside the bound, for strips, which cannot be
/// tried again.
///
/// What the dead zone and the thresholds drop has a root mean square of under 0.75 steps, and
/// smoothing the edges adds under 0.2. In colour, the errors of Y and Cg may add up in R and B,
/// which the finer steps there make up for. Rounding adds up to one level.
pub(super) fn safe_quality(bound: WorstTile) -> Quality {
    // The root is in 16ths of a level, and a step's value in eighths.
    let room = Target::from(bound).mean_square().isqrt().saturating_sub(16) as i32;
    let is_safe = |&quality: &u8| 2 * Step::new(Quality(quality), false, 0).value(1) <= room;
    Quality(rolled(0..100).find(is_safe).unwrap_or(100))
}
