//! The second residual coder, for small hard-edged pictures: tiles of one pixel.
//!
//! A *rung* has up to 16 trained grey levels, and serves a range of qualities. Each pixel's level
//! is sent with probabilities that depend on eight pixels before it:
//!
//! ```text
//!        5  3
//!     6  4  2  0         Pixels 1, 4, 2 and 6, each times its `stride`, choose a root. From there,
//!  7  1  ·               questions about any of the eight lead to a leaf.
//! ```
//!
//! ```text
//! rung  top:u8  levels:u8  stride:u8×3  roots:u16  nodes:u16  leaves:u16
//!       fewest:u16  most:u16  error:u32  background:u8
//!       level_of:u8×256  grey_of:u8×16  root:u16…  node…  blank:u8×height  leaf…
//! node  shift:u8  bound:u8  low:u16  high:u16
//! leaf  pivot:u8  chance:u8×(levels − 1)
//! ```
//!
//! A link under the number of nodes is a node. Any other, less [`LEAF`], is a leaf's offset.
//! `leaves` counts their bytes, and 16 more of padding.

use core::cell::Cell;

use super::Coder;
use super::range::{Reader, Writer};
use crate::codec::Quality;
use crate::codec::decode::Piece;
use crate::stream::Size;
use crate::{Frame, PixelFormat};

/// What is added to a leaf's offset to make a link.
pub const LEAF: u16 = 0x4000;
/// The most questions on the way to a leaf.
pub const MAX_DEPTH: usize = 12;

/// Whether row `y` counts towards a picture's error. One in four is enough to know a stranger.
pub const fn is_checked(y: usize) -> bool {
    y % 4 == 1
}

/// A pivot, and the chance of being under each level from 1 up. The rest belongs to other leaves.
type Leaf = [u8; 16];

/// The levels and probabilities for a range of qualities.
#[derive(Clone, Copy)]
pub(crate) struct Rung<'a> {
    /// The bytes, and the squared error of the checked rows, of pictures like its training images.
    usual_bytes: (u16, u16),
    usual_error: u32,
    level_of: &'a [u8; 256],
    grey_of: &'a [u8; 16],
    top_level: usize,
    /// The chance of level 0 in an empty window.
    background: &'a u8,
    strides: [u8; 3],
    roots: &'a [[u8; 2]],
    nodes: &'a [[[u8; 2]; 3]],
    blank: &'a [u8],
    leaves: &'a [u8],
}

impl<'a> Rung<'a> {
    /// The first rung whose `top` is at least `quality`.
    #[inline(never)]
    pub fn find(mut rungs: &'a [u8], height: usize, quality: Quality) -> Option<Self> {
        loop {
            let (head, rest) = rungs.split_first_chunk::<20>()?;
            let number = |at: usize| u16::from_le_bytes([head[at], head[at + 1]]);
            let (level_of, rest) = rest.split_first_chunk()?;
            let (grey_of, rest) = rest.split_first_chunk()?;
            let (roots, rest) = rest.split_at_checked(2 * usize::from(number(5)))?;
            let (nodes, rest) = rest.split_at_checked(6 * usize::from(number(7)))?;
            let (blank, rest) = rest.split_at_checked(height)?;
            let (leaves, rest) = rest.split_at_checked(number(9).into())?;
            if quality.get() <= head[0] {
                return Some(Self {
                    usual_bytes: (number(11), number(13)),
                    usual_error: u32::from(number(15)) | u32::from(number(17)) << 16,
                    level_of,
                    grey_of,
                    top_level: usize::from(head[1].wrapping_sub(1) % 16),
                    background: &head[19],
                    strides: [head[2], head[3], head[4]],
                    roots: roots.as_chunks().0,
                    nodes: nodes.as_chunks().0.as_chunks().0,
                    blank,
                    leaves,
                });
            }
            rungs = rest;
        }
    }

    /// The scratch that a picture of this width takes.
    pub const fn work_bytes(width: usize) -> usize {
        2 * width + 2
    }

    /// Whether a picture that took these bytes, with this error, is like the training images.
    pub fn is_usual(&self, bytes: usize, error: u32) -> bool {
        let (fewest, most) = self.usual_bytes;
        (fewest.into()..=most.into()).contains(&bytes) && error <= self.usual_error
    }

    /// Writes a frame, and returns the squared error of the checked rows.
    #[inline(never)]
    pub fn write(&self, writer: &mut Writer<'_, '_>, frame: &Frame<'_>, work: &mut [u8]) -> u32 {
        let ((row, above), mut error) =
            (work.split_at_mut_checked(frame.width()).unwrap_or_default(), 0u32);
        for y in 0..frame.height() {
            let samples = if frame.format() == PixelFormat::Grey {
                frame.row(y)
            } else {
                frame.read_grey(0, y, row);
                &*row
            };
            if is_checked(y) {
                error = error.saturating_add(self.error(samples));
            }
            self.code_row(writer, y, above, samples, &mut []);
        }
        error
    }

    /// Reads a picture, and gives its rows to `put`.
    #[inline(never)]
    pub fn read(
        &self,
        reader: &mut Reader<'_, '_>,
        size: Size,
        work: &mut [u8],
        put: &mut dyn FnMut(Piece<'_>),
    ) {
        let (row, above) = work.split_at_mut_checked(size.width.into()).unwrap_or_default();
        for y in 0..size.height.into() {
            self.code_row(reader, y, above, &[], row);
            put(Piece::Row(row, y));
        }
    }

    /// The squared error of a row once it is coded.
    fn error(&self, row: &[u8]) -> u32 {
        let coded = |grey: u8| self.grey_of[usize::from(self.level_of[usize::from(grey)] % 16)];
        row.iter().map(|&grey| (i32::from(grey) - i32::from(coded(grey))).pow(2) as u32).sum()
    }

    /// The leaf for these neighbours, which are packed four bits each.
    #[inline(always)]
    fn leaf(&self, window: u32) -> &'a Leaf {
        let pixel = |number: u32| (window >> (4 * number) & 15) as usize;
        let [a, b, c] = self.strides.map(usize::from);
        let root = self.roots.get(pixel(1) + a * pixel(4) + b * pixel(2) + c * pixel(6));
        let (mut link, mut depth) = (root.map_or(LEAF, |&root| u16::from_le_bytes(root)), 0);
        while let Some([question, low, high]) = self.nodes.get(usize::from(link))
            && depth < MAX_DEPTH
        {
            let is_high = window.rotate_right(question[0].into()) & 15 > u32::from(question[1]);
            (link, depth) = (u16::from_le_bytes(*if is_high { high } else { low }), depth + 1);
        }
        let leaf = self.leaves.get(usize::from(link).wrapping_sub(LEAF.into())..);
        leaf.and_then(<[u8]>::first_chunk).unwrap_or(&[1; _])
    }

    /// Codes row `y`, from an encoder's grey `samples` or to a decoder's `out`. The other is empty.
    ///
    /// `above` is two longer than the row, and starts at zero. Each byte holds a column's last level
    /// in its low half, and the one before that in its high half.
    #[inline(never)]
    fn code_row<C: Coder>(
        &self,
        coder: &mut C,
        y: usize,
        above: &mut [u8],
        samples: &[u8],
        out: &mut [u8],
    ) {
        let blank =
            !C::DECODES && samples.iter().all(|&grey| self.level_of[usize::from(grey)] == 0);
        if C::DECODES {
            out.fill(self.grey_of[0]);
        }
        if coder.bit(self.blank.get(y).unwrap_or(&128), blank) {
            return above.fill(0);
        }
        let [first, second, ..] = *above else { return };
        // Four columns of `above`, and the last two levels of this row.
        let (mut columns, mut left) = (u32::from(first) << 8 | u32::from(second), 0u8);
        for (x, cells) in Cell::from_mut(above).as_slice_of_cells().windows(3).enumerate() {
            columns = columns << 8 | u32::from(cells[2].get());
            let (window, grey) = (columns & 0x0fff_ff0f, samples.get(x).filter(|_| !C::DECODES));
            let wanted = grey.map_or(0, |&grey| usize::from(self.level_of[usize::from(grey)]));
            // Most pixels are background among background, which takes one decision and no more.
            let level = if window | u32::from(left) == 0 && !coder.bit(self.background, wanted != 0)
            {
                0
            } else {
                let window = window | u32::from(left & 15) << 4 | u32::from(left >> 4) << 28;
                let level = self.code_level(coder, window, wanted);
                if C::DECODES
                    && let Some(grey) = out.get_mut(x)
                {
                    *grey = self.grey_of[level % 16];
                }
                level as u8
            };
            left = left << 4 | level;
            cells[0].set((columns >> 12) as u8 & 0xf0 | level);
        }
    }

    /// Is the level at least the pivot? Then, moving away from the pivot, is it further still?
    /// In an empty window it is known not to be zero, and the pivot is 1.
    #[inline(always)]
    fn code_level(&self, coder: &mut impl Coder, window: u32, wanted: usize) -> usize {
        let leaf = self.leaf(window);
        let mut level = if window == 0 { 1 } else { usize::from(leaf[0] % 16) };
        if window == 0 || coder.bit(&leaf[level], wanted >= level) {
            while level < self.top_level && coder.bit(&leaf[(level + 1) % 16], wanted > level) {
                level += 1;
            }
            return level;
        }
        while level > 1 && !coder.bit(&leaf[level - 1], wanted >= level - 1) {
            level -= 1;
        }
        level.saturating_sub(1)
    }
}
