//! Messages over a port that may lose or change bytes.
//!
//! A message is followed by its CRC-32, little-endian, and framed by SLIP (RFC 1055). SLIP needs
//! no length and no timeout: whatever went before, the next `END` byte starts a new message.

use embedded_io::{Read, Write};

const END: u8 = 0xc0;
const ESC: u8 = 0xdb;
const ESC_END: u8 = 0xdc;
const ESC_ESC: u8 = 0xdd;
/// How many bytes go to or come from the port at once.
const BATCH: usize = 64;

static CRC: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);

/// Why a message did not get through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WireError<E> {
    /// The port failed.
    Port(E),
    /// The port has come to its end.
    Closed,
    /// What arrived fails its checksum.
    Garbled,
}

/// One end of the line.
pub struct Wire<P> {
    port: P,
    input: [u8; BATCH],
    unread: core::ops::Range<usize>,
    output: [u8; BATCH],
    unwritten: usize,
    /// The checksum of the message being sent, once it has begun.
    sending: Option<crc::Digest<'static, u32>>,
}

impl<P: Read + Write> Wire<P> {
    /// Takes over `port`.
    pub fn new(port: P) -> Self {
        let (input, output) = ([0; BATCH], [0; BATCH]);
        Self { port, input, unread: 0..0, output, unwritten: 0, sending: None }
    }

    /// The port, to change its settings.
    pub fn port(&mut self) -> &mut P {
        &mut self.port
    }

    /// Waits for a message, and gives `sink` its bytes as they arrive. They are to be trusted only
    /// once this has returned `Ok`.
    pub fn receive(&mut self, mut sink: impl FnMut(u8)) -> Result<(), WireError<P::Error>> {
        let mut digest = CRC.digest();
        // The latest four bytes are held back, since they may turn out to be the checksum.
        let (mut held, mut held_count) = (0u32, 0);
        loop {
            let byte = match self.read()? {
                END if held_count == 0 => continue,
                END if held_count == 4 && digest.clone().finalize() == held => return Ok(()),
                END => return Err(WireError::Garbled),
                ESC => match self.read()? {
                    ESC_END => END,
                    ESC_ESC => ESC,
                    END => return Err(WireError::Garbled),
                    other => other,
                },
                byte => byte,
            };
            if held_count == 4 {
                digest.update(&[held as u8]);
                sink(held as u8);
            } else {
                held_count += 1;
            }
            held = held >> 8 | u32::from(byte) << 24;
        }
    }

    /// Adds `bytes` to the message being sent.
    pub fn send(&mut self, bytes: &[u8]) -> Result<(), WireError<P::Error>> {
        if self.sending.is_none() {
            self.write(END)?;
        }
        self.sending.get_or_insert_with(|| CRC.digest()).update(bytes);
        self.write_escaped(bytes)
    }

    /// Ends the message being sent.
    pub fn finish(&mut self) -> Result<(), WireError<P::Error>> {
        let Some(digest) = self.sending.take() else { return Ok(()) };
        self.write_escaped(&digest.finalize().to_le_bytes())?;
        self.write(END)?;
        self.drain()?;
        self.port.flush().map_err(WireError::Port)
    }

    fn read(&mut self) -> Result<u8, WireError<P::Error>> {
        if self.unread.is_empty() {
            self.unread = 0..self.port.read(&mut self.input).map_err(WireError::Port)?;
        }
        self.unread.next().and_then(|at| self.input.get(at).copied()).ok_or(WireError::Closed)
    }

    fn write_escaped(&mut self, bytes: &[u8]) -> Result<(), WireError<P::Error>> {
        bytes.iter().try_for_each(|&byte| match byte {
            END => self.write(ESC).and_then(|()| self.write(ESC_END)),
            ESC => self.write(ESC).and_then(|()| self.write(ESC_ESC)),
            _ => self.write(byte),
        })
    }

    fn write(&mut self, byte: u8) -> Result<(), WireError<P::Error>> {
        self.output[self.unwritten % BATCH] = byte;
        self.unwritten += 1;
        if self.unwritten == BATCH { self.drain() } else { Ok(()) }
    }

    /// As `write_all`, which panics on a port that takes nothing.
    fn drain(&mut self) -> Result<(), WireError<P::Error>> {
        let mut rest = self.output.get(..core::mem::take(&mut self.unwritten)).unwrap_or_default();
        while !rest.is_empty() {
            rest = match self.port.write(rest).map_err(WireError::Port)? {
                0 => return Err(WireError::Closed),
                written => rest.get(written..).unwrap_or_default(),
            };
        }
        Ok(())
    }
}
