//! A binary range coder with no carry, so a byte is final once it is written.
//!
//! The interval [low, low + range) narrows with each decision. When the range falls under 2¹⁶ its
//! top byte is shifted out. If the interval's ends differ in that byte, which happens less than
//! once in 256 times, the smaller side is given up.

use super::Coder;

const NARROW: u32 = 1 << 16;

/// The coder's state between bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Interval {
    low: u32,
    range: u32,
}

impl Interval {
    pub const WHOLE: Self = Self { low: 0, range: u32::MAX };

    /// The larger part of this narrow interval in which the top byte is constant.
    #[inline(always)]
    fn settled(self) -> Self {
        let below = (self.low | 0x00ff_ffff) - self.low + 1;
        match self.range.checked_sub(below) {
            Some(above) if above > below => {
                Self { low: self.low.wrapping_add(below), range: above }
            }
            Some(_) => Self { range: below, ..self },
            None => Self { range: self.range.max(1), ..self },
        }
    }
}

/// Bytes on their way to a buffer. Those that do not fit are counted.
pub(crate) struct Sink<'a> {
    pub out: &'a mut [u8],
    pub len: usize,
}

impl Sink<'_> {
    #[inline(always)]
    pub fn push(&mut self, byte: u8) {
        if let Some(slot) = self.out.get_mut(self.len) {
            *slot = byte;
        }
        self.len += 1;
    }

    #[cold]
    #[inline(never)]
    fn widen(&mut self, mut interval: Interval) -> Interval {
        while interval.range < NARROW {
            let Interval { low, range } = interval.settled();
            self.push((low >> 24) as u8);
            interval = Interval { low: low << 8, range: range << 8 };
        }
        interval
    }

    /// Ends the code with the fewest bytes that, followed by zeros, fall in the interval.
    pub fn finish(&mut self, Interval { low, range }: Interval) {
        let rounded_up = |mask: &u32| low.checked_add(*mask).map(|sum| sum & !mask);
        let mut ends = crate::rolled(&[u32::MAX, 0x00ff_ffff, 0xffff]).filter_map(rounded_up);
        let mut end = ends.find(|end| end - low < range).unwrap_or(low);
        while end != 0 {
            self.push((end >> 24) as u8);
            end <<= 8;
        }
    }
}

/// Writes decisions.
pub(crate) struct Writer<'s, 'a> {
    pub interval: Interval,
    pub sink: &'s mut Sink<'a>,
}

impl Writer<'_, '_> {
    #[inline(always)]
    fn split(&mut self, no: u32, value: bool) -> bool {
        let Interval { low, range } = self.interval;
        self.interval = if value {
            Interval { low: low.wrapping_add(no), range: range - no }
        } else {
            Interval { low, range: no }
        };
        if self.interval.range < NARROW {
            self.interval = self.sink.widen(self.interval);
        }
        value
    }
}

impl Coder for Writer<'_, '_> {
    const DECODES: bool = false;

    #[inline(always)]
    fn bit(&mut self, chance_of_no: &u8, value: bool) -> bool {
        self.split((self.interval.range >> 8) * u32::from(*chance_of_no), value)
    }

    #[inline(always)]
    fn even_bit(&mut self, value: bool) -> bool {
        self.split(self.interval.range >> 1, value)
    }
}

/// Bytes on their way from a buffer, followed by zeros.
pub(crate) struct Source<'a> {
    bytes: core::slice::Iter<'a, u8>,
    /// The last four bytes read.
    code: u32,
}

impl<'a> Source<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let mut source = Self { bytes: bytes.iter(), code: 0 };
        (0..4).for_each(|_| source.advance());
        source
    }

    #[inline(always)]
    fn advance(&mut self) {
        self.code = self.code << 8 | u32::from(self.bytes.next().copied().unwrap_or(0));
    }

    #[cold]
    #[inline(never)]
    fn widen(&mut self, offset: u32, range: u32) -> (u32, u32) {
        let mut interval = Interval { low: self.code.wrapping_sub(offset), range };
        while interval.range < NARROW {
            let Interval { low, range } = interval.settled();
            self.advance();
            interval = Interval { low: low << 8, range: range << 8 };
        }
        (self.code.wrapping_sub(interval.low), interval.range)
    }
}

/// Reads decisions. Any bytes give some answer.
pub(crate) struct Reader<'s, 'a> {
    /// How far the code is above the interval's low end.
    offset: u32,
    range: u32,
    source: &'s mut Source<'a>,
}

impl<'s, 'a> Reader<'s, 'a> {
    pub fn new(source: &'s mut Source<'a>) -> Self {
        Self { offset: source.code, range: Interval::WHOLE.range, source }
    }

    #[inline(always)]
    fn split(&mut self, no: u32) -> bool {
        let value = self.offset >= no;
        (self.offset, self.range) =
            if value { (self.offset - no, self.range - no) } else { (self.offset, no) };
        if self.range < NARROW {
            (self.offset, self.range) = self.source.widen(self.offset, self.range);
        }
        value
    }
}

impl Coder for Reader<'_, '_> {
    const DECODES: bool = true;

    #[inline(always)]
    fn bit(&mut self, chance_of_no: &u8, _: bool) -> bool {
        self.split((self.range >> 8) * u32::from(*chance_of_no))
    }

    #[inline(always)]
    fn even_bit(&mut self, _: bool) -> bool {
        self.split(self.range >> 1)
    }
}
