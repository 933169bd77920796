//! A display: streams in, pictures out, with no frame buffer.
//!
//! A stream arrives on the port as a line of hex, and its picture is drawn on the terminal at the
//! other end. For a real panel, give [`Model::draw`] its driver in place of the `Terminal`.

use embedded_graphics_core::prelude::Point;
use embedded_io::{Read, Write};
use tpca::codec::Model;

use crate::terminal::Terminal;

/// Draws each stream that arrives. `memory` holds the stream and the model's scratch.
pub fn run<const PARTS: u32>(
    mut port: impl Read + Write,
    model: &Model<'_, PARTS>,
    memory: &mut [u8],
) -> ! {
    crate::say_ready(&mut port);
    loop {
        let Some(len) = radio(&mut port, memory) else {
            _ = port.write_all(b"error: that line is not hex, or is too long\r\n");
            continue;
        };
        let (stream, scratch) = memory.split_at_mut(len);
        _ = match model.draw(stream, scratch, Point::zero(), &mut Terminal::new(&mut port)) {
            Ok(report) => write!(port, "\r\nquality {}\r\n", report.quality.get()),
            Err(error) => write!(port, "error: {error}\r\n"),
        };
    }
}

/// Receives a stream into `buffer`, and returns its length. Blank lines are passed over.
fn radio(port: &mut impl Read, buffer: &mut [u8]) -> Option<usize> {
    let (mut digits, mut is_sound) = (0, true);
    loop {
        let mut character = [0];
        is_sound &= port.read_exact(&mut character).is_ok();
        match char::from(character[0]) {
            '\r' | '\n' if digits == 0 && is_sound => {}
            '\r' | '\n' => return (is_sound && digits % 2 == 0).then_some(digits / 2),
            ' ' => {}
            character => match character.to_digit(16).zip(buffer.get_mut(digits / 2)) {
                Some((digit, byte)) => (*byte, digits) = (*byte << 4 | digit as u8, digits + 1),
                None => is_sound = false,
            },
        }
    }
}
