//! The inner loops, which touch every sample or every coefficient. All the assembly is here.
//!
//! `portable` has each routine in plain Rust, and is the module to read. A target's own module
//! replaces the routines that it can do faster, in files of the same names. `tests/twins` holds
//! each replacement to the bits of its portable form, and the feature `portable` turns them all off.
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
    arm_dsp => { pub(crate) use arm::*; }
    thumb1 => { pub(crate) use thumb1::*; }
    vector => { pub(crate) use vector::*; }
    _ => { pub(crate) use portable::*; }
}

/// The samples that predict a plane. `None` stands for [`super::Plane::GREY`], and is quicker.
pub(super) type Base<'a> = Option<&'a [u8; 64]>;

/// The top left corner of a plane's slices, outside which all are zero.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    /// 2, 4, 6 or 8.
    #[cfg_attr(vector, allow(dead_code, reason = "skipping rows saves vectors too little"))]
    pub rows: usize,
    /// 2, 4, 6 or 8.
    pub columns: usize,
}

/// A plane of a weighted sum.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Term<'a> {
    pub plane: &'a [u8; 64],
    /// In 64ths.
    pub weight: i16,
}

/// Sixteen samples of a tile, or of something that is fitted to it.
#[derive(Clone, Copy)]
#[repr(C, align(4))]
pub(crate) struct Patch(pub [i16; 16]);

/// The right half of each row of the plane to the left, which [`shift`] moves into the next plane.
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
        // Unless the length is hidden from it, the compiler divides it to unroll the caller's loop.
        self.0 = if cfg!(thumb1) { core::hint::black_box(rest) } else { rest };
        Some(pair)
    }
}

/// One number for each feature. Any `u8` is an index, which saves the inner loops a check.
pub(super) type PerFeature<T> = [T; 256];

/// Numbers that start on a word's boundary, so that `i16` among them can be loaded in pairs.
#[repr(C, align(4))]
pub(crate) struct WordAligned<T: ?Sized>(pub T);
