//! The inner product with Arm's DSP instructions, each of which takes two products.

#![expect(unsafe_code, reason = "stable Rust reaches these instructions only through `asm!`")]

use super::dot::Run;
use crate::paper::tables::I16;

/// The entries that one pass of the loop takes.
const BLOCK: usize = 16;

/// Takes uᴴy over as many whole blocks as `u` has. Returns the number of entries in those, and
/// the real and imaginary parts of the sum.
#[inline(always)]
pub(super) fn whole_blocks<const PARTS: usize>(u: &[I16], y: &Run<i16>) -> (usize, [i64; 2]) {
    let blocks = u.len().min(y.0.len()) / BLOCK;
    let [mut re_low, mut re_high, mut im_low, mut im_high] = [0_u32; 4];
    if blocks > 0 {
        // SAFETY: the loop reads `blocks` × `BLOCK` entries of each operand, which both have, and
        // writes no memory. `ldm` needs an aligned address, and `Run` is aligned; `ldr` does not.
        unsafe {
            core::arch::asm!(
                "2:",
                ".rept {block} / 8",
                "ldm {y}!, {{r2, r3, r4, r5}}",
                ".irp y_pair, r2, r3, r4, r5",
                "ldr {u_pair}, [{u}], #4",
                "smlald {re_low}, {re_high}, {u_pair}, \\y_pair",
                ".if {parts} == 2",
                "smlsldx {im_low}, {im_high}, {u_pair}, \\y_pair",
                ".endif",
                ".endr",
                ".endr",
                "subs {blocks}, #1",
                "bne 2b",
                block = const BLOCK,
                parts = const PARTS,
                u = inout(reg) u.as_ptr() => _,
                y = inout(reg) y.0.as_ptr() => _,
                blocks = inout(reg) blocks => _,
                re_low = inout(reg) re_low,
                re_high = inout(reg) re_high,
                im_low = inout(reg) im_low,
                im_high = inout(reg) im_high,
                u_pair = out(reg) _,
                out("r2") _, out("r3") _, out("r4") _, out("r5") _,
                options(pure, readonly, nostack),
            );
        }
    }
    let join = |low: u32, high: u32| (u64::from(high) << 32 | u64::from(low)) as i64;
    (blocks * BLOCK, [join(re_low, re_high), join(im_low, im_high)])
}
