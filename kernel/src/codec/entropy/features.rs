//! What goes before a band's tiles: whether it is predicted, and from which features.

use super::table::Table;
use super::{Coder, Scale};

/// Whether the band uses what the model knows of the scene.
pub(crate) fn predicted(coder: &mut impl Coder, table: &Table, value: bool) -> bool {
    coder.bit(&table.predicted, value)
}

/// The levels of features with these classes, whose step is that of `quality`.
#[inline(never)]
pub(crate) fn levels(
    coder: &mut impl Coder,
    table: &Table,
    quality: i32,
    classes: impl Iterator<Item = u8>,
    levels: &mut [i32],
) {
    let scale = Scale::new(quality, 7);
    for (class, level) in classes.zip(levels) {
        // Features larger than the table reaches send their low bits plainly.
        let usual = scale.of(class).max(0) as u32;
        let (shift, wanted) = (usual.saturating_sub(12) / 2, level.unsigned_abs());
        let row = ((usual - 2 * shift) as usize).min(13);
        let high = coder.number(&table.features[row], wanted >> (shift % 32));
        *level = match coder.even_bits(high, shift, wanted) {
            0 => 0,
            size => coder.signed(size, *level),
        };
    }
}
