//! Reads a payload: each band's header, and its tiles.

use std::ops::Range;

use anyhow::{Result, ensure};

use super::levels::{self, Levels, Neighbour, bucket};
use super::light::Light;
use super::model::Model;
use super::modes::{Mode, ModeReader, Source};
use super::planes::Grid;
use super::range::Decoder;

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
    /// One for each of its planes.
    pub residuals: Vec<Residual>,
}

/// The levels of a band's features.
pub struct Features {
    pub filter: Vec<i32>,
    /// Empty if the band does without bases.
    pub bases: Vec<i32>,
    /// Only the bounded coder has this.
    pub light: Option<Light>,
    /// The step of the filter's and the bases' levels.
    pub step: f64,
    /// Whether the bases' fine pairs are used.
    pub fine: bool,
}

/// What the stream says of one plane of one tile.
pub struct Residual {
    pub source: Source,
    pub levels: Levels,
    pub step: f64,
}

/// The quantiser's step, in a slice's units.
pub fn step(quality: i32, grid: Grid, plane: usize) -> f64 {
    let finer = if grid.planes == 3 { [7, 3, 7][plane] } else { 0 };
    (2560.0 * (-f64::from(quality + finer) / 13.0).exp2()).floor().max(8.0)
}

/// A class against the quantiser's step, in about half octaves.
fn octaves(class: u8, quality: i32) -> i32 {
    (5 * (i32::from(class) + quality - 108)) >> 5
}

/// Reads the payload of a stream of this quality, with so many references.
pub fn read(
    model: &Model,
    grid: Grid,
    q: u8,
    references: usize,
    payload: &[u8],
) -> Result<Content> {
    let quality = model.bounded.as_ref().map_or(q.into(), |bounded| bounded.quality(q.into()));
    let (decoder, neighbours, modes) = (Decoder::new(payload), Vec::new(), Vec::new());
    let mut reader = Reader { model, grid, quality, references, decoder, neighbours, modes };

    let palette = model.palette(q);
    let can_predict = references > 0 || !model.bases.is_empty() || palette.is_some();
    let length = if model.strips { grid.columns * grid.planes } else { grid.count() };
    let mut bands = Vec::new();
    for number in 0..grid.count() / length {
        let predicted = can_predict && reader.decoder.bit(model.table.predicted);
        if let Some((palette, size)) = palette.filter(|_| predicted).zip(model.size) {
            return palette.read(&mut reader.decoder, size.width.into()).map(Content::Pixels);
        }
        let complete = model.bases.get(number).is_some_and(|bases| bases.planes.len() == length);
        ensure!(complete || model.bases.is_empty(), "the bases do not cover band {number}");
        let features = predicted.then(|| reader.features(number));
        let planes = number * length..(number + 1) * length;
        let residuals = reader.residuals(planes.clone(), predicted);
        bands.push(Band { number, planes, features, residuals });
    }
    Ok(Content::Tiles(bands))
}

struct Reader<'a> {
    model: &'a Model,
    grid: Grid,
    /// The format's q, or in the bounded coder its p.
    quality: i32,
    references: usize,
    decoder: Decoder<'a>,
    /// What each plane so far has left for those after it.
    neighbours: Vec<Neighbour>,
    /// The mode of each tile so far.
    modes: Vec<Mode>,
}

impl Reader<'_> {
    fn features(&mut self, band: usize) -> Features {
        let (model, mut bases) = (self.model, self.model.bases.get(band));
        let (mut light, mut quality, mut scale) = (None, self.quality, 0);
        if let Some(bounded) = &model.bounded {
            let colour = self.grid.planes == 3;
            light = Some(Light::read(&mut self.decoder, &bounded.header, self.references, colour));
            let spread = bases.map_or(0, |_| self.decoder.upto(&bounded.header[17], 5) as i32);
            bases = bases.filter(|_| spread != 0);
            (quality, scale) = ((quality - i32::from(bounded.coarser_features)).max(0), spread - 3);
        }
        let mut level = |class: u8| self.feature(octaves(class, quality + 10 * scale));
        let filter = model.filter.iter().map(|feature| level(feature.class)).collect();
        let bases = bases.into_iter().flat_map(|bases| &bases.features);
        let bases = bases.map(|feature| level(feature.class)).collect();
        let fine = self.quality >= model.fine_from.into();
        Features { filter, bases, light, step: step(quality, self.grid, 0), fine }
    }

    fn feature(&mut self, octaves: i32) -> i32 {
        let size = (octaves + 7).max(0) as usize;
        let shift = size.saturating_sub(12) >> 1;
        let high = self.decoder.number(&self.model.table.features[size - 2 * shift]);
        let magnitude = self.decoder.append(high, shift) as i32;
        self.decoder.signed(magnitude.into()) as i32
    }

    fn residuals(&mut self, planes: Range<usize>, predicted: bool) -> Vec<Residual> {
        let (model, grid, references) = (self.model, self.grid, self.references);
        let (table, continuity) = match predicted {
            true => (&model.table, model.continuity.min(16)),
            false => (&model.plain_table, 16),
        };
        let mut modes = model.bounded.as_ref().map(|section| {
            let coarser = if predicted { 0 } else { self.decoder.upto(&section.header[18], 4) };
            let quality = (self.quality - 13 * coarser as i32).max(0);
            ModeReader { section, grid, predicted, references, quality, busy: 0, last: 0 }
        });
        let (mut all, mut busy) = (Vec::new(), 0);
        for index in planes {
            let (column, row, plane) = grid.place(index);
            let back = |distance: usize| self.neighbours[index - distance];
            let mut context = levels::Context {
                table,
                continuity: continuity.into(),
                plane,
                luma_kind: 0,
                finer: 0,
                left: (column > 0).then(|| back(grid.planes)),
                above: (row > 0).then(|| back(grid.columns * grid.planes)),
                before: if plane > 0 { back(1) } else { Neighbour::default() },
            };
            let (source, quality, is_coded) = if let Some(modes) = &mut modes {
                let tile = index / grid.planes;
                if plane == 0 {
                    let mode = modes.read(&mut self.decoder, &self.modes, model.class(tile));
                    self.modes.push(mode);
                }
                let Mode { source, planes, finer, .. } = self.modes[tile];
                context.finer = finer;
                context.luma_kind =
                    if source == Source::Flat { 2 } else { (modes.busy >= 608).into() };
                (source, (modes.quality + 13 * finer as i32).min(108), (planes >> plane) & 1 == 1)
            } else {
                let class = if predicted { model.class(index) } else { 40 };
                let class = (octaves(class, self.quality) + 13).clamp(0, 15) as usize;
                context.luma_kind = bucket(class, &[6, 10]);
                busy = if (column, plane) == (0, 0) { 0 } else { busy };
                let is_coded = !predicted || context.is_coded(&mut self.decoder, class, &mut busy);
                (Source::Features, self.quality, is_coded)
            };
            let (levels, left_behind) = match is_coded {
                true => context.read(&mut self.decoder),
                false => ([0; 64], Neighbour::default()),
            };
            all.push(Residual { source, levels, step: step(quality, grid, plane) });
            self.neighbours.push(left_behind);
        }
        all
    }
}
