//! A stream from its first band to its last, as the frame's rows arrive.

use super::{bounded, dead_zone};
use crate::codec::bound::Target;
use crate::codec::entropy::range::{Interval, Sink};
use crate::codec::grid::Grid;
use crate::codec::walk::{Band, Job};
use crate::codec::{Model, TILE, clear, parts};
use crate::frame::copy;
use crate::stream::{CHECK_BYTES, Check};
use crate::view::View;
use crate::{Error, Frame, Size, rolled};

/// Encodes a picture as its rows arrive. The bytes are the same as those of [`Model::encode`].
///
/// ```
/// use tpca::codec::{BUILT_IN, Quality};
/// use tpca::{Frame, PixelFormat, Size};
///
/// const VGA: Size = Size { width: 640, height: 480, colour: true };
/// let (mut scratch, mut out) = ([0; BUILT_IN.scratch_bytes(VGA)], [0; 2048]);
/// let mut encoder = BUILT_IN.strip_encoder(VGA, Quality::DEFAULT, &mut scratch)?;
/// while !encoder.is_done() {
///     let rows = [0x42; 640 * 8 * 2]; // from the sensor
///     let bytes = encoder.push(Frame::new(PixelFormat::Rgb565Be, &rows, 640, 8)?, &mut out)?;
///     // Send `bytes`.
/// }
/// # Ok::<(), tpca::Error>(())
/// ```
pub struct StripEncoder<'s, const PARTS: u32 = { parts::ALL }> {
    job: Job<'s, PARTS>,
    target: Target,
    /// The next band.
    band: Option<Band<'s>>,
    /// How many strips have been pushed. It is kept only with a view, where not each is a band.
    strips: u16,
    interval: Interval,
    check: Check,
    /// What the tile coder knew of the row above when the last call ended.
    above: &'s mut [u8],
    /// One more such row to work in, or two for the dead-zone coder.
    work: &'s mut [u8],
}

impl<'s, const PARTS: u32> StripEncoder<'s, PARTS> {
    #[inline(always)]
    pub(super) fn new(
        model: &'s Model<'s, PARTS>,
        size: Size,
        target: Target,
        scratch: &'s mut [u8],
    ) -> Result<Self, Error> {
        let (len, needed) = (scratch.len(), model.encode_scratch_bytes(size));
        let rows = scratch
            .get_mut(..needed)
            .and_then(|rows| rows.split_at_mut_checked(model.above_bytes(size)));
        let (above, work) = rows.ok_or(Error::ScratchTooSmall { len, needed })?;
        clear(above);
        let target = if model.founds_memory() && target.predicts {
            Target::of_tenths((target.tenths + 30).min(480))
        } else {
            target
        };
        let (job, check) = (
            Job { model, grid: Grid(size), quality: model.stated(target.quality) },
            Check::new(model.seed()),
        );
        let (band, interval) = (job.band_after(None), Interval::WHOLE);
        Ok(Self { job, target, band, strips: 0, interval, check, above, work })
    }

    /// Whether the last strip has been pushed.
    pub fn is_done(&self) -> bool {
        match self.job.model.view() {
            Some(view) => self.rows_left(view) == 0,
            None => self.band.is_none(),
        }
    }

    /// Encodes the next [`Model::strip_rows`], or fewer at the bottom, and returns the bytes that
    /// are ready. The stream is complete after the last strip.
    ///
    /// After an error, the same strip can be pushed again.
    pub fn push<'o>(&mut self, strip: Frame<'_>, out: &'o mut [u8]) -> Result<&'o [u8], Error> {
        if let Some(view) = self.job.model.view() {
            return self.push_through(view, strip, out);
        }
        let Size { width, height, .. } = self.job.grid.0;
        let left = self.band.as_ref().map_or(0, |band| height - (band.rows.start * TILE) as u16);
        strip.expect_size(width, left.min(TILE as u16))?;
        self.push_bands(strip, out)
    }

    /// The same with a view. A strip that touches no region gives no bytes.
    fn push_through<'o>(
        &mut self,
        view: &View<'_>,
        strip: Frame<'_>,
        out: &'o mut [u8],
    ) -> Result<&'o [u8], Error> {
        let rows = self.rows_left(view).min(self.job.model.strip_rows());
        self.job.model.expect_frame(&strip, view.frame_size().width, rows as u16)?;
        let is_coded = self.band.is_some() && view.codes_row(self.strips.into());
        let bytes = if is_coded { self.push_bands(strip, out)? } else { &[] };
        self.strips += 1;
        Ok(bytes)
    }

    fn rows_left(&self, view: &View<'_>) -> usize {
        let pushed = usize::from(self.strips) * self.job.model.strip_rows();
        usize::from(view.frame_size().height).saturating_sub(pushed)
    }

    /// Encodes the bands in `frame`. Only with several can an error leave `above` changed.
    pub(super) fn push_bands<'o>(
        &mut self,
        frame: Frame<'_>,
        out: &'o mut [u8],
    ) -> Result<&'o [u8], Error> {
        let (job, sink) = (self.job, Sink::new(out));
        let (mut band, mut interval) = (self.band.clone(), self.interval);
        let top = band.as_ref().map_or(0, |band| band.rows.start);
        if top == 0 {
            rolled(job.model.lead(job.grid.0, job.quality).bytes())
                .for_each(|byte| sink.push(byte));
        }
        if let Some(palette) = job.model.palette(job.quality) {
            copy(self.above, self.work);
            if let Some(end) = palette.encode(job.model.table.get(), &frame, self.work, &sink) {
                (band, interval) = (None, end);
            }
        }
        let rows = job.rows(frame, top);
        while let Some(this) = band.as_ref().filter(|band| rows.holds(band.rows.start)) {
            if this.rows.start > top {
                copy(self.work, self.above);
            }
            interval = if job.model.is_bounded() {
                copy(self.above, self.work);
                bounded::write_band(&job, self.target, this, &rows, interval, self.work, &sink)
            } else {
                let rows = (&rows, self.target.predicts);
                dead_zone::write_band(&job, this, rows, interval, self.above, self.work, &sink)
            };
            band = job.band_after(Some(this));
        }

        if band.is_none() {
            sink.finish(interval);
        }
        let (written, len) = (sink.len.get(), out.len());
        let needed = written + if band.is_none() { CHECK_BYTES } else { 0 };
        let bytes = out.get_mut(..needed).ok_or(Error::OutputTooSmall { len, needed })?;
        if let Some((written, end)) = bytes.split_at_mut_checked(written) {
            self.check.update(written);
            if let Some(end) = end.first_chunk_mut() {
                *end = self.check.clone().finish();
            }
        }
        copy(self.work, self.above);
        (self.band, self.interval) = (band, interval);
        Ok(bytes)
    }
}
