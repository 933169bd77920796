//! Tiles of one pixel, from `docs/format-pixels.md`.

use anyhow::{Context, Result, ensure};

use super::bytes::Bytes;
use super::range::Decoder;

pub struct Palette {
    pub top: u8,
    stride: usize,
    level_of: [u8; 256],
    grey_of: [u8; 16],
    blank: Vec<[u8; 4]>,
    further: Vec<[u8; 4]>,
    classes: Vec<[u8; 4]>,
    leaves: Vec<u8>,
    map: Vec<u8>,
}

impl Palette {
    pub fn parse(bytes: &mut Bytes<'_>, height: usize) -> Result<Self> {
        let ([top, stride], length) = (bytes.array()?, bytes.u16()?);
        let (further, classes, leaves) = (bytes.u16()?, bytes.u16()?, bytes.u16()?);
        let (_fewest, _most, _error) = (bytes.u16()?, bytes.u16()?, bytes.u32()?);
        ensure!((64..=64 * 15).contains(&classes), "a palette does not have 1 to 15 levels");
        let mut bytes = Bytes(bytes.take(length.into())?);
        Ok(Self {
            top,
            stride: stride.into(),
            level_of: bytes.array()?,
            grey_of: bytes.array()?,
            blank: bytes.times(height, Bytes::array)?,
            further: bytes.times(usize::from(further) / 4, Bytes::array)?,
            classes: bytes.times(usize::from(classes) / 4, Bytes::array)?,
            leaves: bytes.take(leaves.into())?.to_vec(),
            map: bytes.0.to_vec(),
        })
    }

    /// What an encoder makes of a sample.
    pub fn quantised(&self, sample: u8) -> Option<u8> {
        self.grey_of.get(usize::from(self.level_of[usize::from(sample)])).copied()
    }

    /// The samples of the whole picture.
    pub fn read(&self, decoder: &mut Decoder<'_>, width: usize) -> Result<Vec<u8>> {
        ensure!(self.further.len() >= width, "a palette is narrower than its picture");
        let (mut cells, mut samples) = (vec![0; width + 1], Vec::new());
        let mut began = None;
        for blank in &self.blank {
            let row = self.row(decoder, blank, &mut cells, &mut began);
            let row = row.context("a palette lacks a context")?;
            samples.extend(row.into_iter().map(|level| self.grey_of[level]));
        }
        Ok(samples)
    }

    /// The levels of one row. `began` is where the last row's first stretch began, if it had one.
    fn row(
        &self,
        decoder: &mut Decoder<'_>,
        blank: &[u8; 4],
        cells: &mut [u8],
        began: &mut Option<usize>,
    ) -> Option<Vec<usize>> {
        let width = cells.len() - 1;
        let end = cells.iter().rposition(|&cell| cell != 0).map(|last| last + 1);
        let end = end.or(began.take()).unwrap_or(0);
        let (mut kind, mut to) = match cells.iter().position(|&cell| cell != 0) {
            Some(first) => (0, first.saturating_sub(1)),
            None => (2, width),
        };
        let (mut from, mut levels) = (0, vec![0; width]);
        loop {
            let (mut x, mut w) = if from < to && decoder.bit(blank[kind]) {
                let mut d = 0;
                while d < to - from - 1 && decoder.bit(self.further[d][kind]) {
                    d += 1;
                }
                (if kind == 0 { to - 1 - d } else { from + d }, 15)
            } else if kind == 0 {
                (to, 0)
            } else {
                return Some(levels);
            };
            began.get_or_insert(x);
            let mut ww = 0;
            loop {
                levels[x] = decoder.symbol(self.leaf([ww, w, cells[x], cells[x + 1]])?);
                cells[x] = (cells[x] << 4) + levels[x] as u8;
                (ww, w, x) = (w, cells[x], x + 1);
                if x == width || x >= end && w == 0 {
                    break;
                }
            }
            (from, kind, to) = (x, kind | 1, width);
        }
    }

    /// The cumulative table for a pixel with these cells around it.
    fn leaf(&self, cells: [u8; 4]) -> Option<&[u8]> {
        let class =
            |role: usize| Some(usize::from(self.classes.get(usize::from(cells[role]))?[role]));
        let (column, row) = (class(0)? + class(1)?, class(2)? + class(3)?);
        let start = 8 * usize::from(*self.map.get(column + self.stride * row)?);
        self.leaves.get(start..=start + self.classes.len() / 16)
    }
}
