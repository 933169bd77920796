//! The example applications, for any board with a serial port.
//!
//! The port stands in for the sensor, the radio and the panel, so the examples need no other
//! hardware. Each module says what to replace.

#![no_std]

pub mod camera;
pub mod display;
pub mod link;
mod port;
mod terminal;

/// What `tpca export` wrote.
pub mod tables {
    include!(env!("TPCA_TABLES"));
}

pub use port::Blocking;
pub use tpca;

use tpca::codec::{self, parts};
use tpca::{Size, paper};

/// The stack that the applications need with the model in [`tables`], beside their buffers.
pub const STACK_BYTES: usize = stack_bytes(&tables::MODEL);

trait Stack {
    const BYTES: usize;
}

impl<const PARTS: u32> Stack for codec::Model<'_, PARTS> {
    const BYTES: usize = if PARTS & parts::BOUNDED != 0 { 8 * 1024 } else { 5 * 1024 };
}

impl Stack for paper::Model<'_> {
    const BYTES: usize = 5 * 1024;
}

const fn stack_bytes<M: Stack>(_: &M) -> usize {
    M::BYTES
}

/// The size of the model's frames. A built-in model takes any, so it gets one that fits the `ram`.
const fn picture_size<const PARTS: u32>(model: &codec::Model<'_, PARTS>, ram: usize) -> Size {
    let side = if ram >= 11 * 1024 { 96 } else { 64 };
    match model.size() {
        Some(size) => size,
        None => Size { width: side, height: side, colour: false },
    }
}

/// Sends a blank line. What was sent to the board before it may have been lost.
fn say_ready(port: &mut impl embedded_io::Write) {
    _ = port.write_all(b"\r\n");
}

/// Says why the application cannot start, and stops.
pub fn halt(mut port: impl embedded_io::Write, why: impl core::fmt::Display) -> ! {
    _ = write!(port, "error: {why}\r\n");
    _ = port.flush();
    loop {
        core::hint::spin_loop();
    }
}
