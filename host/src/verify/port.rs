//! Any pair of byte streams as a port that gives up in time.
//!
//! A thread serves each stream, since a pipe has no timeout, and a USB port whose board has hung
//! may block a write for ever.

use std::io::{self, ErrorKind, Read, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::time::{Duration, Instant};
use std::{mem, thread};

/// Bytes from the device, or a failure of either stream. No bytes mean the end.
type Arrival = io::Result<Vec<u8>>;

pub struct Port {
    arrivals: Receiver<Option<Arrival>>,
    unread: io::Cursor<Vec<u8>>,
    departures: Sender<Vec<u8>>,
    unsent: Vec<u8>,
    /// How long the line takes for one byte.
    byte_time: Duration,
    /// When the last message will have been sent.
    sent_by: Instant,
    /// When a read gives up.
    deadline: Instant,
    /// How far the deadline is kept ahead while bytes are arriving, and for how many more bytes.
    grace: (Duration, usize),
}

impl Port {
    pub fn new(
        reader: impl Read + Send + 'static,
        writer: impl Write + Send + 'static,
        byte_time: Duration,
    ) -> Self {
        let ((arrived, arrivals), (departures, leaving)) =
            (mpsc::sync_channel(64), mpsc::channel());
        let (reading, writing) = (Courier(arrived.clone()), Courier(arrived));
        thread::spawn(move || reading.read_all(reader));
        thread::spawn(move || writing.write_all(writer, leaving));
        Self {
            arrivals,
            unread: io::Cursor::default(),
            departures,
            unsent: Vec::new(),
            byte_time,
            sent_by: Instant::now(),
            deadline: Instant::now(),
            grace: (Duration::ZERO, 0),
        }
    }

    /// Lets reads wait until the line has been silent for `patience`. Only the next `bytes` bytes
    /// count as breaking the silence, so that endless noise ends the wait too.
    pub fn expect(&mut self, bytes: usize, patience: Duration) {
        self.deadline = self.sent_by.max(Instant::now()) + patience;
        self.grace = (patience, bytes);
    }
}

/// A thread's way to reach the port. Its methods return `None` once the thread should end.
struct Courier(SyncSender<Option<Arrival>>);

impl Courier {
    fn read_all(&self, mut reader: impl Read) -> Option<()> {
        let mut buffer = [0; 4096];
        loop {
            let len = self.persist(|| reader.read(&mut buffer))?;
            self.0.send(Some(Ok(buffer[..len].to_vec()))).ok().filter(|()| len > 0)?;
        }
    }

    fn write_all(&self, mut writer: impl Write, messages: Receiver<Vec<u8>>) -> Option<()> {
        for message in messages {
            let mut rest = message.as_slice();
            while !rest.is_empty() {
                // On Windows, a write that times out succeeds with no bytes.
                let write = || match writer.write(rest)? {
                    0 => Err(ErrorKind::TimedOut.into()),
                    len => Ok(len),
                };
                rest = &rest[self.persist(write)?..];
            }
            self.persist(|| writer.flush())?;
        }
        None
    }

    /// Tries again after each timeout, for as long as the port is there to take a `None`.
    fn persist<T>(&self, mut attempt: impl FnMut() -> io::Result<T>) -> Option<T> {
        loop {
            match attempt() {
                Ok(done) => return Some(done),
                Err(e) if matches!(e.kind(), ErrorKind::TimedOut | ErrorKind::Interrupted) => {
                    self.0.send(None).ok()?;
                }
                Err(error) => return self.0.send(Some(Err(error))).ok().and(None),
            }
        }
    }
}

impl embedded_io::ErrorType for Port {
    type Error = io::Error;
}

impl embedded_io::Read for Port {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.unread.position() == self.unread.get_ref().len() as u64 {
            let wait = self.deadline.checked_duration_since(Instant::now());
            let bytes = match self.arrivals.recv_timeout(wait.ok_or(ErrorKind::TimedOut)?) {
                Ok(Some(arrival)) => arrival?,
                Ok(None) => continue,
                Err(RecvTimeoutError::Timeout) => return Err(ErrorKind::TimedOut.into()),
                Err(RecvTimeoutError::Disconnected) => Vec::new(),
            };
            if bytes.is_empty() {
                return Ok(0);
            }
            if let (patience, expected @ 1..) = self.grace {
                self.expect(expected.saturating_sub(bytes.len()), patience);
            }
            self.unread = io::Cursor::new(bytes);
        }
        self.unread.read(buffer)
    }
}

impl embedded_io::Write for Port {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Write::write(&mut self.unsent, bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sent_by = Instant::now() + self.byte_time * self.unsent.len() as u32;
        self.departures.send(mem::take(&mut self.unsent)).map_err(|_| ErrorKind::BrokenPipe.into())
    }
}
