//! Arithmetic on the four samples in a word at once.

/// `sample` in each of a word's four places.
#[inline(always)]
pub const fn each(sample: u8) -> u32 {
    sample as u32 * 0x0101_0101
}

/// `a + b − 128` in each byte, clamped to a byte.
#[inline(always)]
pub fn offset_bytes(a: u32, b: u32) -> u32 {
    const TOPS: u32 = each(128);
    let low = (a & !TOPS) + (b & !TOPS);
    // Of the three top bits of a, b and low, all are set on overflow and none on underflow.
    let spread = |tops: u32| ((tops & TOPS) >> 7) * 0xff;
    ((low ^ !(a ^ b) & TOPS) | spread(a & b & low)) & spread(a | b | low)
}
