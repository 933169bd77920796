//! Running a gateway on lines as they come.

use std::io::{self, BufRead, BufReader, Read};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use tpca::packet::MAX_BYTES;

use super::{Event, Gateway};

/// Enough for a name and the largest packet in the roomiest hex. The rest of a line is dropped.
const MAX_LINE_BYTES: u64 = 8 * MAX_BYTES as u64;
/// How many lines may be read ahead.
const BACKLOG: usize = 256;

impl Gateway {
    /// Takes the lines of `feed` until it ends, and then writes what is still waiting.
    ///
    /// It stops early only if `feed` cannot be read or `report` fails, and writes them then too.
    pub fn run(
        mut self,
        feed: impl Read + Send + 'static,
        report: &mut dyn FnMut(Event) -> Result<()>,
    ) -> Result<()> {
        let (sender, lines) = mpsc::sync_channel(BACKLOG);
        thread::spawn(move || {
            let mut feed = BufReader::new(feed);
            while let Some(line) = read_line(&mut feed).transpose() {
                let failed = line.is_err();
                if sender.send(line).is_err() || failed {
                    break;
                }
            }
        });

        let mut outcome = Ok(());
        while outcome.is_ok() {
            let until = |deadline: Instant| deadline.saturating_duration_since(Instant::now());
            let events = match lines.recv_timeout(self.deadline().map_or(Duration::MAX, until)) {
                Ok(Ok(line)) => self.line(&String::from_utf8_lossy(&line), Instant::now()),
                Err(RecvTimeoutError::Timeout) => self.expire(Instant::now()),
                Err(RecvTimeoutError::Disconnected) => break,
                Ok(Err(error)) => {
                    outcome = Err(error).context("cannot read the feed");
                    break;
                }
            };
            outcome = events.into_iter().try_for_each(&mut *report);
        }
        let rest = self.close().into_iter().try_for_each(report);
        outcome.and(rest)
    }
}

fn read_line(feed: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    if feed.take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? as u64 == MAX_LINE_BYTES
        && !line.ends_with(b"\n")
    {
        feed.skip_until(b'\n')?;
    }
    Ok((!line.is_empty()).then_some(line))
}
