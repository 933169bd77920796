//! The filter's two passes: down the columns, then across the rows.
//!
//! Like the loops in `dsp`, they are written twice and give the same bits. The portable ones are
//! those to read, and on a PC the compiler turns them into vector instructions.

use super::Taps;
use super::window::Window;

/// Filters a window's samples into its plane.
///
/// The first pass gives the samples less 128, scaled by 2⁶, which [`Taps`] keeps within an `i16`.
/// The second adds its products to `start`. Its sums are scaled by 2¹⁸, and wrap.
#[cfg(not(arm_dsp))]
#[inline(never)]
pub(super) fn convolve(window: &mut Window, taps: &Taps, start: i32) {
    use super::window::SIDE;
    use crate::codec::TILE;

    let (samples, mut columns) = (window.samples.as_flattened(), [0; SIDE * TILE]);
    let rows: [&[u8]; 5] = core::array::from_fn(|k| &samples[SIDE * k..][..SIDE * TILE]);
    for (at, column) in columns.iter_mut().enumerate() {
        *column = -128 << 6;
        for (row, tap) in rows.iter().zip(&taps.down) {
            *column = tap.wrapping_mul(row[at].into()).wrapping_add(*column);
        }
    }
    // Hiding the taps leads the compiler to vectorise along a row, and not across the rows.
    let across = taps.across.map(|tap| [tap; TILE]);
    let rows = window.filtered.0.as_chunks_mut::<TILE>().0;
    for (out, row) in rows.iter_mut().zip(columns.as_chunks::<SIDE>().0) {
        let across = if cfg!(vector) { core::hint::black_box(&across) } else { &across };
        for (x, out) in out.iter_mut().enumerate() {
            let mut sum = start;
            for k in 0..5 {
                sum = sum.wrapping_add(i32::from(across[k][x]) * i32::from(row[x + k]));
            }
            *out = ((sum >> 18) as i16).clamp(0, 255) as u8;
        }
    }
}

/// The same with Arm's DSP instructions. It needs every register: compiled, it takes twice as long.
#[cfg(arm_dsp)]
#[expect(unsafe_code, reason = "stable Rust reaches these instructions only through `asm!`")]
#[inline(never)]
pub(super) fn convolve(window: &mut Window, taps: &Taps, start: i32) {
    // SAFETY: it reads `taps` and the first 145 bytes of `window`, and writes the last 64. Both
    // are `repr(C)`. It restores the stack, and each register that is not named here.
    unsafe {
        core::arch::asm!(
            include_str!("convolve.s"),
            inout("r0") core::ptr::from_mut(window) => _, inout("r1") taps => _,
            inout("r2") start => _, out("r3") _, out("r12") _,
        );
    }
}
