//! Decoding one band's tiles: answers in, samples out.

use crate::codec::band::{Band, Head, Job};
use crate::codec::entropy::range::Reader;
use crate::codec::project::{Prediction, Predictor};
use crate::codec::quantise::Residual;
use crate::codec::{Plane, Tile, dsp};

impl<const PARTS: u8> Job<'_, PARTS> {
    /// Gives `put` each tile, with its column and its row.
    #[inline(always)]
    pub(super) fn read_tiles(
        &self,
        reader: &mut Reader<'_, '_>,
        band: &Band<'_>,
        head: &Head,
        above: &mut [u8],
        mut put: impl FnMut(&Tile, usize, usize),
    ) {
        let predicted = self.predicts_tiles(head);
        let mut coder = self.tile_coder(band, predicted, above);
        let mut predictor = Predictor::new(self);
        predictor.follow(band, head, 1);
        let steps = [self.step(0), self.step(self.planes() / 2)];
        let (mut tile, mut residual) = ([Plane::ZERO; 3], Residual::ZERO);
        for row in band.rows.clone() {
            coder.start_row();
            for column in 0..self.size.columns() {
                for plane in 0..self.planes() {
                    residual.step = steps[plane % 2];
                    coder.code(reader, predicted, plane, &mut residual);
                    let prediction = predictor.next(column, row, plane);
                    prediction.reconstruct(&mut residual, &mut tile[plane]);
                }
                put(&tile, column, row);
            }
        }
    }
}

impl Prediction<'_> {
    /// The prediction plus the residual, whose slices are left at zero.
    #[inline(always)]
    pub fn reconstruct(&self, residual: &mut Residual, out: &mut Plane) {
        let (mut rows, mut columns) = (self.entries.rows(), self.entries.columns());
        if residual.coded {
            rows = rows.max(2 * usize::from(residual.rows));
            columns = columns.max(2 * usize::from(residual.columns));
        }
        let slices = &mut residual.slices;
        if columns == 0 {
            return dsp::brighten(self.base, core::mem::take(&mut slices.0[0]), out);
        }
        if !self.entries.is_empty() {
            dsp::combine(self.entries.pairs, self.weights, slices);
        }
        dsp::inverse(slices, dsp::Extent { rows, columns }, self.base, out);
    }
}
