//! A range coder with no carry, so a byte is final once it is written.
//!
//! The interval [low, low + range) narrows with each answer. If the range is at most 2¹² when the next
//! question comes, the top two bytes are shifted out. Should the interval's ends differ in those,
//! which happens about once in 50 times, the smaller side is given up.
//!
//! [`Writer`] and [`Reader`] are `Copy`, so that a loop can keep one in registers. Their bytes are
//! behind cells.

use core::cell::Cell;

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

    /// The whole bits that have been spent, and are not yet in any byte.
    pub fn pending_bits(self) -> usize {
        self.range.leading_zeros() as usize
    }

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
fn share_of_no(range: u32, probability_of_no: u8) -> u32 {
    (range >> 8) * u32::from(probability_of_no) + (range & 0xff)
}

/// Bytes on their way to a buffer. Those that do not fit are counted.
pub(crate) struct Sink<'a> {
    pub out: &'a [Cell<u8>],
    pub len: Cell<usize>,
}

impl<'a> Sink<'a> {
    pub fn new(out: &'a mut [u8]) -> Self {
        Self { out: Cell::from_mut(out).as_slice_of_cells(), len: Cell::new(0) }
    }

    #[inline(never)]
    pub fn push(&self, byte: u8) {
        if let Some(slot) = self.out.get(self.len.replace(self.len.get() + 1)) {
            slot.set(byte);
        }
    }

    #[cold]
    #[inline(never)]
    fn widen(&self, interval: Interval) -> Interval {
        let ((settled, interval), at) = (interval.widened(), self.len.get());
        self.len.set(at + 2);
        if let Some([high, low]) = self.out.get(at..at.wrapping_add(2)) {
            high.set((settled >> 8) as u8);
            low.set(settled as u8);
        }
        interval
    }

    /// Ends the code with the fewest bytes that, followed by zeros, fall in the interval.
    pub fn finish(&self, Interval { low, range }: Interval) {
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
#[derive(Clone, Copy)]
pub(crate) struct Writer<'s, 'a> {
    pub interval: Interval,
    pub sink: &'s Sink<'a>,
}

impl Writer<'_, '_> {
    /// The range, once it is wide enough for a question.
    #[inline(always)]
    fn room(&mut self) -> u32 {
        if self.interval.range <= NARROW {
            self.interval = self.sink.widen(self.interval);
        }
        self.interval.range
    }

    /// Keeps `range` of the interval, from `start` on.
    #[inline(always)]
    fn narrow(&mut self, (start, range): (u32, u32)) {
        self.interval = Interval { low: self.interval.low.wrapping_add(start), range };
    }
}

impl Coder for Writer<'_, '_> {
    const DECODES: bool = false;

    #[inline(always)]
    fn bit(&mut self, probability_of_no: &u8, value: bool) -> bool {
        let range = self.room();
        let no = share_of_no(range, *probability_of_no);
        self.narrow(if value { (no, range - no) } else { (0, no) });
        value
    }

    #[inline(always)]
    fn symbol<const N: usize>(&mut self, cumulative: &[u8; N], value: usize) -> usize {
        let (unit, value) = (self.room() >> 8, value.min(N - 2));
        let (start, end) = (u32::from(cumulative[value]), u32::from(cumulative[value + 1]));
        self.narrow((unit * start, unit.wrapping_mul(end.wrapping_sub(start))));
        value
    }

    #[inline(always)]
    fn sign(&mut self, negative: bool) -> bool {
        let half = self.interval.range >> 1;
        self.narrow((if negative { half } else { 0 }, half));
        negative
    }
}

/// Bytes on their way from a buffer, followed by zeros.
pub(crate) struct Source<'a> {
    bytes: Cell<&'a [u8]>,
    /// The last four bytes read.
    code: Cell<u32>,
}

impl<'a> Source<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let source = Self { bytes: Cell::new(bytes), code: Cell::new(0) };
        crate::rolled(0..2).for_each(|_| _ = source.advance());
        source
    }

    /// Shifts two more bytes into the code, and returns it.
    #[inline(always)]
    fn advance(&self) -> u32 {
        let [high, low] = if let Some((&pair, rest)) = self.bytes.get().split_first_chunk() {
            self.bytes.set(rest);
            pair.map(u32::from)
        } else {
            core::hint::cold_path();
            [self.bytes.take().first().map_or(0, |&last| last.into()), 0]
        };
        self.code.update(|code| (code << 8 | high) << 8 | low);
        self.code.get()
    }

    #[cold]
    #[inline(never)]
    fn widen(&self, offset: u32, range: u32) -> (u32, u32) {
        let (_, Interval { low, range }) =
            Interval { low: self.code.get().wrapping_sub(offset), range }.widened();
        (self.advance().wrapping_sub(low), range)
    }
}

/// Reads answers. Any bytes give some answer.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'s, 'a> {
    /// How far the code is above the interval's low end.
    offset: u32,
    range: u32,
    source: &'s Source<'a>,
}

impl<'s, 'a> Reader<'s, 'a> {
    pub fn new(source: &'s Source<'a>) -> Self {
        Self { offset: source.code.get(), range: Interval::WHOLE.range, source }
    }

    /// The range, once it is wide enough for a question.
    #[inline(always)]
    fn room(&mut self) -> u32 {
        if self.range <= NARROW {
            (self.offset, self.range) = self.source.widen(self.offset, self.range);
        }
        self.range
    }

    /// Keeps `range` of the interval, from `start` on.
    #[inline(always)]
    fn narrow(&mut self, (start, range): (u32, u32)) {
        (self.offset, self.range) = (self.offset.wrapping_sub(start), range);
    }
}

impl Coder for Reader<'_, '_> {
    const DECODES: bool = true;

    #[inline(always)]
    fn bit(&mut self, probability_of_no: &u8, _: bool) -> bool {
        let range = self.room();
        let no = share_of_no(range, *probability_of_no);
        let value = self.offset >= no;
        self.narrow(if value { (no, range - no) } else { (0, no) });
        value
    }

    /// A few symbols are tried in turn, since the first are the likeliest. Sixteen are bisected.
    #[inline(always)]
    fn symbol<const N: usize>(&mut self, cumulative: &[u8; N], _: usize) -> usize {
        let unit = self.room() >> 8;
        let start_of = |value: usize| unit * u32::from(cumulative[value]);
        let (mut value, mut start, mut end) = (0, 0, start_of(1));
        if N == 17 {
            for half in [8, 4, 2, 1] {
                value += if self.offset >= start_of(value + half) { half } else { 0 };
            }
            (start, end) = (start_of(value), start_of(value + 1));
        } else {
            while self.offset >= end && value < N - 2 {
                (value, start, end) = (value + 1, end, start_of(value + 2));
            }
        }
        self.narrow((start, end.wrapping_sub(start)));
        value
    }

    #[inline(always)]
    fn sign(&mut self, _: bool) -> bool {
        let half = self.range >> 1;
        let negative = self.offset >= half;
        self.narrow((if negative { half } else { 0 }, half));
        negative
    }
}
