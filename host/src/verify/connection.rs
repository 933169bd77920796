//! The host's half of [`tpca::link`].

use std::io::{self, ErrorKind};
use std::time::Duration;

use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use tpca::link::message::{Block, PROTOCOL, Reply, Request, Status, Task};
use tpca::link::wire::{Wire, WireError};
use tpca::{Frame, PixelFormat};

use super::port::Port;
use crate::Picture;

/// A board may be restarting, or in the middle of an earlier host's request, and miss a greeting.
const GREETINGS: u32 = 4;
/// The most bytes in the answer to a greeting, with what a board may print as it starts.
const GREETING_BYTES: usize = 1024;
/// The most bytes in a camera's frame.
const CAPTURE_BYTES: usize = 16 << 20;

const OUTDATED: &str = "the firmware is from another version of tpca; build it again with this one";
const NOISE: &str = "bytes are being damaged on the line; check the cable, or lower the baud rate";

/// A device that has answered.
pub struct Connection {
    wire: Wire<Port>,
    /// How long the device may be silent.
    pub patience: Duration,
    /// The fingerprint of the device's model.
    pub fingerprint: u32,
    protocol: u8,
    /// The bytes that it has for a frame, scratch and a stream.
    memory: usize,
}

impl Connection {
    pub fn open(port: Port, patience: Duration) -> Result<Self> {
        let mut connection =
            Self { wire: Wire::new(port), patience, fingerprint: 0, protocol: 0, memory: 0 };
        let mut heard_noise = false;
        for _ in 0..GREETINGS {
            connection.send(Request::new(Task::Hello), &[])?;
            connection.wire.port().expect(GREETING_BYTES, patience / GREETINGS);
            loop {
                let mut heard = false;
                match connection.receive(GREETING_BYTES, &mut heard) {
                    Ok((data, Reply { status: Status::Greeting, .. })) => {
                        (connection.protocol, connection.fingerprint, connection.memory) =
                            parse_greeting(&data)?;
                        return Ok(connection);
                    }
                    Ok(_) | Err(WireError::Garbled) => heard_noise = true,
                    Err(WireError::Port(error)) if error.kind() == ErrorKind::TimedOut => {
                        heard_noise |= heard;
                        break;
                    }
                    Err(error) => return Err(connection.explain(error)),
                }
            }
        }
        ensure!(
            !heard_noise,
            "only noise comes from the device; check the cable and the baud rate, and that its \
             firmware calls tpca::link::serve"
        );
        bail!(
            "the device does not answer; check the cable and the baud rate, and that its firmware \
             calls tpca::link::serve"
        )
    }

    /// Has the device do one task, whose answer should be at most `longest` bytes.
    pub fn ask(
        &mut self,
        request: Request,
        data: &[u8],
        longest: usize,
    ) -> Result<(Vec<u8>, Reply)> {
        ensure!(self.protocol > 1 || request.worst_tile.is_none() && !request.remembers, OUTDATED);
        if data.len() > self.memory {
            return Err(self.lacks(data.len() - self.memory));
        }
        self.send(request, data)?;
        // Escapes may double a message.
        self.wire.port().expect(2 * (longest + GREETING_BYTES), self.patience);
        let (answer, reply) = loop {
            match self.receive(longest, &mut false).map_err(|error| self.explain(error))? {
                (_, Reply { status: Status::Greeting, .. }) => {}
                answer => break answer,
            }
        };
        match reply.status {
            Status::Done | Status::Greeting => Ok((answer, reply)),
            Status::Garbled => bail!(NOISE),
            Status::OutOfMemory => Err(self.lacks(reply.memory as usize)),
            Status::Refused if request.remembers => {
                bail!("the device's kernel refuses a memory; link its model with parts::MEMORY")
            }
            Status::Refused => bail!("the device's kernel refuses what the host's accepts"),
            Status::NoFrame => bail!("the board has no camera, or its camera gave no frame"),
        }
    }

    /// Takes a picture with the device's camera.
    pub fn capture(&mut self) -> Result<Picture> {
        let (answer, _) = self.ask(Request::new(Task::Capture), &[], CAPTURE_BYTES)?;
        let (Block { format, width, height, .. }, rows) = next_block(&mut answer.as_slice())?;
        let frame = Frame::new(format, rows, width.into(), height.into())?;
        Ok(Picture::from_frame(frame, format != PixelFormat::Grey))
    }

    fn send(&mut self, request: Request, data: &[u8]) -> Result<()> {
        let wire = &mut self.wire;
        let sent = wire.send(&request.to_bytes()).and_then(|()| wire.send(data));
        sent.and_then(|()| wire.finish()).map_err(|error| self.explain(error))
    }

    /// The next message. `heard` is set if any of it arrives.
    fn receive(
        &mut self,
        longest: usize,
        heard: &mut bool,
    ) -> Result<(Vec<u8>, Reply), WireError<io::Error>> {
        let mut message = Vec::new();
        self.wire.receive(|byte| {
            *heard = true;
            if message.len() < longest + Reply::BYTES {
                message.push(byte);
            }
        })?;
        let reply = message.last_chunk().copied().and_then(Reply::parse);
        message.truncate(message.len().saturating_sub(Reply::BYTES));
        Ok((message, reply.ok_or(WireError::Garbled)?))
    }

    fn lacks(&self, bytes: usize) -> Error {
        let memory = self.memory;
        anyhow!(
            "the device's memory is too small: it has {memory} bytes, and lacks at least {bytes}; \
             use smaller frames, or --strips"
        )
    }

    fn explain(&self, error: WireError<io::Error>) -> Error {
        match error {
            WireError::Garbled => anyhow!(NOISE),
            WireError::Port(error) if error.kind() == ErrorKind::TimedOut => anyhow!(
                "the device has not answered for {:.0} s; check the cable and the power",
                self.patience.as_secs_f32()
            ),
            WireError::Port(error) => anyhow!("the connection to the device is lost: {error}"),
            WireError::Closed => anyhow!("the connection to the device is lost"),
        }
    }
}

/// The device's protocol, the fingerprint of its model, and the size of its memory.
fn parse_greeting(greeting: &[u8]) -> Result<(u8, u32, usize)> {
    let [protocol @ 1..=PROTOCOL, f0, f1, f2, f3, m0, m1, m2, m3] = *greeting else {
        bail!(OUTDATED);
    };
    Ok((
        protocol,
        u32::from_le_bytes([f0, f1, f2, f3]),
        u32::from_le_bytes([m0, m1, m2, m3]) as usize,
    ))
}

/// Takes a rectangle of pixels off the front of an answer.
pub fn next_block<'a>(answer: &mut &'a [u8]) -> Result<(Block, &'a [u8])> {
    let parsed = answer.split_first_chunk().and_then(|(&start, rest)| {
        let block = Block::parse(start)?;
        let (width, height) = (usize::from(block.width), usize::from(block.height));
        let (pixels, rest) = rest.split_at_checked(block.format.row_bytes(width) * height)?;
        *answer = rest;
        (!pixels.is_empty()).then_some((block, pixels))
    });
    parsed.context("the device's answer is not a picture")
}
