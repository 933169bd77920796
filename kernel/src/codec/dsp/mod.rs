//! The inner loops: all that touches every sample or every slice.
//!
//! `portable` has each of them in plain Rust, and is the one to read. A target's own module replaces
//! those that it can do faster, in files of the same names, and gives the same bits:
//!
//! | module | for |
//! |---|---|
//! | `arm` | cores with Arm's DSP instructions: Cortex-M4, M7 and M33 |
//! | `thumb1` | cores with little but the 16-bit Thumb instructions: Cortex-M0, M0+ and M23 |
//! | `vector` | x86-64 and AArch64 |

#[cfg(arm_dsp)]
mod arm;
mod cosines;
pub(super) mod filter;
#[allow(dead_code, unused_imports, reason = "each target replaces some")]
pub(super) mod portable;
mod rows;
#[cfg(thumb1)]
mod thumb1;
#[cfg(vector)]
mod vector;

core::cfg_select! {
    arm_dsp => { pub(super) use arm::*; }
    thumb1 => { pub(super) use thumb1::*; }
    vector => { pub(super) use vector::*; }
    _ => { pub(super) use portable::*; }
}

/// What a plane is coded as a difference from. `None` is [`super::Plane::GREY`], and quicker.
pub(super) type Base<'a> = Option<&'a [u8; 64]>;

/// The top left corner of a plane's slices, outside which all are zero.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    /// 2, 4, 6 or 8.
    #[cfg_attr(vector, allow(dead_code, reason = "vectors gain too little by it"))]
    pub rows: usize,
    /// The same.
    pub columns: usize,
}

/// What a shifted plane takes from the plane to its left: the right half of each row.
pub(super) type Left = [u32; 8];

/// Two features' entries in one *quad*, a square of four slices.
///
/// ```text
/// slice  a  b  a₀ a₁ b₀ b₁  a₂ a₃ b₂ b₃
/// ```
///
/// `slice` is the quad's top left, `a` and `b` are the features' numbers, and the rest are `i8`.
pub(super) type Pair = [u8; 11];

/// Pairs, back to back. Counting them would take a division, which the smallest cores lack.
#[derive(Clone, Copy, Default)]
pub(crate) struct Pairs<'a>(pub &'a [u8]);

impl<'a> Iterator for Pairs<'a> {
    type Item = &'a Pair;

    #[inline(always)]
    fn next(&mut self) -> Option<&'a Pair> {
        let (pair, rest) = self.0.split_first_chunk()?;
        // The compiler would count them to unroll a loop, unless it loses sight of them.
        self.0 = if cfg!(thumb1) { core::hint::black_box(rest) } else { rest };
        Some(pair)
    }
}

/// One number for each feature. Any `u8` is an index, which saves the inner loops a check.
pub(super) type PerFeature<T> = [T; 256];
