//! When the camera offers a picture, and when it stops trusting its memory.

const DAY: u32 = 24 * 60 * 60;

/// A picture's *surprise* is its bytes over those of a usual offer, with this standing for 1. The
/// wait for the next offer is divided by its square.
const USUAL: u32 = 16;
/// A scene that never changes still offers, at a quarter of the even pace, and so hears if the
/// receiver is there.
const LEAST_SURPRISE: u32 = USUAL / 2;
const MOST_SURPRISE: u32 = 8 * USUAL;

/// How the camera learns that a picture has arrived. Times are in seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Link {
    /// The receiver answers each offer with a downlink.
    Answered {
        /// The most offers in one day of the camera's clock. They are spread over the day, and
        /// come sooner when pictures grow large.
        downlinks_a_day: u16,
        /// After this many unanswered offers in a row, pictures use no memory until one is answered.
        patience: u8,
    },
    /// There are no answers, and you call [`Camera::delivered`](super::Camera::delivered) instead.
    ///
    /// If a remembered picture is lost, so are all the pictures until the next refresh. On a link
    /// that loses some, make the two times equal: each picture then needs only the last refresh.
    Unanswered {
        /// The time between remembered pictures.
        interval: u32,
        /// The time between pictures that use no memory.
        refresh: u32,
    },
}

/// What is kept of the offers so far. It changes only when one is made.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct History {
    /// The time of the latest offer.
    time: u32,
    /// The time of the latest offer that used no memory.
    refreshed: u32,
    /// A running mean of the bytes of offers that used the memory, or 0 before the first.
    usual_bytes: u32,
    /// The offers on the day of the latest.
    today: u16,
    /// The offers since the receiver was last heard, with the latest.
    unanswered: u16,
}

/// What has become of the latest offer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Outcome {
    /// No picture has been encoded since.
    Open,
    /// Another picture has given a late answer its chance. One is still accepted.
    Overdue,
    /// It has arrived.
    Confirmed,
    /// The memory has been emptied since, or there has been no offer.
    Forgotten,
}

/// What to do about a picture.
#[derive(Clone, Copy)]
pub(super) enum Step {
    /// Only send it.
    Send,
    /// Only send it, and note that the latest offer is now overdue.
    Wait,
    /// Offer it, and keep this history.
    Offer(History),
}

impl Link {
    /// Ten downlinks a day, which is what The Things Network's fair use policy allows.
    pub const LORAWAN: Self = Self::Answered { downlinks_a_day: 10, patience: 3 };

    pub(super) fn has_answers(self) -> bool {
        matches!(self, Self::Answered { .. })
    }

    /// Whether a picture at this time has to do without the memory.
    pub(super) fn falls_back(self, history: &History, outcome: Outcome, now: u32) -> bool {
        match self {
            Self::Answered { patience, .. } => {
                outcome == Outcome::Overdue && history.unanswered >= patience.into()
            }
            Self::Unanswered { refresh, .. } => now.wrapping_sub(history.refreshed) >= refresh,
        }
    }

    /// Decides about a picture of so many `bytes`. A clock that has gone back looks like a long wait.
    pub(super) fn step(
        self,
        history: &History,
        outcome: Outcome,
        now: u32,
        bytes: u32,
        uses_memory: bool,
    ) -> Step {
        let waited = now.wrapping_sub(history.time);
        let today = if now / DAY == history.time / DAY { history.today } else { 0 };
        let is_settled = matches!(outcome, Outcome::Confirmed | Outcome::Forgotten);
        let is_due = match self {
            Self::Unanswered { interval, .. } => waited >= interval || is_settled && !uses_memory,
            // The spare slot still holds the last offer, whose answer may come after this uplink.
            Self::Answered { .. } if outcome == Outcome::Open => return Step::Wait,
            Self::Answered { downlinks_a_day, .. } if today >= downlinks_a_day => false,
            Self::Answered { .. } if outcome == Outcome::Forgotten => true,
            Self::Answered { downlinks_a_day, .. } => {
                // Even spacing of the offers that are left, over what is left of the day.
                let left = u32::from(downlinks_a_day - today);
                let pace = match today {
                    0 => DAY / left.max(1),
                    _ => (DAY - history.time % DAY) / (left + 1),
                };
                let surprise = match history.surprise(bytes) {
                    // Nobody seems to be listening, so there is no hurry.
                    _ if self.falls_back(history, outcome, now) => USUAL,
                    _ if !uses_memory => MOST_SURPRISE,
                    surprise if is_settled => surprise,
                    surprise => surprise.max(2 * USUAL),
                };
                waited.min(4 * DAY) as u64 * u64::from(surprise * surprise)
                    >= u64::from(pace * USUAL * USUAL)
            }
        };
        if !is_due {
            return Step::Send;
        }
        Step::Offer(History {
            time: now,
            refreshed: if uses_memory { history.refreshed } else { now },
            usual_bytes: if uses_memory { history.usual_with(bytes) } else { history.usual_bytes },
            today: today.saturating_add(1),
            unanswered: if is_settled { 1 } else { history.unanswered.saturating_add(1) },
        })
    }
}

impl History {
    fn surprise(&self, bytes: u32) -> u32 {
        let surprise = bytes.saturating_mul(USUAL).checked_div(self.usual_bytes);
        surprise.unwrap_or(MOST_SURPRISE).clamp(LEAST_SURPRISE, MOST_SURPRISE)
    }

    /// One huge picture counts as only twice the usual, so that those after it still stand out.
    fn usual_with(&self, bytes: u32) -> u32 {
        match self.usual_bytes {
            0 => bytes,
            usual => usual - usual / 4 + bytes.min(usual.saturating_mul(2)) / 4,
        }
    }
}
