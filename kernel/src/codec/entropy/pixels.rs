//! The second residual coder, for small hard-edged pictures: tiles of one pixel.
//!
//! A *rung* has up to 16 trained grey levels, and serves a range of qualities. Each pixel's level
//! is sent with probabilities that depend on eight pixels before it:
//!
//! ```text
//!        7  6
//!     5  4  3  2         Pixels 0 and 4 choose a tree, whose questions about any of the eight
//!  1  0  ·               lead to a leaf.
//! ```
//!
//! ```text
//! rung  top:u8  levels:u8  nodes:u16  leaves:u16  fewest:u16  most:u16  error:u32
//!       level_of:u8×256  grey_of:u8×16  root:u16×levels²  node…  blank:u8×height  leaf…
//! node  pixel:4 bits  bound:4 bits  low:u16  high:u16
//! leaf  pivot:u8  chance:u8×(levels − 1)
//! ```
//!
//! A link with its top bit set is a leaf's number, and any other a node's.

use super::Coder;
use crate::codec::Quality;

/// The most questions on the way to a leaf.
pub const MAX_DEPTH: usize = 12;
/// The bit that marks a link to a leaf.
pub const LEAF: u16 = 0x8000;

/// The levels and probabilities for a range of qualities.
#[derive(Clone, Copy)]
pub(crate) struct Rung<'a> {
    /// The bytes and the squared error of pictures like those that it was trained on.
    pub usual_bytes: (u16, u16),
    pub usual_error: u32,
    pub level_of: &'a [u8; 256],
    pub grey_of: &'a [u8; 16],
    levels: usize,
    roots: &'a [[u8; 2]],
    nodes: &'a [[u8; 5]],
    blank: &'a [u8],
    leaves: &'a [u8],
}

impl<'a> Rung<'a> {
    /// The first rung whose `top` is at least `quality`.
    pub fn find(mut rungs: &'a [u8], height: usize, quality: Quality) -> Option<Self> {
        loop {
            let (head, rest) = rungs.split_first_chunk::<14>()?;
            let number = |at: usize| u16::from_le_bytes([head[at], head[at + 1]]);
            let levels = usize::from(head[1]).clamp(2, 16);
            let (level_of, rest) = rest.split_first_chunk()?;
            let (grey_of, rest) = rest.split_first_chunk()?;
            let (roots, rest) = rest.split_at_checked(2 * levels * levels)?;
            let (nodes, rest) = rest.split_at_checked(5 * usize::from(number(2)))?;
            let (blank, rest) = rest.split_at_checked(height)?;
            let (leaves, rest) = rest.split_at_checked(levels * usize::from(number(4)))?;
            if quality.get() <= head[0] {
                return Some(Self {
                    usual_bytes: (number(6), number(8)),
                    usual_error: u32::from(number(10)) | u32::from(number(12)) << 16,
                    level_of,
                    grey_of,
                    levels,
                    roots: roots.as_chunks().0,
                    nodes: nodes.as_chunks().0,
                    blank,
                    leaves,
                });
            }
            rungs = rest;
        }
    }

    /// The leaf for these neighbours, which are packed four bits each.
    #[inline(always)]
    fn leaf(&self, window: u32) -> &'a [u8] {
        let pixel = |number: u8| window >> (4 * (number % 8)) & 15;
        let root = pixel(0) as usize * self.levels + pixel(4) as usize;
        let mut link = self.roots.get(root).map_or(LEAF, |&root| u16::from_le_bytes(root));
        for _ in 0..MAX_DEPTH {
            let Some(&[question, a, b, c, d]) = self.nodes.get(usize::from(link)) else { break };
            let high = pixel(question >> 4) > u32::from(question & 15);
            link = u16::from_le_bytes(if high { [c, d] } else { [a, b] });
        }
        let start = usize::from(link & !LEAF) * self.levels;
        self.leaves.get(start..start + self.levels).unwrap_or_default()
    }

    /// Codes row `y` of `levels`. `above` is two longer than the row, and starts at zero: each byte
    /// holds a level of the last row, and in its high half the level above and left of that.
    pub fn code_row<C: Coder>(&self, coder: &mut C, y: usize, above: &mut [u8], levels: &mut [u8]) {
        let Some(above) = above.get_mut(..levels.len() + 2) else { return };
        let blank = !C::DECODES && levels.iter().all(|&level| level == 0);
        if coder.bit(self.blank.get(y).unwrap_or(&128), blank) {
            levels.fill(0);
            above.fill(0);
            return;
        }
        let slide = |window: u32, next: u8| {
            (window << 4) & 0xf0ff_f0f0 | u32::from(next & 15) << 8 | u32::from(next >> 4) << 24
        };
        let background = self.leaf(0);
        let mut window = above.iter().take(2).fold(0, |window, &next| slide(window, next));
        let mut last = 0;
        for (x, level) in levels.iter_mut().enumerate() {
            let Some([here, _, ahead]) = above.get_mut(x..).and_then(|rest| rest.first_chunk_mut())
            else {
                return;
            };
            window = slide(window, *ahead) | u32::from(last);
            let leaf = if window == 0 { background } else { self.leaf(window) };
            last = code_level(coder, leaf, *level);
            (*level, *here) = (last, last | (window >> 16) as u8 & 0xf0);
        }
    }
}

/// Is the level at least the pivot? Then, moving away from the pivot, is it further still?
#[inline(always)]
fn code_level(coder: &mut impl Coder, leaf: &[u8], wanted: u8) -> u8 {
    let Some(&pivot) = leaf.first() else { return 0 };
    let mut at_least = |level: u8| match leaf.get(usize::from(level)) {
        Some(chance) => coder.bit(chance, wanted >= level),
        None => false,
    };
    let mut level = pivot.clamp(1, 15);
    if at_least(level) {
        while at_least(level + 1) {
            level += 1;
        }
    } else {
        level -= 1;
        while level > 0 && !at_least(level) {
            level -= 1;
        }
    }
    level
}
