//! The pixel coder's rungs: grey levels, and the trees that give their probabilities.

mod tree;

use anyhow::Result;
use rayon::prelude::*;
use tpca::codec::training::is_checked;
use tpca::codec::{BUILT_IN_BYTES, Model, Quality};
use tpca::stream::CHECK_BYTES;

use super::measure::{Bench, curve, qualities};
use super::sample::thin;
use super::tables::chance;
use crate::Picture;
use crate::layout::{Layout, Rung};

/// The pixel coder is not tried on larger pictures, where tiles always won.
pub const MAX_PIXELS: usize = 128 * 128;
/// The number of grey levels of each rung.
const LEVELS: [usize; 9] = [2, 3, 4, 5, 6, 8, 10, 13, 16];

/// Gives `layout` rungs in at most `flash` bytes, fitted on about `samples` pixels.
pub fn fit(layout: &mut Layout, pictures: &[&Picture], flash: usize, samples: usize) -> Result<()> {
    let pictures = thin(pictures, samples);
    let mut histogram = [0.0; 256];
    pictures
        .iter()
        .flat_map(|picture| picture.samples())
        .for_each(|&grey| histogram[usize::from(grey)] += 1.0);
    let total: f64 = histogram.iter().sum();
    histogram.iter_mut().for_each(|share| *share = (*share + 0.01) / (total + 2.56));

    // A rung serves the qualities at which it is at least as fine as the built-in model.
    let built_in = curve(
        &Layout::from_bytes(BUILT_IN_BYTES)?,
        &thin(&pictures, 1 << 16),
        &qualities(0, 100, 1),
    )?;
    let mut rungs: Vec<Rung> = Vec::new();
    for count in LEVELS {
        let (mut rung, error) = levels(&histogram, count);
        let psnr = 10.0 * (255.0 * 255.0 / error).log10();
        let served = built_in.iter().take_while(|point| point.distortion.psnr() <= psnr).count();
        if served > rungs.last().map_or(0, |last| usize::from(last.top) + 1) {
            rung.top = served as u8 - 1;
            rungs.push(rung);
        }
    }

    let shares: usize = rungs.iter().map(|rung| rung.grey_of.len()).sum();
    let grown = rungs.into_par_iter().filter_map(|mut rung| {
        let count = rung.grey_of.len();
        let room = (flash * count / shares).checked_sub(308 + pictures[0].height())?;
        rung.blank = blank_rows(&rung, &pictures);
        tree::grow(&mut rung, &pictures, room).then_some(rung)
    });
    layout.rungs = grown.collect();
    set_usual(layout, &thin(&pictures, 2 << 20))
}

/// The grey levels that best trade squared error for entropy, and their mean squared error.
fn levels(histogram: &[f64; 256], count: usize) -> (Rung, f64) {
    // Neighbours tell the coder much of a level, so its plain entropy is weighed lightly.
    const LAMBDA: f64 = 0.025;
    let spacing = 255.0 / (count - 1) as f64;
    let mut levels: Vec<(f64, f64)> =
        (0..count).map(|level| (level as f64 * spacing, 0.0)).collect();
    let mut level_of = vec![0; 256];
    for _ in 0..40 {
        for (grey, chosen) in level_of.iter_mut().enumerate() {
            let cost = |&(centre, bits): &(f64, f64)| {
                (grey as f64 - centre).powi(2) + LAMBDA * spacing * spacing * bits
            };
            *chosen = (0..count)
                .min_by(|&a, &b| cost(&levels[a]).total_cmp(&cost(&levels[b])))
                .unwrap_or(0) as u8;
        }
        for (level, out) in levels.iter_mut().enumerate() {
            let greys = (0..256).filter(|&grey| usize::from(level_of[grey]) == level);
            let (share, sum) =
                greys.fold((0.0, 0.0), |(p, s), g| (p + histogram[g], s + histogram[g] * g as f64));
            if share > 0.0 {
                *out = (sum / share, -share.log2());
            }
        }
    }
    let grey_of: Vec<u8> = levels.iter().map(|level| level.0.round() as u8).collect();
    let error =
        |grey: usize| (grey as f64 - f64::from(grey_of[usize::from(level_of[grey])])).powi(2);
    let error = (0..256).map(|grey| histogram[grey] * error(grey)).sum();
    (
        Rung {
            level_of,
            grey_of,
            usual_bytes: (0, u16::MAX),
            usual_error: u32::MAX,
            ..Rung::default()
        },
        error,
    )
}

/// For each row, the chance that not all of it is at level 0.
fn blank_rows(rung: &Rung, pictures: &[&Picture]) -> Vec<u8> {
    let row = |y: usize| {
        let marked = |p: &&&Picture| {
            p.frame().row(y).iter().any(|&grey| rung.level_of[usize::from(grey)] != 0)
        };
        chance((pictures.iter().filter(marked).count() as f64 + 0.5) / (pictures.len() + 1) as f64)
    };
    (0..pictures[0].height()).map(row).collect()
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
