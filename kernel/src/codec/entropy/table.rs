//! The trained probabilities for features and tiles.
//!
//! A yes-or-no question has one byte: the probability of "no", in 256ths. A choice among N − 1 symbols
//! has a *cumulative table* of N bytes that rise from 0, in which each symbol has the 256ths from its
//! entry to the next.

use core::mem::offset_of;

/// Two cumulative tables. The first is for 0, 1, 2 and "more". The second is for the place of a larger
/// number's top bit: 0, 1, 2 or higher.
pub(super) type Number = [[u8; 5]; 2];

/// Every question that the tile coder asks, in every context. The fields are in order of width.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Table {
    /// Whether a band is predicted.
    pub(super) predicted: u8,
    /// Whether a plane is coded: by luma or chroma, its class, and what was coded around it.
    pub(super) coded: [[[u8; 8]; 16]; 2],
    /// A feature's size, by its class.
    pub(super) features: [Number; 14],
    /// A level's size: by what surrounds its quad, and its place there.
    pub(super) sizes: [[Number; 4]; 16],
    /// The DC level: by luma or chroma, the extent, and how far the neighbours disagree.
    pub(super) dc: [[[Number; 4]; 5]; 2],
    /// The rows of quads: by luma or chroma and the columns, and the neighbours' rows.
    pub(super) rows: [[[u8; 5]; 9]; 8],
    /// The columns of quads: by the kind of plane, and the neighbours' columns.
    pub(super) columns: [[[u8; 6]; 9]; 8],
    /// Which slices of a quad have a level: by where it is, and what surrounds it.
    pub(super) patterns: [[u8; 17]; 64],
}

/// The size of a table.
pub const TABLE_BYTES: usize = size_of::<Table>();

/// The width of a table's entries, and where those of that width end. A probability has a width of 1.
pub const TABLE_SHAPE: [(usize, usize); 4] = [
    (1, offset_of!(Table, features)),
    (5, offset_of!(Table, columns)),
    (6, offset_of!(Table, patterns)),
    (17, TABLE_BYTES),
];

/// The bytes of a table in which every answer has a share.
#[derive(Clone, Copy)]
pub(crate) struct CheckedTable<'a>(&'a [u8; TABLE_BYTES]);

impl<'a> CheckedTable<'a> {
    pub const fn new(bytes: &'a [u8]) -> Option<Self> {
        match bytes.as_array() {
            Some(table) if is_sound(bytes, &TABLE_SHAPE) => Some(Self(table)),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn get(self) -> &'a Table {
        bytemuck::from_bytes(self.0)
    }
}

/// Whether every answer has a share, in a table of this `shape`.
pub(super) const fn is_sound(table: &[u8], shape: &[(usize, usize)]) -> bool {
    let (mut at, mut run, mut place, mut last) = (0, 0, 0, 0);
    while at < table.len() && run < shape.len() {
        let ((width, end), byte) = (shape[run], table[at]);
        if if width > 1 && place == 0 { byte != 0 } else { byte <= last } {
            return false;
        }
        (place, last) = if place + 1 < width { (place + 1, byte) } else { (0, 0) };
        at += 1;
        run += (at == end) as usize;
    }
    true
}
