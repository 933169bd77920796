//! The one walk over a picture, which fixes the order of everything in a stream.
//!
//! A picture is a sequence of *bands*: the rows of tiles that share features. That is the whole
//! frame, or one strip of a strip model. A band is sent as a [`BandHeader`], and then its tiles.
//!
//! The walk is generic over the [`Coder`], which writes or reads the syntax, and over the
//! [`Visitor`], which supplies or receives the tiles. The encoder, the decoder, the packets and the
//! trainer's counting are all such pairs.

use core::ops::{ControlFlow, Range};

use super::entropy::modes::{self, ModeCoder};
use super::entropy::tiles::{Expected, TileCoder};
use super::entropy::{Coder, features, light};
use super::extend::Rows;
use super::grid::{Grid, Place, Places};
use super::mode::Mode;
use super::project::bases::Bases;
use super::project::references::References;
use super::project::{Features, Scene};
use super::quantise::{Residual, Step};
use super::{Model, Quality, parts};
use crate::Frame;

/// The class of a tile that is not predicted.
const PLAIN_CLASS: u8 = 40;

/// One picture on its way through one model.
#[derive(Clone, Copy)]
pub(crate) struct Job<'m, const PARTS: u32> {
    pub model: &'m Model<'m, PARTS>,
    pub grid: Grid<PARTS>,
    pub quality: Quality,
}

/// The rows of tiles that share features.
#[derive(Clone)]
pub(crate) struct Band<'m> {
    pub rows: Range<usize>,
    /// The record of its bases, followed by those of the later bands.
    records: &'m [u8],
}

/// What a band's tiles depend on. It is aligned as the tiles are, to share the code that clears them.
#[derive(Clone)]
#[repr(align(8))]
pub(crate) struct BandHeader {
    /// If not, the band is coded as by the built-in model.
    pub predicted: bool,
    pub levels: Features,
    /// How many times the bounded coder doubles its step, if the band is not predicted.
    pub coarser: u8,
}

impl BandHeader {
    pub const PLAIN: Self = Self { predicted: false, levels: Features::ZERO, coarser: 0 };
}

/// Where a walk's tiles come from, or where they go.
pub(crate) trait Visitor {
    /// Called before anything of a tile is coded. For the bounded coder, it gives the mode to write.
    fn enter(&mut self, _: Place) -> Mode {
        Mode::SKIP
    }

    /// Called once the bounded coder has coded that mode. Only the planes that have a residual follow.
    fn follow(&mut self, _: Place, _: Mode) {}

    /// The residual to write, or the one to read into.
    fn residual(&mut self, place: Place, plane: usize, coder: &TileCoder<'_>) -> &mut Residual;

    /// Called once that residual has been coded.
    fn finish(&mut self, _: Place, _plane: usize) {}

    /// Called after a tile's last plane. It may stop the walk.
    fn leave(&mut self, _: Place) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

/// A visitor that only holds a tile's levels, so that one walk can write what another has read.
#[cfg(feature = "receiving")]
pub(crate) struct Levels(Mode, [Residual; 3]);

#[cfg(feature = "receiving")]
impl Levels {
    pub const ZERO: Self = Self(Mode::SKIP, [Residual::PASSING; 3]);
}

#[cfg(feature = "receiving")]
impl Visitor for Levels {
    fn enter(&mut self, _: Place) -> Mode {
        self.0
    }

    fn follow(&mut self, _: Place, mode: Mode) {
        self.0 = mode;
    }

    fn residual(&mut self, _: Place, plane: usize, _: &TileCoder<'_>) -> &mut Residual {
        &mut self.1[plane % 3]
    }
}

impl<'m, const PARTS: u32> Job<'m, PARTS> {
    /// The quality whose step the picture has. The bounded coder's step follows its bound, which
    /// grows more slowly than the quality does.
    #[inline(always)]
    pub fn step_quality(&self) -> Quality {
        let Some(bounded) = self.model.bounded() else { return self.quality };
        let above = i32::from(self.quality.get()) - 55;
        let finer = (above * if above > 0 { 13 } else { 2 }) >> 4;
        Quality((i32::from(bounded.step) + finer).clamp(0, 108) as u8)
    }

    /// The quality whose step a band's tiles have.
    #[inline(always)]
    pub fn band_quality(&self, header: &BandHeader) -> Quality {
        let is_coarser = self.model.bounded().is_some() && !header.predicted;
        Quality(self.step_quality().0.saturating_sub(if is_coarser {
            13 * header.coarser
        } else {
            0
        }))
    }

    /// The quality whose step the bases' features have.
    #[inline(always)]
    pub fn feature_quality(&self) -> Quality {
        let coarser = self.model.bounded().map_or(0, |bounded| bounded.coarser_features);
        Quality(self.step_quality().0.saturating_sub(coarser))
    }

    pub fn feature_step(&self) -> Step {
        Step::new(self.feature_quality(), self.grid.colour(), 0)
    }

    /// The dead-zone coder's steps: for Y and Cg or for grey, and for Co.
    pub fn steps(&self) -> [Step; 2] {
        Step::both(self.quality, self.grid.colour())
    }

    /// The pictures that tiles can be predicted from.
    #[inline(always)]
    pub fn references(&self) -> References<'m> {
        let remembered = self.model.remembered().map_or(&[][..], |memory| memory.pictures());
        References { mean: self.model.mean, remembered }
    }

    /// Whether there is anything to predict tiles from.
    #[inline(always)]
    pub fn can_predict(&self) -> bool {
        self.model.uses(parts::MEAN | parts::BASES) || !self.references().remembered.is_empty()
    }

    /// Whether the tiles of a band with this header are predicted. If the parts for that are not
    /// linked, the compiler knows that they are not.
    #[inline(always)]
    pub fn predicts(&self, header: &BandHeader) -> bool {
        PARTS & (parts::MEAN | parts::BASES | parts::MEMORY) != 0 && header.predicted
    }

    /// The band after `last`, or the first.
    pub fn band_after(&self, last: Option<&Band<'m>>) -> Option<Band<'m>> {
        let (start, records) = match last {
            Some(last) if PARTS & parts::BASES != 0 => (last.rows.end, Bases::after(last.records)),
            _ => (last.map_or(0, |last| last.rows.end), self.model.bases),
        };
        let end = if self.model.takes_strips() { start + 1 } else { self.grid.rows() };
        (start < self.grid.rows()).then_some(Band { rows: start..end, records })
    }

    /// Each band, from the top.
    pub fn bands(&self) -> impl Iterator<Item = Band<'m>> {
        core::iter::successors(self.band_after(None), |band| self.band_after(Some(band)))
    }

    /// The encoder's way to the pixels of `frame`, which begins with the row of tiles `top`.
    #[inline(always)]
    pub fn rows<'f>(&self, frame: Frame<'f>, top: usize) -> Rows<'f, PARTS>
    where
        'm: 'f,
    {
        Rows { frame, grid: self.grid, top, view: self.model.view() }
    }

    /// What the model knows of a band.
    #[inline(always)]
    pub fn scene(&self, band: &Band<'m>) -> Scene<'m, PARTS> {
        let (Model { filter, fine_from, .. }, References { mean, remembered }) =
            (*self.model, self.references());
        let (rows, fine) = (band.rows.clone(), self.step_quality().get() >= fine_from);
        Scene { grid: self.grid, rows, mean, remembered, filter, records: band.records, fine }
    }

    /// Codes a band's header.
    pub fn code_header(&self, coder: &mut impl Coder, band: &Band<'_>, header: &mut BandHeader) {
        let (model, quality) = (self.model, self.quality);
        let table = model.table.get();
        // Where there is a palette, this bit tells tiles from the pixels that it codes.
        let is_asked = self.can_predict() || model.palette(quality).is_some();
        header.predicted =
            is_asked && features::predicted(coder, table, header.predicted) && self.can_predict();

        let predicts = self.predicts(header);
        let Features { filter, bases, light, spread } = &mut header.levels;
        let (mut has_bases, mut shift) = (header.predicted && model.uses(parts::BASES), 0);
        if let Some(bounded) = model.bounded() {
            let (table, references) = (bounded.table.get(), self.references().count());
            if predicts {
                light::light(coder, table, self.grid.colour(), references, light);
            } else {
                header.coarser = light::coarser(coder, table, header.coarser);
            }
            *spread = if has_bases { light::spread(coder, table, *spread) } else { 0 };
            (has_bases, shift) = (has_bases && *spread != 0, Features::class_shift(*spread));
        } else if header.predicted && model.uses(parts::FILTER) {
            features::levels(coder, table, quality.get().into(), model.filter.classes(), filter);
        }
        if has_bases {
            let quality = i32::from(self.feature_quality().get()) + shift;
            features::levels(coder, table, quality, Bases::new(band.records).classes(), bases);
        }
    }

    /// Starts on a band's tiles. `above` is what the tile coder knows of the row before them.
    #[inline(always)]
    pub fn walk<'s>(
        &self,
        band: &Band<'_>,
        header: &BandHeader,
        above: &'s mut [u8],
    ) -> Walk<'s, PARTS>
    where
        'm: 's,
    {
        let (model, predicted) = (self.model, self.predicts(header));
        let (table, continuity, classes) = if predicted {
            (model.table.get(), model.continuity.min(16), model.classes)
        } else {
            (model.plain_table.get(), 16, &[][..])
        };
        let class = *classes.first().unwrap_or(&PLAIN_CLASS);
        let (grid, step, first) =
            (self.grid, self.band_quality(header), Place { column: 0, row: band.rows.start });
        let (modes, above, classes) = match model.bounded() {
            None => (None, above, classes.get(grid.plane_number(first, 0)..).unwrap_or_default()),
            Some(bounded) => {
                let bytes = ModeCoder::above_bytes(grid.columns());
                let (traces, above) = above.split_at_mut_checked(bytes).unwrap_or_default();
                let expected = modes::Expected {
                    table: bounded.table.get(),
                    predicted,
                    colour: grid.colour(),
                    references: self.references().count() as u8,
                    classes: classes.get(grid.tile_number(first)..).unwrap_or_default().iter(),
                    class,
                    step,
                };
                (Some(ModeCoder::new(expected, traces)), above, &[][..])
            }
        };
        let expected = Expected { table, continuity, classes: classes.iter(), class };
        Walk { grid, predicted, modes, tiles: TileCoder::new(expected, step, above) }
    }

    /// The places of a band's tiles.
    pub fn places(&self, band: &Band<'_>) -> Places {
        self.grid.places(band.rows.clone())
    }
}

/// The syntax of one band's tiles, with what each depends on.
pub(crate) struct Walk<'s, const PARTS: u32> {
    grid: Grid<PARTS>,
    predicted: bool,
    /// `None` in the dead-zone coder.
    modes: Option<ModeCoder<'s>>,
    tiles: TileCoder<'s>,
}

impl<const PARTS: u32> Walk<'_, PARTS> {
    /// Codes the tiles at `places`, until the visitor stops it.
    #[inline(always)]
    pub fn run(&mut self, coder: &mut impl Coder, mut places: Places, visitor: &mut impl Visitor) {
        while let Some(place) = places.next()
            && self.tile(coder, place, visitor).is_continue()
        {}
    }

    /// Codes the next tile, which is at `place`.
    #[inline(always)]
    pub fn tile(
        &mut self,
        coder: &mut impl Coder,
        place: Place,
        visitor: &mut impl Visitor,
    ) -> ControlFlow<()> {
        self.begin(place);
        let mode = self.mode(coder, place, visitor.enter(place));
        if let Some(mode) = mode {
            visitor.follow(place, mode);
        }
        for plane in 0..self.grid.planes() {
            if mode.is_some_and(|mode| !mode.has_residual(plane)) {
                self.tiles.skip(plane);
                continue;
            }
            let residual = visitor.residual(place, plane, &self.tiles);
            self.plane(coder, plane, residual);
            visitor.finish(place, plane);
        }
        visitor.leave(place)
    }

    /// Reads the next tile, and has another walk write it. One plane at a time passes through
    /// `residual`, which takes less stack than a whole tile.
    #[inline(always)]
    pub fn copy_tile(
        &mut self,
        reader: &mut impl Coder,
        (to, writer): (&mut Self, &mut impl Coder),
        place: Place,
        residual: &mut Residual,
    ) {
        self.begin(place);
        to.begin(place);
        let mode =
            self.mode(reader, place, Mode::SKIP).and_then(|mode| to.mode(writer, place, mode));
        for plane in crate::rolled(0..self.grid.planes()) {
            if mode.is_some_and(|mode| !mode.has_residual(plane)) {
                self.tiles.skip(plane);
                to.tiles.skip(plane);
                continue;
            }
            self.plane(reader, plane, residual);
            to.plane(writer, plane, residual);
        }
    }

    #[inline(always)]
    fn begin(&mut self, place: Place) {
        if place.column == 0 {
            self.tiles.start_row();
        }
    }

    /// Whether this is the bounded coder. If only one coder is linked, the compiler knows which.
    #[inline(always)]
    fn is_bounded(&self) -> bool {
        !parts::links_dead_zone(PARTS) || PARTS & parts::BOUNDED != 0 && self.modes.is_some()
    }

    /// Codes a tile's mode, if tiles have one.
    #[inline(always)]
    fn mode(&mut self, coder: &mut impl Coder, place: Place, mode: Mode) -> Option<Mode> {
        self.is_bounded().then(|| {
            let Some(modes) = &mut self.modes else { return Mode::SKIP };
            let mode = modes.code(coder, place.column, mode);
            if mode.planes != 0 {
                self.tiles.follow(mode, modes.busy());
            }
            mode
        })
    }

    #[inline(always)]
    fn plane(&mut self, coder: &mut impl Coder, plane: usize, residual: &mut Residual) {
        if self.is_bounded() {
            return self.tiles.code_residual(coder, plane, residual);
        }
        let predicted = PARTS & (parts::MEAN | parts::BASES) != 0 && self.predicted;
        self.tiles.code(coder, predicted, plane, residual);
    }

    /// Goes on from the same place, but as if no tile had come before.
    pub fn forget(&mut self) {
        self.tiles.forget();
        if let Some(modes) = self.modes.as_mut().filter(|_| PARTS & parts::BOUNDED != 0) {
            modes.forget();
        }
    }
}
