//! What a model takes of a device: RAM, and instructions on a Cortex-M4.

use tpca::Size;
use tpca::codec::{Model, parts};

use crate::layout::Layout;

/// The stack that a view adds, for its buffer of one tile and the sums of one row.
pub const VIEW_STACK: usize = 700;

/// The instructions that JPEGENC takes for a pixel, in grey and in colour.
pub const JPEG: [f32; 2] = [48.0, 109.0];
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
        (parts::BOUNDED, 2400),
        (parts::VIEW, VIEW_STACK),
    ];
    let used = stack.into_iter().filter(|&(part, _)| model.parts() & part != 0);
    model.scratch_bytes(size) + used.map(|(_, bytes)| bytes).sum::<usize>()
}

/// An estimate of the instructions that the bounded coder takes to encode one pixel, if its streams
/// have so many `bytes`. The constants are fitted to runs on the emulated Cortex-M4.
pub fn instructions(layout: &Layout, size: Size, bytes: f64) -> f32 {
    let (pixels, colour) = (size.pixels() as f32, usize::from(size.colour));
    let entries = || layout.bands.iter().flat_map(|band| &band.tiles);
    let pairs: usize = entries().map(|plane| plane.coarse.len() + plane.probes.len()).sum();
    let planes = entries().filter(|plane| !plane.coarse.is_empty()).count();
    let probed = entries().filter(|plane| !plane.probes.is_empty()).count();
    let bases =
        PAIR * pairs as f32 + PLANE * planes as f32 + [400.0, 600.0][colour] * probed as f32;
    let sampled = (f32::from(size.width) + f32::from(size.height)) / 8.0 + 10.0;
    let light = [2500.0, 7000.0][colour] * sampled;
    [9.0, 30.0][colour] + (light + bases + [700.0, 1200.0][colour] * bytes as f32) / pixels
}
