//! What a model takes of a device: RAM, and instructions on a Cortex-M4.

use anyhow::Result;
use tpca::Size;
use tpca::codec::{Model, parts};

use crate::Picture;
use crate::layout::{Layout, grid};

/// The stack that a view adds, for its buffer of one tile and the sums of one row.
pub const VIEW_STACK: usize = 700;

/// The instructions that JPEGENC takes for a pixel, in grey and in colour.
pub const JPEG: [f32; 2] = [48.0, 109.0];
/// What the bases take of a pixel's instructions if no budget is given, and the rest leaves them
/// too little of the default one. One byte on the air costs as much energy as half a million instructions.
pub const USUAL_FOR_BASES: [f32; 2] = [20.0, 40.0];
/// The instructions that a pair of the bases takes, and that a plane takes to be transformed at all.
pub const PAIR: f32 = 30.0;
pub const PLANE: f32 = 700.0;

/// A bound on the RAM that it takes to encode or decode with `model`: scratch and stack, but not
/// the frame or the stream.
pub fn ram_bytes(model: &Model<'_>, size: Size) -> usize {
    // The deepest stacks on the emulated cores, rounded up.
    let stack = [
        (parts::ALL, 2600),
        (parts::BASES, 500),
        (parts::FILTER, 700),
        (parts::BOUNDED, 3200),
        (parts::VIEW, VIEW_STACK),
    ];
    let used = stack.into_iter().filter(|&(part, _)| model.parts() & part != 0);
    model.scratch_bytes(size) + used.map(|(_, bytes)| bytes).sum::<usize>()
}

/// An estimate of the instructions that the bounded coder takes to encode one pixel of `pictures`,
/// if their streams have so many `bytes`. The constants are fitted to runs on the emulated core.
pub fn instructions(layout: &Layout, pictures: &[&Picture], bytes: f64) -> Result<f32> {
    let (columns, rows, planes) = grid(pictures[0].size());
    let (tiles, colour) = ((columns * rows) as f32, usize::from(planes > 1));
    let [lit, swayed] = shares(layout, pictures)?;
    // To predict one tile from the light, and to read it and measure that prediction.
    let light = planes as f32 * (120.0 + 200.0 * lit) + swayed * [620.0, 800.0][colour];
    let (read, measure) = ([50.0, 750.0][colour], planes as f32 * 160.0);

    let entries = || layout.bands.iter().flat_map(|band| &band.tiles);
    let transforms = entries().filter(|plane| !plane.coarse.is_empty());
    let bases: f32 = transforms.map(|plane| PLANE + PAIR * plane.coarse.len() as f32).sum();
    let probed = entries().filter(|plane| !plane.probes.is_empty());
    let probes: f32 = probed
        .map(|plane| 150.0 + (light + read) / planes as f32 + PAIR * plane.probes.len() as f32)
        .sum();

    // A sample of tiles is fitted once, or twice if the light is not as usual, and then surveyed.
    let sampled = if layout.strips { tiles / 4.0 } else { (columns + rows + 10) as f32 }.min(tiles);
    let fit = (1.0 + lit.max(swayed)) * (2000.0 + read) + [0.0, 2.0 * (1000.0 + read)][colour];
    let survey = sampled * (fit + light + read + 3.0 * measure + 400.0) + bases * sampled / tiles;
    let coding = [900.0, 1900.0][colour] * bytes as f32;
    Ok((tiles * (230.0 + read + light + measure) + bases + probes + survey + coding)
        / (64.0 * tiles))
}

/// The shares of `pictures` in which the gain is not the mean's, and in which the mean is swayed.
fn shares(layout: &Layout, pictures: &[&Picture]) -> Result<[f32; 2]> {
    let bytes = layout.to_bytes();
    let model: Model<'_> = Model::from_bytes(&bytes)?;
    let (mut shares, features) =
        ([0.0; 2], &mut vec![0; 8 + model.summary().derived + model.summary().bases]);
    for picture in pictures {
        if let [_, gain @ .., a, b, c, d] =
            model.features(picture.frame(), features)?.get(..8).unwrap_or_default()
        {
            let moves = [gain.iter().any(|&level| level != 0), [a, b, c, d] != [&0; 4]];
            (0..2).filter(|&i| moves[i]).for_each(|i| shares[i] += 1.0 / pictures.len() as f32);
        }
    }
    Ok(shares)
}
