//! The data of the filter that shifts and scales the mean.

use crate::codec::{Plane, TILE};

/// How many samples the filter reads on each side of a tile.
pub const MARGIN: usize = 2;
/// The side of a tile with its margins.
pub const SIDE: usize = TILE + 2 * MARGIN;

/// The offset (x, y) of each tap of the cross at which the encoder correlates.
pub const OFFSETS: Cross<(isize, isize)> =
    [(-2, 0), (-1, 0), (0, 0), (1, 0), (2, 0), (0, -2), (0, -1), (0, 1), (0, 2)];

/// One value for each tap of the cross.
pub type Cross<T> = [T; 9];

/// The index in a window at which each tap of the cross reads for the tile's first sample.
pub(super) static TAP_INDICES: Cross<u8> = {
    let (mut indices, mut tap) = ([0; _], 0);
    while tap < OFFSETS.len() {
        let (dx, dy) = OFFSETS[tap];
        indices[tap] =
            (SIDE * MARGIN.wrapping_add_signed(dy) + MARGIN.wrapping_add_signed(dx)) as u8;
        tap += 1;
    }
    indices
};

/// A separable filter.
// Aligned to a word, it is moved without `memcpy`.
#[repr(C, align(4))]
pub struct Taps {
    /// Scaled by 2⁶, and summing to 1. Their magnitudes sum to at most 4.
    pub down: [i16; 5],
    /// Scaled by 2¹², as is the constant's tap.
    pub across: [i16; 5],
    pub constant: i16,
}

/// Room to filter a tile in.
#[repr(C)]
pub struct Window {
    /// The tile with its margins.
    pub samples: [[u8; SIDE]; SIDE],
    pub filtered: Plane,
}

impl Window {
    /// The samples that a cross reaches when it is moved by -1, 0 or 1 on each axis. The tile's
    /// first sample is at `SIDE + 1` of them.
    #[inline(always)]
    pub fn around(&self, moved: [i8; 2]) -> &Around {
        let [x, y] = moved.map(|by| (by.clamp(-1, 1) + 1) as usize);
        self.samples.as_flattened()[SIDE * y + x..].first_chunk().unwrap_or(&[0; _])
    }
}

/// A tile with a margin of one sample, in rows that are `SIDE` apart.
pub type Around = [u8; (TILE + 1) * SIDE + TILE + 2];

// The assembly counts on this layout.
const _: () = assert!(core::mem::offset_of!(Window, filtered) == 144 && align_of::<Window>() >= 4);
