//! The correlation of a tile's residual with the mean, at each offset of the cross.
//!
//! Like [`convolve`](super::convolve), it is written twice.

use super::window::{REACH, SIDE, Window};
use super::{OFFSETS, TAPS};
use crate::codec::Plane;

/// One number for each tap of the cross.
type Cross<T> = [T; TAPS - 1];

/// Where each tap reads for the tile's first sample.
static STARTS: Cross<u8> = {
    let (mut starts, mut tap) = ([0; _], 0);
    while tap < TAPS - 1 {
        let (dx, dy) = OFFSETS[tap];
        starts[tap] = (SIDE * REACH.wrapping_add_signed(dy) + REACH.wrapping_add_signed(dx)) as u8;
        tap += 1;
    }
    starts
};

/// The residual is `plane` less the window's filtered tile, clamped to ±`limit`. Adds its products
/// with each tap's samples less 128, which come to under 2²¹, to `sums`. Returns its sum.
#[cfg(not(arm_dsp))]
#[inline(never)]
pub(super) fn correlate(window: &Window, plane: &Plane, limit: u8, sums: &mut Cross<i32>) -> i32 {
    use crate::codec::TILE;
    use crate::rolled;

    let (limit, mut residual, mut total) = (i16::from(limit), [0; TILE * TILE], 0);
    for (rest, (&sample, &base)) in residual.iter_mut().zip(plane.0.iter().zip(&window.filtered.0))
    {
        *rest = (i16::from(sample) - i16::from(base)).max(-limit).min(limit);
        total += i32::from(*rest);
    }
    for (sum, &start) in rolled(sums.iter_mut().zip(&STARTS)) {
        let start = usize::from(start).min(2 * REACH * (SIDE + 1));
        let (samples, mut product) = (&window.samples.as_flattened()[start..], 0);
        for (y, rest) in rolled(residual.as_chunks::<TILE>().0).enumerate().take(TILE) {
            let term = |x: usize| i32::from(samples[SIDE * y + x]) * i32::from(rest[x]);
            product += (0..TILE).map(term).sum::<i32>();
        }
        *sum += product - 128 * total;
    }
    total
}

/// The same with Arm's DSP instructions, in a third of the time.
#[cfg(arm_dsp)]
#[expect(unsafe_code, reason = "stable Rust reaches these instructions only through `asm!`")]
#[inline(never)]
pub(super) fn correlate(window: &Window, plane: &Plane, limit: u8, sums: &mut Cross<i32>) -> i32 {
    let total: usize;
    // SAFETY: it reads `window`, which is `repr(C)`, `plane` and `STARTS`, and writes only the nine
    // `sums`. It restores the stack, and each register that is not named here.
    unsafe {
        core::arch::asm!(
            include_str!("correlate.s"),
            inout("r0") core::ptr::from_ref(window).expose_provenance() => total, inout("r1") plane => _,
            inout("r2") u32::from(limit) * 0x0101_0101 => _,
            in("r3") sums.as_mut_ptr(), in("r12") &STARTS,
        );
    }
    total as i32
}
