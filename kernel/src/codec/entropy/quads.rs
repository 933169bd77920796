//! The levels of a plane's quads, once their extent is known.
//!
//! Quads go from the highest frequencies to the lowest. Each sends its pattern, and then the size
//! and the sign of each level in it. The odds depend on where the quad is, and on the *strength*,
//! the sum of the sizes, of two that were just sent: the one to the right and the one below.

use super::table::{Number, Table};
use super::{Coder, buckets};
use crate::codec::quantise::{QUAD, QUADS, Residual};

const MAX_STRENGTH: i32 = 31;
/// What stands in for the strength of a quad outside the extent.
const NONE_RIGHT: u8 = 64;
const NONE_BELOW: u8 = 128;

/// A quad's context is the sum of an entry of each array: 16 times the context of its pattern, plus
/// that of its sizes. One struct holds both, so that one register reaches them.
struct Contexts {
    /// By the sum of the two strengths.
    around: [u8; 256],
    /// By the quad's number.
    place: [u16; QUADS + 1],
}

static CONTEXTS: Contexts = {
    let sizes: [u8; 64] = buckets(&[1, 2, 4, 7, 11, 18, 31]);
    let inside: [u8; 64] = buckets(&[1, 2, 4, 7, 12, 20]);
    let edge: [u8; 64] = buckets(&[1, 3, 7]);
    let (mut contexts, mut n) = (Contexts { around: [0; _], place: [0; _] }, 0);
    while n < 256 {
        let (strength, quad) = (n % 64, n & QUADS);
        let patterns = [inside[strength], 7 + edge[strength], 11 + edge[strength], 15];
        contexts.around[n] = 16 * patterns[n / 64] + sizes[strength];
        let patterns = 16 * (quad % 8 > 0) as u16 + 32 * (quad / 8 > 0) as u16;
        contexts.place[quad] = 16 * patterns + 8 * (quad > 0) as u16;
        n += 1;
    }
    contexts
};

/// Codes the quads within `residual`'s extent, which is not empty.
#[inline(always)]
pub(super) fn code<C: Coder>(coder: &mut C, table: &Table, residual: &mut Residual) {
    // The last quad in the extent of the row before that of `first`.
    let last_before =
        |first: usize, columns: u8| (first + usize::from(columns)).wrapping_sub(9) & QUADS;
    let mut quad = last_before(8 * usize::from(residual.rows), residual.columns);
    residual.strengths.as_chunks_mut().0[quad / 8 * 2 + 2] = [NONE_BELOW; 4];
    residual.strengths[quad + 1] = NONE_RIGHT;
    loop {
        quad &= QUADS;
        let around = residual.strengths[quad + 1].wrapping_add(residual.strengths[quad + 8]);
        let context =
            usize::from(CONTEXTS.around[usize::from(around)]) + usize::from(CONTEXTS.place[quad]);
        let pattern = coder
            .symbol(&table.patterns[context / 16 % 64], usize::from(residual.patterns[quad] % 16));
        if C::DECODES {
            residual.patterns[quad] = pattern as u8;
        }
        let strength = if pattern == 0 {
            0
        } else {
            code_levels(coder, &table.sizes[context % 16], quad, pattern, residual)
        };
        residual.strengths[quad] = strength.clamp(0, MAX_STRENGTH) as u8;

        if !quad.is_multiple_of(4) {
            quad -= 1;
        } else if quad != 0 {
            quad = last_before(quad, residual.columns);
            residual.strengths[quad + 1] = NONE_RIGHT;
        } else {
            return;
        }
    }
}

/// Codes the levels in a quad's `pattern`, and returns the sum of their sizes.
#[inline(always)]
fn code_levels<C: Coder>(
    coder: &mut C,
    sizes: &[Number; 4],
    quad: usize,
    pattern: usize,
    residual: &mut Residual,
) -> i32 {
    let Residual { slices, levels, step, .. } = residual;
    let (slices, levels, mut sum) =
        (&mut slices.0[2 * quad..][..10], &mut levels[2 * quad..][..10], 0);
    for (i, at) in QUAD.into_iter().enumerate() {
        if pattern & 1 << i != 0 {
            // This shows that the index is in range, where the compiler keeps the loop.
            let at = at.min(9);
            let slice = slices[at];
            let size = 1 + coder.number(&sizes[i], step.steps(step.excess(slice)));
            let level = coder.signed(size, slice.into());
            if C::DECODES {
                slices[at] = step.value(level) as i16;
                // No edge is shaped by a quad's last slice.
                if i < 3 {
                    levels[at] = level as i16;
                }
            }
            sum += size as i32;
        }
    }
    sum
}
