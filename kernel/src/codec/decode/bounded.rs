//! Decodes one band of the bounded coder: predicts each tile from its source, and adds its residual.

use core::ops::ControlFlow;

use crate::codec::entropy::range::Reader;
use crate::codec::entropy::tiles::TileCoder;
use crate::codec::grid::{Grid, Place};
use crate::codec::mode::{Mode, Source};
use crate::codec::project::Prediction;
use crate::codec::project::sources::{Sources, flatten};
use crate::codec::quantise::{Residual, Step};
use crate::codec::walk::{Band, BandHeader, Job, Visitor};
use crate::codec::{Plane, Quality, Tile};

/// Gives `put` each tile of a band, with its place.
#[inline(always)]
pub(super) fn read_band<'m, const PARTS: u32>(
    job: &Job<'m, PARTS>,
    reader: &mut Reader<'_, '_>,
    band: &Band<'m>,
    header: &BandHeader,
    above: &mut [u8],
    put: impl FnMut(&Tile, Place),
) {
    let (scene, quality) = (job.scene(band), job.band_quality(header));
    let sources = &mut Sources::new(&scene, &header.levels);
    sources.add_bases(&scene, &header.levels, job.feature_step());
    let decoder = &mut Decoder {
        grid: job.grid,
        sources: header.predicted.then_some(sources),
        quality,
        finer: 0,
        steps: &mut Step::both(quality, job.grid.colour()),
        residual: &mut { Residual::ZERO },
        tile: &mut [Plane::ZERO; 3],
        put,
    };
    job.walk(band, header, above).run(reader, job.places(band), decoder);
}

struct Decoder<'d, 's, const PARTS: u32, Put> {
    grid: Grid<PARTS>,
    /// `None` if the band is not predicted.
    sources: Option<&'d mut Sources<'s, PARTS>>,
    /// The quality whose step the band has.
    quality: Quality,
    /// How much finer than that `steps` are.
    finer: u8,
    steps: &'d mut [Step; 2],
    residual: &'d mut Residual,
    tile: &'d mut Tile,
    put: Put,
}

impl<const PARTS: u32, Put: FnMut(&Tile, Place)> Visitor for Decoder<'_, '_, PARTS, Put> {
    #[inline(always)]
    fn follow(&mut self, place: Place, mode: Mode) {
        if mode.planes != 0 && mode.finer != self.finer {
            self.finer = mode.finer;
            *self.steps = Step::both(self.quality.finer(mode.finer), self.grid.colour());
        }
        let Some(sources) = &mut self.sources else { return };
        if let Source::Reference(reference) = mode.source {
            sources.pass();
            for (plane, out) in self.tile.iter_mut().enumerate().take(self.grid.planes()) {
                sources.lighting.reference(reference.into(), place, plane, out);
            }
            return;
        }
        sources.features(place, self.tile);
        if mode.source == Source::Flat {
            self.tile.iter_mut().take(self.grid.planes()).for_each(flatten);
        }
    }

    #[inline(always)]
    fn residual(&mut self, _: Place, plane: usize, _: &TileCoder<'_>) -> &mut Residual {
        self.residual.step = self.steps[plane % 2];
        self.residual
    }

    #[inline(always)]
    fn finish(&mut self, _: Place, plane: usize) {
        let out = &mut self.tile[plane % 3];
        let base = if self.sources.is_some() { *out } else { Plane::GREY };
        Prediction::samples(&base).reconstruct(self.residual, out);
    }

    #[inline(always)]
    fn leave(&mut self, place: Place) -> ControlFlow<()> {
        (self.put)(self.tile, place);
        ControlFlow::Continue(())
    }
}
