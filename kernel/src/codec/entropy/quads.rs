//! The levels of a plane's quads, once their extent is known.
//!
//! Quads go from the highest frequencies to the lowest. Each sends its pattern, and then the size
//! and the sign of each level in it. The odds depend on the *strength*, the sum of the sizes, of the
//! two quads just sent: the one to the right and the one below.

use super::table::Table;
use super::{Coder, buckets};
use crate::codec::quantise::{QUAD, QUADS, Residual};

const MAX_STRENGTH: i32 = 31;
/// What stands in for the strength of a quad outside the extent.
const NONE_RIGHT: u8 = 64;
const NONE_BELOW: u8 = 128;

/// What the loop looks up, in one place so that one register reaches all of it.
struct Guide {
    /// For each sum of two strengths, the context of the pattern times 16, plus that of the sizes.
    contexts: [u8; 256],
    /// For each quad, the first of its contexts of the pattern.
    places: [u8; QUADS + 1],
}

static GUIDE: Guide = {
    let sizes: [u8; 64] = buckets(&[1, 2, 4, 7, 11, 18, 31]);
    let inside: [u8; 64] = buckets(&[1, 2, 4, 7, 12, 20]);
    let edge: [u8; 64] = buckets(&[1, 3, 7]);
    let (mut guide, mut n) = (Guide { contexts: [0; _], places: [0; _] }, 0);
    while n < 256 {
        let strength = n % 64;
        let patterns = [inside[strength], 7 + edge[strength], 11 + edge[strength], 15];
        guide.contexts[n] = 16 * patterns[n / 64] + sizes[strength];
        guide.places[n & QUADS] = 16 * (n & 0o03 != 0) as u8 + 32 * (n & 0o30 != 0) as u8;
        n += 1;
    }
    guide
};

/// Codes the quads within `residual`'s extent, which is not empty.
#[inline(always)]
pub(super) fn code<C: Coder>(coder: &mut C, table: &Table, residual: &mut Residual) {
    let mut quad =
        (8 * usize::from(residual.rows) + usize::from(residual.columns)).wrapping_sub(9) & QUADS;
    residual.strengths.as_chunks_mut().0[quad / 8 * 2 + 2] = [NONE_BELOW; 4];
    residual.strengths[quad + 1] = NONE_RIGHT;
    coder.copied(
        #[inline(always)]
        |coder| {
            loop {
                quad &= QUADS;
                let around =
                    residual.strengths[quad + 1].wrapping_add(residual.strengths[quad + 8]);
                let context = usize::from(GUIDE.contexts[usize::from(around)]);
                let starts = &table.patterns[(usize::from(GUIDE.places[quad]) + context / 16) % 64];
                let pattern = coder.symbol(starts, usize::from(residual.patterns[quad] % 16));
                if C::DECODES {
                    residual.patterns[quad] = pattern as u8;
                }

                let mut strength = 0;
                if pattern != 0 {
                    let sizes = &table.sizes[8 * quad.min(1) + context % 8];
                    let slices = &mut residual.slices.0[2 * quad..][..10];
                    for (i, at) in QUAD.into_iter().enumerate() {
                        if pattern & 1 << i != 0 {
                            let slice = slices[at];
                            let size = 1 + coder.number(
                                &sizes[i],
                                residual.step.steps(residual.step.excess(slice)),
                            );
                            let level = coder.signed(size, slice.into());
                            if C::DECODES {
                                residual.levels[2 * quad..][at] = level as i16;
                                slices[at] = residual.step.value(level) as i16;
                            }
                            strength += size;
                        }
                    }
                }
                residual.strengths[quad] = (strength as i32).clamp(0, MAX_STRENGTH) as u8;
                if !quad.is_multiple_of(4) {
                    quad -= 1;
                } else if quad != 0 {
                    quad = (quad + usize::from(residual.columns)).wrapping_sub(9) & QUADS;
                    residual.strengths[quad + 1] = NONE_RIGHT;
                } else {
                    return;
                }
            }
        },
    );
}
