//! Encodes one band: predicts each tile, quantises what is left with a dead zone, and range-codes it.

use core::ops::ControlFlow;

use crate::codec::entropy::range::{Interval, Sink, Writer};
use crate::codec::entropy::tiles::TileCoder;
use crate::codec::extend::Rows;
use crate::codec::grid::Place;
use crate::codec::mode::Mode;
use crate::codec::project::{Features, Prediction, Predictor};
use crate::codec::quantise::{Quantiser, Residual};
use crate::codec::walk::{Band, BandHeader, Job, Visitor};
use crate::codec::{Plane, Slices, Tile, dsp};
use crate::frame::copy;

/// Writes a band, predicted or not, whichever is smaller, but only if it `predicts` at all. `above` is what the tile coder knows of
/// the row before it. `work` is twice as long, and ends up starting with the same for the next.
pub(super) fn write_band<'m, const PARTS: u32>(
    job: &Job<'m, PARTS>,
    band: &Band<'m>,
    (rows, predicts): (&Rows<'_, PARTS>, bool),
    start: Interval,
    above: &[u8],
    work: &mut [u8],
    sink: &Sink<'_>,
) -> Interval {
    let (work, spare) = work.split_at_mut_checked(above.len()).unwrap_or_default();
    let (before, mut header) = (sink.len.get(), BandHeader::PLAIN);
    let write = |header: &mut BandHeader, work: &mut [u8], sink: &Sink<'_>, limit: usize| {
        copy(above, work);
        let mut writer = Writer { interval: start, sink };
        job.code_header(&mut writer, band, header);
        write_tiles(job, &mut writer, band, header, rows, work, limit);
        writer.interval
    };

    if predicts && job.can_predict() {
        measure(job, band, rows, &mut header.levels);
        header.predicted = true;
        let end = write(&mut header, work, sink, usize::MAX);

        // While the scene is the usual one, this trial gives up after a few tiles.
        header.predicted = false;
        let (trial, bits) =
            (Sink::new(&mut []), 8 * (sink.len.get() - before) + end.pending_bits());
        let plain = write(&mut header, spare, &trial, bits / 8 + 1);
        if 8 * trial.len.get() + plain.pending_bits() >= bits {
            return end;
        }
        sink.len.set(before);
    }
    write(&mut header, work, sink, usize::MAX)
}

/// The levels of a band's features. Out of line, its stack is free again when the tiles are coded.
#[inline(never)]
fn measure<'m, const PARTS: u32>(
    job: &Job<'m, PARTS>,
    band: &Band<'m>,
    rows: &Rows<'_, PARTS>,
    levels: &mut Features,
) {
    let scene = job.scene(band);
    levels.measure(&scene, rows);
    levels.quantise(&scene, job.feature_step());
}

/// Writes a band's tiles, but stops once there are `limit` bytes.
#[inline(never)]
fn write_tiles<'m, const PARTS: u32>(
    job: &Job<'m, PARTS>,
    writer: &mut Writer<'_, '_>,
    band: &Band<'m>,
    header: &BandHeader,
    rows: &Rows<'_, PARTS>,
    above: &mut [u8],
    limit: usize,
) {
    let (predictor, predicted) = (&mut Predictor::new(job.grid), job.predicts(header));
    let quantisers = &job.steps().map(Quantiser::new);
    if predicted {
        predictor.follow(&job.scene(band), &header.levels, quantisers[0].step, -1);
    }
    let (tile, residual, sink) = (&mut [Plane::ZERO; 3], &mut { Residual::ZERO }, writer.sink);
    let encoder =
        &mut Encoder { rows, predictor, predicted, quantisers, tile, residual, sink, limit };
    job.walk(band, header, above).run(writer, job.places(band), encoder);
}

/// It holds references, so that the compiler can keep each field in a register.
struct Encoder<'e, 'm, 'o, const PARTS: u32> {
    rows: &'e Rows<'e, PARTS>,
    predictor: &'e mut Predictor<'m, PARTS>,
    predicted: bool,
    quantisers: &'e [Quantiser; 2],
    tile: &'e mut Tile,
    residual: &'e mut Residual,
    sink: &'e Sink<'o>,
    limit: usize,
}

impl<const PARTS: u32> Visitor for Encoder<'_, '_, '_, PARTS> {
    #[inline(always)]
    fn enter(&mut self, place: Place) -> Mode {
        self.rows.read(place, self.tile);
        Mode::SKIP
    }

    #[inline(always)]
    fn residual(&mut self, place: Place, plane: usize, coder: &TileCoder<'_>) -> &mut Residual {
        let (samples, quantiser) = (&self.tile[plane], &self.quantisers[plane % 2]);
        let residual = &mut *self.residual;
        residual.step = quantiser.step;
        let rows = if self.predicted {
            subtract(&self.predictor.next(place, plane), samples, quantiser, &mut residual.slices)
        } else {
            Some(transform(samples, plane, quantiser, &mut residual.slices))
        };
        residual.coded = rows.is_some_and(|rows| {
            residual.choose(rows);
            !self.predicted || residual.is_worth_coding(coder.is_beside_coded(plane))
        });
        residual
    }

    #[inline(always)]
    fn leave(&mut self, _: Place) -> ControlFlow<()> {
        if self.sink.len.get() < self.limit {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    }
}

/// The slices of a plane that is not predicted. Returns how many rows of them matter.
#[inline(always)]
fn transform(samples: &Plane, plane: usize, quantiser: &Quantiser, slices: &mut Slices) -> usize {
    // Chroma is flat so often that it pays to look first.
    if plane != 0
        && let Some(dc) = dsp::flat(samples, quantiser.flat)
    {
        slices.0[0] = dc;
        return 0;
    }
    dsp::forward(samples, None, quantiser.quiet_row, 0, slices)
}

/// The slices of what `prediction` leaves of `samples`. Returns how many rows of them matter, or
/// `None` if there is too little left to code.
#[inline(always)]
fn subtract(
    &Prediction { base, entries, weights }: &Prediction<'_>,
    samples: &Plane,
    quantiser: &Quantiser,
    slices: &mut Slices,
) -> Option<usize> {
    if entries.is_empty()
        && dsp::distance(samples, base.unwrap_or(&Plane::GREY.0)) < quantiser.close
    {
        return None;
    }
    let rows = dsp::forward(samples, base, quantiser.quiet_row, entries.rows(), slices);
    if !entries.is_empty() {
        dsp::combine(entries.pairs, weights, slices);
    }
    (!dsp::are_quiet(slices, rows, quantiser.quiet_plane)).then_some(rows)
}
