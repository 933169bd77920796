//! Extension: from the caller's pixels to tiles, and back.
//!
//! A whole tile in the picture's own colours goes straight to a routine of `dsp`. Any other goes
//! through the frame's rows.

mod read;
mod write;

pub(super) use read::Rows;
pub(super) use write::{visible, write};
