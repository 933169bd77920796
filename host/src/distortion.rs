//! How far a decoded picture is from its original.

use std::iter::Sum;

use tpca::codec::TILE;

use crate::Picture;

/// The error of one picture, or, summed, of a set.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Distortion {
    squared_error: f64,
    samples: usize,
    /// The mean squared error of the worst 8×8 tile.
    worst_tile: f64,
}

impl Distortion {
    /// Compares two pictures.
    ///
    /// # Panics
    /// If their sizes or channels differ.
    pub fn between(original: &Picture, decoded: &Picture) -> Self {
        Self::over(original, decoded, |_, _| true)
    }

    /// The same over only the tiles whose top left pixel is `shown`.
    pub(crate) fn over(
        original: &Picture,
        decoded: &Picture,
        shown: impl Fn(usize, usize) -> bool,
    ) -> Self {
        assert_eq!(original.size(), decoded.size());
        Self::of(original, decoded.samples(), shown, |a, b| u32::from(a.abs_diff(b)).pow(2))
    }

    /// Compares a picture with samples that were not rounded.
    ///
    /// # Panics
    /// If they are not as many as the picture's.
    pub fn between_exact(original: &Picture, decoded: &[f64]) -> Self {
        assert_eq!(original.samples().len(), decoded.len());
        Self::of(original, decoded, |_, _| true, |a, b| (f64::from(a) - b).powi(2))
    }

    fn of<T: Copy, E: Sum + Into<f64>>(
        original: &Picture,
        decoded: &[T],
        shown: impl Fn(usize, usize) -> bool,
        error: impl Fn(u8, T) -> E,
    ) -> Self {
        let (row, across) = (original.width() * original.channels(), TILE * original.channels());
        let mut whole = Self::default();
        let strips = original.samples().chunks(TILE * row).zip(decoded.chunks(TILE * row));
        for (y, (a, b)) in (0..).step_by(TILE).zip(strips) {
            for left in (0..row).step_by(across).filter(|at| shown(at / original.channels(), y)) {
                let columns = left..row.min(left + across);
                let rows = a.chunks(row).zip(b.chunks(row));
                let pairs =
                    rows.flat_map(|(a, b)| a[columns.clone()].iter().zip(&b[columns.clone()]));
                let sum: f64 = pairs.map(|(&a, &b)| error(a, b)).sum::<E>().into();
                whole.squared_error += sum;
                let samples = a.len() / row * columns.len();
                whole.samples += samples;
                whole.worst_tile = whole.worst_tile.max(sum / samples as f64);
            }
        }
        whole
    }

    /// The sum of the squared errors of all samples.
    #[doc(hidden)]
    pub fn squared_error(&self) -> f64 {
        self.squared_error
    }

    /// The PSNR in dB, with the squared error pooled over all samples. Infinite if there is none.
    pub fn psnr(&self) -> f64 {
        decibels(self.squared_error / self.samples.max(1) as f64)
    }

    /// The PSNR of the worst 8×8 tile, which shows a small missing object where [`Self::psnr`]
    /// does not.
    pub fn worst_tile_psnr(&self) -> f64 {
        decibels(self.worst_tile)
    }
}

impl Sum for Distortion {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |a, b| Self {
            squared_error: a.squared_error + b.squared_error,
            samples: a.samples + b.samples,
            worst_tile: a.worst_tile.max(b.worst_tile),
        })
    }
}

fn decibels(mean_squared_error: f64) -> f64 {
    10.0 * (255.0 * 255.0 / mean_squared_error).log10()
}

/// A PSNR in words.
#[cfg(feature = "full")]
pub(crate) struct Decibels(pub f64);

#[cfg(feature = "full")]
impl std::fmt::Display for Decibels {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.0.is_finite() { write!(f, "{:.1} dB", self.0) } else { f.write_str("exact") }
    }
}
