//! How sensors and displays lay out a pixel.

use crate::Error;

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
    /// As [`Self::Yuyv`], in limited range: black is 16 and white 235. Input only.
    YuyvLimited,
    /// As [`Self::Uyvy`], in limited range. Input only.
    UyvyLimited,
    /// The rows of Y, then half as many rows of U V for each 2×2 pixels, in full range. Input only.
    Nv12,
    /// As [`Self::Nv12`], in limited range. Input only.
    Nv12Limited,
    /// One byte of raw colour: R G in even rows and G B in odd ones. A pixel takes the colours that it
    /// lacks from its own 2×2 cell. Input only.
    BayerRggb,
    /// As [`Self::BayerRggb`], with G R above B G. Input only.
    BayerGrbg,
    /// As [`Self::BayerRggb`], with G B above R G. Input only.
    BayerGbrg,
    /// As [`Self::BayerRggb`], with B G above G R. Input only.
    BayerBggr,
    /// A little-endian 16-bit count, for a model with a [`Range`](crate::view::Range).
    Grey16Le,
    /// A big-endian 16-bit count, as a FLIR Lepton sends it.
    Grey16Be,
}

impl PixelFormat {
    /// The bytes that one pixel takes.
    pub const fn pixel_bytes(self) -> usize {
        match self {
            Self::Grey => 1,
            _ if self.pairs_rows() => 1,
            Self::Rgb888 | Self::Bgr888 => 3,
            _ => 2,
        }
    }

    /// The bytes that a row of `width` pixels takes. YUV and Bayer rows hold whole pairs.
    pub const fn row_bytes(self, width: usize) -> usize {
        (width + if self.pairs_columns() { width % 2 } else { 0 }) * self.pixel_bytes()
    }

    /// The bytes that a frame takes if its rows follow one another without a gap.
    pub const fn frame_bytes(self, width: usize, height: usize) -> usize {
        self.row_bytes(width) * self.rows(height)
    }

    /// The rows of the buffer of a frame of this height.
    pub(crate) const fn rows(self, height: usize) -> usize {
        match self {
            Self::Nv12 | Self::Nv12Limited => height + height.div_ceil(2),
            _ if self.pairs_rows() => height + height % 2,
            _ => height,
        }
    }

    /// Whether each two pixels of a row share samples. Pictures cannot be written in such a format.
    #[doc(hidden)]
    pub const fn pairs_columns(self) -> bool {
        self.is_among(Self::Yuyv, Self::BayerBggr)
    }

    /// Whether each two rows share samples too.
    pub(crate) const fn pairs_rows(self) -> bool {
        self.is_among(Self::Nv12, Self::BayerBggr)
    }

    /// Whether samples have 16 bits.
    #[doc(hidden)]
    pub const fn is_deep(self) -> bool {
        matches!(self, Self::Grey16Le | Self::Grey16Be)
    }

    /// Refuses 16-bit counts, which mean nothing without a range.
    pub(crate) const fn expect_shallow(self) -> Result<(), Error> {
        if self.is_deep() { Err(Error::NoRange) } else { Ok(()) }
    }

    const fn is_among(self, first: Self, last: Self) -> bool {
        first as u8 <= self as u8 && self as u8 <= last as u8
    }

    /// A 16-bit count as this format stores it.
    #[doc(hidden)]
    pub const fn count_bytes(self, count: u16) -> [u8; 2] {
        if self.is_swapped() { count.to_le_bytes() } else { count.to_be_bytes() }
    }

    /// Whether this is another format with each pixel's first and last bytes swapped.
    pub(crate) const fn is_swapped(self) -> bool {
        matches!(
            self,
            Self::Rgb565Le | Self::Bgr888 | Self::Uyvy | Self::UyvyLimited | Self::Grey16Le
        )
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
