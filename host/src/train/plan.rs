//! The kinds of model that the trainer chooses among, and how each is built.

use anyhow::Result;

use super::mean::Average;
use super::{Limits, bases, mean, pixels, tables};
use crate::Picture;
use crate::layout::{Layout, grid};

/// What a model consists of, beside its tables.
#[derive(Clone, Copy, PartialEq)]
pub enum Plan {
    /// Nothing.
    Tables,
    /// Tiles of one pixel.
    Pixels,
    /// A mean, and at most so many bases.
    Scene { mean: Average, bases: usize },
}

impl Plan {
    /// What the plan is, for a progress line.
    pub fn name(self) -> String {
        match self {
            Self::Tables => "tables alone".into(),
            Self::Pixels => "tiles of one pixel".into(),
            Self::Scene { bases: 0, .. } => "the mean".into(),
            Self::Scene { bases, .. } => format!("{bases} sparse bases"),
        }
    }

    /// Adds the plan's parts to `blank`, fitted on `pictures`. `None` if they are not within the
    /// `limits`. With `thorough`, it takes longer to fit them better.
    pub fn build(
        self,
        blank: &Layout,
        pictures: &[&Picture],
        limits: Limits,
        thorough: bool,
    ) -> Result<Option<Layout>> {
        let mut layout = blank.clone();
        let room = |layout: &Layout| limits.flash.checked_sub(layout.to_bytes().len());
        let is_whole = match self {
            Self::Tables => true,
            Self::Pixels => {
                let (room, samples) =
                    (room(&layout).unwrap_or(0), if thorough { 8 << 20 } else { 1 << 20 });
                pixels::fit(&mut layout, pictures, room, samples)?;
                !layout.palettes.is_empty()
            }
            Self::Scene { mean, bases } => {
                let (columns, rows, planes) = grid(pictures[0].size());
                let tiles = columns * rows;
                layout.classes =
                    vec![0; if limits.flash >= (64 * planes + 16) * tiles { tiles } else { 1 }];
                if room(&layout) < Some(64 * planes * tiles) {
                    return Ok(None);
                }
                mean::fit(&mut layout, pictures, mean)?;
                // A frame that is not predicted has a table of its own, so that all of the first can
                // be trained. But bases have more use for their first few KB.
                if room(&layout) >= Some(layout.table.len() * if bases > 0 { 3 } else { 1 }) {
                    layout.plain_table = tables::day_one()?.plain_table;
                }
                if bases > 0 {
                    let flash = room(&layout).unwrap_or(0);
                    bases::fit(&mut layout, pictures, bases, Limits { flash, ..limits }, thorough)?;
                }
                tables::fit_classes(&mut layout, pictures)?;
                (bases > 0) != layout.bands.is_empty()
            }
        };
        Ok(is_whole.then_some(layout))
    }
}
