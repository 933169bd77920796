//! One request after another: receiving it, measuring the work, and replying.

use embedded_io::{Read, Write};

use super::message::{Block, Reply, Request, Status};
use super::wire::{Wire, WireError};
use super::{Board, Cost};
use crate::{Error, Frame, PixelFormat};

/// Why a task stopped short.
pub enum Stop<E> {
    Wire(WireError<E>),
    Status(Status),
    /// This many more bytes of memory would have let it go on.
    Lacking(usize),
}

impl<E> From<WireError<E>> for Stop<E> {
    fn from(error: WireError<E>) -> Self {
        Self::Wire(error)
    }
}

impl<E> From<Error> for Stop<E> {
    fn from(error: Error) -> Self {
        match error {
            Error::OutputTooSmall { len, needed } => Self::Lacking(needed.saturating_sub(len)),
            _ => Self::Status(Status::Refused),
        }
    }
}

/// The line and the board, with the account of the request in hand.
pub struct Session<'b, P, B> {
    wire: Wire<P>,
    board: &'b mut B,
    cost: Cost,
    /// The bytes of scratch and state that the kernel has been given.
    pub memory: usize,
}

impl<'b, P: Read + Write, B: Board> Session<'b, P, B> {
    pub fn new(port: P, board: &'b mut B) -> Self {
        Self { wire: Wire::new(port), board, cost: Cost::default(), memory: 0 }
    }

    /// Waits for a request, puts its data at the start of `memory`, and returns the data's length.
    pub fn receive(&mut self, memory: &mut [u8]) -> Result<(Request, usize), Stop<P::Error>> {
        let (mut head, mut len) = ([0; Request::BYTES], 0usize);
        self.wire.receive(|byte| {
            let slot = match len.checked_sub(Request::BYTES) {
                Some(at) => memory.get_mut(at),
                None => head.get_mut(len),
            };
            if let Some(slot) = slot {
                *slot = byte;
            }
            len = len.saturating_add(1);
        })?;
        let parsed = Request::parse(head).zip(len.checked_sub(Request::BYTES));
        parsed.ok_or(Stop::Status(Status::Garbled))
    }

    /// Makes one call of the kernel, and adds its cost to the account.
    pub fn measure<T>(&mut self, call: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        // Stands if the board fails to make the call.
        let mut result = Err(Error::UnsupportedModel);
        let mut call = Some(call);
        let Cost { time, stack } = self.board.measure(&mut || {
            if let Some(call) = call.take() {
                result = call();
            }
        });
        self.cost =
            Cost { time: self.cost.time.saturating_add(time), stack: self.cost.stack.max(stack) };
        result
    }

    pub fn send(&mut self, bytes: &[u8]) -> Result<(), Stop<P::Error>> {
        Ok(self.wire.send(bytes)?)
    }

    pub fn send_block(&mut self, x: usize, y: usize, of: Frame<'_>) -> Result<(), Stop<P::Error>> {
        Ok(send_block(&mut self.wire, x, y, of)?)
    }

    pub fn send_capture(&mut self, memory: &mut [u8]) -> Result<(), Stop<P::Error>> {
        let frame = self.board.capture(memory).ok_or(Stop::Status(Status::NoFrame))?;
        Ok(send_block(&mut self.wire, 0, 0, frame)?)
    }

    /// Ends the answer, and opens a new account. Fails only if the port has.
    pub fn reply(
        &mut self,
        outcome: Result<Status, Stop<P::Error>>,
    ) -> Result<(), WireError<P::Error>> {
        let given = core::mem::take(&mut self.memory);
        let (status, memory) = match outcome {
            Ok(status) | Err(Stop::Status(status)) => (status, given),
            Err(Stop::Lacking(bytes)) => (Status::OutOfMemory, bytes),
            Err(Stop::Wire(WireError::Garbled)) => (Status::Garbled, 0),
            Err(Stop::Wire(error)) => return Err(error),
        };
        let reply = Reply { status, cost: core::mem::take(&mut self.cost), memory: memory as u32 };
        self.wire.send(&reply.to_bytes())?;
        self.wire.finish()
    }
}

fn send_block<P: Read + Write>(
    wire: &mut Wire<P>,
    x: usize,
    y: usize,
    frame: Frame<'_>,
) -> Result<(), WireError<P::Error>> {
    // A window of a YUV or Bayer frame may begin in the middle of a pair, so those go as RGB.
    let paired = frame.format().pairs_columns();
    let format = if paired { PixelFormat::Rgb888 } else { frame.format() };
    let (width, height) = (frame.width(), frame.height());
    let block =
        Block { format, x: x as u16, y: y as u16, width: width as u16, height: height as u16 };
    wire.send(&block.to_bytes())?;
    for row in 0..height {
        if paired {
            for column in 0..width {
                let mut pixel = [[0; 3]];
                frame.read_rgb(column, row, &mut pixel);
                wire.send(pixel.as_flattened())?;
            }
        } else {
            wire.send(frame.row(row))?;
        }
    }
    Ok(())
}
