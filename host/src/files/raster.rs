//! From the samples that a file holds to 8-bit grey or RGB, without losing any.

use anyhow::{Context, Result, bail};

use super::Background;
use crate::Picture;

pub(super) const FLOATING_POINT: &str = "the samples are floating-point, and only 8-bit ones are supported; scale them to 0..255 and \
     save them as 8-bit integers";

/// Samples with a pixel's channels next to each other: grey or RGB, then perhaps alpha.
pub(super) struct Raster<T> {
    pub width: usize,
    pub height: usize,
    pub channels: usize,
    pub values: Vec<T>,
}

impl<T> Raster<T> {
    fn has_alpha(&self) -> bool {
        matches!(self.channels, 2 | 4)
    }

    fn with<U>(&self, values: Vec<U>) -> Raster<U> {
        Raster { width: self.width, height: self.height, channels: self.channels, values }
    }
}

impl Raster<u16> {
    /// Undoes the widening of an 8-bit picture, which programs do in one of three ways: they
    /// repeat the byte, shift it, or leave it as it is.
    pub fn narrow(self) -> Result<Raster<u8>> {
        let colours = self.channels - usize::from(self.has_alpha());
        let pixels = || self.values.chunks_exact(self.channels);
        // Alpha has a scale of its own: opaque is 65,535 even beside samples that were shifted.
        let shift_for = |channels: std::ops::Range<usize>| {
            let all = |test: fn([u8; 2]) -> bool| {
                pixels().flat_map(|pixel| &pixel[channels.clone()]).all(|v| test(v.to_be_bytes()))
            };
            if all(|[high, low]| high == low) || all(|[_, low]| low == 0) {
                Some(8)
            } else {
                all(|[high, _]| high == 0).then_some(0)
            }
        };
        let shift = shift_for(0..colours).context(
            "the samples are 16-bit and use more than 8 of their bits; only 8-bit pictures are \
             supported, so convert it first",
        )?;
        let shifts = (0..self.channels).map(|channel| {
            if channel < colours { shift } else { shift_for(colours..self.channels).unwrap_or(8) }
        });
        let shifts: Vec<u32> = shifts.collect();
        let narrowed = self.values.iter().zip(shifts.iter().cycle());
        Ok(self.with(narrowed.map(|(value, shift)| (value >> shift) as u8).collect()))
    }
}

impl Raster<u8> {
    /// Drops alpha. What lies under a transparent pixel is not part of the picture, so it must not
    /// be sent, and only the user knows what belongs there.
    pub fn flatten(self, background: Option<Background>) -> Result<Picture> {
        let colours = self.channels - usize::from(self.has_alpha());
        let mut values = self.values;
        if colours < self.channels {
            let pixels = values.chunks_exact(self.channels);
            if background.is_none() && pixels.clone().any(|pixel| pixel[colours] < u8::MAX) {
                bail!(
                    "the picture has transparent pixels; say what is behind them with \
                     --background black or --background white"
                );
            }
            let behind = background.map_or(0, |background| background as u32);
            let blend = |value: u8, alpha: u32| {
                ((u32::from(value) * alpha + behind * (255 - alpha) + 127) / 255) as u8
            };
            values = pixels
                .flat_map(|pixel| pixel[..colours].iter().map(|&v| blend(v, pixel[colours].into())))
                .collect();
        }
        let new = if colours == 1 { Picture::grey } else { Picture::rgb };
        Ok(new(self.width, self.height, values)?)
    }
}
