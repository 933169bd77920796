//! Entropy coding: from levels to bytes, and back.
//!
//! Everything is sent as binary decisions, each with a trained probability. What is asked, and in
//! which order, is written once, in [`tiles`], [`features`] and [`pixels`], against [`Coder`]: the
//! encoder answers each question from its levels, and the decoder from its bytes.

pub(crate) mod features;
pub(crate) mod pixels;
pub(crate) mod range;
pub(crate) mod slices;
pub(crate) mod tiles;

/// The probabilities of eight related decisions: each is the chance of "no", in 256ths, from 1.
pub(crate) type Row = [u8; 8];

/// All the probabilities for tiles and features.
#[derive(Clone, Copy)]
pub(crate) struct Table<'a> {
    pub rows: &'a [Row; rows::END],
    pub groups: &'a [slices::Group; slices::GROUPS],
}

/// Where each kind of decision begins in a [`Table`]'s rows.
mod rows {
    /// Whether a band is predicted.
    pub const BAND: usize = 0;
    /// 14 sizes of feature.
    pub const FEATURE: usize = 1;
    /// Whether a tile is coded: 16 classes of luma, then of chroma.
    pub const CODED: usize = 15;
    /// How many levels a tile has: 3 classes × 12 neighbourhoods of luma, then 12 of chroma.
    pub const COUNT: usize = 47;
    /// The lowest slice: 4 counts × 4 spreads of luma, then 4 spreads of chroma.
    pub const LOWEST: usize = 95;
    pub const END: usize = 115;
}

impl<'a> Table<'a> {
    pub const BYTES: usize =
        size_of::<[Row; rows::END]>() + size_of::<[slices::Group; slices::GROUPS]>();

    /// A table, if it is whole and no chance in it is zero.
    pub const fn parse(bytes: &'a [u8]) -> Option<Self> {
        let mut at = 0;
        while at < bytes.len() && bytes[at] != 0 {
            at += 1;
        }
        match (bytes.as_chunks().0.first_chunk(), bytes.as_rchunks().1.last_chunk()) {
            (Some(rows), Some(groups)) if at == Self::BYTES && at == bytes.len() => {
                Some(Self { rows, groups })
            }
            _ => None,
        }
    }

    #[inline(always)]
    fn row(&self, row: usize) -> &'a Row {
        &self.rows[row.min(rows::END - 1)]
    }
}

/// For each number, how many of `bounds` it has reached.
const fn buckets<const N: usize>(bounds: &[usize]) -> [u8; N] {
    let (mut table, mut n, mut bucket) = ([0; N], 0, 0);
    while n < N {
        if bucket < bounds.len() && n >= bounds[bucket] {
            bucket += 1;
        }
        table[n] = bucket as u8;
        n += 1;
    }
    table
}

/// The longest run of "yes" in a number's exponent, which bounds every number to 21 bits.
const MAX_EXPONENT: u32 = 20;

/// One direction of the entropy coder.
///
/// Each method takes the value to send and returns the value sent. A decoder ignores the first.
pub(crate) trait Coder: Sized {
    /// Whether the values given are ignored.
    const DECODES: bool;

    /// One decision.
    fn bit(&mut self, chance_of_no: &u8, value: bool) -> bool;

    /// One decision with even odds.
    fn even_bit(&mut self, value: bool) -> bool;

    /// One of `N − 1` symbols. Each has the 256ths from its entry in `starts` to the next one's, so
    /// `starts` rises from 0. A larger value is sent as the last symbol.
    #[allow(dead_code, reason = "the residual coders do not ask yet")]
    fn symbol<const N: usize>(&mut self, starts: &[u8; N], value: usize) -> usize;

    /// The low `count` bits of a number, with even odds, below the bits of `high`.
    #[inline(always)]
    fn even_bits(&mut self, high: u32, count: u32, value: u32) -> u32 {
        let bits = (0..count).rev();
        bits.fold(high, |high, bit| {
            high << 1 | u32::from(self.even_bit(value >> (bit % 32) & 1 != 0))
        })
    }

    /// A number: with n = `value` + 1, the place of n's top bit in unary, then n's other bits.
    #[inline(never)]
    fn number(&mut self, row: &Row, value: u32) -> u32 {
        let n = value.wrapping_add(1);
        let (mut exponent, mut chances) = (0, row[..5].iter());
        while exponent < MAX_EXPONENT
            && self.bit(chances.next().unwrap_or(&row[5]), n >> (exponent % 32) > 1)
        {
            exponent += 1;
        }
        let Some(rest) = exponent.checked_sub(1) else { return 0 };
        let first = self.bit(&row[if rest == 0 { 6 } else { 7 }], n >> rest & 1 != 0);
        self.even_bits(2 | u32::from(first), rest, n) - 1
    }

    /// A number with a sign. Its low `shift` bits are sent with even odds.
    #[inline(always)]
    fn signed(&mut self, row: &Row, shift: u32, value: i32) -> i32 {
        let size = value.unsigned_abs();
        let high = self.number(row, size >> (shift % 32));
        let size = self.even_bits(high, shift, size) as i32;
        if size != 0 && self.even_bit(value < 0) { size.wrapping_neg() } else { size }
    }
}

/// How large something of this class usually is beside the step, in about half octaves.
///
/// A class is 13 log₂ of a size in grey levels, and a quality is −13 log₂ of the step plus 108.
fn half_octaves(class: u8, quality: super::Quality) -> i32 {
    (5 * i32::from(class) + 5 * (i32::from(quality.get()) - 108)) >> 5
}
