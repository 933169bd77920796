//! The pixel coder's rungs: grey levels, and the tables that give their probabilities.

mod classes;
mod leaves;
mod levels;
mod survey;

use std::array::from_fn;

use anyhow::Result;
use rayon::prelude::*;
use tpca::codec::training::{LEAF_REACH, LEAF_UNIT, is_checked};
use tpca::codec::{BUILT_IN_BYTES, Model, Quality};
use tpca::stream::CHECK_BYTES;

use super::measure::{Bench, curve, qualities};
use super::sample::thin;
use crate::Picture;
use crate::layout::{Layout, Rung};
use classes::Partition;
use levels::{Histogram, Levels};
use survey::{Answers, Survey};

/// The pixel coder is not tried on larger pictures, where tiles always won.
pub const MAX_PIXELS: usize = 128 * 128;
/// The number of grey levels of each rung.
const LEVELS: [usize; 9] = [2, 3, 4, 5, 6, 8, 10, 12, 15];
/// More leaves, or more contexts, save next to nothing.
const MAX_LEAVES: usize = 128;
const MAX_CONTEXTS: usize = 16 << 10;

/// Gives `layout` rungs in at most `flash` bytes, fitted on about `samples` pixels.
pub fn fit(layout: &mut Layout, pictures: &[&Picture], flash: usize, samples: usize) -> Result<()> {
    let pictures = thin(pictures, samples);
    let ladder = ladder(&pictures)?;
    let shares: usize = ladder.iter().map(|(_, levels)| levels.count).sum();
    // The last rung may need padding.
    let flash = flash.saturating_sub(LEAF_REACH);
    let rungs = ladder.into_par_iter().filter_map(|(top, levels)| {
        let room = flash * levels.count / shares;
        rung(top, levels, &pictures, room)
    });
    layout.rungs = rungs.collect();
    if let Some(Rung { leaves, map, .. }) = layout.rungs.last_mut() {
        map.resize(map.len().max(LEAF_REACH - leaves.len()), 0);
    }
    set_usual(layout, &thin(&pictures, 2 << 20))
}

/// Each rung's top quality and levels. A rung serves the qualities at which it is at least as fine
/// as the built-in model.
fn ladder(pictures: &[&Picture]) -> Result<Vec<(u8, Levels)>> {
    let built_in = Layout::from_bytes(BUILT_IN_BYTES)?;
    let built_in = curve(&built_in, &thin(pictures, 1 << 16), &qualities(0, 100, 1))?;
    let (histogram, mut ladder) = (Histogram::of(pictures), Vec::<(u8, Levels)>::new());
    for levels in LEVELS.map(|count| histogram.levels(count)) {
        let served = built_in.iter().take_while(|point| point.distortion.psnr() <= levels.psnr);
        let top = served.last().map(|point| point.quality.get());
        if let Some(top) = top.filter(|&top| ladder.last().is_none_or(|last| last.0 < top)) {
            ladder.push((top, levels));
        }
    }
    Ok(ladder)
}

/// A rung of at most `room` bytes, if one fits.
fn rung(top: u8, levels: Levels, pictures: &[&Picture], room: usize) -> Option<Rung> {
    let by_brightness = levels.by_brightness();
    let Levels { count, level_of, grey_of, .. } = levels;
    let Survey { blank, further, mut cases } = Survey::of(pictures, &level_of);
    let chances =
        |answers: Vec<[Answers; 4]>| answers.iter().map(|a| a.map(Answers::chance)).collect();
    let mut rung = Rung {
        top,
        usual_bytes: (0, u16::MAX),
        usual_error: u32::MAX,
        level_of,
        grey_of,
        blank: chances(blank),
        further: chances(further),
        classes: vec![[0; 4]; 16 * count],
        ..Rung::default()
    };

    // The leaves get up to a third of what is left, and the map the rest.
    let room = room.checked_sub(rung.bytes().len())?;
    let leaf_bytes = (count + 1).next_multiple_of(LEAF_UNIT);
    let most_leaves = Some((room / 3 / leaf_bytes).min(MAX_LEAVES)).filter(|&most| most > 0)?;
    for case in &mut cases {
        case.cells = case.cells.map(|cell| by_brightness[usize::from(cell)]);
    }
    let partition =
        Partition::grow(cases, count, (room - most_leaves * leaf_bytes).min(MAX_CONTEXTS));
    let (leaves, leaf_of) = leaves::cluster(&partition.contexts, count, most_leaves);

    let steps = partition.steps();
    let scaled =
        |classes: [usize; 4]| -> [usize; 4] { from_fn(|cell| classes[cell] * steps[cell]) };
    for (out, cell) in rung.classes.iter_mut().zip(by_brightness) {
        *out = scaled(partition.class_of[usize::from(cell)]).map(|class| class as u8);
    }
    for mut leaf in leaves {
        leaf.resize(leaf_bytes, u8::MAX);
        rung.leaves.extend(leaf);
    }
    let stride = partition.counts[0] * partition.counts[1];
    (rung.stride, rung.map) = (stride as u8, vec![0; leaf_of.len()]);
    for (context, leaf) in partition.contexts.iter().zip(leaf_of) {
        let [a, b, c, d] = scaled(context.classes);
        rung.map[a + b + stride * (c + d)] = (leaf * leaf_bytes / LEAF_UNIT) as u8;
    }
    Some(rung)
}

/// Sets the bytes and the error beyond which the encoder takes a picture for a stranger.
fn set_usual(layout: &mut Layout, pictures: &[&Picture]) -> Result<()> {
    let bytes = layout.to_bytes();
    let model: Model<'_> = Model::from_bytes(&bytes)?;
    layout.rungs.par_iter_mut().try_for_each(|rung| {
        let (mut bench, quality) = (Bench::new(model), Quality::new(rung.top)?);
        let (mut fewest, mut most, mut worst) = (usize::MAX, 0, 0f64);
        let error = |&grey: &u8| {
            f64::from(grey.abs_diff(rung.grey_of[usize::from(rung.level_of[usize::from(grey)])]))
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
        (rung.usual_bytes, rung.usual_error) =
            ((clamp(fewest), clamp(most * 5 / 4)), (worst * 1.5) as u32);
        Ok(())
    })
}
