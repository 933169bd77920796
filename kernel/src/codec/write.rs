//! Encoding one band: pixels in, decisions out.

use super::band::{Band, Head, Job, Prediction, Predictor};
use super::entropy::range::{Interval, Sink, Writer};
use super::entropy::tiles::{Levels, Place};
use super::quantise::{Quantiser, is_worth_coding};
use super::{Plane, Slices, dsp};
use crate::{Frame, rolled};

/// Copies the start of `from` over `to`.
#[inline(never)]
pub(super) fn copy(from: &[u8], to: &mut [u8]) {
    rolled(to.iter_mut().zip(from)).for_each(|(to, from)| *to = *from);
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
                Some(rung) => error = rung.write(&mut writer, frame, work),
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
                rung.is_usual(spent, error)
            } else if spent > 0 {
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

        let mut classes = self.classes(predicted, band.rows.start);

        for (y, row) in band.rows.clone().enumerate() {
            coder.start_row();
            for column in 0..self.size.columns() {
                self.read_tile(frame, column, y, &mut tile);
                for (plane, samples) in tile.iter().enumerate().take(self.planes()) {
                    let place = Place {
                        slot: column * self.planes() + plane,
                        plane,
                        class: classes.nth(0),
                    };
                    let (prediction, quantiser) =
                        (predictor.next(column, row, plane), &quantisers[plane % 2]);
                    let rows = prediction.residual(samples, predicted, quantiser, &mut slices);
                    levels.coded = rows.is_some_and(|rows| {
                        let worth = quantiser.choose(&slices, rows, &mut levels);
                        !predicted || is_worth_coding(worth, || coder.is_beside_coded(place))
                    });
                    coder.code(writer, place, &mut levels);
                }
                if writer.sink.len >= limit {
                    return;
                }
            }
        }
    }
}

impl Prediction<'_> {
    /// The slices of what the prediction leaves of `samples`, and how many of their rows matter.
    /// `None` if it `may_skip`, and there is too little left to code.
    #[inline(always)]
    fn residual(
        &self,
        samples: &Plane,
        may_skip: bool,
        quantiser: &Quantiser,
        slices: &mut Slices,
    ) -> Option<usize> {
        let bare = self.entries.is_empty();
        if bare && may_skip && dsp::distance(samples, self.base) < quantiser.close {
            return None;
        }
        let rows =
            dsp::forward(samples, self.base, quantiser.quiet_row, self.entries.rows(), slices);
        if !bare {
            dsp::combine(self.entries.pairs, self.weights, slices);
        }
        let made = slices.0.as_chunks().0.get(..rows)?;
        (!may_skip || !dsp::is_quiet(made, quantiser.quiet_tile)).then_some(rows)
    }
}
