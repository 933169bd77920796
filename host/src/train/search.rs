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
/// The price at which sway is followed only if it is large, for a budget that has no room for it.
const RARE_SWAY: u8 = u8::MAX;
/// Bases that save less than this on the images held back are as likely to do harm on others.
const BY_CHANCE: f64 = 0.98;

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
    pub blank: Layout,
    /// Whether the user gave the budget of instructions, so that bytes give way to it.
    pub is_strict: bool,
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

        if self.is_strict && best.instructions > self.limits.instructions {
            self.blank.bounded.iter_mut().for_each(|bounded| bounded.sway_price = RARE_SWAY);
            best = self.fit(best.plan, self.limits)?.unwrap_or(best);
        }
        if projection {
            let with_bases = self.add_bases(&best)?;
            best = with_bases.filter(|other| other.cost < BY_CHANCE * best.cost).unwrap_or(best);
        }
        self.tune(best).map(Some)
    }

    /// The best model that has the mean of `plain`, and bases.
    fn add_bases(&mut self, plain: &Candidate) -> Result<Option<Candidate>> {
        let Plan::Scene { mean, .. } = plain.plan else { return Ok(None) };
        let (size, budget) = (self.sample.size, self.limits.instructions);
        // The bases have the instructions that the rest leaves. They save some too, by leaving
        // fewer tiles to code.
        let (left, usual) =
            (budget - 0.9 * plain.instructions, budget::USUAL_FOR_BASES[usize::from(size.colour)]);
        let least = if self.is_strict || left > usual / 2.0 { 0.0 } else { usual };
        let mut spare = left.max(least);
        let most = bases::most(size, self.blank.strips, self.sample.fitting().len());
        let mut counts: Vec<usize> = [48, 24, 12, 6].map(|count| most.min(count)).into();
        counts.dedup();

        let (mut best, mut retries) = (None::<Candidate>, 0..2);
        while let Some(&bases) = counts.last().filter(|_| spare > 1.0) {
            let limits = Limits { instructions: spare, ..self.limits };
            let Some(next) = self.fit(Plan::Scene { mean, bases }, limits)? else { break };
            let over = next.instructions - budget;
            if over > 0.0 && spare > least && retries.next().is_some() {
                spare = (spare - over - 0.5).max(least);
                continue;
            }
            // Where more bases did harm, yet more will too.
            let cost = best.as_ref().map_or(f64::INFINITY, |best| best.cost);
            if next.cost > 1.1 * cost {
                break;
            }
            if next.cost < cost && (over <= 1.0 || !self.is_strict) {
                best = Some(next);
            }
            counts.pop();
        }
        Ok(best)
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
        let Some(layout) = plan.build(&self.blank, &self.sample.fitting(), limits, false)? else {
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
        let instructions = budget::instructions(&layout, &thin(&held, SAMPLES / 4), sizes[1])?;
        Ok(Some(Candidate { cost, instructions, ..candidate }))
    }
}

fn keep(best: &mut Candidate, other: Option<Candidate>) {
    if let Some(other) = other.filter(|other| other.cost < best.cost) {
        *best = other;
    }
}
