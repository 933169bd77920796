//! Runs the row coder with no probabilities, to tell the trainer what it is asked.

use super::row::{Answer, RowCoder};
use super::{LEAF_REACH, Palette};
use crate::Frame;
use crate::codec::entropy::Coder;

/// A coder that sends nothing, and passes each answer on.
#[derive(Clone, Copy)]
struct Observer<'a>(&'a dyn Fn(Answer));

impl Coder for Observer<'_> {
    const DECODES: bool = false;

    fn bit(&mut self, _: &u8, value: bool) -> bool {
        value
    }

    fn symbol<const N: usize>(&mut self, _: &[u8; N], value: usize) -> usize {
        value
    }

    fn sign(&mut self, negative: bool) -> bool {
        negative
    }
}

impl RowCoder for Observer<'_> {
    fn observe(&mut self, answer: Answer) {
        self.0(answer);
    }
}

/// Gives `visit` each answer that a grey frame has with these levels, and the number of its row.
///
/// `cells` has one more byte than the frame is wide, and starts at zero.
pub fn survey(
    frame: &Frame<'_>,
    level_of: &[u8; 256],
    cells: &mut [u8],
    visit: &dyn Fn(usize, Answer),
) {
    let palette = Palette {
        head: &[0; _],
        level_of,
        grey_of: &[0; _],
        blank: &[],
        further: &[[0; _]; crate::MAX_SIDE],
        classes: &[[0; _]; _],
        leaves: &[0; LEAF_REACH],
        map: &[0],
    };
    let mut hull = 0..0;
    for y in 0..frame.height() {
        let observer = &mut Observer(&|answer| visit(y, answer));
        hull = palette.code_row(observer, &[0; _], cells, hull, frame.row(y), &mut []);
    }
}
