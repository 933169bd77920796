//! The things that can be checked, and how each is reached.

use std::fmt;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::str::FromStr;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Error, Result, anyhow};
use tpca::link;

use super::connection::Connection;
use super::emulator::{Core, Emulator, Firmware};
use super::port::{Pipes, Port};
use crate::Picture;
use crate::model::{Kernel, Model};

/// How long a board may be silent, besides the time that its work may take.
const BOARD_PATIENCE: Duration = Duration::from_secs(3);
/// A program on this machine is seen to die, so this only has to catch an endless loop.
const LOCAL_PATIENCE: Duration = Duration::from_secs(240);
/// Holds the largest frame with its longest stream. Pages that are not touched cost nothing.
const HOST_MEMORY: usize = 1 << 30;

/// What `--device` names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// This machine.
    Host,
    /// A processor in QEMU.
    Emulated(Core),
    /// A board on the serial port of this name.
    Serial(String),
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text == "host" {
            return Ok(Self::Host);
        }
        if let Some(port) = text.strip_prefix("serial:") {
            return Ok(Self::Serial(port.to_owned()));
        }
        let core = Core::ALL.into_iter().find(|core| core.name == text);
        let names = Core::ALL.map(|core| core.name).join(", ");
        core.map(Self::Emulated).with_context(|| format!("choose host, {names} or serial:PORT"))
    }
}

/// What is at the other end of the connection.
pub(super) enum Far {
    Host,
    Emulator(Firmware, Emulator),
    Board(String),
}

impl fmt::Display for Far {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Host => "host",
            Self::Emulator(firmware, _) => firmware.core.name,
            Self::Board(name) => name,
        })
    }
}

impl Far {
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
    // Dropped first: a write that is still buffered must not wait on a stuck emulator.
    pub(super) far: Far,
    pub(super) connection: Connection,
}

impl Device {
    /// This machine's kernel, served from a thread just as firmware serves it.
    pub fn host(model: &Model) -> Result<Self> {
        let ((from_host, to_device), (from_device, to_host)) = (io::pipe()?, io::pipe()?);
        let pipes = Pipes(BufReader::new(from_host), BufWriter::new(to_host));
        let model = Model::new(model.bytes().to_vec())?;
        thread::spawn(move || {
            let memory = &mut vec![0; HOST_MEMORY];
            match model.kernel() {
                Kernel::Codec(model) => link::serve(pipes, &model, &mut (), memory),
                Kernel::Paper(model) => link::serve(pipes, &model, &mut (), memory),
            }
        });
        Self::greet(Far::Host, from_device, to_device, LOCAL_PATIENCE)
    }

    /// Starts `firmware` in QEMU.
    pub fn emulate(firmware: Firmware) -> Result<Self> {
        let (emulator, reader, writer) = Emulator::start(&firmware)?;
        Self::greet(Far::Emulator(firmware, emulator), reader, writer, LOCAL_PATIENCE)
    }

    /// The board on a serial port, with 8 data bits, no parity and no flow control.
    pub fn serial(port: &str, baud: u32) -> Result<Self> {
        let opened = serialport::new(port, baud).timeout(BOARD_PATIENCE).dtr_on_open(true).open();
        let writer = opened.with_context(|| format!("cannot open the serial port {port}"))?;
        writer.clear(serialport::ClearBuffer::Input)?;
        let mut reader = writer.try_clone()?;
        // The port is closed once the reading thread wakes and finds that it is not wanted.
        reader.set_timeout(Duration::from_millis(50))?;
        Self::over(&format!("serial:{port}"), reader, writer)
    }

    /// A board at the other end of any two streams, such as a debug probe's.
    pub fn over(
        name: &str,
        reader: impl Read + Send + 'static,
        writer: impl Write + Send + 'static,
    ) -> Result<Self> {
        Self::greet(Far::Board(name.to_owned()), reader, writer, BOARD_PATIENCE)
    }

    fn greet(
        mut far: Far,
        reader: impl Read + Send + 'static,
        writer: impl Write + Send + 'static,
        patience: Duration,
    ) -> Result<Self> {
        match Connection::open(Port::new(reader, Box::new(writer)), patience) {
            Ok(connection) => Ok(Self { far, connection }),
            Err(error) => Err(far.explain(error)),
        }
    }

    /// Takes a picture with the device's camera.
    pub fn capture(&mut self) -> Result<Picture> {
        self.connection.capture().map_err(|error| self.far.explain(error))
    }

    /// Gives a board time for work on so many bytes of frame and model. A Cortex-M0 at 16 MHz gets
    /// 640 cycles for each.
    pub(super) fn allow_for(&mut self, bytes: usize) {
        if let Far::Board(_) = self.far {
            self.connection.patience = BOARD_PATIENCE + Duration::from_micros(40 * bytes as u64);
        }
    }
}
