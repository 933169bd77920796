//! The inner loops with Arm's DSP instructions, which work on both halves of a word at once.
//!
//! `portable` says what each routine computes. The longest loops are in assembly because they need
//! every register: compiled, the transforms take twice the instructions.

#![expect(unsafe_code, reason = "stable Rust reaches these instructions only through `asm!`")]

mod colour;
mod instructions;
mod planes;

use core::arch::asm;

use super::cosines::*;
#[allow(unused_imports)]
pub use super::portable::*;
use super::{Base, Pair, Pairs, PerFeature, Reach};
use crate::codec::{Plane, Slices};
pub use colour::{read_rgb565, read_rgb888, read_yuv, write_rgb565, write_rgb888};
use instructions::*;
pub use planes::{brighten, flat, shift_and_smooth};

#[inline(always)]
fn word(bytes: &[u8], at: usize) -> u32 {
    u32::from_le_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]])
}

#[inline(never)]
pub fn distance(plane: &Plane, base: &[u8; 64]) -> u32 {
    let sum;
    // SAFETY: it reads the 64 aligned bytes of `plane`, and the 64 of `base`.
    unsafe {
        asm!(
            ".rept 8",
            "ldrd {a}, {b}, [{plane}], #8",
            "ldr {c}, [{base}], #4",
            "usada8 {sum}, {a}, {c}, {sum}",
            "ldr {c}, [{base}], #4",
            "usada8 {sum}, {b}, {c}, {sum}",
            ".endr",
            plane = inout(reg) plane.0.as_ptr() => _, base = inout(reg) base.as_ptr() => _,
            sum = inout(reg) 0 => sum, a = out(reg) _, b = out(reg) _, c = out(reg) _,
            options(pure, readonly, nostack),
        );
    }
    sum
}

#[inline(never)]
pub fn are_quiet(slices: &Slices, rows: usize, limit: u32) -> bool {
    let words: &[[u32; 4]; 8] = bytemuck::cast_ref(slices);
    let rows = crate::rolled(&words[..rows.min(8)]);
    rows.fold(0, |sum, row| row.iter().copied().fold(sum, add_squares)) < u64::from(limit)
}

#[inline(always)]
pub fn quarters(plane: &Plane) -> [i32; 4] {
    let sum = |at: usize| (0..4).fold(0, |sum, y| usada8(word(&plane.0, at + 8 * y), 0, sum));
    [sum(0) as i32, sum(4) as i32, sum(32) as i32, sum(36) as i32]
}

#[inline(never)]
pub fn forward(plane: &Plane, base: Base<'_>, quiet: u32, least: usize, out: &mut Slices) -> usize {
    let (start, end): (*mut i16, usize);
    start = out.0.as_mut_ptr();
    // SAFETY: it reads 64 aligned bytes at r0 and 64 at r1 if that is not null, and writes only the 128
    // at r2. The search for quiet rows stops at r12, which is past the first row. It restores r4 to
    // r11, lr and the stack.
    unsafe {
        transform_asm!(
            "forward.s", FORWARD_DOWN, FORWARD_ACROSS,
            inout("r0") plane.0.as_ptr() => end,
            inout("r1") base.map_or(core::ptr::null(), core::ptr::from_ref) => _,
            inout("r2") start => _,
            inout("r3") row_energy(quiet) => _,
            inout("r12") start.wrapping_add(8 * least.clamp(1, 8)) => _,
        );
    }
    (end - start.addr()) / 16
}

#[inline(never)]
pub fn inverse(slices: &mut Slices, reach: Reach, base: Base<'_>, out: &mut Plane) {
    slices.0[0] = raised(slices.0[0], base);
    // SAFETY: it writes only the 128 bytes at r0 and the 64 at r2, both aligned, and reads 64 at r1 if
    // that is not null. r3 is within a row. It restores r4 to r11, lr and the stack.
    unsafe {
        transform_asm!(
            "inverse.s", INVERSE_DOWN, INVERSE_ACROSS,
            inout("r0") slices.0.as_mut_ptr() => _,
            inout("r1") base.map_or(core::ptr::null(), core::ptr::from_ref) => _,
            inout("r2") out.0.as_mut_ptr() => _,
            inout("r3") reach.columns.min(8) => _,
            inout("r12") reach.rows => _,
        );
    }
}

#[inline(never)]
pub fn find_patterns(slices: &Slices, rows: usize, bound: u16, out: &mut [u8; 32]) {
    // SAFETY: it reads the slices from r0, two rows at a time until it reaches r1, which is within them.
    // For each two it writes a word of `out`. It restores r4 to r10, lr and the stack.
    unsafe {
        asm!(
            include_str!("patterns.s"),
            inout("r0") slices.0.as_ptr() => _,
            in("r1") slices.0.as_ptr().wrapping_add(8 * rows.min(8)),
            in("r2") u32::from(bound) * 0x1_0001,
            inout("r3") out.as_mut_ptr() => _,
            out("r12") _,
        );
    }
}

#[inline(always)]
pub fn patterns(slices: &Slices, rows: usize, bound: u16) -> u32 {
    // A slice below −bound makes the sum large as an unsigned number.
    let words = &bytemuck::cast_ref::<_, [[u32; 8]; 4]>(slices)[rows % 4];
    let bounds = u32::from(bound) * 0x1_0001;
    let bits = |at: usize| where_at_least(add(words[at], bounds), bounds << 1, 0x2_0001, 0);
    let two_quads = |u: usize| bits(u) | bits(u + 4) << 2 | bits(u + 1) << 8 | bits(u + 5) << 10;
    let (left, right) = (two_quads(0), two_quads(2));
    lows(left, right) | highs(left, right)
}

#[inline(always)]
pub fn project(pair: &Pair, quad: [i16; 4], sums: &mut PerFeature<i32>) {
    let [top, bottom]: [u32; 2] = bytemuck::cast(quad);
    let (left, right) = (lows(top, bottom), highs(top, bottom));
    let (first, second) = (word(pair, 3), word(pair, 7));
    for (feature, entries) in [(pair[1], lows(first, second)), (pair[2], highs(first, second))] {
        let sum = &mut sums[usize::from(feature)];
        let partial = smlad(even_signed(entries), left, *sum as u32);
        *sum = smlad(odd_signed(entries), right, partial) as i32;
    }
}

#[inline(never)]
pub fn combine(pairs: Pairs<'_>, weights: &PerFeature<i16>, slices: &mut Slices) {
    let Some(last) = pairs.0.len().checked_sub(size_of::<Pair>()) else { return };
    // SAFETY: it reads the pairs, of which there is at least one, and weights by a byte's index. It
    // writes only a quad of `slices`, whose place it masks. It restores r4 to r10 and the stack.
    unsafe {
        asm!(
            include_str!("combine.s"),
            inout("r0") pairs.0.as_ptr() => _,
            in("r1") pairs.0.as_ptr().wrapping_add(last),
            in("r2") weights.as_ptr(),
            in("r3") slices.0.as_mut_ptr(),
            out("r12") _,
        );
    }
}

pub fn dot(row: &[[u8; 8]], values: &[i16]) -> i32 {
    row.iter().zip(values.as_chunks::<4>().0).fold(0, |sum, (a, &b)| {
        let [low, high]: [u32; 2] = bytemuck::cast(b);
        smlad(word(a, 0), low, smlad(word(a, 4), high, sum))
    }) as i32
}
