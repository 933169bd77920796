//! Images as plain numbers: a stack of them in one buffer, and the matrix that TPCA works on.

use anyhow::{Result, ensure};
use faer::Mat;
use tpca::Size;

use crate::Picture;

/// The size of each image in a stack. Unlike a [`Size`], it allows any sides and any channels.
///
/// A stack is one image after another, each row by row, with a pixel's channels together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Geometry {
    /// Pixels down.
    pub height: usize,
    /// Pixels across.
    pub width: usize,
    /// Samples in a pixel.
    pub channels: usize,
}

impl Geometry {
    /// The number of samples in one image.
    pub fn samples(self) -> usize {
        self.height.saturating_mul(self.width).saturating_mul(self.channels)
    }

    /// The number of images in a stack of `len` samples.
    pub(super) fn count(self, len: usize) -> Result<usize> {
        let samples = self.samples();
        ensure!(samples > 0, "an image needs at least one sample");
        ensure!(len.is_multiple_of(samples), "{len} samples are not whole images of {samples}");
        Ok(len / samples)
    }

    /// A column for each image, with the pixels of each channel in turn.
    pub(super) fn columns<'a, T: Copy + Into<f64> + 'a>(
        self,
        images: impl ExactSizeIterator<Item = &'a [T]>,
    ) -> Mat<f64> {
        let mut matrix = Mat::zeros(self.samples(), images.len());
        for (column, image) in images.enumerate() {
            let planes = matrix.col_as_slice_mut(column).chunks_mut(self.width * self.height);
            for (channel, plane) in planes.enumerate() {
                let samples = image[channel..].iter().step_by(self.channels);
                plane.iter_mut().zip(samples).for_each(|(to, &sample)| *to = sample.into());
            }
        }
        matrix
    }

    /// The inverse of [`Self::columns`], for one column, which is given as a function of the row.
    pub(super) fn interleave(self, column: impl Fn(usize) -> f64) -> Vec<f64> {
        let pixels = self.width * self.height;
        let rows = (0..pixels).flat_map(|at| (0..self.channels).map(move |c| c * pixels + at));
        rows.map(column).collect()
    }
}

impl From<Size> for Geometry {
    fn from(size: Size) -> Self {
        Self { height: size.height.into(), width: size.width.into(), channels: size.channels() }
    }
}

/// [`Geometry::columns`] of at least one picture. The pictures are of one size.
pub(super) fn columns(pictures: &[Picture]) -> Mat<f64> {
    Geometry::from(pictures[0].size()).columns(pictures.iter().map(Picture::samples))
}
