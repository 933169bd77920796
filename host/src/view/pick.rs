//! Picks a range for a deep sensor's frames, unmoved by its faults.

use anyhow::{Context, Result};
use tpca::view::Range;

use super::Units;
use crate::files::Span;

/// This many samples at each end of a frame may be stuck pixels.
const STUCK: usize = 2;
/// One frame in this many, at each end, may be faulty as a whole.
const FAULTY: usize = 20;
/// A sample further than this share of the usual span beyond it is a spike.
const NEAR: f64 = 1.0 / 4.0;
/// The share of the span that is added at each end, for what later frames bring.
const HEADROOM: f64 = 1.0 / 8.0;

/// The few lowest and highest samples of one frame, which are all that picking a range needs.
#[derive(Clone, Copy, Debug)]
pub struct Extremes {
    /// From the outside in.
    lowest: [f64; STUCK + 1],
    highest: [f64; STUCK + 1],
    whole: bool,
}

impl Extremes {
    /// Those of a frame, if it has any finite sample.
    pub fn of(frame: &Units) -> Option<Self> {
        let end = |sign: f64| {
            let mut outermost = [f64::INFINITY; STUCK + 1];
            for value in frame.values.iter().map(|&value| sign * f64::from(value)) {
                if value.is_finite() && value < outermost[STUCK] {
                    outermost[STUCK] = value;
                    outermost.sort_by(f64::total_cmp);
                }
            }
            let last = *outermost.iter().rfind(|value| value.is_finite())?;
            Some(outermost.map(|value| sign * value.min(last)))
        };
        Some(Self { lowest: end(1.0)?, highest: end(-1.0)?, whole: frame.whole })
    }

    /// A range that holds these frames with some room to spare, but not their spikes.
    pub fn range(frames: &[Self]) -> Result<Range> {
        let usual = |sign: f64, end: fn(&Self) -> f64| {
            let mut values: Vec<_> = frames.iter().map(|frame| sign * end(frame)).collect();
            values.sort_by(f64::total_cmp);
            let faulty = values.len().div_ceil(FAULTY).min(values.len().saturating_sub(1) / 2);
            values.get(faulty).map(|value| sign * value).context("no sample is a finite number")
        };
        let (low, high) = (usual(1.0, |f| f.lowest[STUCK])?, usual(-1.0, |f| f.highest[STUCK])?);
        let (low, high) = (low.min(high), low.max(high));
        let near = low - NEAR * (high - low)..=high + NEAR * (high - low);
        let samples = frames.iter().flat_map(|frame| frame.lowest.into_iter().chain(frame.highest));
        let (low, high) = samples
            .filter(|value| near.contains(value))
            .fold((low, high), |(low, high), value| (low.min(value), high.max(value)));

        let whole = frames.iter().all(|frame| frame.whole);
        let span = if high > low { high - low } else { 1.0 };
        // The ends are rounded outwards, to a digit that is worth at most a tenth of the span.
        let step = 10_f64.powf(span.log10().floor() - 1.0).max(if whole { 1.0 } else { 1e-4 });
        let mut ends = Span {
            low: ((low - HEADROOM * span) / step).floor() * step,
            high: ((high + HEADROOM * span) / step).ceil() * step,
            whole,
        };
        if whole {
            let (least, most) = if low < 0.0 { (-32768.0, 32767.0) } else { (0.0, 65535.0) };
            (ends.low, ends.high) = (ends.low.max(low.min(least)), ends.high.min(high.max(most)));
        }
        ends.range(whole)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn range(whole: bool, frames: impl Iterator<Item = Vec<f32>>) -> String {
        let size = tpca::Size::new(100, 1, false).unwrap();
        let extremes = frames.filter_map(|values| Extremes::of(&Units { size, whole, values }));
        Extremes::range(&extremes.collect::<Vec<_>>()).unwrap().to_string()
    }

    #[test]
    fn spikes_stuck_pixels_and_faulty_frames_do_not_move_the_range() {
        let good = || (0..100).map(|at| 20.0 + (at % 41) as f32).collect::<Vec<_>>();
        assert_eq!(range(false, (0..40).map(|_| good())), "15.00:65.00");
        let faulty = (0..40).map(|index| match index {
            3 => vec![f32::NAN; 100],
            4 => vec![900.0; 100],
            5 => vec![-273.0; 100],
            _ => [good(), vec![2000.0, f32::INFINITY, f32::NAN]].concat(),
        });
        assert_eq!(range(false, faulty), "15.00:65.00");
    }

    #[test]
    fn counts_stay_within_their_type() {
        let frame = |low: f32, high: f32| std::iter::once([vec![low; 50], vec![high; 50]].concat());
        assert_eq!(range(true, frame(0.0, 65535.0)), "0:65535");
        assert_eq!(range(true, frame(-30000.0, 30000.0)), "-32768:32767");
        assert_eq!(range(true, frame(7.0, 7.0)), "6:8");
    }
}
