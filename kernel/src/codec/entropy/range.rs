//! A range coder with no carry, so a byte is final once it is written.
//!
//! The interval [low, low + range) narrows with each answer. When the range falls under 2¹² its top
//! two bytes are shifted out. If the interval's ends differ in those, which happens about once in
//! 50 times, the smaller side is given up.

use super::Coder;

const NARROW: u32 = 1 << 12;

/// The coder's state between bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Interval {
    low: u32,
    range: u32,
}

impl Interval {
    pub const WHOLE: Self = Self { low: 0, range: u32::MAX };

    /// The top half of this narrow interval, and what is left once that is shifted out.
    #[inline(always)]
    fn widened(self) -> (u16, Self) {
        let Self { mut low, mut range } = self;
        let below = 0x1_0000 - (low & 0xffff);
        if range > below {
            core::hint::cold_path();
            (low, range) = if range > 2 * below {
                (low.wrapping_add(below), range - below)
            } else {
                (low, below)
            };
        }
        ((low >> 16) as u16, Self { low: low << 16, range: range << 16 })
    }
}

/// The part of `range` that stands for "no". It takes the remainder, being the likelier answer.
#[inline(always)]
fn share_of_no(range: u32, chance_of_no: u8) -> u32 {
    (range >> 8) * u32::from(chance_of_no) + (range & 0xff)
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
    fn widen(&mut self, interval: Interval) -> Interval {
        let (settled, interval) = interval.widened();
        if let Some(slots) = self.out.get_mut(self.len..self.len.wrapping_add(2)) {
            slots.copy_from_slice(&settled.to_be_bytes());
        }
        self.len += 2;
        interval
    }

    /// Ends the code with the fewest bytes that, followed by zeros, fall in the interval.
    pub fn finish(&mut self, Interval { low, range }: Interval) {
        let rounded_up = |mask: &u32| low.checked_add(*mask).map(|sum| sum & !mask);
        let mut ends = crate::rolled(&[u32::MAX, 0x00ff_ffff, 0xffff, 0xff]).filter_map(rounded_up);
        let mut end = ends.find(|end| end - low < range).unwrap_or(low);
        while end != 0 {
            self.push((end >> 24) as u8);
            end <<= 8;
        }
    }
}

/// Writes answers.
pub(crate) struct Writer<'s, 'a> {
    pub interval: Interval,
    pub sink: &'s mut Sink<'a>,
}

impl Writer<'_, '_> {
    /// Keeps `range` of the interval, from `start` on.
    #[inline(always)]
    fn narrow(&mut self, start: u32, range: u32) {
        self.interval = Interval { low: self.interval.low.wrapping_add(start), range };
        if range < NARROW {
            self.interval = self.sink.widen(self.interval);
        }
    }
}

impl Coder for Writer<'_, '_> {
    const DECODES: bool = false;

    #[inline(always)]
    fn bit(&mut self, chance_of_no: &u8, value: bool) -> bool {
        let (range, no) = (self.interval.range, share_of_no(self.interval.range, *chance_of_no));
        let (start, range) = if value { (no, range - no) } else { (0, no) };
        self.narrow(start, range);
        value
    }

    #[inline(always)]
    fn even_bit(&mut self, value: bool) -> bool {
        let half = self.interval.range >> 1;
        self.narrow(if value { half } else { 0 }, half);
        value
    }

    #[inline(always)]
    fn symbol<const N: usize>(&mut self, starts: &[u8; N], value: usize) -> usize {
        let (unit, value) = (self.interval.range >> 8, value.min(N - 2));
        let (start, end) = (u32::from(starts[value]), u32::from(starts[value + 1]));
        self.narrow(unit * start, unit.wrapping_mul(end.wrapping_sub(start)));
        value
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
        crate::rolled(0..4).for_each(|_| source.advance());
        source
    }

    #[inline(always)]
    fn advance(&mut self) {
        self.code = self.code << 8 | u32::from(self.bytes.next().copied().unwrap_or(0));
    }

    #[cold]
    #[inline(never)]
    fn widen(&mut self, offset: u32, range: u32) -> (u32, u32) {
        let (_, Interval { low, range }) =
            Interval { low: self.code.wrapping_sub(offset), range }.widened();
        self.advance();
        self.advance();
        (self.code.wrapping_sub(low), range)
    }
}

/// Reads answers. Any bytes give some answer.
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

    /// Keeps `range` of the interval, from `start` on.
    #[inline(always)]
    fn narrow(&mut self, start: u32, range: u32) {
        (self.offset, self.range) = (self.offset.wrapping_sub(start), range);
        if range < NARROW {
            (self.offset, self.range) = self.source.widen(self.offset, range);
        }
    }
}

impl Coder for Reader<'_, '_> {
    const DECODES: bool = true;

    #[inline(always)]
    fn bit(&mut self, chance_of_no: &u8, _: bool) -> bool {
        let no = share_of_no(self.range, *chance_of_no);
        let value = self.offset >= no;
        let (start, range) = if value { (no, self.range - no) } else { (0, no) };
        self.narrow(start, range);
        value
    }

    #[inline(always)]
    fn even_bit(&mut self, _: bool) -> bool {
        let half = self.range >> 1;
        let value = self.offset >= half;
        self.narrow(if value { half } else { 0 }, half);
        value
    }

    #[inline(always)]
    fn symbol<const N: usize>(&mut self, starts: &[u8; N], _: usize) -> usize {
        let unit = self.range >> 8;
        let (mut value, mut start, mut end) = (0, 0, unit * u32::from(starts[1]));
        while self.offset >= end && value < N - 2 {
            (value, start, end) = (value + 1, end, unit * u32::from(starts[value + 2]));
        }
        self.narrow(start, end.wrapping_sub(start));
        value
    }
}
