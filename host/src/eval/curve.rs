//! Bytes against error, for one codec on a set of pictures.

use anyhow::Result;
use rayon::prelude::*;
use serde::Serialize;

use super::peers::Coded;
use super::ssim::ssim;
use crate::{Distortion, Picture};

/// A codec at one setting. Sizes are means over the pictures, and errors are pooled.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Point {
    pub bytes: f64,
    pub psnr: f64,
    pub worst_tile_psnr: f64,
    pub ssim: f64,
}

impl Point {
    pub fn measure(
        pictures: &[Picture],
        code: impl Fn(&Picture) -> Result<Coded> + Sync,
    ) -> Result<Self> {
        let measure = |original: &Picture| {
            let Coded { bytes, picture } = code(original)?;
            Ok((bytes as f64, Distortion::between(original, &picture), ssim(original, &picture)))
        };
        let each: Vec<_> = pictures.par_iter().map(measure).collect::<Result<_>>()?;
        let distortion: Distortion = each.iter().map(|&(_, distortion, _)| distortion).sum();
        Ok(Self {
            bytes: each.iter().map(|&(bytes, ..)| bytes).sum::<f64>() / each.len() as f64,
            psnr: distortion.psnr(),
            worst_tile_psnr: distortion.worst_tile_psnr(),
            ssim: each.iter().map(|&(.., ssim)| ssim).sum::<f64>() / each.len() as f64,
        })
    }
}

/// A codec at each of its settings, from coarse to fine.
#[derive(Clone, Debug, Serialize)]
pub struct Curve {
    pub codec: &'static str,
    pub points: Vec<Point>,
}

impl Curve {
    /// The point at this PSNR, or the nearer end if the curve does not pass through it.
    ///
    /// Between two settings, PSNR is taken as linear in the logarithm of the bytes.
    pub fn at(&self, psnr: f64) -> Point {
        let last = self.points.len() - 1;
        let above = self.points.iter().position(|point| point.psnr >= psnr).unwrap_or(last);
        let (low, high) = (self.points[above.saturating_sub(1)], self.points[above]);
        if !(low.psnr < psnr && psnr < high.psnr && high.worst_tile_psnr.is_finite()) {
            return high;
        }
        let part = (psnr - low.psnr) / (high.psnr - low.psnr);
        let between = |of: fn(Point) -> f64| of(low) + part * (of(high) - of(low));
        Point {
            bytes: between(|point| point.bytes.ln()).exp(),
            psnr,
            worst_tile_psnr: between(|point| point.worst_tile_psnr),
            ssim: between(|point| point.ssim),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_curve_is_read_between_its_points_and_never_beyond() {
        let point = |bytes, psnr| Point { bytes, psnr, worst_tile_psnr: psnr, ssim: 0.5 };
        let curve = Curve { codec: "", points: vec![point(100.0, 30.0), point(400.0, 40.0)] };
        assert!((curve.at(35.0).bytes - 200.0).abs() < 1e-9);
        assert_eq!(curve.at(20.0), curve.points[0]);
        assert_eq!(curve.at(f64::INFINITY), curve.points[1]);
    }
}
