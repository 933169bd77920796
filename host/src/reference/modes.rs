//! The bounded coder's section, and the mode of each tile, from `docs/format-bounded.md`.

use anyhow::{Result, ensure};

use super::bytes::Bytes;
use super::levels::bucket;
use super::model::{Cumulative, Number, cumulative, number};
use super::planes::Grid;
use super::range::Decoder;

/// The section `BNDS`. Each array is indexed as in the format.
pub struct Bounded {
    step: u8,
    pub coarser_features: u8,
    active: Vec<Vec<[u8; 9]>>,
    residual: Vec<[u8; 3]>,
    pub header: Vec<Number>,
    reference: Number,
    finer: Vec<Vec<Number>>,
    source: Vec<Vec<Vec<Cumulative>>>,
    planes: Vec<Vec<Cumulative>>,
}

impl Bounded {
    pub fn parse(mut bytes: Bytes<'_>) -> Result<Self> {
        let [step, coarser_features, _sway_price] = bytes.array()?;
        let section = Self {
            step,
            coarser_features,
            active: bytes.times(16, |b| b.times(4, Bytes::array))?,
            residual: bytes.times(2, Bytes::array)?,
            header: bytes.times(19, number)?,
            reference: number(&mut bytes)?,
            finer: bytes.times(2, |b| b.times(2, number))?,
            source: bytes.times(2, |b| b.times(3, |b| b.times(3, cumulative(4))))?,
            planes: bytes.times(3, |b| b.times(8, cumulative(8)))?,
        };
        ensure!(bytes.0.is_empty(), "the section BNDS is too long");
        Ok(section)
    }

    /// The format's p, for a stream's q.
    pub fn quality(&self, q: i32) -> i32 {
        (i32::from(self.step) + (((q - 55) * if q > 55 { 13 } else { 2 }) >> 4)).clamp(0, 108)
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Source {
    #[default]
    Features,
    Flat,
    Reference(usize),
}

/// The default is that of a tile which is not active.
#[derive(Clone, Copy, Default)]
pub struct Mode {
    active: bool,
    pub source: Source,
    pub planes: usize,
    pub finer: usize,
}

impl Mode {
    fn kind(self) -> usize {
        match self.source {
            Source::Features => 0,
            Source::Flat => 1,
            Source::Reference(_) => 2,
        }
    }
}

/// Reads the modes of one band.
pub struct ModeReader<'a> {
    pub section: &'a Bounded,
    pub grid: Grid,
    pub predicted: bool,
    pub references: usize,
    /// The format's b.
    pub quality: i32,
    pub busy: usize,
    pub last: usize,
}

impl ModeReader<'_> {
    /// The mode of the tile that follows all the `earlier` ones of its picture.
    pub fn read(&mut self, decoder: &mut Decoder<'_>, earlier: &[Mode], class: u8) -> Mode {
        let (section, columns) = (self.section, self.grid.columns);
        let (column, row) = (earlier.len() % columns, earlier.len() / columns);
        let at = |right: isize, up: usize| {
            let column = column.checked_add_signed(right).filter(|&column| column < columns)?;
            Some(earlier[row.checked_sub(up)? * columns + column])
        };
        let [left, above, above_left, above_right] =
            [at(-1, 0), at(0, 1), at(-1, 1), at(1, 1)].map(Option::unwrap_or_default);

        let class = ((5 * (i32::from(class) + self.quality - 56)) >> 4).clamp(0, 15) as usize;
        let count = |a: Mode, b: Mode| usize::from(a.active) + usize::from(b.active);
        let around = 3 * count(left, above) + count(above_left, above_right);
        let probability = section.active[class][bucket(self.busy, &[48, 224, 608])][around];
        let active = !self.predicted || decoder.bit(probability);
        self.busy = self.busy + 64 * usize::from(active) - (self.busy >> 4);
        if !active {
            return Mode::default();
        }

        let mut mode =
            Mode { active, source: self.source(decoder, left, above), ..Mode::default() };
        mode.planes = match (self.predicted, self.grid.planes, mode.kind()) {
            (false, planes, _) => (1 << planes) - 1,
            (_, 3, kind) => decoder.symbol(&section.planes[kind][left.planes | above.planes]),
            (_, _, 0) => 1,
            (_, _, kind) => {
                decoder.bit(section.residual[kind - 1][left.planes + above.planes]).into()
            }
        };
        if mode.planes != 0 {
            let tables = &section.finer[usize::from(self.predicted)];
            mode.finer = decoder.upto(&tables[usize::from(left.finer + above.finer > 0)], 9);
        }
        mode
    }

    fn source(&mut self, decoder: &mut Decoder<'_>, left: Mode, above: Mode) -> Source {
        let tables = &self.section.source[usize::from(self.references > 1)];
        match self.predicted.then(|| decoder.symbol(&tables[left.kind()][above.kind()])) {
            None | Some(0) => Source::Features,
            Some(1) => Source::Flat,
            Some(2) => Source::Reference(self.last),
            Some(_) => {
                let other = decoder.upto(&self.section.reference, self.references);
                self.last = (other + usize::from(other >= self.last)).min(self.references - 1);
                Source::Reference(self.last)
            }
        }
    }
}
