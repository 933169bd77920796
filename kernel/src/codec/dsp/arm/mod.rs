//! The inner loops with Arm's DSP instructions, which work on both halves of a word at once.
//!
//! `portable` says what each routine computes. The two transforms are in assembly because they need
//! every register: compiled, they take twice the instructions.

#![expect(unsafe_code, reason = "stable Rust reaches these instructions only through `asm!`")]

mod instructions;

use core::arch::asm;

use super::{COSINES, Cosines, Pair, PerFeature, QUARTERS};
use crate::codec::{Plane, Slices};
use instructions::*;

const fn pack(low: i32, high: i32) -> u32 {
    low as u16 as u32 | (high as u32) << 16
}

/// The cosines in the pairs that the transforms multiply by: 17, 35, minus 17, 44 and 26.
const fn pairs([_, c1, c2, c3, c4, c5, c6, c7]: Cosines) -> [u32; 5] {
    [pack(c1, c7), pack(c3, c5), pack(-c1, -c7), pack(c4, c4), pack(c2, c6)]
}

const C: [u32; 5] = pairs(COSINES);
const Q: [u32; 5] = pairs(QUARTERS);

#[inline(always)]
fn word(bytes: &[u8], at: usize) -> u32 {
    u32::from_le_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]])
}

#[inline(never)]
pub fn distance(plane: &Plane, base: &[u8; 64]) -> u32 {
    (0..16).fold(0, |sum, i| {
        let (a, b) = (word(&plane.0, 4 * i), word(base, 4 * i));
        let (even, odd) = (sub(even_bytes(a), even_bytes(b)), sub(odd_bytes(a), odd_bytes(b)));
        smlad(even, even, smlad(odd, odd, sum))
    })
}

#[inline(always)]
pub fn quarters(plane: &Plane) -> [i32; 4] {
    let sum = |at: usize| (0..4).fold(0, |sum, y| usada8(word(&plane.0, at + 8 * y), 0, sum));
    [sum(0) as i32, sum(4) as i32, sum(32) as i32, sum(36) as i32]
}

#[inline(never)]
pub fn forward(
    plane: &Plane,
    base: &[u8; 64],
    quiet: u32,
    least: usize,
    out: &mut Slices,
) -> usize {
    const { assert!(align_of::<Plane>() == 8 && align_of::<Slices>() == 8) };
    let (start, end): (*mut i16, usize);
    start = out.0.as_mut_ptr();
    // SAFETY: it reads 64 bytes at r0 and at r1, and writes only the 128 at r2. The search for quiet
    // rows stops at r12, which is past the first row. It restores r4 to r11 and the stack.
    unsafe {
        asm!(
            include_str!("forward.s"),
            C17 = const C[0], C35 = const C[1], MINUS_C17 = const C[2], C44 = const C[3], C26 = const C[4],
            inout("r0") plane.0.as_ptr() => end,
            inout("r1") base.as_ptr() => _,
            inout("r2") start => _,
            inout("r3") quiet => _,
            inout("r12") start.wrapping_add(8 * least.clamp(1, 8)) => _,
        );
    }
    (end - start.addr()) / 16
}

#[inline(never)]
pub fn inverse(slices: &mut Slices, columns: usize, base: &[u8; 64], out: &mut Plane) {
    slices.0[0] = slices.0[0].wrapping_add(super::HALF_LEVEL);
    let start = slices.0.as_mut_ptr();
    // SAFETY: it writes only the 128 bytes at r0 and the 64 at r3, both aligned, and reads 64 at r2.
    // r1 is within the first row. It restores r4 to r11 and the stack.
    unsafe {
        asm!(
            include_str!("inverse.s"),
            C17 = const C[0], C35 = const C[1], MINUS_C17 = const C[2], C44 = const C[3], C26 = const C[4],
            Q17 = const Q[0], Q35 = const Q[1], MINUS_Q17 = const Q[2], Q44 = const Q[3], Q26 = const Q[4],
            inout("r0") start => _,
            inout("r1") start.wrapping_add(columns.min(8)) => _,
            inout("r2") base.as_ptr() => _,
            inout("r3") out.0.as_mut_ptr() => _,
            out("r12") _,
        );
    }
}

#[inline(always)]
pub fn outside(row: &[i16; 8], bound: u16) -> u32 {
    // A slice below −bound makes the sum large as an unsigned number.
    let bounds = u32::from(bound) * 0x1_0001;
    let words: [u32; 4] = bytemuck::cast(*row);
    let flags = |i: usize| where_above(add(words[i], bounds), bounds << 1, 0x2_0001, 0) << (2 * i);
    let set = flags(0) | flags(1) | flags(2) | flags(3);
    (set | set >> 16) & 0xff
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
pub fn combine(pairs: &[Pair], weights: &PerFeature<i16>, slices: &mut Slices) {
    // With each entry in the high byte of its half, the result is the top half of the product.
    const HIGH: u32 = 0xff00_ff00;
    let words: &mut [u32; 32] = bytemuck::cast_mut(slices);
    for pair in pairs {
        let weight = |feature: u8| u32::from(weights[usize::from(feature)] as u16);
        let (weights, at) = (weight(pair[1]) | weight(pair[2]) << 16, super::quad(pair) / 2);
        for (at, entries) in [(at, word(pair, 3)), (at + 4, word(pair, 7))] {
            let left = smlad(entries << 8 & HIGH, weights, 1 << 15);
            words[at] = add(words[at], highs(left, smlad(entries & HIGH, weights, 1 << 15)));
        }
    }
}

pub fn dot(row: &[[u8; 8]], values: &[i16]) -> i32 {
    row.iter().zip(values.as_chunks::<4>().0).fold(0, |sum, (a, &b)| {
        let [low, high]: [u32; 2] = bytemuck::cast(b);
        smlad(word(a, 0), low, smlad(word(a, 4), high, sum))
    }) as i32
}

#[inline(always)]
pub fn average_bytes(a: u32, b: u32) -> u32 {
    uhadd8(a, b)
}

#[inline(always)]
pub fn offset_bytes(a: u32, b: u32) -> u32 {
    const SIGNS: u32 = 0x8080_8080;
    qadd8(a ^ SIGNS, b ^ SIGNS) ^ SIGNS
}
