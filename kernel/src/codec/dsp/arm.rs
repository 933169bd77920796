//! The inner loops with Arm's DSP instructions, which work on both halves of a word at once.
//!
//! `portable` says what each routine computes. A word's halves are written (low, high).

use core::array::from_fn;

use super::{C1, C2, C3, C4, C5, C6, C7, Pair, PerFeature};
use crate::codec::{Plane, Slices};
use instructions::*;

#[expect(unsafe_code, reason = "stable Rust has no intrinsics for these instructions")]
mod instructions {
    macro_rules! instructions {
        ($($name:ident($($input:ident),+) = $text:literal;)+) => {$(
            #[inline(always)]
            pub fn $name($($input: u32),+) -> u32 {
                let out;
                // SAFETY: the instruction reads these registers, and writes only `out` and flags.
                unsafe {
                    core::arch::asm!(
                        $text, out = lateout(reg) out, $($input = in(reg) $input,)+
                        options(pure, nomem, nostack),
                    );
                }
                out
            }
        )+};
    }

    instructions! {
        add(a, b) = "sadd16 {out}, {a}, {b}";
        sub(a, b) = "ssub16 {out}, {a}, {b}";
        half_add(a, b) = "shadd16 {out}, {a}, {b}";
        half_sub(a, b) = "shsub16 {out}, {a}, {b}";
        lows(a, b) = "pkhbt {out}, {a}, {b}, lsl #16";
        highs(a, b) = "pkhtb {out}, {b}, {a}, asr #16";
        low_high(a, b) = "pkhbt {out}, {a}, {b}";
        even_bytes(a) = "uxtb16 {out}, {a}";
        odd_bytes(a) = "uxtb16 {out}, {a}, ror #8";
        even_signed(a) = "sxtb16 {out}, {a}";
        odd_signed(a) = "sxtb16 {out}, {a}, ror #8";
        add_even_bytes(a, b) = "uxtab16 {out}, {a}, {b}";
        add_odd_bytes(a, b) = "uxtab16 {out}, {a}, {b}, ror #8";
        clamp_to_bytes(a) = "usat16 {out}, #8, {a}";
        smuad(a, b) = "smuad {out}, {a}, {b}";
        smusd(a, b) = "smusd {out}, {a}, {b}";
        smusdx(a, b) = "smusdx {out}, {a}, {b}";
        smlad(a, b, c) = "smlad {out}, {a}, {b}, {c}";
        smladx(a, b, c) = "smladx {out}, {a}, {b}, {c}";
        smlsd(a, b, c) = "smlsd {out}, {a}, {b}, {c}";
        smlsdx(a, b, c) = "smlsdx {out}, {a}, {b}, {c}";
        usada8(a, b, c) = "usada8 {out}, {a}, {b}, {c}";
        uhadd8(a, b) = "uhadd8 {out}, {a}, {b}";
        qadd8(a, b) = "qadd8 {out}, {a}, {b}";
    }
}

const fn pack(low: i32, high: i32) -> u32 {
    low as u16 as u32 | (high as u32) << 16
}

const C17: u32 = pack(C1, C7);
const MINUS_C17: u32 = pack(-C1, -C7);
const C35: u32 = pack(C3, C5);
const C26: u32 = pack(C2, C6);
const C44: u32 = pack(C4, C4);
const SIGNS: u32 = 0x8080_8080;

#[inline(always)]
fn word(bytes: &[u8], at: usize) -> u32 {
    u32::from_le_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]])
}

#[inline(always)]
fn load(values: &[i16], at: usize) -> u32 {
    bytemuck::cast([values[at], values[at + 1]])
}

#[inline(always)]
fn store(values: &mut [i16], at: usize, word: u32) {
    let halves: [i16; 2] = bytemuck::cast(word);
    values[at..at + 2].copy_from_slice(&halves);
}

pub fn distance(plane: &Plane, base: &[u8; 64]) -> u32 {
    (0..16).fold(0, |sum, i| {
        let (a, b) = (word(&plane.0, 4 * i), word(base, 4 * i));
        let (even, odd) = (sub(even_bytes(a), even_bytes(b)), sub(odd_bytes(a), odd_bytes(b)));
        smlad(even, even, smlad(odd, odd, sum))
    })
}

#[inline(always)]
pub fn energy(row: &[i16; 8]) -> u32 {
    let [a, b, c, d] = from_fn(|i| load(row, 2 * i));
    smlad(d, d, smlad(c, c, smlad(b, b, smuad(a, a))))
}

pub fn quarters(plane: &Plane) -> [i32; 4] {
    let sum = |at: usize| (0..4).fold(0, |sum, y| usada8(word(&plane.0, at + 8 * y), 0, sum));
    [sum(0) as i32, sum(4) as i32, sum(32) as i32, sum(36) as i32]
}

/// The odd half of the transform, of (a, d) and (b, c).
#[inline(always)]
fn odd(ad: u32, bc: u32, bias: u32) -> [u32; 4] {
    [
        smlad(ad, C17, smlad(bc, C35, bias)),
        smlsd(ad, C35, smladx(bc, MINUS_C17, bias)),
        smladx(ad, C35, smlsd(bc, MINUS_C17, bias)),
        smlsdx(ad, C17, smlsdx(C35, bc, bias)),
    ]
}

pub fn forward_columns(plane: &Plane, base: &[u8; 64], out: &mut Slices) {
    // The pass takes the top half of each product, so its input is scaled up by 16.
    const SCALED: u32 = 0x0ff0_0ff0;
    for (at, out) in out.0.as_chunks_mut::<4>().0.iter_mut().enumerate() {
        let (a, b) = (word(&plane.0, 4 * at), word(base, 4 * at));
        let even = sub(a << 4 & SCALED, b << 4 & SCALED);
        let odd = sub(a >> 4 & SCALED, b >> 4 & SCALED);
        store(out, 0, lows(even, odd));
        store(out, 2, highs(even, odd));
    }
    for x in 0..4 {
        let out = &mut out.0[2 * x..2 * x + 58];
        let butterfly = |y: usize| {
            let (a, b) = (load(out, 8 * y), load(out, 8 * (7 - y)));
            (add(a, b), sub(a, b))
        };
        let ((s0, d0), (s3, d3), (s1, d1), (s2, d2)) =
            (butterfly(0), butterfly(3), butterfly(1), butterfly(2));
        let (outer, inner) = (half_add(s0, s3), half_add(s1, s2));
        store(out, 0, half_add(outer, inner));
        store(out, 32, half_sub(outer, inner));
        let (a, b) = (sub(s0, s3), sub(s1, s2));
        let (left, right) = (lows(a, b), highs(a, b));
        store(out, 16, highs(smuad(left, C26), smuad(right, C26)));
        store(out, 48, highs(smusdx(left, C26), smusdx(right, C26)));
        let (left, right) =
            (odd(lows(d0, d3), lows(d1, d2), 0), odd(highs(d0, d3), highs(d1, d2), 0));
        for i in 0..4 {
            store(out, 8 + 16 * i, highs(left[i], right[i]));
        }
    }
}

pub fn forward_row(row: &mut [i16; 8]) {
    let [x01, x23, x45, x67] = from_fn(|i| load(row, 2 * i));
    let (x03, x12) = (low_high(x01, x23), low_high(x23, x01).rotate_left(16));
    let (x74, x65) = (low_high(x45, x67).rotate_left(16), low_high(x67, x45));
    let [x1, x3, x5, x7] = odd(sub(x03, x74), sub(x12, x65), 0);
    let (s03, s12) = (add(x03, x74), add(x12, x65));
    let (s01, s32) = (lows(s03, s12), highs(s03, s12));
    let (sums, ab) = (add(s01, s32), sub(s01, s32));
    store(row, 0, highs(smuad(sums, C44), x1));
    store(row, 2, highs(smuad(ab, C26), x3));
    store(row, 4, highs(smusd(sums, C44), x5));
    store(row, 6, highs(smusdx(ab, C26), x7));
}

/// The even half of one inverse pass.
#[inline(always)]
fn even(x04: u32, x26: u32, bias: u32) -> [u32; 4] {
    let (sum, difference) = (smlad(x04, C44, bias), smlsd(x04, C44, bias));
    let (a, b) = (smuad(x26, C26), smusdx(x26, C26));
    [
        sum.wrapping_add(a),
        difference.wrapping_add(b),
        difference.wrapping_sub(b),
        sum.wrapping_sub(a),
    ]
}

pub fn inverse(slices: &mut Slices, columns: usize, base: &[u8; 64], out: &mut Plane) {
    const HALF: u32 = 1 << 15;
    for u in 0..columns.div_ceil(2).min(4) {
        let pair = &mut slices.0[2 * u..2 * u + 58];
        let half = |pass: fn(u32, u32, u32) -> [u32; 4], rows: [usize; 4]| -> [u32; 4] {
            let [a, b, c, d] = rows.map(|v| load(pair, 8 * v));
            let left = pass(lows(a, b), lows(c, d), HALF);
            let right = pass(highs(a, b), highs(c, d), HALF);
            from_fn(|y| highs(left[y], right[y]))
        };
        let (even, odd) = (half(even, [0, 4, 2, 6]), half(odd, [1, 7, 3, 5]));
        for y in 0..4 {
            store(pair, 8 * y, add(even[y], odd[y]));
            store(pair, 8 * (7 - y), sub(even[y], odd[y]));
        }
    }
    let rows = slices.0.as_chunks::<8>().0.iter().zip(base.as_chunks::<8>().0);
    for ((row, base), out) in rows.zip(out.0.as_chunks_mut::<8>().0) {
        let [x01, x23, x45, x67] = from_fn(|i| load(row, 2 * i));
        let even = even(lows(x01, x45), lows(x23, x67), 4 * HALF);
        let odd = odd(highs(x01, x67), highs(x23, x45), 0);
        let sum = |x: usize| (even[x].wrapping_add(odd[x]) as i32 >> 2) as u32;
        let difference = |x: usize| (even[x].wrapping_sub(odd[x]) as i32 >> 2) as u32;
        let mut put = |at: usize, [a, b, c, d]: [u32; 4]| {
            let base = word(base, at);
            let even = clamp_to_bytes(add_even_bytes(highs(a, c), base));
            let odd = clamp_to_bytes(add_odd_bytes(highs(b, d), base));
            out[at..at + 4].copy_from_slice(&(even | odd << 8).to_le_bytes());
        };
        put(0, from_fn(sum));
        put(4, from_fn(|x| difference(3 - x)));
    }
}

#[inline(always)]
fn feature(number: u8) -> usize {
    usize::from(number) % size_of::<PerFeature<u8>>()
}

#[inline(always)]
pub fn project(pairs: &[Pair], quad: [i16; 4], sums: &mut PerFeature<i32>) {
    let (top, bottom) = (load(&quad, 0), load(&quad, 2));
    let (left, right) = (lows(top, bottom), highs(top, bottom));
    for pair in pairs {
        let (first, second) = (word(pair, 2), word(pair, 6));
        for (number, entries) in [(pair[0], lows(first, second)), (pair[1], highs(first, second))] {
            let sum = &mut sums[feature(number)];
            let partial = smlad(even_signed(entries), left, *sum as u32);
            *sum = smlad(odd_signed(entries), right, partial) as i32;
        }
    }
}

#[inline(always)]
pub fn combine(pairs: &[Pair], weights: &PerFeature<i16>, quad: &mut [i16; 10]) {
    let mut sums = [0; 4];
    for pair in pairs {
        let weight = |number: u8| u32::from(weights[feature(number)] as u16);
        let weights = weight(pair[0]) | weight(pair[1]) << 16;
        let (top, bottom) = (word(pair, 2), word(pair, 6));
        let entries = [even_signed(top), odd_signed(top), even_signed(bottom), odd_signed(bottom)];
        sums = from_fn(|i| smlad(entries[i], weights, sums[i]));
    }
    for (at, left, right) in [(0, sums[0], sums[1]), (8, sums[2], sums[3])] {
        let sum = add(load(quad, at), low_high(left >> 8, right << 8));
        store(quad, at, sum);
    }
}

pub fn dot(row: &[[u8; 8]], values: &PerFeature<i16>) -> i32 {
    row.iter()
        .zip(values.as_chunks::<4>().0)
        .fold(0, |sum, (a, b)| smlad(word(a, 0), load(b, 0), smlad(word(a, 4), load(b, 2), sum)))
        as i32
}

#[inline(always)]
pub fn average_bytes(a: u32, b: u32) -> u32 {
    uhadd8(a, b)
}

#[inline(always)]
pub fn offset_bytes(a: u32, b: u32) -> u32 {
    qadd8(a ^ SIGNS, b ^ SIGNS) ^ SIGNS
}
