//! One function for each DSP instruction, since stable Rust has no intrinsics for them.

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
    lows(a, b) = "pkhbt {out}, {a}, {b}, lsl #16";
    highs(a, b) = "pkhtb {out}, {b}, {a}, asr #16";
    even_signed(a) = "sxtb16 {out}, {a}";
    odd_signed(a) = "sxtb16 {out}, {a}, ror #8";
    even_unsigned(a) = "uxtb16 {out}, {a}";
    odd_unsigned(a) = "uxtb16 {out}, {a}, ror #8";
    smuad(a, b) = "smuad {out}, {a}, {b}";
    smlad(a, b, c) = "smlad {out}, {a}, {b}, {c}";
    usada8(a, b, c) = "usada8 {out}, {a}, {b}, {c}";
    uqadd8(a, b) = "uqadd8 {out}, {a}, {b}";
    uqsub8(a, b) = "uqsub8 {out}, {a}, {b}";
}

/// `sum` plus the squares of both halves of `a`.
#[inline(always)]
pub fn add_squares(sum: u64, a: u32) -> u64 {
    let (mut low, mut high) = (sum as u32, (sum >> 32) as u32);
    // SAFETY: as above.
    unsafe {
        core::arch::asm!(
            "smlald {low}, {high}, {a}, {a}",
            low = inout(reg) low, high = inout(reg) high, a = in(reg) a,
            options(pure, nomem, nostack),
        );
    }
    u64::from(high) << 32 | u64::from(low)
}

/// `value`, which the compiler no longer knows. It takes no instruction.
#[inline(always)]
pub fn opaque(mut value: u32) -> u32 {
    // SAFETY: it does nothing.
    unsafe {
        core::arch::asm!("@ {}", inout(reg) value, options(pure, nomem, nostack, preserves_flags));
    }
    value
}

/// The word at any address.
#[inline(always)]
pub fn word(bytes: &[u8], at: usize) -> u32 {
    u32::from_le_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]])
}
