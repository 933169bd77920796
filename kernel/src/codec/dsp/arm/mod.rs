//! The inner loops with Arm's DSP instructions, which work on both halves of a word at once.
//!
//! `portable` says what each routine computes. The longest loops are in assembly because they need
//! every register. As compiled Rust, the transforms and the filter take twice the instructions, and
//! the correlation three times.

#![expect(unsafe_code, reason = "stable Rust reaches these instructions only through `asm!`")]

mod bases;
mod colour;
mod edges;
mod filter;
mod instructions;
mod mix;
mod planes;
mod products;
mod slices;
mod tiles;
mod transform;

pub use super::portable::*;
pub use bases::{combine, dot, project};
pub use colour::{read_rgb565, read_rgb888, read_yuv, write_rgb565, write_rgb888};
pub use edges::shift_and_smooth;
pub use filter::{convolve, correlate};
pub use mix::{add_products, mix, product, squared_distance, sway};
pub use planes::{brighten, distance, flat, quarters};
pub use products::{dual_product, inner_product};
pub use slices::{are_quiet, find_patterns};
pub use tiles::{gather, scatter};
pub use transform::{forward, inverse};
