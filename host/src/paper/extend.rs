//! Extension and FFT in one: a slice of the extended picture is the picture through a filter.

use std::f64::consts::TAU;
use std::ops::{Mul, Range};

use faer::{ColRef, Mat, c64};
use tpca::paper::Shape;

use super::algebra::Slice;
use crate::Picture;

/// One slice of the extension of each picture, as a column of its samples: the pixels row by row,
/// for each channel in turn. The pictures are of one size, and there is at least one.
pub(super) fn slice_of(pictures: &[Picture], shape: Shape, slice: &Slice) -> Mat<c64> {
    let [down, across] = filters(shape, slice);
    let (width, height, channels) =
        (pictures[0].width(), pictures[0].height(), pictures[0].channels());

    let mut matrix = Mat::zeros(width * height * channels, pictures.len());
    let (mut plane, mut half) = (Vec::new(), vec![c64::ZERO; width * height]);
    for (column, picture) in pictures.iter().enumerate() {
        for (channel, out) in matrix.col_as_slice_mut(column).chunks_mut(half.len()).enumerate() {
            plane.clear();
            plane.extend(
                picture.samples()[channel..].iter().step_by(channels).map(|&x| f64::from(x)),
            );
            half.fill(c64::ZERO);
            down.add(&plane, width, &mut half);
            for (row, out) in half.chunks(width).zip(out.chunks_mut(width)) {
                across.add(row, 1, out);
            }
        }
    }
    matrix
}

/// The most that a slice's value can change when no pixel changes by more than 1.
pub(super) fn gain(shape: Shape, slice: &Slice) -> f64 {
    let gain = |filter: &Filter| filter.taps.iter().map(|tap| tap.norm()).sum::<f64>();
    filters(shape, slice).iter().map(gain).product()
}

/// The filters down and across.
fn filters(shape: Shape, slice: &Slice) -> [Filter; 2] {
    [0, 1].map(|axis| Filter::new(shape, &slice.frequencies[0][axis..]))
}

/// A column of [`slice_of`]'s kind in the order of [`Picture::samples`].
pub(super) fn interleave(column: ColRef<'_, f64>, channels: usize) -> Vec<f64> {
    let pixels = column.nrows() / channels;
    (0..column.nrows()).map(|i| column[i % channels * pixels + i / channels]).collect()
}

/// The weight of each neighbour along one axis.
struct Filter {
    offsets: Range<isize>,
    taps: Vec<c64>,
}

impl Filter {
    /// `frequency` has a number for each level, at every second place. Offsets add from level to
    /// level, so the levels' Fourier kernels are convolved.
    fn new(shape: Shape, frequency: &[usize]) -> Self {
        let (side, centre) = (shape.side(), shape.centre() as f64);
        let mut taps = vec![c64::ONE];
        for &f in frequency.iter().step_by(2) {
            let mut wider = vec![c64::ZERO; taps.len() + side - 1];
            for t in 0..side {
                let wave = c64::cis(-TAU * f as f64 * (t as f64 - centre) / side as f64);
                wider[t..].iter_mut().zip(&taps).for_each(|(sum, tap)| *sum += tap * wave);
            }
            taps = wider;
        }
        let first = -((shape.depth() * shape.centre()) as isize);
        Self { offsets: first..first + taps.len() as isize, taps }
    }

    /// Adds the filtered `input` to `out`. Neighbours are `stride` apart, and zero past the ends.
    fn add<T: Copy>(&self, input: &[T], stride: usize, out: &mut [c64])
    where
        c64: Mul<T, Output = c64>,
    {
        for (offset, &tap) in self.offsets.clone().zip(&self.taps) {
            let shift = (offset.unsigned_abs() * stride).min(input.len());
            let (from, to) = if offset < 0 { (0, shift) } else { (shift, 0) };
            out[to..].iter_mut().zip(&input[from..]).for_each(|(sum, &x)| *sum += tap * x);
        }
    }
}
