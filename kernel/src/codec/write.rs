//! Encoding one band: pixels in, decisions out.

use super::band::{Band, Head, Job, Prediction, Predictor};
use super::entropy::pixels::Rung;
use super::entropy::range::{Interval, Sink, Writer};
use super::entropy::tiles::Levels;
use super::model::flags;
use super::quantise::{Quantiser, is_worth_coding};
use super::{Plane, Slices, TILE, dsp, extend};
use crate::Frame;

/// Copies the start of `from` over `to`.
pub(super) fn copy(from: &[u8], to: &mut [u8]) {
    to.iter_mut().zip(from).for_each(|(to, from)| *to = *from);
}

impl<const PARTS: u8> Job<'_, PARTS> {
    /// Writes a band, predicted or not, whichever suits it. `above` is what the tile coder knows of
    /// the row before it. `work` is twice as long, and ends up starting with the same for the next.
    pub(super) fn write_band(
        &self,
        band: &Band<'_>,
        frame: &Frame<'_>,
        start: Interval,
        above: &[u8],
        work: &mut [u8],
        sink: &mut Sink<'_>,
    ) -> Interval {
        let (work, spare) = work.split_at_mut_checked(above.len()).unwrap_or_default();
        let (before, mut head) = (sink.len, Head::PLAIN);
        // Returns the interval and, for pixels, their squared error. Tiles stop at `limit` bytes.
        let write = |head: &mut Head, work: &mut [u8], sink: &mut Sink<'_>, limit: usize| {
            copy(above, work);
            let mut writer = Writer { interval: start, sink };
            self.code_head(&mut writer, band, head);
            let mut error = 0;
            match self.rung().filter(|_| head.predicted) {
                Some(rung) => error = write_pixels(&mut writer, &rung, frame, work),
                None => self.write_tiles(&mut writer, band, head, frame, work, limit),
            }
            (writer.interval, error)
        };

        if self.can_predict() {
            head.predicted = true;
            self.feature_levels(band, frame, &mut head.levels);
            let (end, error) = write(&mut head, work, sink, usize::MAX);

            let spent = sink.len - before;
            head.predicted = false;
            let suits = if let Some(rung) = self.rung() {
                let (fewest, most) = rung.usual_bytes;
                (fewest.into()..=most.into()).contains(&spent) && error <= rung.usual_error
            } else if self.model.flags & flags::FIXED_CAMERA != 0 && spent > 0 {
                // While the scene is the usual one, this gives up after a few tiles.
                let mut trial = Sink { out: &mut [], len: 0 };
                write(&mut head, spare, &mut trial, spent);
                trial.len >= spent
            } else {
                true
            };
            if suits {
                return end;
            }
            sink.len = before;
        }
        write(&mut head, work, sink, usize::MAX).0
    }

    #[inline(never)]
    fn write_tiles(
        &self,
        writer: &mut Writer<'_, '_>,
        band: &Band<'_>,
        head: &Head,
        frame: &Frame<'_>,
        above: &mut [u8],
        limit: usize,
    ) {
        let predicted = head.predicted;
        let mut coder = self.tile_coder(predicted, above);
        let mut predictor = Predictor::new(self);
        predictor.follow(band, head, -1);
        let quantisers = [0, self.planes() / 2].map(|plane| Quantiser::new(self.step(plane)));
        let (mut tile, mut slices, mut levels) = ([Plane::ZERO; 3], Slices::ZERO, Levels::NONE);

        for (y, row) in band.rows.clone().enumerate() {
            coder.start_row();
            for column in 0..self.size.columns() {
                extend::read(frame, column * TILE, y * TILE, self.colour(), &mut tile);
                for (plane, samples) in tile.iter().enumerate().take(self.planes()) {
                    let (quantiser, place) =
                        (&quantisers[plane % 2], self.place(predicted, column, row, plane));
                    let Prediction { base, entries, weights } = predictor.next(column, row, plane);
                    let bare = entries.pairs.is_empty();
                    levels.coded =
                        !(predicted && bare && dsp::distance(samples, base) < quantiser.quiet_tile);
                    if levels.coded {
                        let rows = dsp::forward(
                            samples,
                            base,
                            quantiser.quiet_row,
                            entries.rows(),
                            &mut slices,
                        );
                        if !bare {
                            dsp::combine(entries.pairs, weights, &mut slices);
                        }
                        let worth = quantiser.choose(&slices, rows, &mut levels);
                        levels.coded =
                            !predicted || is_worth_coding(worth, || coder.is_beside_coded(place));
                    }
                    coder.code(writer, place, &mut levels);
                }
                if writer.sink.len >= limit {
                    return;
                }
            }
        }
    }
}

/// Writes a frame as tiles of one pixel, and returns its squared error.
#[inline(never)]
fn write_pixels(
    writer: &mut Writer<'_, '_>,
    rung: &Rung<'_>,
    frame: &Frame<'_>,
    work: &mut [u8],
) -> u32 {
    let (levels, above) = work.split_at_mut_checked(frame.width()).unwrap_or_default();
    let mut error = 0u32;
    for y in 0..frame.height() {
        frame.read_grey(0, y, levels);
        let mut row_error = 0;
        for sample in levels.iter_mut() {
            let level = rung.level_of[usize::from(*sample)] % 16;
            row_error += (i32::from(*sample) - i32::from(rung.grey_of[usize::from(level)])).pow(2);
            *sample = level;
        }
        error = error.saturating_add(row_error as u32);
        rung.code_row(writer, y, above, levels);
    }
    error
}
