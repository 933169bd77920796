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

use tpca::Size;
use tpca::codec::Model;

/// The size of the model's pictures. The built-in model takes any, so it gets one that fits every
/// board.
fn picture_size<const PARTS: u32>(model: &Model<'_, PARTS>) -> Size {
    model.size().unwrap_or(Size { width: 96, height: 96, colour: false })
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
