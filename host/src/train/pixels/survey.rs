//! What the pixel coder would ask of the training images, and the answers.

use std::ops::Range;

use tpca::codec::training::{AFTER_GAP, GAP_AFTER, GAP_BEFORE, GAP_WHOLE};

use crate::Picture;
use crate::train::tables::chance;

/// A pixel that is sent by a leaf.
#[derive(Clone, Copy)]
pub struct Case {
    /// WW, W, N and NE.
    pub cells: [u8; 4],
    pub level: u8,
}

/// How often a decision was "no" and "yes".
#[derive(Clone, Copy, Default)]
pub struct Answers(pub [u32; 2]);

impl Answers {
    fn count(&mut self, answer: bool) {
        self.0[usize::from(answer)] += 1;
    }

    pub fn chance(self) -> u8 {
        let [no, yes] = self.0.map(|count| f64::from(count) + 0.5);
        chance(no / (no + yes))
    }
}

/// The answers to each of a palette's questions.
pub struct Survey {
    pub blank: Vec<[Answers; 4]>,
    pub further: Vec<[Answers; 4]>,
    pub cases: Vec<Case>,
}

impl Survey {
    pub fn of(pictures: &[&Picture], level_of: &[u8]) -> Self {
        let (width, height) = (pictures[0].width(), pictures[0].height());
        let unasked = |count| vec![Default::default(); count];
        let mut survey =
            Self { blank: unasked(height), further: unasked(width), cases: Vec::new() };
        for picture in pictures {
            let levels = picture.samples().iter().map(|&grey| level_of[usize::from(grey)]);
            let mut cells = vec![0; width + 1];
            for (y, row) in levels.collect::<Vec<_>>().chunks(width).enumerate() {
                survey.add_row(y, row, &mut cells);
            }
        }
        survey
    }

    fn add_row(&mut self, y: usize, row: &[u8], cells: &mut [u8]) {
        let hull_end = cells.iter().rposition(|&cell| cell != 0).map_or(0, |x| x + 1);
        let (mut gap, mut kind) = match cells.iter().position(|&cell| cell != 0) {
            Some(start) => (0..start.saturating_sub(1), GAP_BEFORE),
            None => (0..row.len(), GAP_WHOLE),
        };
        loop {
            let (mut x, mut left) = match self.add_gap(y, kind, gap.clone(), row) {
                Some(mark) => (mark, AFTER_GAP),
                None if kind == GAP_BEFORE => (gap.end, 0),
                None => return,
            };
            let mut far_left = 0;
            while x < row.len() && (left != 0 || x < hull_end) {
                let (up, level) = (cells[x], row[x]);
                self.cases.push(Case { cells: [far_left, left, up, cells[x + 1]], level });
                cells[x] = up << 4 | level;
                (far_left, left, x) = (left, cells[x], x + 1);
            }
            (gap, kind) = (x..row.len(), kind | GAP_AFTER);
        }
    }

    /// Returns the gap's first mark.
    fn add_gap(&mut self, y: usize, kind: usize, gap: Range<usize>, row: &[u8]) -> Option<usize> {
        let last = gap.len().checked_sub(1)?;
        let mark = row[gap.clone()].iter().position(|&level| level != 0);
        self.blank[y][kind].count(mark.is_some());
        let wanted = if kind == GAP_BEFORE { last - mark? } else { mark? };
        for distance in 0..last.min(wanted + 1) {
            self.further[distance][kind].count(distance < wanted);
        }
        Some(gap.start + mark?)
    }
}
