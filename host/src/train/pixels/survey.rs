//! What the pixel coder would ask of the training images, and the answers.

use std::cell::RefCell;

use tpca::codec::training::{Answer, survey};

use crate::Picture;
use crate::train::tables::probability;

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

    pub fn probability(self) -> u8 {
        let [no, yes] = self.0.map(|count| f64::from(count) + 0.5);
        probability(no / (no + yes))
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
        let all = RefCell::new(Self {
            blank: unasked(height),
            further: unasked(width),
            cases: Vec::new(),
        });
        let level_of = level_of.try_into().expect("a level for each grey");
        for picture in pictures {
            let add = |y, answer| all.borrow_mut().add(y, answer);
            survey(&picture.frame(), level_of, &mut vec![0; width + 1], &add);
        }
        all.into_inner()
    }

    fn add(&mut self, y: usize, answer: Answer) {
        match answer {
            Answer::Marked(kind, yes) => self.blank[y][kind].count(yes),
            Answer::Further(kind, distance, yes) => self.further[distance][kind].count(yes),
            Answer::Level(cells, level) => self.cases.push(Case { cells, level }),
        }
    }
}
