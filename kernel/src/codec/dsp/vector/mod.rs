//! The inner loops in vectors of 128 bits, which every x86-64 and AArch64 processor has.
//!
//! `portable` says what each routine computes.

mod bases;
mod colour;
mod edges;
mod planes;
mod slices;
mod transform;

use bytemuck::cast;
use wide::{i16x8, i32x4, i32x8, u8x16, u64x2};

pub use super::portable::*;
pub use bases::combine;
pub use colour::{read_rgb888, write_rgb888};
pub use edges::{shift, shift_and_smooth};
pub use planes::{brighten, distance, flat};
pub use slices::{are_quiet, patterns};
pub use transform::{forward, inverse};

/// Eight bytes in a vector's low half.
#[inline(always)]
fn low(bytes: [u8; 8]) -> u8x16 {
    cast(u64x2::from_array([cast(bytes), 0]))
}

/// The top half of each of these.
#[inline(always)]
fn high_halves([left, right]: [i32x4; 2]) -> i16x8 {
    i16x8::from_i32x8_saturate(cast::<_, i32x8>([left >> 16, right >> 16]))
}

/// The sum of a row's squares.
#[inline(always)]
fn energy(row: i16x8) -> u64 {
    row.dot(row).to_array().into_iter().map(|two| u64::from(two as u32)).sum()
}
