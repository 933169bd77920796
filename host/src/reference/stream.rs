//! Reads a stream: its envelope, and each band's head and planes.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use tpca::Size;

use super::bytes::Bytes;
use super::levels::{self, Levels, Neighbour};
use super::model::Model;
use super::planes::Grid;
use super::range::Decoder;

/// All that a stream says.
pub struct Stream {
    pub quality: u8,
    pub size: Size,
    pub content: Content,
}

pub enum Content {
    Tiles(Vec<Band>),
    /// The sample of each pixel, from tiles of one pixel.
    Pixels(Vec<u8>),
}

pub struct Band {
    /// Its number, from the top.
    pub number: usize,
    /// The numbers of its planes in plane order.
    pub planes: Range<usize>,
    /// `None` if the band is not predicted.
    pub features: Option<Features>,
    pub levels: Vec<Levels>,
}

/// The levels of a band's features.
pub struct Features {
    pub filter: Vec<i32>,
    pub bases: Vec<i32>,
}

/// CRC-16/GENIBUS, from another initial value.
fn checksum(fingerprint: u32, bytes: &[u8]) -> u16 {
    let bit = |crc: u16, _| (crc << 1) ^ if crc >> 15 == 1 { 0x1021 } else { 0 };
    let byte = |crc: u16, &byte: &u8| (0..8).fold(crc ^ (u16::from(byte) << 8), bit);
    !bytes.iter().fold(((fingerprint >> 16) ^ fingerprint) as u16, byte)
}

/// A class against the quantiser's step, in about half octaves.
fn octaves(class: u8, quality: u8) -> i32 {
    (5 * (i32::from(class) + i32::from(quality) - 108)) >> 5
}

impl Stream {
    pub fn read(model: &Model, stream: &[u8]) -> Result<Self> {
        let (body, &sum) = stream.split_last_chunk().context("the stream is too short")?;
        let expected = checksum(model.fingerprint, body);
        ensure!(u16::from_be_bytes(sum) == expected, "the stream's checksum is wrong");

        let mut body = Bytes(body);
        let lead = body.u8()?;
        let (quality, has_size) = (lead % 128, lead >= 128);
        let suits = quality <= 100 && has_size == model.size.is_none();
        ensure!(suits, "the stream's lead, {lead}, does not suit the model");
        let size = match model.size {
            Some(size) => size,
            None => {
                let field = body.u32()?;
                ensure!(field < 1 << 27, "the stream's size is out of range");
                let side = |shift: u32| ((field >> shift) % (1 << 13)) as u16 + 1;
                Size { width: side(0), height: side(13), colour: field >> 26 == 1 }
            }
        };
        let (grid, decoder) = (Grid::of(size), Decoder::new(body.0));
        let mut reader = Reader { model, quality, grid, decoder, neighbours: Vec::new() };
        Ok(Self { quality, size, content: reader.content(size)? })
    }

    /// The quantiser's step for the plane with this number in plane order, in a slice's units.
    pub fn step(&self, plane: usize) -> f64 {
        let finer = if self.size.colour { [7.0, 3.0, 7.0][plane % 3] } else { 0.0 };
        (2560.0 * (-(f64::from(self.quality) + finer) / 13.0).exp2()).floor()
    }
}

struct Reader<'a> {
    model: &'a Model,
    quality: u8,
    grid: Grid,
    decoder: Decoder<'a>,
    /// What each plane so far has left for those after it.
    neighbours: Vec<Neighbour>,
}

impl Reader<'_> {
    fn content(&mut self, size: Size) -> Result<Content> {
        let (model, grid) = (self.model, self.grid);
        let palette = model.palette(self.quality);
        let can_predict = model.mean.is_some() || !model.bases.is_empty() || palette.is_some();
        let length = if model.strips { grid.columns * grid.planes } else { grid.count() };
        let mut bands = Vec::new();
        for number in 0..grid.count() / length {
            let predicted = can_predict && self.decoder.bit(model.table.predicted);
            if let Some(palette) = palette.filter(|_| predicted) {
                return palette.read(&mut self.decoder, size.width.into()).map(Content::Pixels);
            }
            let complete = model.bases.get(number).is_some_and(|b| b.planes.len() == length);
            ensure!(complete || model.bases.is_empty(), "the bases do not cover band {number}");
            let features = predicted.then(|| self.features(number));
            let planes = number * length..(number + 1) * length;
            let levels = self.planes(planes.clone(), predicted);
            bands.push(Band { number, planes, features, levels });
        }
        Ok(Content::Tiles(bands))
    }

    fn features(&mut self, band: usize) -> Features {
        let model = self.model;
        let filter = model.filter.iter().map(|feature| self.feature(feature.class)).collect();
        let bases = model.bases.get(band).into_iter().flat_map(|bases| &bases.features);
        Features { filter, bases: bases.map(|feature| self.feature(feature.class)).collect() }
    }

    fn feature(&mut self, class: u8) -> i32 {
        let size = (octaves(class, self.quality) + 7).max(0) as usize;
        let shift = size.saturating_sub(12) >> 1;
        let high = self.decoder.number(&self.model.table.features[size - 2 * shift]);
        let magnitude = self.decoder.append(high, shift) as i32;
        self.decoder.signed(magnitude.into()) as i32
    }

    fn planes(&mut self, planes: Range<usize>, predicted: bool) -> Vec<Levels> {
        let (model, grid) = (self.model, self.grid);
        let (table, continuity) = if predicted {
            (&model.table, model.continuity.min(16))
        } else {
            (&model.plain_table, 16)
        };
        let (mut all, mut busy) = (Vec::new(), 0);
        for index in planes {
            let (column, row, plane) = grid.place(index);
            let back = |distance: usize| self.neighbours[index - distance];
            let class = if predicted { model.class(index) } else { 40 };
            let context = levels::Context {
                table,
                continuity: continuity.into(),
                plane,
                class: (octaves(class, self.quality) + 13).clamp(0, 15) as usize,
                left: (column > 0).then(|| back(grid.planes)),
                above: (row > 0).then(|| back(grid.columns * grid.planes)),
                before: if plane > 0 { back(1) } else { Neighbour::default() },
            };
            if (column, plane) == (0, 0) {
                busy = 0;
            }
            let is_coded = !predicted || context.is_coded(&mut self.decoder, &mut busy);
            let (levels, left_behind) = if is_coded {
                context.read(&mut self.decoder)
            } else {
                ([0; 64], Neighbour::default())
            };
            all.push(levels);
            self.neighbours.push(left_behind);
        }
        all
    }
}
