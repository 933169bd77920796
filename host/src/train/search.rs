//! Chooses among plans by the bytes that each takes on the images held back.

use anyhow::Result;
use tpca::codec::Model;

use super::mean::Average;
use super::measure::{bounded_cost, bounds, cost, curve, qualities, sizes};
use super::plan::Plan;
use super::sample::{Sample, thin};
use super::{Limits, Progress, bases, budget, pixels, tables};
use crate::Picture;
use crate::layout::{Bounded, Layout};

/// The samples that a candidate is judged on.
const SAMPLES: usize = 3 << 20;
/// No search fits more candidates than this.
const MOST_CANDIDATES: f32 = 9.0;
/// Sway is followed as a rule, or under a tight budget only where it is large.
const SWAY_PRICES: [u8; 2] = [6, 48];

/// A model fitted without the images held back. Its tables are still the built-in ones.
#[derive(Clone)]
pub struct Candidate {
    pub plan: Plan,
    /// The limits that its bases were fitted within.
    pub limits: Limits,
    pub layout: Layout,
    pub cost: f64,
    /// An estimate of the instructions that it takes to encode a pixel.
    pub instructions: f32,
}

pub struct Search<'a> {
    pub sample: &'a Sample,
    pub blank: &'a Layout,
    pub limits: Limits,
    pub progress: Progress<'a>,
    pub tried: usize,
}

impl Search<'_> {
    /// The best model for pictures of no one scene. `None` if nothing fits.
    pub fn for_pictures(&mut self, allows_pixels: bool) -> Result<Option<Candidate>> {
        let Some(mut best) = self.fit(Plan::Tables, self.limits)? else { return Ok(None) };
        let size = self.sample.size;
        if allows_pixels
            && size.pixels() <= pixels::MAX_PIXELS
            && !size.colour
            && !self.blank.strips
        {
            keep(&mut best, self.fit(Plan::Pixels, self.limits)?);
        }
        let smoothed = Layout { deblock: true, ..best.layout.clone() };
        let smoothed = self.judge(Candidate { layout: smoothed, ..best.clone() })?;
        keep(&mut best, smoothed);
        Ok(Some(best))
    }

    /// The best model for a fixed camera. `None` if nothing fits.
    pub fn for_scene(&mut self, projection: bool) -> Result<Option<Candidate>> {
        let lit = |mean| Plan::Scene { mean, bases: 0 };
        let Some(mut best) = self.fit(lit(Average::Background), self.limits)? else {
            return self.fit(Plan::Tables, self.limits);
        };
        keep(&mut best, self.fit(lit(Average::Mean), self.limits)?);

        // The bases have the instructions that the rest leaves. They also save some, by leaving
        // fewer tiles to code.
        let idle = budget::instructions(&best.layout, self.sample.size, 0.0);
        let mut spare = self.limits.instructions - idle - (best.instructions - idle) / 2.0;
        let most = bases::most(self.sample.size, self.blank.strips, self.sample.fitting().len());
        let mut counts: Vec<usize> = [6, 12, 24, 48].map(|count| most.min(count)).into();
        counts.dedup();
        let Plan::Scene { mean, .. } = best.plan else { return Ok(Some(best)) };
        let (mut last, mut retries) = (f64::INFINITY, 0..2);
        let mut counts = counts.into_iter().filter(|_| projection).peekable();
        while let Some(&bases) = counts.peek().filter(|_| spare > 1.0) {
            let limits = Limits { instructions: spare, ..self.limits };
            let Some(next) = self.fit(Plan::Scene { mean, bases }, limits)? else { break };
            let over = next.instructions - self.limits.instructions;
            if over > 0.0 && retries.next().is_some() {
                spare -= over + 0.5;
                continue;
            }
            let cost = next.cost;
            keep(&mut best, Some(next).filter(|_| over <= 1.0));
            // Where more bases did not help, yet more will not.
            if cost > 1.02 * std::mem::replace(&mut last, cost) {
                break;
            }
            counts.next();
        }
        self.tune(best).map(Some)
    }

    /// Tries a finer step and a coarser one.
    fn tune(&mut self, mut best: Candidate) -> Result<Candidate> {
        (self.progress)("tuning the steps", 0.75);
        let tweaks: [fn(&mut Bounded); 2] =
            [|bounded| bounded.step += 2, |bounded| bounded.step -= 2];
        for tweak in tweaks {
            let mut other = best.clone();
            other.layout.bounded.iter_mut().for_each(tweak);
            let other = self.judge(other)?;
            keep(&mut best, other);
        }
        Ok(best)
    }

    fn fit(&mut self, plan: Plan, limits: Limits) -> Result<Option<Candidate>> {
        let done = 0.75 * (self.tried as f32 / MOST_CANDIDATES).min(1.0);
        (self.progress)(&format!("trying {}", plan.name()), done);
        self.tried += 1;
        let mut blank = self.blank.clone();
        let is_tight =
            self.limits.instructions < 0.75 * budget::JPEG[usize::from(self.sample.size.colour)];
        blank
            .bounded
            .iter_mut()
            .for_each(|bounded| bounded.sway_price = SWAY_PRICES[usize::from(is_tight)]);
        let Some(layout) = plan.build(&blank, &self.sample.fitting(), limits, false)? else {
            return Ok(None);
        };
        self.judge(Candidate { plan, limits, layout, cost: 0.0, instructions: 0.0 })
    }

    /// Fills in a candidate's cost. `None` if it takes too much RAM.
    fn judge(&self, candidate: Candidate) -> Result<Option<Candidate>> {
        let (mut layout, size) = (candidate.layout.clone(), self.sample.size);
        if budget::ram_bytes(&Model::from_bytes(&layout.to_bytes())?, size) > self.limits.ram {
            return Ok(None);
        }
        let held: Vec<&Picture> = thin(&self.sample.held(), SAMPLES);
        let qualities =
            if layout.bounded.is_some() { bounds().to_vec() } else { qualities(0, 80, 10) };
        tables::fit(&mut layout, &held, &qualities)?;
        let (cost, sizes) = if layout.bounded.is_some() {
            let sizes = sizes(&layout, &held, &qualities)?;
            (bounded_cost(&sizes), sizes)
        } else {
            (cost(&curve(&layout, &held, &qualities)?), vec![0.0; 2])
        };
        let instructions = budget::instructions(&layout, size, sizes[1]);
        Ok(Some(Candidate { cost, instructions, ..candidate }))
    }
}

fn keep(best: &mut Candidate, other: Option<Candidate>) {
    if let Some(other) = other.filter(|other| other.cost < best.cost) {
        *best = other;
    }
}
