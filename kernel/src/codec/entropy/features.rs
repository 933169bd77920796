//! What goes before a band's tiles: whether it is predicted, and from which features.

use super::{Coder, Table, half_octaves, rows};
use crate::codec::Quality;

/// Whether the band uses what the model knows of the scene.
pub(crate) fn predicted(coder: &mut impl Coder, table: Table<'_>, value: bool) -> bool {
    coder.bit(&table.rows[rows::BAND][0], value)
}

/// The levels of features with these classes.
#[inline(never)]
pub(crate) fn levels(
    coder: &mut impl Coder,
    table: Table<'_>,
    quality: Quality,
    classes: impl Iterator<Item = u8>,
    levels: &mut [i32],
) {
    for (class, level) in classes.zip(levels) {
        // Row 7 is for a feature about as large as the step. Larger ones than the rows reach send
        // their low bits plainly.
        let size = (half_octaves(class, quality) + 7).max(0) as u32;
        let shift = size.saturating_sub(12) / 2;
        *level =
            coder.signed(table.row(rows::FEATURE + (size - 2 * shift) as usize), shift, *level);
    }
}
