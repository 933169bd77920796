//! Entropy coding: from levels to bytes, and back.
//!
//! Everything is sent as answers to questions, each with trained probabilities. What is asked, and
//! in which order, is written once, in [`features`] and [`tiles`], against [`Coder`]: the
//! encoder answers each question from its levels, and the decoder from its bytes.

mod dc;
pub(crate) mod features;
pub(crate) mod light;
pub(crate) mod modes;
mod neighbour;
mod quads;
pub(crate) mod range;
pub(crate) mod table;
pub(crate) mod tiles;

use core::hint::black_box;

use table::Number;

/// The symbol for a number that is larger than the others.
const MORE: u32 = 3;
/// The highest place of a number's top bit.
const MAX_EXPONENT: u32 = 20;

/// One direction of the entropy coder.
///
/// Each method takes the value to send and returns the value sent. A decoder ignores the first.
pub(crate) trait Coder: Copy {
    /// Whether the values given are ignored.
    const DECODES: bool;

    /// Yes or no.
    fn bit(&mut self, probability_of_no: &u8, value: bool) -> bool;

    /// One of `N − 1` symbols. A larger value is sent as the last.
    fn symbol<const N: usize>(&mut self, cumulative: &[u8; N], value: usize) -> usize;

    /// Whether a number is negative. It comes straight after a bit or a symbol.
    fn sign(&mut self, negative: bool) -> bool;

    /// Runs `job` on a copy of the coder, and goes on from there. Around a loop, this keeps the state
    /// in registers. Around a call from that loop, it keeps the call from forcing it back to memory.
    #[inline(always)]
    fn copied<T>(&mut self, job: impl FnOnce(&mut Self) -> T) -> T {
        let mut copy = *self;
        let result = job(&mut copy);
        *self = copy;
        result
    }

    /// Yes or no, with even odds.
    #[inline(always)]
    fn even_bit(&mut self, value: bool) -> bool {
        self.bit(&128, value)
    }

    /// The low `count` bits of a number, with even odds, below the bits of `high`.
    #[inline(always)]
    fn even_bits(&mut self, high: u32, count: u32, value: u32) -> u32 {
        let (mut number, mut bit) = (high, 1 << (count % 32) >> 1);
        while bit != 0 {
            (number, bit) = (number << 1 | u32::from(self.even_bit(value & bit != 0)), bit >> 1);
        }
        number
    }

    /// A number that is usually small.
    #[inline(always)]
    fn number(&mut self, cumulative: &Number, value: u32) -> u32 {
        // An encoder knows a large number beforehand, and sends all of it out of line.
        if Self::DECODES || value < MORE {
            let symbol = self.symbol(&cumulative[0], value as usize) as u32;
            if symbol < MORE {
                return symbol;
            }
        }
        self.copied(|coder| large(coder, cumulative, value))
    }

    /// The same for one of at most `most`, where flash matters more than time.
    #[inline(never)]
    fn small(&mut self, cumulative: &Number, value: u8, most: u8) -> u8 {
        self.number(cumulative, value.into()).min(most.into()) as u8
    }

    /// Gives `size` the sign of `value`.
    #[inline(always)]
    fn signed(&mut self, size: u32, value: i32) -> i32 {
        let size = size as i32;
        if self.sign(value < 0) { size.wrapping_neg() } else { size }
    }
}

/// A number from [`MORE`] up. Less two, it is sent as the place of its top bit, then its other bits.
#[inline(never)]
fn large<C: Coder>(coder: &mut C, [small, large]: &Number, value: u32) -> u32 {
    let rest = value.wrapping_sub(2);
    let top_bit = (rest as usize / 2).min(2) + usize::from(rest > 7);
    coder.copied(|coder| {
        if !C::DECODES {
            coder.symbol(small, MORE as usize);
        }
        let mut exponent = coder.symbol(large, top_bit) as u32;
        let mut higher = exponent == 3;
        while higher && coder.even_bit(rest >> (exponent % 32) > 1) {
            exponent += 1;
            // The compiler would unroll this loop if it could count its turns.
            higher = black_box(exponent) < MAX_EXPONENT;
        }
        2 + coder.even_bits(1, exponent, rest)
    })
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

/// Compares a class with the step of one quality.
#[derive(Clone, Copy)]
struct Scale(i32);

impl Scale {
    /// A class is 13 log₂ of a size in grey levels, and a quality is −13 log₂ of the step plus 108.
    /// Something as large as the step will be at `middle`.
    fn new(quality: i32, middle: i32) -> Self {
        Self(5 * (quality - 108) + 32 * middle)
    }

    /// How large something of this class usually is, in about half octaves.
    #[inline(always)]
    fn of(self, class: u8) -> i32 {
        (5 * i32::from(class) + self.0) >> 5
    }
}
