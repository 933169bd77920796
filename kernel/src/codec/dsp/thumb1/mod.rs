//! The inner loops that gain most from assembly on cores with only the 16-bit Thumb instructions.
//!
//! `portable` says what each routine computes. Those instructions reach only eight registers, and
//! compiled, these loops spend half their time moving values in and out of them.

#![expect(unsafe_code, reason = "assembly")]

use core::arch::asm;

use super::cosines::*;
pub use super::portable::*;
use super::rows::hold;
use super::{Base, Pair, Pairs, PerFeature};
use crate::codec::{Plane, Slices, Tile};

#[inline(never)]
pub fn forward(plane: &Plane, base: Base<'_>, quiet: u32, least: usize, out: &mut Slices) -> usize {
    let (start, end): (*mut i16, usize);
    start = out.0.as_mut_ptr();
    // SAFETY: it reads 64 aligned bytes at r0 and 64 at r1 if that is not null, and writes only the 128
    // at r2. The search for quiet rows stops at r4, which is past the first row. It restores r6 to
    // r9 and the stack.
    unsafe {
        transform_asm!(
            "forward.s", FORWARD_DOWN, FORWARD_ACROSS,
            inout("r0") plane.0.as_ptr() => end,
            inout("r1") base.map_or(core::ptr::null(), core::ptr::from_ref) => _,
            inout("r2") start => _,
            inout("r3") row_energy(quiet) => _,
            inout("r4") start.wrapping_add(8 * least.clamp(1, 8)) => _,
            out("r5") _, out("r12") _, out("lr") _,
        );
    }
    (end - start.addr()) / 16
}

#[inline(always)]
pub fn read_rgb565(bytes: &[u8], stride: usize, swapped: bool, tile: &mut Tile) {
    if hold::<[u8; 16]>(bytes, stride) {
        // SAFETY: `hold` has checked the rows.
        unsafe { read_rgb565_unchecked(bytes.as_ptr(), stride, swapped, tile) }
    }
}

/// It stands alone because the compiler, which takes a macro for one line, would misjudge a branch
/// across it.
///
/// # Safety
///
/// There are eight rows of 16 bytes, `stride` apart, at `rows`.
#[inline(never)]
unsafe fn read_rgb565_unchecked(rows: *const u8, stride: usize, swapped: bool, tile: &mut Tile) {
    // SAFETY: it reads those rows, and the tables by a byte's index. It writes only the tile, and
    // restores r6, r7 and the stack.
    unsafe {
        asm!(
            include_str!("read_rgb565.s"),
            inout("r0") rows => _,
            in("r1") &RGB565_SUMS[usize::from(swapped)],
            in("r2") &RGB565_SUMS[usize::from(!swapped)],
            inout("r3") tile.as_mut_ptr() => _,
            inout("r4") stride => _,
            out("r5") _, out("r12") _, out("lr") _,
        );
    }
}

#[inline(never)]
pub fn distance(plane: &Plane, base: &[u8; 64]) -> u32 {
    let mut negated = 0u32;
    for (samples, base) in plane.0.as_chunks::<32>().0.iter().zip(base.as_chunks::<32>().0) {
        for (&sample, &base) in samples.iter().zip(base) {
            // SAFETY: it touches only these registers and the flags.
            unsafe {
                // The complement of a negative difference is one short, as the borrow still says.
                asm!(
                    "subs {a}, {b}", "sbcs {b}, {b}", "eors {a}, {b}", "sbcs {sum}, {a}",
                    a = inout(reg) u32::from(sample) => _, b = inout(reg) u32::from(base) => _,
                    sum = inout(reg) negated,
                    options(pure, nomem, nostack),
                );
            }
        }
    }
    negated.wrapping_neg()
}

#[inline(always)]
pub fn patterns(slices: &Slices, rows: usize, bound: u16) -> u32 {
    let words = &bytemuck::cast_ref::<_, [[u32; 8]; 4]>(slices)[rows % 4];
    let bound = u32::from(bound) << 16;
    // Appends a bit for each half. A slice below −bound makes the sum large as an unsigned number.
    let append = |mut bits: u32, word: u32| {
        // SAFETY: it touches only these registers and the flags.
        unsafe {
            asm!(
                "adds {word}, {bound}", "cmp {word}, {twice}", "adcs {bits}, {bits}",
                "lsls {word}, #16",
                "adds {word}, {bound}", "cmp {word}, {twice}", "adcs {bits}, {bits}",
                bits = inout(reg) bits, word = inout(reg) word => _,
                bound = in(reg) bound, twice = in(reg) bound << 1,
                options(pure, nomem, nostack),
            );
        }
        bits
    };
    (0..4).rev().fold(0, |bits, u| append(append(bits << 4, words[u + 4]), words[u]))
}

#[inline(never)]
pub fn are_quiet(slices: &Slices, rows: usize, limit: u32) -> bool {
    let left: u32;
    // SAFETY: it reads rows of the aligned slices from r0 up to r1, which is within them.
    unsafe {
        asm!(
            include_str!("spend.s"),
            inout("r0") slices.0.as_ptr() => _,
            in("r1") slices.0.as_ptr().wrapping_add(8 * rows.min(8)),
            inout("r2") limit => left,
            out("r3") _, out("r4") _, out("r5") _,
            options(pure, readonly, nostack),
        );
    }
    left > 0
}

#[inline(never)]
pub fn combine(pairs: Pairs<'_>, weights: &PerFeature<i16>, slices: &mut Slices) {
    let Some(last) = pairs.0.len().checked_sub(size_of::<Pair>()) else { return };
    // SAFETY: it reads the pairs, of which there is at least one, and weights by a byte's index. It
    // writes only a quad of `slices`, whose place it masks. It restores r6 to r8 and the stack.
    unsafe {
        asm!(
            include_str!("combine.s"),
            inout("r0") pairs.0.as_ptr() => _,
            inout("r1") pairs.0.as_ptr().wrapping_add(last) => _,
            inout("r2") weights.as_ptr() => _,
            inout("r3") slices.0.as_mut_ptr() => _,
            out("r4") _, out("r5") _, out("r12") _, out("lr") _,
        );
    }
}
