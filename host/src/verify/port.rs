//! Any pair of byte streams as a port whose reads give up in time.

use std::io::{self, ErrorKind, Read, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

pub struct Port {
    /// A thread reads ahead, since a pipe has no timeout.
    arrivals: Receiver<io::Result<Vec<u8>>>,
    unread: io::Cursor<Vec<u8>>,
    writer: io::BufWriter<Box<dyn Write + Send>>,
    /// When a read gives up.
    deadline: Instant,
    /// How far the deadline is kept ahead while bytes are arriving, and for how many more bytes.
    grace: (Duration, usize),
}

impl Port {
    pub fn new(mut reader: impl Read + Send + 'static, writer: Box<dyn Write + Send>) -> Self {
        let (sender, arrivals) = mpsc::sync_channel(64);
        thread::spawn(move || {
            let mut buffer = [0; 4096];
            loop {
                let arrival = match reader.read(&mut buffer) {
                    Ok(0) => return,
                    Ok(len) => Ok(buffer[..len].to_vec()),
                    // Passing on nothing shows whether the port has been dropped.
                    Err(error) if is_pause(&error) => Ok(Vec::new()),
                    Err(error) => Err(error),
                };
                if sender.send(arrival).is_err() {
                    return;
                }
            }
        });
        Self {
            arrivals,
            unread: io::Cursor::default(),
            writer: io::BufWriter::new(writer),
            deadline: Instant::now(),
            grace: (Duration::ZERO, 0),
        }
    }

    /// Lets reads wait until the line has been silent for `patience`. Only the next `bytes` bytes
    /// count as breaking the silence, so that endless noise ends the wait too.
    pub fn expect(&mut self, bytes: usize, patience: Duration) {
        self.deadline = Instant::now() + patience;
        self.grace = (patience, bytes);
    }
}

fn is_pause(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::TimedOut | ErrorKind::Interrupted)
}

impl embedded_io::ErrorType for Port {
    type Error = io::Error;
}

impl embedded_io::Read for Port {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let len = self.unread.read(buffer)?;
            if len > 0 {
                return Ok(len);
            }
            let wait = self.deadline.checked_duration_since(Instant::now());
            let bytes = match self.arrivals.recv_timeout(wait.ok_or(ErrorKind::TimedOut)?) {
                Ok(arrival) => arrival?,
                Err(RecvTimeoutError::Timeout) => return Err(ErrorKind::TimedOut.into()),
                Err(RecvTimeoutError::Disconnected) => return Ok(0),
            };
            if let (patience, expected @ 1..) = self.grace
                && !bytes.is_empty()
            {
                self.expect(expected.saturating_sub(bytes.len()), patience);
            }
            self.unread = io::Cursor::new(bytes);
        }
    }
}

impl embedded_io::Write for Port {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

/// The device's end of a pair of pipes.
pub struct Pipes(pub io::BufReader<io::PipeReader>, pub io::BufWriter<io::PipeWriter>);

impl embedded_io::ErrorType for Pipes {
    type Error = io::Error;
}

impl embedded_io::Read for Pipes {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl embedded_io::Write for Pipes {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.1.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.1.flush()
    }
}
