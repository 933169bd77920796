//! Measuring slices.

use core::arch::asm;

use crate::codec::Slices;

#[inline(never)]
pub fn are_quiet(slices: &Slices, rows: usize, limit: u32) -> bool {
    let left: u32;
    // SAFETY: it reads rows of the aligned slices from r0 up to r1, which is within them.
    unsafe {
        asm!(
            include_str!("are_quiet.s"),
            inout("r0") slices.0.as_ptr() => _,
            in("r1") slices.0.as_ptr().wrapping_add(8 * rows.min(8)),
            inout("r2") limit => left,
            out("r3") _, out("r4") _, out("r5") _,
            options(pure, readonly, nostack),
        );
    }
    left > 0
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
