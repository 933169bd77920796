//! What the encoder and the decoder both do: go through a picture's bands.
//!
//! A *band* is the rows of tiles that share features: the whole frame, or one strip of a strip
//! model. It is sent as a [`Head`], then its tiles.

use core::ops::Range;

use super::entropy::pixels::Palette;
use super::entropy::tiles::{Expected, TileCoder};
use super::entropy::{Coder, features};
use super::model::flags;
use super::project::Features;
use super::project::bases::Bases;
use super::quantise::Step;
use super::{Model, Quality, TILE, Tile, extend, parts};
use crate::{Frame, Size};

/// The class of a tile that is not predicted.
const PLAIN_CLASS: u8 = 40;

/// One picture on its way through one model.
#[derive(Clone, Copy)]
pub(crate) struct Job<'m, const PARTS: u8> {
    pub model: &'m Model<'m, PARTS>,
    pub size: Size,
    pub quality: Quality,
}

/// The rows of tiles that share features.
#[derive(Clone)]
pub(crate) struct Band<'m> {
    pub rows: Range<usize>,
    /// The record of its bases, and those of the later bands.
    records: &'m [u8],
}

impl<'m> Band<'m> {
    pub fn bases(&self) -> Bases<'m> {
        Bases::new(self.records)
    }
}

/// The rows of a picture that an encoder has been given.
pub(crate) struct Rows<'f> {
    pub frame: Frame<'f>,
    /// The row of tiles that they begin with.
    pub top: usize,
}

impl Rows<'_> {
    /// Whether they reach this row of tiles, which is not above them.
    pub fn holds(&self, row: usize) -> bool {
        (row - self.top) * TILE < self.frame.height()
    }
}

/// What a band's tiles depend on. It is aligned as the tiles are, to share the code that clears them.
#[derive(Clone)]
#[repr(align(8))]
pub(crate) struct Head {
    /// If not, the band is coded as by the built-in model.
    pub predicted: bool,
    pub levels: Features,
}

impl Head {
    pub const PLAIN: Self = Self { predicted: false, levels: Features::ZERO };
}

impl<'m, const PARTS: u8> Job<'m, PARTS> {
    #[inline(always)]
    pub fn colour(&self) -> bool {
        PARTS & parts::COLOUR != 0 && (PARTS & parts::GREY == 0 || self.size.colour)
    }

    #[inline(always)]
    pub fn planes(&self) -> usize {
        if self.colour() { 3 } else { 1 }
    }

    /// Reads the tile at (`column`, `row`) of `frame`.
    #[inline(always)]
    pub fn read_tile(&self, frame: &Frame<'_>, column: usize, row: usize, tile: &mut Tile) {
        if self.colour() {
            extend::read::<true>(frame, column * TILE, row * TILE, tile);
        } else {
            extend::read::<false>(frame, column * TILE, row * TILE, tile);
        }
    }

    pub fn step(&self, plane: usize) -> Step {
        Step::new(self.quality, self.colour(), plane)
    }

    /// The pixel coder's tables, if a predicted band is coded with them and not as tiles.
    #[inline(always)]
    pub fn palette(&self) -> Option<Palette<'m>> {
        let find = || Palette::find(self.model.palettes, self.size.height.into(), self.quality);
        self.model.uses(parts::PIXELS).then(find)?
    }

    /// Whether a band can be predicted at all.
    #[inline(always)]
    pub fn can_predict(&self) -> bool {
        self.model.uses(parts::MEAN | parts::BASES) || self.palette().is_some()
    }

    /// Whether the tiles of a band with this head are predicted. If the parts for that are not
    /// linked, the compiler knows that they are not.
    #[inline(always)]
    pub fn predicts_tiles(&self, head: &Head) -> bool {
        PARTS & (parts::MEAN | parts::BASES) != 0 && head.predicted
    }

    /// The band after `last`, or the first.
    pub fn band_after(&self, last: Option<&Band<'m>>) -> Option<Band<'m>> {
        let (start, records) = match last {
            Some(last) if PARTS & parts::BASES != 0 => (last.rows.end, Bases::after(last.records)),
            _ => (last.map_or(0, |last| last.rows.end), self.model.bases),
        };
        let end = if self.model.flags & flags::STRIPS != 0 { start + 1 } else { self.size.rows() };
        (start < self.size.rows()).then_some(Band { rows: start..end, records })
    }

    /// Codes a band's head.
    pub fn code_head(&self, coder: &mut impl Coder, band: &Band<'_>, head: &mut Head) {
        let (table, quality) = (self.model.table.get(), self.quality);
        head.predicted = self.can_predict() && features::predicted(coder, table, head.predicted);
        if head.predicted && self.model.uses(parts::FILTER) {
            features::levels(
                coder,
                table,
                quality,
                self.model.filter.classes(),
                &mut head.levels.filter,
            );
        }
        if head.predicted && self.model.uses(parts::BASES) {
            features::levels(coder, table, quality, band.bases().classes(), &mut head.levels.bases);
        }
    }

    /// The coder for a band's tiles. `above` is what it knows of the row before them.
    #[inline(always)]
    pub fn tile_coder<'s>(
        &self,
        band: &Band<'_>,
        predicted: bool,
        above: &'s mut [u8],
    ) -> TileCoder<'s>
    where
        'm: 's,
    {
        let model = self.model;
        let (table, continuity, classes) = if predicted {
            (model.table.get(), model.continuity.min(16), model.classes)
        } else {
            (model.plain_table.get(), 16, &[][..])
        };
        let class = *classes.first().unwrap_or(&PLAIN_CLASS);
        let classes = classes.get(self.index(0, band.rows.start, 0)..).unwrap_or_default().iter();
        TileCoder::new(Expected { table, continuity, classes, class }, self.quality, above)
    }

    /// The number of a plane in the picture.
    #[inline(always)]
    pub fn index(&self, column: usize, row: usize, plane: usize) -> usize {
        (row * self.size.columns() + column) * self.planes() + plane
    }
}
