//! Chooses among plans by the bytes that each takes on the images held back.

use anyhow::Result;
use tpca::codec::Model;

use super::mean::Average;
use super::measure::{cost, curve, qualities};
use super::plan::{Plan, handicap, ram_bytes};
use super::sample::{Sample, thin};
use super::{Progress, pixels, tables};
use crate::Picture;
use crate::layout::Layout;

/// The samples that a candidate is judged on.
const SAMPLES: usize = 2 << 20;
/// No search tries more candidates than this.
const MOST_CANDIDATES: f32 = 16.0;

/// A model fitted without the images held back. Its table is still the built-in one.
#[derive(Clone)]
pub struct Candidate {
    pub plan: Plan,
    pub layout: Layout,
    pub cost: f64,
}

pub struct Search<'a> {
    pub sample: &'a Sample,
    pub blank: &'a Layout,
    pub flash: usize,
    pub ram: usize,
    /// Whether the model may have tiles of one pixel.
    pub pixels: bool,
    pub progress: Progress<'a>,
    pub tried: usize,
}

impl Search<'_> {
    /// The best model. `None` if nothing fits.
    pub fn run(&mut self, projection: bool) -> Result<Option<Candidate>> {
        let Some(mut best) = self.fit(Plan::default())? else { return Ok(None) };
        let size = self.sample.size;
        for average in [Average::Mean, Average::Background] {
            keep(&mut best, self.fit(Plan { mean: Some(average), ..Plan::default() })?);
        }

        if projection {
            let mean = best.plan.mean;
            if mean.is_some() && !self.blank.strips {
                keep(&mut best, self.fit(Plan { mean, filter: true, ..Plan::default() })?);
            }
            let bases = Plan { bases: Some(0.75), ..Plan::default() };
            let mut plans = vec![Plan { mean: Some(Average::Mean), ..bases }];
            if best.plan.filter {
                plans.push(Plan { mean, filter: true, ..bases });
            }
            // Where the mean takes much of the flash, the first basis can stand in for it.
            if 4 * self.sample.pictures[0].samples().len() > self.flash {
                plans.push(bases);
            }
            let fitted =
                plans.into_iter().map(|plan| self.fit(plan)).collect::<Result<Vec<_>>>()?;
            let first = fitted.into_iter().flatten().min_by(|a, b| a.cost.total_cmp(&b.cost));
            // Other numbers of bases are worth trying only in a plan that is close to winning.
            if let Some(first) = first.filter(|first| first.cost < 1.15 * best.cost) {
                let plan = first.plan;
                keep(&mut best, Some(first));
                for share in [0.5, 1.0] {
                    keep(&mut best, self.fit(Plan { bases: Some(share), ..plan })?);
                }
            }
        }

        let small = usize::from(size.width) * usize::from(size.height) <= pixels::MAX_PIXELS;
        if self.pixels && small && !size.colour && !self.blank.strips {
            keep(&mut best, self.fit(Plan { pixels: true, ..Plan::default() })?);
        }
        let tweaks: [fn(&mut Layout); 3] = [
            |layout| layout.continuity = 0,
            |layout| layout.continuity = 16,
            |layout| layout.deblock = true,
        ];
        // Continuity is of predicted tiles, so it changes nothing in a model that has none.
        for tweak in tweaks.into_iter().skip(if best.plan.predicts() { 0 } else { 2 }) {
            let mut layout = best.layout.clone();
            tweak(&mut layout);
            let tweaked = self.judge(best.plan, layout)?;
            keep(&mut best, tweaked);
        }
        Ok(Some(best))
    }

    fn fit(&mut self, plan: Plan) -> Result<Option<Candidate>> {
        (self.progress)(
            &format!("trying {}", plan.name()),
            0.8 * self.tried as f32 / MOST_CANDIDATES,
        );
        let layout =
            plan.build(self.blank, self.sample, &self.sample.fitting(), self.flash, false)?;
        layout.map_or(Ok(None), |layout| self.judge(plan, layout))
    }

    fn judge(&mut self, plan: Plan, layout: Layout) -> Result<Option<Candidate>> {
        self.tried += 1;
        let bytes = layout.to_bytes();
        if ram_bytes(&Model::from_bytes(&bytes)?, self.sample.size) > self.ram {
            return Ok(None);
        }
        let held: Vec<&Picture> = thin(&self.sample.held(), SAMPLES);
        let (mut fitted, qualities) = (layout.clone(), qualities(0, 80, 10));
        tables::fit(&mut fitted, &held, &qualities)?;
        let cost = cost(&curve(&fitted, &held, &qualities)?) * handicap(&layout);
        Ok(Some(Candidate { plan, layout, cost }))
    }
}

fn keep(best: &mut Candidate, other: Option<Candidate>) {
    if let Some(other) = other.filter(|other| other.cost < best.cost) {
        *best = other;
    }
}
