//! Products with the `i16` tables of a `paper` model, two to an instruction.

use super::instructions::smuad;
use crate::codec::dsp::{WordAligned, portable};

/// How many numbers, real or complex, each turn of the loop takes.
const BLOCK: usize = 16;

/// Multiplies the next eight entries. It is written out because the compiler places constants by
/// the size of the assembly, which it tells from the number of lines, and `.rept` would mislead it.
macro_rules! four_pairs {
    () => {
        four_pairs!("r2", "r3", "r4", "r5")
    };
    ($($y_pair:literal),+) => {
        concat!(
            "ldm {y}!, {{r2, r3, r4, r5}}\n",
            $(
                "ldr {u_pair}, [{u}], #4\n",
                "smlald {re_low}, {re_high}, {u_pair}, ", $y_pair, "\n",
                ".if {parts} == 2\n",
                "smlsldx {im_low}, {im_high}, {u_pair}, ", $y_pair, "\n",
                ".endif\n",
            )+
        )
    };
}

/// A run that is not whole blocks goes to the portable form. Only a picture's last run can be such.
#[inline(always)]
pub fn inner_product<const PARTS: usize>(u: &[[u8; 2]], y: &WordAligned<[i16]>) -> [i64; 2] {
    const { assert!(matches!(PARTS, 1 | 2)) };
    let blocks = u.len() / (PARTS * BLOCK);
    if !u.len().is_multiple_of(PARTS * BLOCK)
        || !(1..=y.0.len() / (PARTS * BLOCK)).contains(&blocks)
    {
        return portable::inner_product::<PARTS>(u, y);
    }
    let [mut re_low, mut re_high, mut im_low, mut im_high] = [0_u32; 4];
    // SAFETY: the loop reads `blocks` × `PARTS` × 16 entries of each operand, which both have, and
    // writes no memory. `ldm` needs an aligned address, and `y` is aligned; `ldr` does not.
    unsafe {
        core::arch::asm!(
            "2:",
            four_pairs!(),
            four_pairs!(),
            ".if {parts} == 2",
            four_pairs!(),
            four_pairs!(),
            ".endif",
            "subs {blocks}, #1",
            "bne 2b",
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
    let join = |low: u32, high: u32| (u64::from(high) << 32 | u64::from(low)) as i64;
    [join(re_low, re_high), join(im_low, im_high)]
}

#[inline(always)]
pub fn dual_product(a: [[u8; 2]; 2], b: [i16; 2]) -> i32 {
    smuad(bytemuck::cast(a), bytemuck::cast(b)) as i32
}
