//! The kinds of model that the trainer chooses among, and how each is built.

use anyhow::Result;
use tpca::Size;
use tpca::codec::{Model, parts};

use super::mean::Average;
use super::sample::Sample;
use super::{bases, mean, pixels, tables};
use crate::Picture;
use crate::layout::{Layout, grid};

/// What a model consists of.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Plan {
    pub mean: Option<Average>,
    pub filter: bool,
    /// The share of as many bases as would fit.
    pub bases: Option<f64>,
    pub pixels: bool,
}

impl Plan {
    /// What the plan is, for a progress line.
    pub fn name(self) -> &'static str {
        match self {
            Self { pixels: true, .. } => "tiles of one pixel",
            Self { bases: Some(_), .. } => "sparse bases",
            Self { filter: true, .. } => "components derived from the mean",
            Self { mean: Some(_), .. } => "the mean",
            _ => "tables alone",
        }
    }

    /// Whether its tiles are predicted.
    pub fn predicts(self) -> bool {
        self.mean.is_some() || self.bases.is_some()
    }

    /// Adds the plan's parts to `blank`, fitted on `pictures`. `None` if they do not fit in `flash`.
    /// With `thorough`, it takes longer to fit them better.
    pub fn build(
        self,
        blank: &Layout,
        sample: &Sample,
        pictures: &[&Picture],
        flash: usize,
        thorough: bool,
    ) -> Result<Option<Layout>> {
        let mut layout = blank.clone();
        let (columns, rows, planes) = grid(sample.size);
        let tiles = columns * rows * planes;
        if self.predicts() {
            layout.classes = vec![0; if flash >= 16 * tiles { tiles } else { 1 }];
        }
        let room = |layout: &Layout| flash.checked_sub(layout.to_bytes().len());
        if let Some(average) = self.mean {
            if room(&layout) < Some(64 * tiles) {
                return Ok(None);
            }
            mean::fit(&mut layout, pictures, average)?;
            if self.filter {
                mean::fit_filter(&mut layout, pictures, sample.disturbed(), average)?;
            }
        }
        // A frame that the model does not suit is coded as by the built-in model. With that table kept
        // apart, all of the first can be trained. But bases have more use for their first few KB.
        let wanted = blank.table.len() * if self.bases.is_some() { 3 } else { 1 };
        if self.predicts() && room(&layout) >= Some(wanted) {
            layout.plain_table.clone_from(&blank.table);
        }
        let Some(room) = room(&layout) else { return Ok(None) };
        if let Some(share) = self.bases {
            bases::fit(&mut layout, pictures, share, room, thorough)?;
        }
        if self.pixels {
            pixels::fit(&mut layout, pictures, room, if thorough { 8 << 20 } else { 1 << 20 })?;
        }
        if self.predicts() {
            tables::fit_classes(&mut layout, pictures)?;
        }
        let whole = self.bases.is_some() != layout.bands.is_empty()
            && self.pixels != layout.palettes.is_empty();
        Ok(whole.then_some(layout))
    }
}

/// The factor by which a model's bytes are raised for the instructions that it takes.
pub fn handicap(layout: &Layout) -> f64 {
    let costs = [
        (!layout.mean.is_empty(), 1.1),
        (!layout.filter.is_empty(), 1.35),
        // The two together take more than a JPEG would.
        (!layout.filter.is_empty() && !layout.bands.is_empty(), 1.8),
        (!layout.bands.is_empty(), 1.05),
        (layout.deblock, 1.02),
    ];
    costs.into_iter().filter(|cost| cost.0).map(|cost| cost.1).product()
}

/// The stack that a view adds, for its buffer of one tile and the sums of one row.
pub const VIEW_STACK: usize = 700;

/// A bound on the RAM that it takes to encode or decode with `model`: scratch and stack, but not
/// the frame or the stream.
pub fn ram_bytes(model: &Model<'_>, size: Size) -> usize {
    // The deepest stacks on the emulated cores, rounded up.
    let stack =
        [(parts::ALL, 2600), (parts::BASES, 500), (parts::FILTER, 700), (parts::VIEW, VIEW_STACK)];
    let used =
        stack.into_iter().filter(|&(part, _)| part == parts::ALL || model.parts() & part != 0);
    model.scratch_bytes(size) + used.map(|(_, bytes)| bytes).sum::<usize>()
}
