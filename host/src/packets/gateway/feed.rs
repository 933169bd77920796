//! Running a gateway on messages as they come.

use std::io::{self, BufRead, BufReader, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};

use super::uplink::MAX_MESSAGE_BYTES;
use super::{Event, Gateway, Message};

/// How many messages may be read ahead. All that have come are stored in one transaction.
pub(super) const BACKLOG: usize = 256;
/// How often the flag to stop is looked at.
const TICK: Duration = Duration::from_millis(200);
/// The first and the longest pause before the store or the broker is tried again.
pub(super) const PAUSES: [Duration; 2] = [Duration::from_millis(100), Duration::from_secs(10)];

/// What the thread that reads the messages passes on.
pub(super) enum Input {
    /// A message, and what to do once it is stored.
    Message(Message, Box<dyn FnOnce() + Send>),
    Event(Event),
    /// No more will come.
    End(Result<()>),
}

pub(super) type Report<'a> = &'a mut dyn FnMut(Event) -> Result<()>;

impl Gateway {
    /// A flag that a signal handler or another thread can set, to have [`Self::run`] or
    /// [`Self::run_mqtt`] store what it has read and return. Waiting pictures stay in the store.
    pub fn stop_flag(&self) -> Arc<AtomicBool> {
        self.stop.clone()
    }

    /// Takes the lines of `feed` until it ends, and then writes what is still waiting.
    ///
    /// It fails if `feed` cannot be read, if `report` fails, or if pictures are left that could
    /// not be written. While the store cannot be written, it waits and tries again.
    pub fn run(
        self,
        feed: impl Read + Send + 'static,
        report: &mut dyn FnMut(Event) -> Result<()>,
    ) -> Result<()> {
        let (sender, inputs) = mpsc::sync_channel(BACKLOG);
        thread::spawn(move || {
            let mut feed = BufReader::new(feed);
            let mut next = || match read_line(&mut feed).context("cannot read the feed") {
                Ok(Some(bytes)) => Input::Message(Message { bytes, topic: None }, Box::new(|| ())),
                end => Input::End(end.map(drop)),
            };
            loop {
                let input = next();
                let is_end = matches!(input, Input::End(_));
                if sender.send(input).is_err() || is_end {
                    break;
                }
            }
        });
        self.serve(inputs, report)
    }

    pub(super) fn serve(mut self, inputs: mpsc::Receiver<Input>, report: Report<'_>) -> Result<()> {
        let mut end = None;
        while end.is_none() {
            let stops = self.stop.load(Ordering::Relaxed);
            let until = |deadline: SystemTime| {
                deadline.duration_since(SystemTime::now()).unwrap_or_default()
            };
            let wait = self.deadline().map_or(TICK, until).min(TICK);
            let first = match inputs.recv_timeout(if stops { Duration::ZERO } else { wait }) {
                Err(RecvTimeoutError::Disconnected) => Some(Input::End(Ok(()))),
                input => input.ok(),
            };
            let (mut messages, mut receipts) = (Vec::new(), Vec::new());
            for input in first.into_iter().chain(inputs.try_iter().take(BACKLOG)) {
                match input {
                    Input::Message(message, receipt) => {
                        messages.push(message);
                        receipts.push(receipt);
                    }
                    Input::Event(event) => report(event)?,
                    Input::End(outcome) => end = Some(outcome),
                }
            }
            let now = SystemTime::now();
            if !messages.is_empty() || self.deadline().is_some_and(|deadline| deadline <= now) {
                let events = self.insist(|gateway| gateway.take(&messages, now), report)?;
                receipts.into_iter().for_each(|receipt| receipt());
                events.into_iter().try_for_each(&mut *report)?;
            }
            if stops {
                return self.close();
            }
        }
        if matches!(end, Some(Ok(()))) {
            self.insist(Self::flush, report)?.into_iter().try_for_each(&mut *report)?;
        }
        let unwritten = self.unwritten.len();
        end.unwrap_or(Ok(())).and(self.close())?;
        ensure!(
            unwritten == 0,
            "pictures that are kept in the store for the next run: {unwritten}"
        );
        Ok(())
    }

    /// Tries a step until the store takes it, as when the disk has room again, or until a stop.
    fn insist(
        &mut self,
        mut step: impl FnMut(&mut Self) -> Result<Vec<Event>>,
        report: Report<'_>,
    ) -> Result<Vec<Event>> {
        let (mut pause, mut said) = (PAUSES[0], String::new());
        loop {
            match step(self) {
                Err(error) if !self.stop.load(Ordering::Relaxed) => {
                    if is_news(&mut said, &error) {
                        report(Event::Failed(error))?;
                    }
                }
                outcome => return outcome,
            }
            thread::sleep(pause);
            pause = (2 * pause).min(PAUSES[1]);
        }
    }
}

/// Whether an error differs from the last that was `said`, which it then becomes.
pub(super) fn is_news(said: &mut String, error: &anyhow::Error) -> bool {
    std::mem::replace(said, format!("{error:#}")) != *said
}

/// Reads a line. Of one that is too long, it keeps only enough to show that.
fn read_line(feed: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    feed.take(MAX_MESSAGE_BYTES as u64 + 1).read_until(b'\n', &mut line)?;
    if line.len() > MAX_MESSAGE_BYTES && !line.ends_with(b"\n") {
        feed.skip_until(b'\n')?;
    }
    Ok((!line.is_empty()).then_some(line))
}
