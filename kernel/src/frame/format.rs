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
}

/// BT.601 luma. The weights sum to 2¹⁶, so grey stays as it is.
#[inline(always)]
pub(crate) fn luma([r, g, b]: [u8; 3]) -> u8 {
    ((19595 * u32::from(r) + 38470 * u32::from(g) + 7471 * u32::from(b) + 0x8000) >> 16) as u8
}

/// Widens each field by repeating its top bits, so that white stays 255.
#[inline(always)]
pub(crate) fn from_rgb565(pixel: u16) -> [u8; 3] {
    let pixel = u32::from(pixel);
    let (r, g, b) = (pixel >> 11, pixel >> 5 & 63, pixel & 31);
    [((r * 33) >> 2) as u8, ((g * 65) >> 4) as u8, ((b * 33) >> 2) as u8]
}

/// The reverse of [`from_rgb565`], rounded. Taking off the repeated bits first leaves room for that.
#[inline(always)]
pub(crate) fn to_rgb565([r, g, b]: [u8; 3]) -> u16 {
    let five = |value: u8| u16::from(value - (value >> 5) + 3) >> 3;
    five(r) << 11 | u16::from(g - (g >> 6) + 1) >> 2 << 5 | five(b)
}

/// What full-range BT.601 adds to the luma to make red, green and blue, scaled by 2¹⁶ and with half
/// a level for rounding.
#[inline(always)]
pub(crate) fn yuv_offsets(u: u8, v: u8) -> [i32; 3] {
    let (u, v) = (i32::from(u) - 128, i32::from(v) - 128);
    [91881 * v, -22553 * u - 46802 * v, 116_130 * u].map(|offset| offset + 0x8000)
}

#[inline(always)]
pub(crate) fn from_yuv(y: u8, u: u8, v: u8) -> [u8; 3] {
    yuv_offsets(u, v).map(|offset| (i32::from(y) + (offset >> 16)).clamp(0, 255) as u8)
}
