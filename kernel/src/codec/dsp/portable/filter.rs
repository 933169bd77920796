//! Filtering a tile of the mean, and correlating the residual with it.

use crate::codec::dsp::filter::{Cross, MARGIN, SIDE, TAP_INDICES, Taps, Window};
use crate::codec::{Plane, TILE};
use crate::rolled;

/// Filters a window's samples into its plane.
///
/// The first pass gives the samples less 128, scaled by 2⁶, which [`Taps`] keeps within an `i16`.
/// The second adds its products to `start`. Its sums are scaled by 2¹⁸, and wrap.
#[inline(never)]
pub fn convolve(window: &mut Window, taps: &Taps, start: i32) {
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

/// The residual is `plane` less the window's filtered tile, clamped to ±`limit`. Adds its products
/// with each tap's samples less 128, which come to under 2²¹, to `sums`. Returns its sum.
#[inline(never)]
pub fn correlate(window: &Window, plane: &Plane, limit: u8, sums: &mut Cross<i32>) -> i32 {
    let (limit, mut residual, mut total) = (i16::from(limit), [0; TILE * TILE], 0);
    for (rest, (&sample, &base)) in residual.iter_mut().zip(plane.0.iter().zip(&window.filtered.0))
    {
        *rest = (i16::from(sample) - i16::from(base)).max(-limit).min(limit);
        total += i32::from(*rest);
    }
    for (sum, &start) in rolled(sums.iter_mut().zip(&TAP_INDICES)) {
        let start = usize::from(start).min(2 * MARGIN * (SIDE + 1));
        let (samples, mut product) = (&window.samples.as_flattened()[start..], 0);
        for (y, rest) in rolled(residual.as_chunks::<TILE>().0).enumerate().take(TILE) {
            let term = |x: usize| i32::from(samples[SIDE * y + x]) * i32::from(rest[x]);
            product += (0..TILE).map(term).sum::<i32>();
        }
        *sum += product - 128 * total;
    }
    total
}
