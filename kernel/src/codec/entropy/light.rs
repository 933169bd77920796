//! The numbers in the header of a band of the bounded coder.

use super::Coder;
use super::modes::ModeTable;
use crate::codec::project::light::Light;
use crate::rolled;

/// Rows of the table, after the fourteen of the light's own levels.
const WEIGHT: usize = 14;
const GAIN: usize = 15;
const ANCHOR: usize = 16;
const SPREAD: usize = 17;
const COARSER: usize = 18;

/// The levels of the light, with so many `references`.
#[inline(never)]
pub(crate) fn light(
    coder: &mut impl Coder,
    table: &ModeTable,
    colour: bool,
    references: usize,
    light: &mut Light,
) {
    let last = references.saturating_sub(1) as u8;
    light.anchor =
        if last == 0 { 0 } else { coder.small(&table.header[ANCHOR], light.anchor, last) };
    let Light {
        anchor,
        offset,
        gain,
        slopes: [a, b],
        shifts: [c, d],
        blurs: [e, f],
        chroma,
        weights,
        gains,
    } = light;
    let mut code = |row: usize, level: &mut i8| {
        *level = match coder.small(&table.header[row % 19], level.unsigned_abs(), 127) {
            0 => 0,
            size => {
                let negative = coder.even_bit(*level < 0);
                if negative { -(size as i8) } else { size as i8 }
            }
        };
    };
    let chroma = chroma.as_flattened_mut().iter_mut().filter(|_| colour);
    rolled([offset, gain, a, b, c, d, e, f].into_iter().chain(chroma).enumerate())
        .for_each(|(row, level)| code(row, level));
    for (reference, (weight, gain)) in
        rolled(weights.iter_mut().zip(gains).take(references).enumerate())
    {
        if reference == usize::from(*anchor) {
            *weight = 0;
        } else {
            code(WEIGHT, weight);
        }
        code(GAIN, gain);
    }
}

/// How large the bases' features are, from 1 to 5, or 0 if the band does without them.
pub(crate) fn spread(coder: &mut impl Coder, table: &ModeTable, value: u8) -> u8 {
    coder.small(&table.header[SPREAD], value, 5)
}

/// How many times the step is doubled in a band that is not predicted.
pub(crate) fn coarser(coder: &mut impl Coder, table: &ModeTable, value: u8) -> u8 {
    coder.small(&table.header[COARSER], value, 4)
}
