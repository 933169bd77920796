//! The things that can be checked, and how each is reached.

use std::fmt;
use std::io::{Read, Write};
use std::time::Duration;

use anyhow::{Context, Error, Result, anyhow, ensure};

use super::connection::Connection;
use super::emulator::{Core, Emulator, Firmware};
use super::host;
use super::port::Port;
use crate::{Model, Picture};

/// How long a board may be silent, besides the time that its work may take.
const BOARD_PATIENCE: Duration = Duration::from_secs(3);
/// A program on this machine is seen to die, so this only has to catch an endless loop.
const LOCAL_PATIENCE: Duration = Duration::from_secs(240);

/// What is at the other end of the connection.
pub(super) enum Backend {
    Host,
    Emulator(Box<Firmware>, Emulator),
    Board(String),
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Host => "host",
            Self::Emulator(firmware, _) => firmware.core.name,
            Self::Board(name) => name,
        })
    }
}

impl Backend {
    /// Adds what is known of the cause of a failure.
    pub fn explain(&mut self, error: Error) -> Error {
        let cause = match self {
            Self::Emulator(_, emulator) => emulator.last_words(),
            _ => None,
        };
        let error = cause.map_or(error, |cause| anyhow!("the emulator stopped: {cause}"));
        error.context(self.to_string())
    }
}

/// A running device.
pub struct Device {
    pub(super) backend: Backend,
    pub(super) connection: Connection,
}

impl Device {
    /// This machine's kernel, reached in the same way as a device's.
    pub fn host(model: &Model) -> Result<Self> {
        let (reader, writer) = host::start(model)?;
        Self::greet(Backend::Host, Port::new(reader, writer, Duration::ZERO), LOCAL_PATIENCE)
    }

    /// Builds firmware from the model's exported tables, and starts it in QEMU.
    ///
    /// It takes Cargo, the core's Rust target and QEMU. Builds are kept in the folder `TPCA_CACHE`, or
    /// else in `tpca` under the user's cache folder.
    pub fn emulate(core: Core, model: &Model) -> Result<Self> {
        Self::boot(Firmware::build(core, model, false)?)
    }

    /// As [`Self::emulate`], with the code that [`Options::remember`](super::Options) needs.
    pub fn emulate_with_memory(core: Core, model: &Model) -> Result<Self> {
        Self::boot(Firmware::build(core, model, true)?)
    }

    /// Starts `firmware` in QEMU.
    #[doc(hidden)]
    pub fn boot(firmware: Firmware) -> Result<Self> {
        let (emulator, reader, writer) = Emulator::start(&firmware)?;
        let port = Port::new(reader, writer, Duration::ZERO);
        Self::greet(Backend::Emulator(Box::new(firmware), emulator), port, LOCAL_PATIENCE)
    }

    /// The board on a serial port, with 8 data bits, no parity and no flow control.
    pub fn serial(port: &str, baud: u32) -> Result<Self> {
        ensure!(baud > 0, "the baud rate cannot be 0");
        // The timeout only sets how soon the port is closed once this is dropped.
        let settings = serialport::new(port, baud).timeout(Duration::from_millis(50));
        // A USB board stays silent until DTR is on, and Windows leaves it off.
        let opened = settings.dtr_on_open(true).open();
        let opened = opened.with_context(|| format!("cannot open the serial port {port}"))?;
        opened.clear(serialport::ClearBuffer::Input)?;
        Self::over(&format!("serial:{port}"), baud, opened.try_clone()?, opened)
    }

    /// A board at the other end of any two streams, such as a debug probe's, that are at least as
    /// fast as a serial port at `baud`.
    pub fn over(
        name: &str,
        baud: u32,
        reader: impl Read + Send + 'static,
        writer: impl Write + Send + 'static,
    ) -> Result<Self> {
        // With its start and stop bits, a byte is ten bits.
        let port = Port::new(reader, writer, Duration::from_secs(10) / baud.max(1));
        Self::greet(Backend::Board(name.to_owned()), port, BOARD_PATIENCE)
    }

    fn greet(mut backend: Backend, port: Port, patience: Duration) -> Result<Self> {
        match Connection::open(port, patience) {
            Ok(connection) => Ok(Self { backend, connection }),
            Err(error) => Err(backend.explain(error)),
        }
    }

    /// Takes a picture with the device's camera.
    pub fn capture(&mut self) -> Result<Picture> {
        self.connection.capture().map_err(|error| self.backend.explain(error))
    }

    /// Gives a board time for work on so many bytes of frame and model. A Cortex-M0 at 16 MHz gets
    /// 640 cycles for each.
    pub(super) fn allow_for(&mut self, bytes: usize) {
        if let Backend::Board(_) = self.backend {
            self.connection.patience = BOARD_PATIENCE + Duration::from_micros(40 * bytes as u64);
        }
    }
}
