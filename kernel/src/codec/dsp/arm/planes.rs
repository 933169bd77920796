//! Measuring and brightening planes, four samples at a time.

use core::arch::asm;

use bytemuck::cast_mut;

use super::instructions::*;
use crate::codec::Plane;
use crate::codec::dsp::Base;
use crate::codec::dsp::portable::{brightness, splat};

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

#[inline(always)]
pub fn quarters(plane: &Plane) -> [i32; 4] {
    let sum = |at: usize| (0..4).fold(0, |sum, y| usada8(word(&plane.0, at + 8 * y), 0, sum));
    [sum(0) as i32, sum(4) as i32, sum(32) as i32, sum(36) as i32]
}

#[inline(never)]
pub fn flat(plane: &Plane, limit: u32) -> Option<i16> {
    let sum = distance_from(plane, 0);
    (distance_from(plane, splat(((sum + 32) >> 6) as u8)) < limit).then_some(sum as i16 - 64 * 128)
}

#[inline(never)]
fn distance_from(plane: &Plane, level: u32) -> u32 {
    let sum;
    // SAFETY: it reads the 64 aligned bytes of `plane`.
    unsafe {
        asm!(
            ".rept 4",
            "ldm r0!, {{r3, r4, r5, r12}}",
            ".irp word, r3, r4, r5, r12", "usada8 r2, \\word, r1, r2", ".endr",
            ".endr",
            inout("r0") plane.0.as_ptr() => _, in("r1") level, inout("r2") 0 => sum,
            out("r3") _, out("r4") _, out("r5") _, out("r12") _,
            options(pure, readonly, nostack),
        );
    }
    sum
}

#[inline(never)]
pub fn brighten(base: Base<'_>, dc: i16, out: &mut Plane) {
    let (out, shift): (&mut [u32; 16], _) = (cast_mut(out), brightness(dc));
    let byte = |value: i16| splat(value.clamp(0, 255) as u8);
    let Some(base) = base else { return *out = [byte(128 + shift); 16] };
    if shift == 0 {
        // Left to itself, the compiler would call `memcpy`.
        return out.iter_mut().enumerate().for_each(|(i, out)| *out = opaque(word(base, 4 * i)));
    }
    let (up, down) = (byte(shift), byte(-shift));
    for (out, base) in crate::rolled(out.as_chunks_mut().0.iter_mut().zip(base.as_chunks::<8>().0))
    {
        *out = [0, 4].map(|at| uqsub8(uqadd8(word(base, at), up), down));
    }
}
