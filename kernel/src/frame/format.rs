//! How sensors and displays lay out a pixel.

/// The layout of pixels in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum PixelFormat {
    /// One byte.
    Grey,
    /// `RRRRRGGG GGGBBBBB`: the high byte first, as the OV2640 and most SPI displays have it.
    Rgb565Be,
    /// `GGGBBBBB RRRRRGGG`: a little-endian `u16`.
    Rgb565Le,
    /// Red, green, blue.
    Rgb888,
    /// Blue, green, red.
    Bgr888,
    /// Y₀ U Y₁ V for each two pixels, in full-range BT.601 as JPEG has it. Input only.
    Yuyv,
    /// U Y₀ V Y₁, otherwise as [`Self::Yuyv`]. Input only.
    Uyvy,
}

impl PixelFormat {
    /// The bytes that one pixel takes.
    pub const fn pixel_bytes(self) -> usize {
        match self {
            Self::Grey => 1,
            Self::Rgb888 | Self::Bgr888 => 3,
            _ => 2,
        }
    }

    /// The bytes that a row of `width` pixels takes. YUV rows hold whole pairs.
    pub const fn row_bytes(self, width: usize) -> usize {
        (width + if self.is_yuv() { width % 2 } else { 0 }) * self.pixel_bytes()
    }

    pub(crate) const fn is_yuv(self) -> bool {
        matches!(self, Self::Yuyv | Self::Uyvy)
    }

    /// Whether this is another format with each pixel's first and last bytes swapped.
    pub(crate) const fn is_swapped(self) -> bool {
        matches!(self, Self::Rgb565Le | Self::Bgr888 | Self::Uyvy)
    }
}

/// BT.601 luma. The weights sum to 2¹⁶, so grey stays as it is.
#[inline(always)]
pub(crate) fn luma([r, g, b]: [u8; 3]) -> u8 {
    ((19595 * u32::from(r) + 38470 * u32::from(g) + 7471 * u32::from(b) + 0x8000) >> 16) as u8
}

/// From the high and the low byte. Each field is widened by repeating its top bits, so that white
/// stays 255.
#[inline(always)]
pub(crate) const fn from_rgb565([high, low]: [u8; 2]) -> [u8; 3] {
    let (r, g, b) = (high as u32 >> 3, (high as u32 & 7) << 3 | low as u32 >> 5, low as u32 & 31);
    [((r * 33) >> 2) as u8, ((g * 65) >> 4) as u8, ((b * 33) >> 2) as u8]
}

/// The reverse of [`from_rgb565`], to the nearest level. A tie goes up.
#[inline(always)]
pub(crate) fn to_rgb565([r, g, b]: [u8; 3]) -> [u8; 2] {
    let level = |sample: u8, bits: u32| {
        let raised = u32::from(sample) + (128 >> bits);
        (raised - (raised >> bits)) >> (8 - bits)
    };
    let (r, g, b) = (level(r, 5), level(g, 6), level(b, 5));
    [(r << 3 | g >> 3) as u8, (g << 5 | b) as u8]
}

/// What full-range BT.601 adds to the luma for U and for V, in 256ths, to make red, green and blue.
pub(crate) const YUV_WEIGHTS: [[i32; 2]; 3] = [[0, 359], [-88, -183], [454, 0]];

#[inline(always)]
pub(crate) fn from_yuv(y: u8, u: u8, v: u8) -> [u8; 3] {
    let (y, u, v) = (i32::from(y), i32::from(u) - 128, i32::from(v) - 128);
    YUV_WEIGHTS.map(|[by_u, by_v]| (y + ((by_u * u + by_v * v + 128) >> 8)).clamp(0, 255) as u8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rgb565_takes_the_nearest_level() {
        for sample in 0..=255u8 {
            let distances = |pixel: [u8; 2]| from_rgb565(pixel).map(|level| level.abs_diff(sample));
            let all = (0..=u16::MAX).step_by(0x21).map(|pixel| distances(pixel.to_be_bytes()));
            let least = all.reduce(|a, b| [0, 1, 2].map(|channel| a[channel].min(b[channel])));
            assert_eq!(Some(distances(to_rgb565([sample; 3]))), least, "{sample}");
        }
    }
}
