//! Measuring slices.

use core::arch::asm;

use super::instructions::*;
use crate::codec::Slices;

#[inline(never)]
pub fn are_quiet(slices: &Slices, rows: usize, limit: u32) -> bool {
    let words: &[[u32; 4]; 8] = bytemuck::cast_ref(slices);
    let rows = crate::rolled(&words[..rows.min(8)]);
    rows.fold(0, |sum, row| row.iter().copied().fold(sum, add_squares)) < u64::from(limit)
}

#[inline(never)]
pub fn find_patterns(slices: &Slices, rows: usize, bound: u16, out: &mut [u8; 32]) {
    // SAFETY: it reads the slices from r0, two rows at a time until it reaches r1, which is within them.
    // For each two it writes a word of `out`. It restores r4 to r10, lr and the stack.
    unsafe {
        asm!(
            include_str!("find_patterns.s"),
            inout("r0") slices.0.as_ptr() => _,
            in("r1") slices.0.as_ptr().wrapping_add(8 * rows.min(8)),
            in("r2") u32::from(bound) * 0x1_0001,
            inout("r3") out.as_mut_ptr() => _,
            out("r12") _,
        );
    }
}
