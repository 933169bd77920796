//! One palette's tables, as the kernel reads them.

use std::array::from_fn;

use tpca::codec::training::LEAF_UNIT;

use super::classes::Partition;
use super::leaves::cluster;
use super::levels::Levels;
use super::survey::{Answers, Survey};
use crate::Picture;
use crate::layout::Palette;

/// More leaves than this would be out of a byte's reach, and save next to nothing.
const MAX_LEAVES: usize = 128;
/// This keeps a palette's length within its `u16`.
const MAX_CONTEXTS: usize = 16 << 10;

/// A palette for pictures of this size, with no leaves and no map, that takes nothing for a stranger.
pub fn blank(top: u8, levels: &Levels, picture: &Picture) -> Palette {
    Palette {
        top,
        usual_bytes: (0, u16::MAX),
        usual_error: u32::MAX,
        level_of: levels.level_of.clone(),
        grey_of: levels.grey_of,
        blank: vec![[0; 4]; picture.height()],
        further: vec![[0; 4]; picture.width()],
        classes: vec![[0; 4]; 16 * levels.count],
        ..Palette::default()
    }
}

/// Fits a [`blank`] palette's probabilities, with `room` bytes for its leaves and its map.
pub fn fill(mut palette: Palette, levels: &Levels, pictures: &[&Picture], room: usize) -> Palette {
    let Survey { blank, further, mut cases } = Survey::of(pictures, &levels.level_of);
    let chances =
        |gaps: Vec<[Answers; 4]>| gaps.iter().map(|a| a.map(Answers::probability)).collect();
    (palette.blank, palette.further) = (chances(blank), chances(further));

    // Classes are split by brightness, which is not the order of the levels.
    let by_brightness = levels.by_brightness();
    for case in &mut cases {
        case.cells = case.cells.map(|cell| by_brightness[usize::from(cell)]);
    }
    // The leaves get up to a third of the room, and the map the rest.
    let leaf_bytes = (levels.count + 1).next_multiple_of(LEAF_UNIT);
    let most_leaves = (room / 3 / leaf_bytes).min(MAX_LEAVES);
    let most_contexts = (room - most_leaves * leaf_bytes).min(MAX_CONTEXTS);
    let partition = Partition::grow(cases, levels.count, most_contexts);
    let (leaves, leaf_of) = cluster(&partition.contexts, levels.count, most_leaves);

    for mut leaf in leaves {
        leaf.resize(leaf_bytes, u8::MAX);
        palette.leaves.extend(leaf);
    }
    // WW and W choose the map's column, and N and NE its row.
    let [far_left, left, up, _] = partition.counts;
    let (steps, stride) = ([1, far_left, 1, up], far_left * left);
    let scaled = |classes: [usize; 4]| from_fn(|cell| classes[cell] * steps[cell]);
    for (out, cell) in palette.classes.iter_mut().zip(by_brightness) {
        *out = scaled(partition.class_of[usize::from(cell)]).map(|class| class as u8);
    }
    (palette.stride, palette.map) = (stride as u8, vec![0; leaf_of.len()]);
    for (context, leaf) in partition.contexts.iter().zip(leaf_of) {
        let [a, b, c, d] = scaled(context.classes);
        palette.map[a + b + stride * (c + d)] = (leaf * leaf_bytes / LEAF_UNIT) as u8;
    }
    palette
}
