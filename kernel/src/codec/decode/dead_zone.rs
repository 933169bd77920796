//! Decodes one band of the dead-zone coder: reads each tile's levels, and adds their residual to its prediction.

use core::ops::ControlFlow;

use crate::codec::entropy::range::Reader;
use crate::codec::entropy::tiles::TileCoder;
use crate::codec::grid::Place;
use crate::codec::project::Predictor;
use crate::codec::quantise::{Residual, Step};
use crate::codec::walk::{Band, BandHeader, Job, Visitor};
use crate::codec::{Plane, Tile};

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
    let (predictor, steps) = (&mut Predictor::new(job.grid), &job.steps());
    if job.predicts(header) {
        predictor.follow(&job.scene(band), &header.levels, steps[0], 1);
    }
    let (residual, tile) = (&mut { Residual::ZERO }, &mut [Plane::ZERO; 3]);
    let decoder = &mut Decoder { predictor, steps, residual, tile, put };
    job.walk(band, header, above).run(reader, job.places(band), decoder);
}

/// It holds references, so that the compiler can keep each field in a register.
struct Decoder<'d, 'm, const PARTS: u32, Put> {
    predictor: &'d mut Predictor<'m, PARTS>,
    steps: &'d [Step; 2],
    residual: &'d mut Residual,
    tile: &'d mut Tile,
    put: Put,
}

impl<const PARTS: u32, Put: FnMut(&Tile, Place)> Visitor for Decoder<'_, '_, PARTS, Put> {
    #[inline(always)]
    fn residual(&mut self, _: Place, plane: usize, _: &TileCoder<'_>) -> &mut Residual {
        self.residual.step = self.steps[plane % 2];
        self.residual
    }

    #[inline(always)]
    fn finish(&mut self, place: Place, plane: usize) {
        self.predictor.next(place, plane).reconstruct(self.residual, &mut self.tile[plane]);
    }

    #[inline(always)]
    fn leave(&mut self, place: Place) -> ControlFlow<()> {
        (self.put)(self.tile, place);
        ControlFlow::Continue(())
    }
}
