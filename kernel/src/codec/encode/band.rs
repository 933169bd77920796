//! Encoding one band: pixels in, answers out.

use crate::codec::band::{Band, Head, Job, Rows};
use crate::codec::entropy::range::{Interval, Sink, Writer};
use crate::codec::project::{Prediction, Predictor};
use crate::codec::quantise::{Quantiser, Residual};
use crate::codec::{Plane, Slices, dsp, parts};
use crate::frame::copy;

impl<const PARTS: u8> Job<'_, PARTS> {
    /// Writes a band, predicted or not, whichever suits it. `above` is what the tile coder knows of
    /// the row before it. `work` is twice as long, and ends up starting with the same for the next.
    pub(super) fn write_band(
        &self,
        band: &Band<'_>,
        rows: &Rows<'_>,
        start: Interval,
        above: &[u8],
        work: &mut [u8],
        sink: &Sink<'_>,
    ) -> Interval {
        let (work, spare) = work.split_at_mut_checked(above.len()).unwrap_or_default();
        let (before, palette, mut head) = (sink.len.get(), self.palette(), Head::PLAIN);
        // Returns the interval and, for pixels, their squared error. Tiles stop at `limit` bytes.
        let write = |head: &mut Head, work: &mut [u8], sink: &Sink<'_>, limit: usize| {
            copy(above, work);
            let mut writer = Writer { interval: start, sink };
            self.code_head(&mut writer, band, head);
            let mut error = 0;
            match palette.as_ref().filter(|_| PARTS & parts::PIXELS != 0 && head.predicted) {
                Some(palette) => error = palette.write(&mut writer, &rows.frame, work),
                None => self.write_tiles(&mut writer, band, head, rows, work, limit),
            }
            (writer.interval, error)
        };

        if palette.is_some() || self.can_predict() {
            head.predicted = true;
            self.feature_levels(band, rows, &mut head.levels);
            let (end, error) = write(&mut head, work, sink, usize::MAX);

            let spent = sink.len.get() - before;
            head.predicted = false;
            let suits = if let Some(palette) = &palette {
                palette.is_usual(spent, error)
            } else {
                // While the scene is the usual one, this gives up after a few tiles.
                let (trial, bits) = (Sink::new(&mut []), 8 * spent + end.pending_bits());
                let (plain, _) = write(&mut head, spare, &trial, bits / 8 + 1);
                8 * trial.len.get() + plain.pending_bits() >= bits
            };
            if suits {
                return end;
            }
            sink.len.set(before);
        }
        write(&mut head, work, sink, usize::MAX).0
    }

    #[inline(never)]
    fn write_tiles(
        &self,
        writer: &mut Writer<'_, '_>,
        band: &Band<'_>,
        head: &Head,
        rows: &Rows<'_>,
        above: &mut [u8],
        limit: usize,
    ) {
        let predicted = self.predicts_tiles(head);
        let mut coder = self.tile_coder(band, predicted, above);
        let mut predictor = Predictor::new(self);
        predictor.follow(band, head, -1);
        let quantisers =
            [Quantiser::new(self.step(0)), Quantiser::new(self.step(self.planes() / 2))];
        let (mut tile, mut residual) = ([Plane::ZERO; 3], Residual::ZERO);
        for row in band.rows.clone() {
            coder.start_row();
            for column in 0..self.size.columns() {
                self.read_tile(&rows.frame, column, row - rows.top, &mut tile);
                for (plane, samples) in tile.iter().enumerate().take(self.planes()) {
                    let quantiser = &quantisers[plane % 2];
                    residual.step = quantiser.step;
                    let slices = &mut residual.slices;
                    let made = match predicted {
                        true => {
                            predictor.next(column, row, plane).subtract(samples, quantiser, slices)
                        }
                        false => Some(transform(samples, plane, quantiser, slices)),
                    };
                    residual.coded = made.is_some_and(|rows| {
                        residual.choose(rows);
                        !predicted || residual.is_worth_coding(coder.is_beside_coded(plane))
                    });
                    coder.code(writer, predicted, plane, &mut residual);
                }
                if writer.sink.len.get() >= limit {
                    return;
                }
            }
        }
    }
}

/// The slices of a plane that is not predicted. Returns how many rows of them matter.
#[inline(always)]
fn transform(samples: &Plane, plane: usize, quantiser: &Quantiser, slices: &mut Slices) -> usize {
    // Chroma is flat so often that it pays to look first.
    if plane != 0
        && let Some(lowest) = dsp::flat(samples, quantiser.flat)
    {
        slices.0[0] = lowest;
        return 0;
    }
    dsp::forward(samples, None, quantiser.quiet_row, 0, slices)
}

impl Prediction<'_> {
    /// The slices of what the prediction leaves of `samples`. Returns how many rows of them matter,
    /// or `None` if there is too little left to code.
    #[inline(always)]
    fn subtract(
        &self,
        samples: &Plane,
        quantiser: &Quantiser,
        slices: &mut Slices,
    ) -> Option<usize> {
        let bare = self.entries.is_empty();
        if bare && dsp::distance(samples, self.base.unwrap_or(&Plane::GREY.0)) < quantiser.close {
            return None;
        }
        let rows =
            dsp::forward(samples, self.base, quantiser.quiet_row, self.entries.rows(), slices);
        if !bare {
            dsp::combine(self.entries.pairs, self.weights, slices);
        }
        (!dsp::are_quiet(slices, rows, quantiser.quiet_plane)).then_some(rows)
    }
}
