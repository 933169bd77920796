//! The second residual coder, for small hard-edged pictures: tiles of one pixel.
//!
//! A *palette* has up to 15 trained grey levels, and serves a range of qualities. Level 0 is the
//! background. This module reads a palette's tables, and [`row`] codes levels with them.
//!
//! ```text
//! palette  top:u8  stride:u8  length:u16  further:u16  classes:u16  leaves:u16
//!       fewest:u16  most:u16  error:u32
//!       level_of:u8×256  grey_of:u8×16  blank:u8×4×height  further…  classes…  leaves…  map…
//! ```
//!
//! `length` counts the bytes after `error`, and the next three numbers those of their tables.

mod row;
#[cfg(feature = "training")]
mod survey;

use super::entropy::features;
use super::entropy::range::{Interval, Reader, Sink, Source, Writer};
use super::entropy::table::Table;
use crate::codec::Quality;
use crate::{Frame, PixelFormat, rolled};
#[cfg(feature = "training")]
pub use {row::Answer, survey::survey};

/// A byte of the map, times this, is a leaf's offset.
pub const LEAF_UNIT: usize = 8;
/// The bytes that a model has from a palette's first leaf on. They run on into whatever follows the
/// leaves, so that any byte of the map is a safe index.
pub const LEAF_REACH: usize = 255 * LEAF_UNIT + size_of::<Leaf>();

/// Whether row `y` counts towards a picture's error. One in four is enough to know a stranger.
pub const fn is_checked(y: usize) -> bool {
    y % 4 == 1
}

/// Whether a payload, of a quality that has a palette, was coded with that and not as tiles. Its
/// first bit says so.
pub(super) fn is_chosen(table: &Table, payload: &[u8]) -> bool {
    features::predicted(&mut Reader::new(&Source::new(payload)), table, false)
}

/// What comes before a palette's tables.
type Head = [u8; 18];
/// A chance for each kind of gap.
type PerGap = [u8; 4];
/// Where each level's share of 256 starts.
type Leaf = [u8; 16];

/// The levels and probabilities for a range of qualities.
#[derive(Clone, Copy)]
pub(crate) struct Palette<'a> {
    head: &'a Head,
    level_of: &'a [u8; 256],
    grey_of: &'a [u8; 16],
    /// For each row, the chance that a gap has no mark.
    blank: &'a [PerGap],
    /// For each distance, the chance that a gap's mark is no further.
    further: &'a [PerGap],
    /// What each cell adds to the map's column as WW and as W, and to its row as N and as NE.
    classes: &'a [[u8; 4]; 256],
    leaves: &'a [u8; LEAF_REACH],
    map: &'a [u8],
}

/// The `u16`s of a head.
#[inline(always)]
fn numbers(head: &Head) -> [usize; 6] {
    core::array::from_fn(|at| u16::from_le_bytes([head[2 * at + 2], head[2 * at + 3]]).into())
}

impl<'a> Palette<'a> {
    /// The first palette whose `top` is at least `quality`.
    #[inline(never)]
    pub fn find(mut palettes: &'a [u8], height: usize, quality: Quality) -> Option<Self> {
        let (head, rest) = loop {
            let (head @ [top, ..], rest): (&Head, _) = palettes.split_first_chunk()?;
            if quality.get() <= *top {
                break (head, rest);
            }
            let [length, ..] = numbers(head);
            palettes = rest.get(length..)?;
        };
        let [_, further_bytes, class_bytes, leaf_bytes, ..] = numbers(head);
        let (level_of, rest) = rest.split_first_chunk()?;
        let (grey_of, rest) = rest.split_first_chunk()?;
        let (blank, rest) = rest.split_at_checked(height * size_of::<PerGap>())?;
        let (further, classes) = rest.split_at_checked(further_bytes)?;
        let leaves = classes.get(class_bytes..)?;
        Some(Self {
            head,
            level_of,
            grey_of,
            blank: blank.as_chunks().0,
            further: further.as_chunks().0,
            classes: classes.as_chunks().0.first_chunk()?,
            leaves: leaves.first_chunk()?,
            map: leaves.get(leaf_bytes..)?,
        })
    }

    /// The scratch that a picture of this width takes: a row, its cells, and one that stays zero.
    /// It is cleared in whole words.
    pub const fn work_bytes(width: usize) -> usize {
        (2 * width + 1).next_multiple_of(4)
    }

    /// Whether a picture that took these bytes, with this error, is like the training images.
    fn is_usual(&self, bytes: usize, error: u32) -> bool {
        let ([.., fewest, most], [.., a, b, c, d]) = (numbers(self.head), *self.head);
        (fewest..=most).contains(&bytes) && error <= u32::from_le_bytes([a, b, c, d])
    }

    /// Writes a frame's payload, all but the end of the range code. A frame that is unlike the
    /// training images is better coded as tiles: then nothing is written. `work` starts at zero.
    #[inline(never)]
    pub fn encode(
        &self,
        table: &Table,
        frame: &Frame<'_>,
        work: &mut [u8],
        sink: &Sink<'_>,
    ) -> Option<Interval> {
        let (start, writer) = (sink.len.get(), &mut Writer { interval: Interval::WHOLE, sink });
        features::predicted(writer, table, true);
        let (row, cells) = work.split_at_mut_checked(frame.width()).unwrap_or_default();
        let (mut hull, mut error) = (0..0, 0u32);
        for (y, blank) in self.blank.iter().enumerate() {
            let samples = if frame.format() == PixelFormat::Grey {
                frame.row(y)
            } else {
                frame.read_grey(0, y, row);
                &*row
            };
            if is_checked(y) {
                error = error.saturating_add(self.error(samples));
            }
            hull = self.code_row(writer, blank, cells, hull, samples, &mut []);
        }
        if self.is_usual(sink.len.get() - start, error) {
            return Some(writer.interval);
        }
        sink.len.set(start);
        None
    }

    /// Gives `put` each row of a picture, with its number. It returns false at once if the payload
    /// holds tiles instead. `work` starts at zero.
    #[inline(never)]
    pub fn decode(
        &self,
        table: &Table,
        payload: &[u8],
        width: usize,
        work: &mut [u8],
        mut put: impl FnMut(&[u8], usize),
    ) -> bool {
        let source = Source::new(payload);
        let reader = &mut Reader::new(&source);
        if !features::predicted(reader, table, false) {
            return false;
        }
        let (row, cells) = work.split_at_mut_checked(width).unwrap_or_default();
        rolled(&mut *row).for_each(|grey| *grey = self.grey(0));
        let mut hull = 0..0;
        for (y, blank) in self.blank.iter().enumerate() {
            hull = self.code_row(reader, blank, cells, hull, &[], row);
            put(row, y);
        }
        true
    }

    #[inline(always)]
    fn level(&self, grey: u8) -> usize {
        self.level_of[usize::from(grey)].into()
    }

    #[inline(always)]
    fn grey(&self, level: usize) -> u8 {
        self.grey_of[level % 16]
    }

    /// The leaf at this place in the map. Only a damaged model has none.
    #[inline(always)]
    fn leaf(&self, column: usize, row: usize) -> Option<&'a Leaf> {
        let [_, stride, ..] = *self.head;
        let offset = *self.map.get(column + usize::from(stride) * row)?;
        self.leaves[LEAF_UNIT * usize::from(offset)..].first_chunk()
    }

    /// The squared error of a row once it is coded.
    #[inline(never)]
    fn error(&self, row: &[u8]) -> u32 {
        let error = |grey: u8| i32::from(grey) - i32::from(self.grey(self.level(grey)));
        row.iter().map(|&grey| error(grey).pow(2) as u32).sum()
    }
}
