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

/// Keeps a loop from being unrolled or turned into a library call, where flash matters more than
/// time. The compiler does neither to a loop that it cannot see all of.
#[inline(always)]
fn rolled<I: IntoIterator>(items: I) -> impl Iterator<Item = I::Item> {
    core::hint::black_box(items.into_iter()).inspect(|_| core::hint::black_box(()))
}
