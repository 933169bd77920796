//! From the samples that a file holds to 8-bit grey or RGB, without a guess.

use anyhow::{Result, bail, ensure};
use tpca::view::Range;

use super::{Background, Crop};
use crate::Picture;
use crate::view::{Faults, Units};

/// Samples with a pixel's channels next to each other: grey or RGB, then perhaps alpha.
pub(super) struct Raster {
    pub width: usize,
    pub height: usize,
    pub channels: usize,
    pub samples: Samples,
}

pub(super) enum Samples {
    Bytes(Vec<u8>),
    /// `white` is 65,535 unless the file states a maximum of its own.
    Words {
        values: Vec<u16>,
        white: u16,
    },
    /// Signed or wider integers, whose type says nothing of their scale.
    Integers(Vec<i32>),
    Floats(Vec<f32>),
}

impl Raster {
    /// The channels other than alpha.
    fn colours(&self) -> usize {
        if self.channels < 3 { 1 } else { 3 }
    }

    /// Keeps a window, if one is given.
    pub fn crop(self, crop: Option<Crop>) -> Result<Self> {
        fn window<T: Copy>(values: &[T], raster: &Raster, crop: Crop) -> Vec<T> {
            let rows = values.chunks(raster.width * raster.channels).skip(crop.top);
            let columns = crop.left * raster.channels..(crop.left + crop.width) * raster.channels;
            rows.take(crop.height).flat_map(|row| &row[columns.clone()]).copied().collect()
        }
        let Some(crop) = crop else { return Ok(self) };
        crop.check(self.width, self.height)?;
        let samples = match &self.samples {
            Samples::Bytes(values) => Samples::Bytes(window(values, &self, crop)),
            Samples::Words { values, white } => {
                Samples::Words { values: window(values, &self, crop), white: *white }
            }
            Samples::Integers(values) => Samples::Integers(window(values, &self, crop)),
            Samples::Floats(values) => Samples::Floats(window(values, &self, crop)),
        };
        Ok(Self { width: crop.width, height: crop.height, samples, ..self })
    }

    /// Whether the samples hold more than an 8-bit picture, and do not say how bright it is.
    pub fn needs_range(&self) -> bool {
        let mut colours =
            self.values().enumerate().filter(|(at, _)| at % self.channels < self.colours());
        match &self.samples {
            Samples::Bytes(_) => false,
            // Programs widen a byte by scaling it to white, or by shifting it.
            Samples::Words { white: u16::MAX, .. } => {
                let times = |factor| move |(_, value)| (value as u16).is_multiple_of(factor);
                !(colours.clone().all(times(257)) || colours.all(times(256)))
            }
            Samples::Words { .. } => false,
            Samples::Integers(values) => values.iter().any(|&value| u8::try_from(value).is_err()),
            Samples::Floats(_) => true,
        }
    }

    /// Whether the samples are of an integer type.
    pub fn is_whole(&self) -> bool {
        !matches!(self.samples, Samples::Floats(_))
    }

    /// Every sample, in the file's own units.
    fn values(&self) -> impl Iterator<Item = f32> + Clone {
        (0..self.width * self.height * self.channels).map(|at| match &self.samples {
            Samples::Bytes(values) => values[at].into(),
            Samples::Words { values, .. } => values[at].into(),
            Samples::Integers(values) => values[at] as f32,
            Samples::Floats(values) => values[at],
        })
    }

    /// The samples as a sensor's readings.
    pub fn units(&self) -> Result<Units> {
        ensure!(
            self.channels == self.colours(),
            "a range cannot be applied to a picture with alpha"
        );
        let size = tpca::Size::new(self.width, self.height, self.channels == 3)?;
        Ok(Units { size, whole: self.is_whole(), values: self.values().collect() })
    }

    /// The picture whose levels stand for `range`.
    pub fn levels(&self, range: Range) -> Result<(Picture, Faults)> {
        ensure!(
            !matches!(self.samples, Samples::Bytes(_)),
            "the samples are 8-bit, but the range {range} is for 16-bit or floating-point ones"
        );
        let units = self.units()?;
        ensure!(
            units.whole || range.is_signed() || range.high() - range.low() >= 255,
            "the samples are floating-point, but the range {range} is of a few whole counts"
        );
        Ok(units.levels(range))
    }

    /// The 8-bit picture, if the file says what that is.
    pub fn picture(self, background: Option<Background>) -> Result<Picture> {
        if self.needs_range() {
            let finite = || self.values().filter(|value| value.is_finite());
            let (low, high) = (finite().reduce(f32::min), finite().reduce(f32::max));
            let span = low.zip(high).map(|(low, high)| format!(", from {low:.0} to {high:.0}"));
            let kind = match self.samples {
                Samples::Words { .. } => "16-bit",
                Samples::Integers(_) => "integers outside 0 to 255",
                _ => "floating-point",
            };
            bail!(
                "the samples are {kind}{}; train a model on such frames, or say which values are \
                 black and white with --range LOW:HIGH",
                span.unwrap_or_default()
            );
        }
        let (width, height, channels, colours) =
            (self.width, self.height, self.channels, self.colours());
        let mut bytes = match self.samples {
            Samples::Bytes(values) => values,
            // The high byte undoes both ways of widening.
            Samples::Words { values, white: u16::MAX } => {
                values.iter().map(|value| value.to_be_bytes()[0]).collect()
            }
            Samples::Words { values, white } => values.iter().map(|&v| narrow(v, white)).collect(),
            _ => self.values().map(|value| value as u8).collect(),
        };
        if colours < channels {
            bytes = flatten(&bytes, colours, background)?;
        }
        let new = if colours == 1 { Picture::grey } else { Picture::rgb };
        Ok(new(width, height, bytes)?)
    }
}

/// The nearest of 256 levels from black to `white`.
fn narrow(value: u16, white: u16) -> u8 {
    (f32::from(value) * 255.0 / f32::from(white)).round() as u8
}

/// Drops alpha. What lies under a transparent pixel is not part of the picture, so it must not be
/// sent, and only the user knows what belongs there.
fn flatten(samples: &[u8], colours: usize, background: Option<Background>) -> Result<Vec<u8>> {
    let pixels = samples.chunks_exact(colours + 1);
    ensure!(
        background.is_some() || pixels.clone().all(|pixel| pixel[colours] == u8::MAX),
        "the picture has transparent pixels; say what is behind them with --background black or \
         --background white"
    );
    let behind = background.map_or(0, |background| background as u32);
    let blend = |value: u8, alpha: u32| {
        ((u32::from(value) * alpha + behind * (255 - alpha) + 127) / 255) as u8
    };
    Ok(pixels
        .flat_map(|pixel| pixel[..colours].iter().map(|&v| blend(v, pixel[colours].into())))
        .collect())
}
