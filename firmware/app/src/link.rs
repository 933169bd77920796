//! The board's end of `tpca verify --device serial:PORT` and `tpca capture`.
//!
//! The camera here is a test pattern. On a real one, `capture` calls the sensor's driver.

use embedded_io::{Read, Write};
use tpca::link::{self, Board, Cost};
use tpca::{Frame, PixelFormat};

/// A counter that goes up, and wraps at 32 bits.
pub struct Clock<F> {
    /// Reads the counter.
    pub now: F,
    /// Its rate.
    pub megahertz: u32,
}

/// Answers the host. `memory` holds a frame, the model's scratch and a stream.
pub fn run(
    mut port: impl Read + Write,
    model: &impl link::Model,
    clock: Clock<impl FnMut() -> u32>,
    memory: &mut [u8],
) -> ! {
    let mut board = Bench { clock, frames: 0 };
    loop {
        // The port fails on an overrun, say. The host notices by itself.
        _ = link::serve(&mut port, model, &mut board, memory);
    }
}

struct Bench<F> {
    clock: Clock<F>,
    frames: u8,
}

impl<F: FnMut() -> u32> Board for Bench<F> {
    fn measure(&mut self, call: &mut dyn FnMut()) -> Cost {
        let start = (self.clock.now)();
        call();
        Cost { time: (self.clock.now)().wrapping_sub(start) / self.clock.megahertz, stack: 0 }
    }

    /// A diagonal ramp that moves by a pixel each time.
    fn capture<'a>(&'a mut self, memory: &'a mut [u8]) -> Option<Frame<'a>> {
        let side = if memory.len() >= 96 * 96 { 96 } else { 64 };
        for (at, pixel) in memory.get_mut(..side * side)?.iter_mut().enumerate() {
            *pixel = self.frames.wrapping_add((at % side + at / side) as u8);
        }
        self.frames = self.frames.wrapping_add(1);
        Frame::new(PixelFormat::Grey, memory, side, side).ok()
    }
}
