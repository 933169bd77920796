//! The pixel coder's palettes: grey levels, and the tables that give their probabilities.

mod classes;
mod leaves;
mod levels;
mod survey;
mod tables;
#[cfg(test)]
mod tests;

use anyhow::Result;
use rayon::prelude::*;
use tpca::codec::training::{LEAF_REACH, is_checked};
use tpca::codec::{BUILT_IN_BYTES, Model, Quality};
use tpca::stream::CHECK_BYTES;

use super::measure::{Bench, curve, qualities};
use super::sample::thin;
use crate::Picture;
use crate::layout::{Layout, Palette};
use levels::{Histogram, Levels};

/// The pixel coder is not tried on larger pictures, where tiles always won.
pub const MAX_PIXELS: usize = 128 * 128;
/// The number of grey levels of each palette.
const LEVELS: [usize; 9] = [2, 3, 4, 5, 6, 8, 10, 12, 15];
/// A palette is worth having only with this many bytes of leaves and map for each of its levels.
const LEAST_ROOM: usize = 64;

/// Gives `layout` palettes in at most `flash` bytes, fitted on about `samples` pixels.
pub fn fit(layout: &mut Layout, pictures: &[&Picture], flash: usize, samples: usize) -> Result<()> {
    let pictures = thin(pictures, samples);
    let mut ladder = ladder(&pictures)?;
    // The last palette's leaves and map take `LEAF_REACH` even if they are smaller.
    let flash = flash.saturating_sub(LEAF_REACH);
    let room_for_a_level = loop {
        let fixed: usize = ladder.iter().map(|(palette, _)| palette.bytes().len()).sum();
        let levels: usize = ladder.iter().map(|(_, levels)| levels.count).sum();
        let Some(room) = flash.saturating_sub(fixed).checked_div(levels) else { return Ok(()) };
        if room >= LEAST_ROOM {
            break room;
        }
        // The palette that serves the fewest qualities goes. The first stays longest.
        let serves = |&at: &usize| ladder[at].0.top - ladder[at - 1].0.top;
        ladder.remove((1..ladder.len()).rev().min_by_key(serves).unwrap_or(0));
    };
    let palettes = ladder.into_par_iter().map(|(palette, levels)| {
        tables::fill(palette, &levels, &pictures, room_for_a_level * levels.count)
    });
    layout.palettes = palettes.collect();
    if let Some(Palette { leaves, map, .. }) = layout.palettes.last_mut() {
        map.resize(map.len().max(LEAF_REACH - leaves.len()), 0);
    }
    set_usual(layout, &thin(&pictures, 2 << 20))
}

/// The palettes, with no probabilities yet. Each serves the qualities at which it is at least as fine
/// as the built-in model.
fn ladder(pictures: &[&Picture]) -> Result<Vec<(Palette, Levels)>> {
    let built_in = Layout::from_bytes(BUILT_IN_BYTES)?;
    let built_in = curve(&built_in, &thin(pictures, 1 << 16), &qualities(0, 100, 1))?;
    let (histogram, mut ladder) = (Histogram::of(pictures), Vec::<(Palette, Levels)>::new());
    for levels in LEVELS.map(|count| histogram.levels(count)) {
        let served = built_in.iter().take_while(|point| point.distortion.psnr() <= levels.psnr);
        let top = served.last().map(|point| point.quality.get());
        if let Some(top) = top.filter(|&top| ladder.last().is_none_or(|last| last.0.top < top)) {
            ladder.push((tables::blank(top, &levels, pictures[0]), levels));
        }
    }
    Ok(ladder)
}

/// Sets the bytes and the error beyond which the encoder takes a picture for a stranger.
fn set_usual(layout: &mut Layout, pictures: &[&Picture]) -> Result<()> {
    let bytes = layout.to_bytes();
    let model: Model<'_> = Model::from_bytes(&bytes)?;
    layout.palettes.par_iter_mut().try_for_each(|palette| {
        let (mut bench, quality) = (Bench::new(model), Quality::new(palette.top)?);
        let (mut fewest, mut most, mut worst) = (usize::MAX, 0, 0f64);
        let error = |&grey: &u8| {
            f64::from(
                grey.abs_diff(palette.grey_of[usize::from(palette.level_of[usize::from(grey)])]),
            )
            .powi(2)
        };
        for picture in pictures {
            let (bytes, frame) = (bench.encode(picture, quality)?, picture.frame());
            let checked = (0..frame.height()).filter(|&y| is_checked(y)).flat_map(|y| frame.row(y));
            (fewest, most, worst) =
                (fewest.min(bytes), most.max(bytes), worst.max(checked.map(error).sum()));
        }
        // The encoder counts before the envelope and the range coder's last bytes.
        let fewest = fewest.saturating_sub(CHECK_BYTES + 3) * 3 / 4;
        let clamp = |bytes: usize| u16::try_from(bytes).unwrap_or(u16::MAX);
        (palette.usual_bytes, palette.usual_error) =
            ((clamp(fewest), clamp(most * 5 / 4)), (worst * 1.5) as u32);
        Ok(())
    })
}
