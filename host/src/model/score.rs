//! What streams cost and what they reach, for one picture and for a set.

use std::fmt;

use serde::Serialize;

use super::Trial;
use crate::Distortion;
use crate::distortion::Decibels;

/// One picture's figures. In JSON, the PSNR of an exact picture is `null`.
#[derive(Clone, Debug, Serialize)]
pub struct Score {
    /// The picture's name.
    pub image: String,
    /// The size of its stream, or of its packets.
    pub bytes: usize,
    /// How many packets it takes, if it is sent in them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub packets: Option<usize>,
    /// The quality of its stream, which a `paper` model's has not.
    pub quality: Option<u8>,
    /// Its error.
    #[serde(flatten, serialize_with = "as_psnr")]
    pub distortion: Distortion,
}

impl Trial {
    /// The figures of the picture that is called `image`.
    pub(crate) fn score(&self, image: String) -> Score {
        let (bytes, quality) = (self.stream.len(), self.decoded.quality());
        Score { image, bytes, packets: None, quality, distortion: self.distortion }
    }
}

/// The figures of one or more pictures.
#[derive(Clone, Debug, Serialize)]
pub struct Scores {
    images: usize,
    bytes_mean: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub packets: Option<usize>,
    #[serde(flatten, serialize_with = "as_psnr")]
    distortion: Distortion,
    each: Vec<Score>,
}

impl Scores {
    /// Pools the figures, if there are any.
    pub fn new(each: Vec<Score>) -> Option<Self> {
        let images = each.len();
        let bytes_mean = each.iter().map(|score| score.bytes as f64).sum::<f64>() / images as f64;
        let distortion = each.iter().map(|score| score.distortion).sum();
        let packets = each.iter().map(|score| score.packets).sum();
        (images > 0).then_some(Self { images, bytes_mean, packets, distortion, each })
    }

    /// Each picture's figures.
    pub fn each(&self) -> &[Score] {
        &self.each
    }

    fn lowest(&self, measure: fn(&Distortion) -> f64) -> String {
        let each = self.each.iter().map(|score| (measure(&score.distortion), &score.image));
        let (value, image) = each.min_by(|a, b| a.0.total_cmp(&b.0)).expect("at least one");
        format!("{}, in {image}", Decibels(value))
    }
}

impl fmt::Display for Scores {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bytes = span(self.each.iter().map(|score| score.bytes)).unwrap_or_default();
        let quality = span(self.each.iter().filter_map(|score| score.quality));
        let quality = quality.map_or_else(String::new, |span| format!(" at quality {span}"));
        let (psnr, worst_tile) = (self.distortion.psnr(), self.distortion.worst_tile_psnr());
        if self.images == 1 {
            let (psnr, worst_tile) = (Decibels(psnr), Decibels(worst_tile));
            return write!(f, "{bytes} bytes{quality}; PSNR {psnr}, worst tile {worst_tile}");
        }
        writeln!(f, "{} images{quality}", self.images)?;
        if self.each.iter().all(|score| score.bytes == self.each[0].bytes) {
            writeln!(f, "  bytes       {bytes} each")?;
        } else {
            writeln!(f, "  bytes       {:.1} on average ({bytes})", self.bytes_mean)?;
        }
        writeln!(f, "  PSNR        {} (lowest {})", Decibels(psnr), self.lowest(Distortion::psnr))?;
        write!(f, "  worst tile  {}", self.lowest(Distortion::worst_tile_psnr))
    }
}

fn span<T: Ord + fmt::Display>(values: impl Iterator<Item = T> + Clone) -> Option<String> {
    let (low, high) = (values.clone().min()?, values.max()?);
    Some(if low == high { low.to_string() } else { format!("{low} to {high}") })
}

fn as_psnr<S: serde::Serializer>(distortion: &Distortion, to: S) -> Result<S::Ok, S::Error> {
    to.collect_map([("psnr", distortion.psnr()), ("worst_tile_psnr", distortion.worst_tile_psnr())])
}
