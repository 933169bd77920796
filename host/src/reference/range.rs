//! The range decoder.

use std::num::Wrapping;

use super::model::Number;

pub struct Decoder<'a> {
    payload: std::slice::Iter<'a, u8>,
    low: Wrapping<u32>,
    range: u32,
    code: Wrapping<u32>,
}

impl<'a> Decoder<'a> {
    pub fn new(payload: &'a [u8]) -> Self {
        let zero = Wrapping(0);
        let mut decoder = Self { payload: payload.iter(), low: zero, range: u32::MAX, code: zero };
        decoder.shift_in();
        decoder.shift_in();
        decoder
    }

    /// Appends the payload's next two bytes to `code`.
    fn shift_in(&mut self) {
        for _ in 0..2 {
            let byte = self.payload.next().map_or(0, |&byte| u32::from(byte));
            self.code = (self.code << 8) + Wrapping(byte);
        }
    }

    fn offset(&self) -> u32 {
        (self.code - self.low).0
    }

    /// Drops the lowest `amount` of the range.
    fn skip(&mut self, amount: u32) {
        self.low += amount;
        self.range -= amount;
    }

    fn widen(&mut self) {
        if self.range <= 1 << 12 {
            let below = (1 << 16) - self.low.0 % (1 << 16);
            if self.range > 2 * below {
                self.skip(below);
            } else {
                self.range = self.range.min(below);
            }
            self.low <<= 16;
            self.range <<= 16;
            self.shift_in();
        }
    }

    /// `probability` is that of `false`, in 256ths.
    pub fn bit(&mut self, probability: u8) -> bool {
        self.widen();
        let no = (self.range >> 8) * u32::from(probability) + self.range % 256;
        if self.offset() < no {
            self.range = no;
            return false;
        }
        self.skip(no);
        true
    }

    pub fn symbol(&mut self, cumulative: &[u8]) -> usize {
        self.widen();
        let (unit, last) = (self.range >> 8, cumulative.len() - 2);
        let start = |k: usize| unit * u32::from(cumulative[k]);
        let k = (0..last).find(|k| self.offset() < start(k + 1)).unwrap_or(last);
        self.low += start(k);
        self.range = start(k + 1).saturating_sub(start(k));
        k
    }

    /// `n` with the sign that is read. Zero has none.
    pub fn signed(&mut self, n: i64) -> i64 {
        if n == 0 {
            return 0;
        }
        self.range >>= 1;
        if self.offset() < self.range {
            return n;
        }
        self.low += self.range;
        -n
    }

    pub fn append(&mut self, n: i64, bits: usize) -> i64 {
        (0..bits).fold(n, |n, _| 2 * n + i64::from(self.bit(128)))
    }

    pub fn upto(&mut self, number: &Number, most: usize) -> usize {
        (self.number(number) as usize).min(most)
    }

    pub fn number(&mut self, [small, large]: &Number) -> i64 {
        let n = self.symbol(small);
        if n < 3 {
            return n as i64;
        }
        let mut exponent = self.symbol(large);
        while (3..20).contains(&exponent) && self.bit(128) {
            exponent += 1;
        }
        2 + self.append(1, exponent)
    }
}
