//! A device's frame counters, which show the uplinks that were delivered twice or not at all.

use serde::{Deserialize, Serialize};

use super::uplink::Network;
use crate::packets::sorter::Micros;

/// Beyond this many runs the two oldest are joined, and the uplinks between them count as seen.
const MAX_RUNS: usize = 32;
/// A longer pause starts a new run, so that one wrong time cannot make a run cover the future.
const LONGEST_PAUSE: Micros = 24 * 3600 * 1_000_000;
/// A larger step in the counter is taken for a new session, and not for losses.
const LONGEST_LOSS: u32 = 1 << 14;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Frames {
    /// How many uplinks have come, on any port.
    pub received: u64,
    /// How many the counter has skipped.
    pub lost: u64,
    latest: Option<Frame>,
    /// In order of time.
    runs: Vec<Run>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Frame {
    counter: u32,
    time: Option<Micros>,
    /// The CRC of its payload.
    check: u32,
}

/// Uplinks with consecutive counters. A counter that restarts does so at a later time.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Run {
    counters: [u32; 2],
    times: [Micros; 2],
    /// The CRC of the first payload. An event with no counter at all reads as a first frame.
    check: u32,
}

impl Frames {
    /// Notes an uplink, and returns whether it is new.
    pub fn note(&mut self, network: &Network, payload: &[u8]) -> bool {
        let (counter, time, check) = (network.frame, network.time, crc32fast::hash(payload));
        // A radio may send a frame again. But one that joins anew for each picture starts at 0 or 1.
        let is_resent = |last: Frame| counter > 1 && (last.counter, last.check) == (counter, check);
        if self.latest.is_some_and(is_resent) || time.is_some_and(|t| !self.add(counter, t, check))
        {
            return false;
        }
        self.received = self.received.saturating_add(1);
        match self.latest {
            Some(last) if counter < last.counter && time.is_some() && time < last.time => {
                self.lost = self.lost.saturating_sub(1);
                return true;
            }
            Some(last) if (1..LONGEST_LOSS).contains(&counter.saturating_sub(last.counter)) => {
                self.lost = self.lost.saturating_add((counter - last.counter - 1).into());
            }
            _ => {}
        }
        self.latest = Some(Frame { counter, time, check });
        true
    }

    /// Returns false if a run has the uplink already.
    fn add(&mut self, counter: u32, time: Micros, check: u32) -> bool {
        let has = |run: &Run| {
            (run.counters[0]..=run.counters[1]).contains(&counter)
                && (run.times[0]..=run.times[1]).contains(&time)
                && (counter != run.counters[0] || time != run.times[0] || check == run.check)
        };
        if self.runs.iter().any(has) {
            return false;
        }
        let leads_here = |run: &&mut Run| {
            run.counters[1].checked_add(1) == Some(counter)
                && time.checked_sub(run.times[1]).is_some_and(|pause| pause <= LONGEST_PAUSE)
        };
        if let Some(run) = self.runs.iter_mut().rfind(leads_here) {
            (run.counters[1], run.times[1]) = (counter, time);
        } else {
            let place = self.runs.partition_point(|run| run.times[0] <= time);
            self.runs.insert(place, Run { counters: [counter; 2], times: [time; 2], check });
        }
        if self.runs.len() > MAX_RUNS {
            let (next, run) = (self.runs.remove(1), &mut self.runs[0]);
            let (low, high) = (next.counters[0], next.counters[1]);
            run.counters = [run.counters[0].min(low), run.counters[1].max(high)];
            run.times[1] = run.times[1].max(next.times[1]);
        }
        true
    }
}
