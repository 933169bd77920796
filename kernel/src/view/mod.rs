//! What a model sees of its sensor's frames: some regions, at some scale, in some range.
//!
//! ```text
//! frame ──range, scale──▶ picture ──regions──▶ coded picture
//! ```
//!
//! The codec sees only the *coded picture*, into which the regions' tiles are packed. Neither that
//! nor the picture is ever held in memory: the encoder fetches each tile from the frame, and the
//! decoder puts each in its place in the picture. Firmware passes whole frames, and needs nothing
//! from this module unless it wants to know what a model's view is.
//!
//! ```text
//! view   width:u16  height:u16  scale:u8  samples:u8  decimals:u8  low:16  high:16  block…
//! block  column:u16  row:u16  columns:u16  rows:u16  coded_column:u16  coded_row:u16
//! ```

mod range;
mod read;
mod write;

pub use range::Range;
#[doc(hidden)]
pub use read::TileBuffer;

use crate::Size;
use crate::codec::TILE;

/// The largest [`View::scale`].
pub const MAX_SCALE: u8 = 4;
/// The most blocks of a view, which bounds the search for a tile's.
#[doc(hidden)]
pub const MAX_BLOCKS: usize = 1024;

/// What a model sees of its sensor's frames, read in place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct View<'a> {
    frame: Size,
    scale: u8,
    range: Option<Range>,
    /// There are none if the whole picture is coded as it is.
    blocks: &'a [[u8; Block::BYTES]],
}

/// A rectangle of the picture's tiles, and the place of its first in the coded picture.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Block {
    pub column: usize,
    pub row: usize,
    pub columns: usize,
    pub rows: usize,
    pub coded_column: usize,
    pub coded_row: usize,
}

impl Block {
    const BYTES: usize = 12;

    const fn parse(bytes: &[u8; Self::BYTES]) -> Self {
        const fn word(bytes: &[u8; Block::BYTES], index: usize) -> usize {
            u16::from_le_bytes([bytes[2 * index], bytes[2 * index + 1]]) as usize
        }
        Self {
            column: word(bytes, 0),
            row: word(bytes, 1),
            columns: word(bytes, 2),
            rows: word(bytes, 3),
            coded_column: word(bytes, 4),
            coded_row: word(bytes, 5),
        }
    }

    /// Whether the block reaches this many tiles right of and below its first. Offsets that have
    /// wrapped below zero are too large.
    const fn spans(self, right: usize, down: usize) -> bool {
        right < self.columns && down < self.rows
    }
}

impl<'a> View<'a> {
    /// Checks a model's view against the size that the model codes.
    #[doc(hidden)]
    pub const fn parse(bytes: &'a [u8], coded: Size) -> Option<Self> {
        let Some((&[w0, w1, h0, h1, scale, samples, decimals, l0, l1, m0, m1], blocks)) =
            bytes.split_first_chunk()
        else {
            return None;
        };
        let (width, height) = (u16::from_le_bytes([w0, w1]), u16::from_le_bytes([h0, h1]));
        let (low, high) = (u16::from_le_bytes([l0, l1]), u16::from_le_bytes([m0, m1]));
        let range = match (samples, decimals) {
            (1, 0) => Range::counts(low, high),
            (2, _) => Range::signed(low.cast_signed(), high.cast_signed(), decimals),
            _ => None,
        };
        let (Ok(frame), 1..=MAX_SCALE, (blocks, [])) =
            (Size::new(width as usize, height as usize, coded.colour), scale, blocks.as_chunks())
        else {
            return None;
        };
        let view = Self { frame, scale, range, blocks };
        let picture = view.picture_size();
        let mut sound = range.is_some() == (samples != 0)
            && coded.pixels() > 0
            && blocks.len() <= MAX_BLOCKS
            && (!blocks.is_empty()
                || (picture.width == coded.width && picture.height == coded.height));
        let mut rest = blocks;
        while let [block, others @ ..] = rest {
            let Block { column, row, columns, rows, coded_column, coded_row } = Block::parse(block);
            sound &= columns > 0
                && rows > 0
                && column + columns <= picture.columns()
                && row + rows <= picture.rows()
                && (coded_column + columns) * TILE <= coded.width as usize
                && (coded_row + rows) * TILE <= coded.height as usize;
            rest = others;
        }
        if sound { Some(view) } else { None }
    }

    /// The size of the sensor's frames. `colour` says whether the model keeps their colour.
    pub const fn frame_size(&self) -> Size {
        self.frame
    }

    /// The size of a decoded picture: the frame's, divided by the scale and rounded down.
    pub const fn picture_size(&self) -> Size {
        let (width, height) = (self.frame.width as usize, self.frame.height as usize);
        Size { width: self.shrink(width) as u16, height: self.shrink(height) as u16, ..self.frame }
    }

    /// A pixel of the picture is the mean of this many by this many of the frame's.
    pub const fn scale(&self) -> u8 {
        self.scale
    }

    /// What the levels stand for, if the sensor's samples are deep.
    pub const fn range(&self) -> Option<Range> {
        self.range
    }

    /// Whether this pixel of the picture is in a region. One that is not decodes as blank.
    pub fn shows(&self, x: usize, y: usize) -> bool {
        let holds = |block: Block| {
            block.spans((x / TILE).wrapping_sub(block.column), (y / TILE).wrapping_sub(block.row))
        };
        self.blocks.is_empty() || self.blocks().any(holds)
    }

    /// The regions, as rectangles that do not overlap. There are none if all the picture is coded.
    fn blocks(&self) -> impl Iterator<Item = Block> + use<'a> {
        self.blocks.iter().map(Block::parse)
    }

    /// Whether only some regions of the picture are coded.
    pub const fn has_regions(&self) -> bool {
        !self.blocks.is_empty()
    }

    /// The column and row in the picture of a coded tile. A spare one, which only fills up the coded
    /// picture, has none.
    #[doc(hidden)]
    #[inline(never)]
    pub fn locate(&self, column: usize, row: usize) -> Option<(usize, usize)> {
        if self.blocks.is_empty() {
            return Some((column, row));
        }
        self.blocks().find_map(|block| {
            let right = column.wrapping_sub(block.coded_column);
            let down = row.wrapping_sub(block.coded_row);
            block.spans(right, down).then(|| (block.column + right, block.row + down))
        })
    }

    /// Whether each coded row of tiles comes from one row of the picture, and they come in order.
    pub(crate) fn keeps_rows(&self) -> bool {
        self.blocks().zip(self.blocks().skip(1)).all(|(a, b)| {
            let is_beside = (a.row, a.rows, a.coded_row) == (b.row, b.rows, b.coded_row);
            is_beside || b.row >= a.row + a.rows && b.coded_row == a.coded_row + a.rows
        })
    }

    /// Whether any tile of this row of the picture is coded.
    pub(crate) fn codes_row(&self, row: usize) -> bool {
        let holds = |block: Block| block.spans(0, row.wrapping_sub(block.row));
        row < self.picture_size().rows() && (self.blocks.is_empty() || self.blocks().any(holds))
    }

    /// A side of the frame, in the picture's pixels. Constant divisors cannot panic.
    const fn shrink(&self, side: usize) -> usize {
        match self.scale {
            2 => side / 2,
            3 => side / 3,
            4 => side / 4,
            _ => side,
        }
    }
}
