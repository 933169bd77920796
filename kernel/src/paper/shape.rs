//! The shapes of t-scalar, and which of their slices are distinct.
//!
//! A t-scalar's FFT is separable, so a slice is a pair of *bins*: one of the transform down the
//! neighbourhood and one of the transform across it. For a square, the bins are the frequencies.
//! A nested shape has a frequency for each level, but offsets add, so the order of those
//! frequencies makes no difference, and a bin stands for all their orders.
//!
//! Either way, bin `b` of `n` is the conjugate of bin `n − b`. Pixels are real, so half the
//! slices are conjugates of the others, and a spectrum takes `n²` real numbers.

use core::fmt;
use core::str::FromStr;

/// The frequencies of each bin of a shape nested two deep, and three deep.
const NESTED_2: [[u8; 2]; 6] = [[0, 0], [0, 1], [1, 1], [1, 2], [2, 2], [0, 2]];
#[rustfmt::skip]
const NESTED_3: [[u8; 3]; 10] = [
    [0, 0, 0], [0, 0, 1], [0, 1, 1], [1, 1, 1], [1, 1, 2],
    [0, 1, 2], [1, 2, 2], [2, 2, 2], [0, 2, 2], [0, 0, 2],
];
const SQUARE: [[u8; 1]; 9] = [[0], [1], [2], [3], [4], [5], [6], [7], [8]];

/// The shape of a t-scalar: a square of 1×1 to 9×9, or 3×3 nested two or three deep.
///
/// ```
/// use tpca::paper::Shape;
///
/// let shape: Shape = "3x3x3x3".parse()?;
/// assert_eq!((shape.entries(), shape.slices().count(), shape.spectrum_len()), (81, 20, 36));
/// # Ok::<(), tpca::paper::UnknownShape>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Shape {
    side: u8,
    depth: u8,
}

/// One distinct slice, and its place in a spectrum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Slice {
    /// Its bin down, and its bin across. See [`Shape::frequencies`].
    pub bins: [usize; 2],
    /// Where it begins in a spectrum.
    pub offset: usize,
    /// The numbers it takes there: 1 if it is real, or 2, the real part first.
    pub parts: usize,
    /// How many of the t-scalar's slices are this one or its conjugate.
    pub count: usize,
}

impl Shape {
    /// The shape whose `depth` levels are each `side` × `side`, if there is one.
    pub const fn new(side: u8, depth: u8) -> Option<Self> {
        match (side, depth) {
            (1..=9, 1) | (3, 2..=3) => Some(Self { side, depth }),
            _ => None,
        }
    }

    /// The length of each axis.
    pub const fn side(self) -> usize {
        self.side as usize
    }

    /// The number of levels. Each has an axis down and an axis across.
    pub const fn depth(self) -> usize {
        self.depth as usize
    }

    /// The centre's index on each axis. An even side has two middle entries, and this is the
    /// first: a 2×2 t-scalar holds a pixel and its neighbours to the right and below.
    pub const fn centre(self) -> usize {
        (self.side() - 1) / 2
    }

    /// The number of entries in a t-scalar.
    pub const fn entries(self) -> usize {
        self.side().pow(2 * self.depth as u32)
    }

    /// The real numbers that the distinct slices of one t-scalar take.
    pub const fn spectrum_len(self) -> usize {
        self.bins() * self.bins()
    }

    /// The frequency that `bin` has at each level, in rising order. Empty if there is no such bin.
    pub fn frequencies(self, bin: usize) -> &'static [u8] {
        let frequencies = match self.depth {
            _ if bin >= self.bins() => None,
            1 => SQUARE.get(bin).map(|levels| &levels[..]),
            2 => NESTED_2.get(bin).map(|levels| &levels[..]),
            _ => NESTED_3.get(bin).map(|levels| &levels[..]),
        };
        frequencies.unwrap_or_default()
    }

    /// The distinct slices, in the order of a spectrum.
    pub fn slices(self) -> impl Iterator<Item = Slice> + Clone {
        let bins = self.bins();
        core::iter::successors(Some(self.slice(0, 0, 0)), move |last| {
            let [down, across] = last.bins;
            let (down, across) =
                if across + 1 < row_len(bins, down) { (down, across + 1) } else { (down + 1, 0) };
            (down <= bins / 2).then(|| self.slice(down, across, last.offset + last.parts))
        })
    }

    fn slice(self, down: usize, across: usize, offset: usize) -> Slice {
        let parts = if is_real(self.bins(), down) && is_real(self.bins(), across) { 1 } else { 2 };
        let count = parts * self.orders(down) * self.orders(across);
        Slice { bins: [down, across], offset, parts, count }
    }

    /// The number of orders that the frequencies of `bin` can be put in.
    fn orders(self, bin: usize) -> usize {
        match *self.frequencies(bin) {
            [a, b] if a != b => 2,
            [a, b, c] if a != b && b != c => 6,
            [a, _, c] if a != c => 3,
            _ => 1,
        }
    }

    /// The index of `entry` down and across at each level, innermost first. Absent levels are 0.
    pub(super) fn indices(self, mut entry: usize) -> [[u8; 3]; 2] {
        let side = self.side().max(1);
        let [mut down, mut across] = [[0; 3]; 2];
        for index in across.iter_mut().zip(&mut down).flat_map(<[_; 2]>::from) {
            (entry, *index) = (entry / side, (entry % side) as u8);
        }
        [down, across]
    }

    /// The number of distinct slices: the real ones, and half of the rest.
    pub(super) const fn slice_count(self) -> usize {
        self.spectrum_len() / 2 + if self.bins().is_multiple_of(2) { 2 } else { 1 }
    }

    pub(super) const fn bins(self) -> usize {
        match self.depth {
            1 => self.side(),
            2 => NESTED_2.len(),
            _ => NESTED_3.len(),
        }
    }
}

/// Whether `bin` of `bins` is its own conjugate.
pub(super) const fn is_real(bins: usize, bin: usize) -> bool {
    bin == 0 || 2 * bin == bins
}

/// The number of distinct slices whose bin down is `down`.
pub(super) const fn row_len(bins: usize, down: usize) -> usize {
    if is_real(bins, down) { bins / 2 + 1 } else { bins }
}

impl Default for Shape {
    /// 3×3.
    fn default() -> Self {
        Self { side: 3, depth: 1 }
    }
}

/// Writes `3x3`, `3x3x3x3` and so on.
impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.side)?;
        (1..2 * self.depth).try_for_each(|_| write!(f, "x{}", self.side))
    }
}

impl FromStr for Shape {
    type Err = UnknownShape;

    fn from_str(name: &str) -> Result<Self, UnknownShape> {
        let mut sides = name.split(['x', 'X', '×']);
        let side = sides.next().unwrap_or_default();
        let depth = match sides.try_fold(1_usize, |axes, other| (other == side).then_some(axes + 1))
        {
            Some(axes @ (2 | 4 | 6)) => axes as u8 / 2,
            _ => return Err(UnknownShape),
        };
        side.parse().ok().and_then(|side| Self::new(side, depth)).ok_or(UnknownShape)
    }
}

/// The text does not name a [`Shape`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnknownShape;

impl fmt::Display for UnknownShape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a t-scalar is a square from 1x1 to 9x9, or 3x3x3x3, or 3x3x3x3x3x3")
    }
}

impl core::error::Error for UnknownShape {}
