//! The device's half of `tpca verify` and `tpca capture`.
//!
//! Firmware hands [`serve`] a serial port, its model and some memory. The host then sends frames
//! and streams, and compares what comes back with its own results.
//!
//! ```
//! use tpca::link::{self, Board, Cost};
//!
//! struct MyBoard;
//!
//! impl Board for MyBoard {
//!     fn measure(&mut self, call: &mut dyn FnMut()) -> Cost {
//!         let start = microseconds();
//!         call();
//!         Cost { time: microseconds().wrapping_sub(start), stack: 0 }
//!     }
//! }
//!
//! fn run(mut uart: impl embedded_io::Read + embedded_io::Write) -> ! {
//!     let mut memory = [0; 16 * 1024];
//!     loop {
//!         // The port fails on an overrun, say. The host notices by itself.
//!         let _ = link::serve(&mut uart, &tpca::codec::BUILT_IN, &mut MyBoard, &mut memory);
//!     }
//! }
//! # fn microseconds() -> u32 { 0 }
//! ```

#[doc(hidden)]
pub mod message;
mod session;
mod tasks;
#[doc(hidden)]
pub mod wire;

use embedded_io::{Read, Write};

use crate::Frame;
use session::Session;
use wire::WireError;

/// What a call cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    /// Microseconds on a board, instructions in the emulator, or 0 if not measured.
    pub time: u32,
    /// The bytes of stack that it reached, or 0 if not measured.
    pub stack: u32,
}

/// What [`serve`] can use of the hardware. `()` is a board with no clock and no camera.
pub trait Board {
    /// Makes `call`, and says what that cost.
    fn measure(&mut self, call: &mut dyn FnMut()) -> Cost {
        call();
        Cost::default()
    }

    /// Takes a picture, into `memory` or into a buffer of the board's own.
    fn capture<'a>(&'a mut self, memory: &'a mut [u8]) -> Option<Frame<'a>> {
        let _ = memory;
        None
    }
}

impl Board for () {}

/// A [`codec::Model`](crate::codec::Model) or a [`paper::Model`](crate::paper::Model).
pub trait Model: tasks::Tasks {}

impl<M: tasks::Tasks> Model for M {}

/// Answers the host until the port fails or comes to its end.
///
/// `memory` has to hold one frame (or one strip), the model's scratch and one stream. The host
/// says how much is lacking if it does not.
pub fn serve<P: Read + Write>(
    port: P,
    model: &impl Model,
    board: &mut impl Board,
    memory: &mut [u8],
) -> Result<(), P::Error> {
    let mut session = Session::new(port, board);
    loop {
        let outcome = tasks::answer(&mut session, model, memory);
        match session.reply(outcome) {
            Ok(()) => {}
            Err(WireError::Port(error)) => return Err(error),
            Err(_) => return Ok(()),
        }
    }
}
