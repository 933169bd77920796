//! Encodes one band so that every tile is within a bound, and every change in the scene shows.
//!
//! The encoder predicts each tile exactly as the decoder will, and leaves it alone if that is close
//! enough. Otherwise it picks the best source, selects levels until the error is small enough, and
//! reconstructs the tile to be sure.

mod error;
mod noise;
mod survey;

use crate::codec::bound::Target;
use crate::codec::entropy::range::{Interval, Sink, Writer};
use crate::codec::entropy::tiles::TileCoder;
use crate::codec::extend::Rows;
use crate::codec::grid::Place;
use crate::codec::mode::{Mode, Source};
use crate::codec::project::Prediction;
use crate::codec::project::sources::{Sources, flatten, sum};
use crate::codec::quantise::{Residual, Selection, Step};
use crate::codec::walk::{Band, BandHeader, Job, Visitor};
use crate::codec::{Plane, Quality, Slices, TILE, Tile, WorstTile, dsp};
use crate::rolled;
use error::{Errors, Original};
pub(crate) use noise::Histogram;
use noise::Noise;
pub(crate) use survey::measure;

/// Writes a band. `above` is what the coders know of the row before it, and then the histogram of
/// the bands before it. It is brought up to date.
pub(super) fn write_band<'m, const PARTS: u32>(
    job: &Job<'m, PARTS>,
    target: Target,
    band: &Band<'m>,
    rows: &Rows<'_, PARTS>,
    start: Interval,
    above: &mut [u8],
    sink: &Sink<'_>,
) -> Interval {
    let Some((above, histogram)) = above.split_last_chunk_mut::<{ size_of::<Histogram>() }>()
    else {
        return start;
    };
    let histogram: &mut Histogram = bytemuck::cast_mut(histogram);
    let (asked, mut header) = (target.mean_square(), BandHeader::PLAIN);
    // Under the floor, a prediction can show a needle where it used to be.
    let floor = Target { tenths: WorstTile::FLOOR.tenths(), ..target };
    let mean_square = if target.tenths < floor.tenths { floor.mean_square() } else { asked };
    if target.predicts && job.can_predict() {
        survey::survey(job, band, rows, mean_square, &mut header, histogram);
    }
    header.coarser = target.coarser();
    let mut writer = Writer { interval: start, sink };
    job.code_header(&mut writer, band, &mut header);
    let (planes, has_mean) = (job.grid.planes(), !job.model.mean.is_empty());
    let noise = if header.predicted { histogram.noise(planes, has_mean) } else { Noise::IGNORED };
    write_tiles(
        job,
        &mut writer,
        band,
        &header,
        &mut Original::new(rows, if header.predicted { mean_square } else { asked }),
        noise,
        above,
    );
    writer.interval
}

#[inline(never)]
fn write_tiles<'m, 'r, const PARTS: u32>(
    job: &Job<'m, PARTS>,
    writer: &mut Writer<'_, '_>,
    band: &Band<'m>,
    header: &BandHeader,
    original: &mut Original<'r, PARTS>,
    noise: Noise,
    above: &mut [u8],
) {
    let scene = job.scene(band);
    let sources = &mut Sources::new(&scene, &header.levels);
    sources.add_bases(&scene, &header.levels, job.feature_step());
    let encoder = &mut Encoder {
        job,
        predicted: header.predicted,
        quality: job.band_quality(header),
        steps: Step::both(job.band_quality(header), job.grid.colour()),
        noise,
        original,
        sources,
        prediction: &mut [Plane::GREY; 3],
        decoded: &mut [Plane::ZERO; 3],
        selection: &mut { Selection::EMPTY },
    };
    job.walk(band, header, above).run(writer, job.places(band), encoder);
}

struct Encoder<'e, 'm, 's, 'r, const PARTS: u32> {
    job: &'e Job<'m, PARTS>,
    predicted: bool,
    /// The quality whose step the band has.
    quality: Quality,
    steps: [Step; 2],
    noise: Noise,
    original: &'e mut Original<'r, PARTS>,
    sources: &'e mut Sources<'s, PARTS>,
    prediction: &'e mut Tile,
    /// Room for another prediction, or for the tile as it will be decoded.
    decoded: &'e mut Tile,
    selection: &'e mut Selection,
}

impl<const PARTS: u32> Visitor for Encoder<'_, '_, '_, '_, PARTS> {
    #[inline(always)]
    fn enter(&mut self, place: Place) -> Mode {
        self.original.read(place);
        if !self.predicted {
            return self.select_levels(Source::Features, u32::MAX);
        }
        self.sources.features(place, self.prediction);
        let errors = self.original.errors(self.prediction);
        let ceiling = self.noise.ceiling(errors.total(self.job.grid.planes()));
        if self.suffices(errors, ceiling) {
            Mode::SKIP
        } else {
            self.choose(place, errors, ceiling)
        }
    }

    #[inline(always)]
    fn residual(&mut self, _: Place, plane: usize, _: &TileCoder<'_>) -> &mut Residual {
        &mut self.selection.residuals[plane % 3]
    }
}

impl<const PARTS: u32> Encoder<'_, '_, '_, '_, PARTS> {
    /// Whether the prediction, which has these `errors`, needs no residual.
    #[inline(always)]
    fn suffices(&mut self, errors: Errors, ceiling: u32) -> bool {
        let error = errors.total(self.job.grid.planes());
        // The estimate is never twice the true error, unless much of the tile is outside the picture.
        error <= ceiling.min(2 * self.original.bound())
            && self.original.excess(self.prediction, errors) == 0
    }

    /// The mode of a tile that the features predict with too large an error.
    #[inline(never)]
    fn choose(&mut self, place: Place, mut errors: Errors, mut ceiling: u32) -> Mode {
        let (planes, mut source) = (self.job.grid.planes(), Source::Features);
        // Another source takes a few bits to name, so it has to be a little better.
        let mut best = errors.total(planes) / 4 * 3;
        for reference in rolled(0..self.job.references().count()) {
            let mut other = Errors([0; 3]);
            for plane in rolled(0..planes).map(|plane| plane % 3) {
                let samples = &mut self.decoded[plane];
                self.sources.lighting.reference(reference, place, plane, samples);
                other.0[plane] = dsp::squared_distance(&self.original.planes[plane], samples);
                if other.total(planes) >= best {
                    break;
                }
            }
            if other.total(planes) < best {
                (source, errors, best) =
                    (Source::Reference(reference as u8), other, other.total(planes));
                core::mem::swap(&mut self.prediction, &mut self.decoded);
            }
        }
        if source != Source::Features {
            // A reference may show what was there before, too.
            ceiling = ceiling.min(self.noise.ceiling(best));
            if self.suffices(errors, ceiling) {
                return Mode { source, ..Mode::SKIP };
            }
        } else if self.is_covered(errors) {
            self.prediction.iter_mut().take(planes).for_each(flatten);
            source = Source::Flat;
        }
        self.select_levels(source, ceiling)
    }

    /// Whether the tile's luma has less detail than what its prediction leaves.
    fn is_covered(&mut self, errors: Errors) -> bool {
        let luma = &self.original.planes[0];
        let brighter = (sum(luma) - sum(&self.prediction[0])).unsigned_abs();
        let left = errors.0[0].saturating_sub(brighter.pow(2) / 64);
        self.decoded[0] = *luma;
        flatten(&mut self.decoded[0]);
        let detail = dsp::squared_distance(luma, &self.decoded[0]);
        detail + self.original.bound() / 4 < left
    }

    /// Selects levels that bring the prediction within the bound, and its error under `ceiling`.
    #[inline(never)]
    fn select_levels(&mut self, source: Source, ceiling: u32) -> Mode {
        let (grid, bound) = (self.job.grid, self.original.bound());
        // Rounding the decoded samples adds a little error of its own.
        let rounding = if grid.colour() { 72 } else { 6 };
        let mut target = 64 * ceiling.min(bound.saturating_sub(rounding));
        // A change that is well within the bound wants a step to suit it.
        let mut finer = ((bound * 3 / 2 / ceiling.max(1)) | 1).ilog2() as u8 / 2;
        loop {
            let steps = if finer == 0 {
                self.steps
            } else {
                Step::both(self.quality.finer(finer), grid.colour())
            };
            let is_finest = steps[1].is_finest() || finer >= Mode::MAX_FINER;
            let planes = self.original.planes.iter().zip(&*self.prediction).take(grid.planes());
            for ((samples, base), out) in rolled(planes.zip(&mut self.selection.left)) {
                dsp::forward(samples, Some(&base.0), 0, TILE, out);
            }
            self.selection.start(&steps, grid.colour());
            if !self.predicted {
                rolled(0..grid.planes())
                    .for_each(|plane| self.selection.open(plane, grid.colour()));
            }
            if self.refine(&mut target, is_finest) || is_finest {
                let coded = self.selection.residuals.iter().take(grid.planes()).rev();
                let planes =
                    coded.fold(0, |planes, residual| 2 * planes + u8::from(residual.coded));
                return Mode { source, planes, finer: if planes == 0 { 0 } else { finer } };
            }
            finer += 1;
        }
    }

    /// Takes levels until the decoded tile is within the bound, lowering the `target` each time that
    /// it is not. Returns whether there were enough.
    fn refine(&mut self, target: &mut u32, is_finest: bool) -> bool {
        for attempt in rolled(0..8) {
            // At the finest step, the last attempt takes all that there is.
            let wanted = if is_finest && attempt == 7 { 0 } else { *target };
            if !self.selection.reach(wanted, self.job.grid.colour()) {
                return false;
            }
            let residuals = self.selection.residuals.iter().zip(&*self.prediction);
            for ((residual, base), out) in
                rolled(residuals.zip(&mut *self.decoded)).take(self.job.grid.planes())
            {
                let mut slices = if residual.coded { residual.slices } else { Slices([0; _]) };
                Prediction::samples(base).add(&mut slices, residual.extent(), out);
            }
            let excess = self.original.excess(self.decoded, self.original.errors(self.decoded));
            if excess == 0 {
                return true;
            }
            let lower = (64 * excess).saturating_add((self.selection.error / 128) << attempt);
            *target = self.selection.error.saturating_sub(lower.min(self.selection.error / 2) + 1);
        }
        false
    }
}
