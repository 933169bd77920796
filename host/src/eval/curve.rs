//! Bytes against error, for one codec on a set of pictures.

use serde::Serialize;

use super::peers::Coded;
use super::ssim::ssim;
use crate::{Distortion, Picture};

/// What is held equal when codecs are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Measure {
    /// The PSNR of all the pixels together.
    #[serde(rename = "psnr")]
    Psnr,
    /// The PSNR of the worst tile. A fixed camera's background counts for nothing in this.
    #[serde(rename = "worst_tile_psnr")]
    WorstTile,
}

impl Measure {
    pub fn of(self, point: &Point) -> f64 {
        match self {
            Self::Psnr => point.psnr,
            Self::WorstTile => point.worst_tile_psnr,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Psnr => "PSNR",
            Self::WorstTile => "worst tile",
        }
    }
}

/// A codec at one setting. Sizes are means over the pictures, and errors are pooled.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Point {
    pub bytes: f64,
    pub psnr: f64,
    pub worst_tile_psnr: f64,
    pub ssim: f64,
}

/// One picture's bytes, error and SSIM.
pub type Measured = (f64, Distortion, f64);

pub fn measured(original: &Picture, Coded { bytes, picture }: Coded) -> Measured {
    (bytes as f64, Distortion::between(original, &picture), ssim(original, &picture))
}

impl Point {
    pub fn of(each: &[Measured]) -> Self {
        let distortion: Distortion = each.iter().map(|&(_, distortion, _)| distortion).sum();
        Self {
            bytes: each.iter().map(|&(bytes, ..)| bytes).sum::<f64>() / each.len() as f64,
            psnr: distortion.psnr(),
            worst_tile_psnr: distortion.worst_tile_psnr(),
            ssim: each.iter().map(|&(.., ssim)| ssim).sum::<f64>() / each.len() as f64,
        }
    }

    /// The point of a set, from that of each picture. The pictures have these numbers of samples.
    pub fn pooled(each: &[Self], samples: &[usize]) -> Self {
        let mean = |of: fn(&Self) -> f64| each.iter().map(of).sum::<f64>() / each.len() as f64;
        let errors = each.iter().zip(samples).map(|(p, &n)| n as f64 * 10f64.powf(-p.psnr / 10.0));
        Self {
            bytes: mean(|point| point.bytes),
            psnr: -10.0 * (errors.sum::<f64>() / samples.iter().sum::<usize>() as f64).log10(),
            worst_tile_psnr: each.iter().map(|p| p.worst_tile_psnr).fold(f64::INFINITY, f64::min),
            ssim: mean(|point| point.ssim),
        }
    }
}

/// A codec at each of its settings, from coarse to fine.
#[derive(Clone, Debug, Serialize)]
pub struct Curve {
    pub codec: &'static str,
    pub points: Vec<Point>,
}

impl Curve {
    /// The first point where `measure` is `target` dB, or the nearer end if there is none.
    ///
    /// Between two settings, decibels are taken as linear in the logarithm of the bytes.
    pub fn at(&self, measure: Measure, target: f64) -> Point {
        let last = self.points.len() - 1;
        let above = self.points.iter().position(|p| measure.of(p) >= target).unwrap_or(last);
        let (low, high) = (self.points[above.saturating_sub(1)], self.points[above]);
        let [from, to] = [low, high].map(|point| measure.of(&point));
        if !(from < target && target < to && to.is_finite()) {
            return high;
        }
        let part = (target - from) / (to - from);
        let between = |of: &dyn Fn(&Point) -> f64| of(&low) + part * (of(&high) - of(&low));
        let decibels = |own: Measure| if own == measure { target } else { between(&|p| own.of(p)) };
        Point {
            bytes: between(&|point| point.bytes.ln()).exp(),
            psnr: decibels(Measure::Psnr),
            worst_tile_psnr: decibels(Measure::WorstTile),
            ssim: between(&|point| point.ssim),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_curve_is_read_between_its_points_and_never_beyond() {
        let point = |bytes, psnr| Point { bytes, psnr, worst_tile_psnr: psnr - 5.0, ssim: 0.5 };
        let curve = Curve { codec: "", points: vec![point(100.0, 30.0), point(400.0, 40.0)] };
        assert!((curve.at(Measure::Psnr, 35.0).bytes - 200.0).abs() < 1e-9);
        assert_eq!(curve.at(Measure::WorstTile, 30.0), curve.at(Measure::Psnr, 35.0));
        assert_eq!(curve.at(Measure::Psnr, 20.0), curve.points[0]);
        assert_eq!(curve.at(Measure::Psnr, f64::INFINITY), curve.points[1]);
    }

    #[test]
    fn errors_are_pooled_by_their_samples() {
        let point = |bytes, psnr| Point { bytes, psnr, worst_tile_psnr: psnr, ssim: 0.5 };
        let pooled = Point::pooled(&[point(10.0, 20.0), point(30.0, f64::INFINITY)], &[1, 9]);
        assert!((pooled.psnr - 30.0).abs() < 1e-9);
        assert_eq!((pooled.bytes, pooled.worst_tile_psnr), (20.0, 20.0));
    }
}
