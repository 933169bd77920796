//! The inner loops that gain most from assembly on cores with only the 16-bit Thumb instructions.
//!
//! `portable` says what each routine computes. Those instructions reach only eight registers, and
//! as compiled Rust these loops spend half their time moving values in and out of them.

#![expect(unsafe_code, reason = "assembly needs it")]

mod bases;
mod colour;
mod planes;
mod slices;
mod transform;

pub use super::portable::*;
pub use bases::combine;
pub use colour::read_rgb565;
pub use planes::distance;
pub use slices::{are_quiet, patterns};
pub use transform::forward;
