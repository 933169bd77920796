//! The levels of a tile's slices, the lowest aside, once their count is known.
//!
//! For each level in zigzag order: "is it here?" for each slice until it is found, then its size,
//! then its sign. The odds depend on how many levels remain, on the last one's size, and on whether
//! the tile *leans* to horizontal or to vertical frequencies so far.

use super::{Coder, MAX_EXPONENT};

/// A slice's level, and its place in [`SCAN`].
#[derive(Clone, Copy)]
#[repr(align(4))]
pub(crate) struct Level {
    pub rank: u8,
    pub value: i16,
}

/// The probabilities for one range of remaining levels: 64 ranks for each of three leans, then four
/// decisions about the size for each of four zones and four last sizes.
pub(crate) type Group = [u8; 256];
/// Six groups, and two more for the last levels of chroma.
pub(crate) const GROUPS: usize = 8;

/// What is known of the slice at one rank.
#[derive(Clone, Copy)]
#[repr(align(4))]
pub(crate) struct Slot {
    /// Its index among the slices.
    pub at: u8,
    /// Its horizontal less its vertical frequency.
    side: i8,
    /// Where its zone's decisions about size begin in a group.
    zone: u8,
}

/// The slices in zigzag order. The lowest is not sent here, and comes last.
pub(crate) static SCAN: [Slot; 64] = {
    let mut scan = [Slot { at: 0, side: 0, zone: 192 }; 64];
    let (mut place, mut rank) = (8, 0);
    while rank < 63 {
        let (diagonal, i) = (place / 8, place % 8);
        let u = if diagonal % 2 == 1 { 7 - i } else { i };
        if u <= diagonal && diagonal - u < 8 {
            let (v, zone) =
                (diagonal - u, (diagonal > 1) as u8 + (diagonal > 3) as u8 + (diagonal > 6) as u8);
            scan[rank] = Slot { at: 8 * v + u, side: u as i8 - v as i8, zone: 192 + 16 * zone };
            rank += 1;
        }
        place += 1;
    }
    scan
};

/// Each slice's rank.
pub(crate) static RANKS: [u8; 64] = {
    let (mut ranks, mut rank) = ([0; 64], 0);
    while rank < 64 {
        ranks[SCAN[rank].at as usize] = rank as u8;
        rank += 1;
    }
    ranks
};

/// The group for each number of levels that remain after this one, in luma and in chroma.
static GROUP_OF: [[u8; 64]; 2] = {
    let luma = super::buckets(&[1, 2, 4, 8, 16]);
    let mut chroma = luma;
    (chroma[0], chroma[1]) = (6, 7);
    [luma, chroma]
};

/// Codes `levels`, given a `lean` to start from, and returns the lean that they end with.
#[inline(never)]
pub(crate) fn code<C: Coder>(
    coder: &mut C,
    groups: &[Group; GROUPS],
    chroma: bool,
    mut lean: i32,
    levels: &mut [Level],
) -> i32 {
    let (mut rank, mut last, mut remaining) = (0, 0, levels.len());
    for level in levels {
        remaining -= 1;
        let group = &groups[usize::from(GROUP_OF[usize::from(chroma)][remaining % 64]) % GROUPS];
        let ranks = &group.as_chunks::<64>().0[if lean < -2 {
            0
        } else if lean > 2 {
            2
        } else {
            1
        }];
        while rank < 62 && !coder.bit(&ranks[rank], rank == usize::from(level.rank)) {
            rank += 1;
        }

        let (slot, wanted) = (SCAN[rank % 64], u32::from(level.value.unsigned_abs()));
        let sizes = &group.as_chunks::<4>().0[usize::from((slot.zone / 4) | (last % 4))];
        let mut size = 1;
        if coder.bit(&sizes[0], wanted > 1) {
            size = 2;
            if coder.bit(&sizes[1], wanted > 2) {
                size = 2 + code_large(coder, sizes, wanted.wrapping_sub(2));
            }
        }
        let negative = coder.even_bit(level.value < 0);
        if C::DECODES {
            *level = Level {
                rank: rank as u8,
                value: if negative { size.wrapping_neg() } else { size } as i16,
            };
        }
        lean = lean.wrapping_add(size as i32 * i32::from(slot.side));
        last = size.min(2) as u8 + u8::from(size > 4);
        rank += 1;
    }
    lean
}

/// A number from 1 up: the place of its top bit in unary, then its other bits.
#[inline(always)]
fn code_large(coder: &mut impl Coder, sizes: &[u8; 4], value: u32) -> u32 {
    let (mut bits, mut chance) = (0, &sizes[2]);
    while coder.bit(chance, value >> (bits % 32) > 1) && bits < MAX_EXPONENT {
        (bits, chance) = (bits + 1, &sizes[3]);
    }
    coder.even_bits(1, bits, value)
}
