//! Image compression for microcontrollers that learns its scene.

#![no_std]

pub mod codec;
mod error;
mod frame;
pub mod header;
#[cfg(feature = "embedded-io")]
pub mod link;
pub mod packet;
pub mod paper;
pub mod stream;

pub use error::Error;
pub use frame::{Frame, FrameMut, MAX_SIDE, PixelFormat};
