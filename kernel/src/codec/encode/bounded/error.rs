//! Measures a decoded tile against the frame. An *error* is a sum of squared differences.

use crate::codec::extend::Rows;
use crate::codec::grid::Place;
use crate::codec::{Plane, TILE, Tile, dsp};
use crate::rolled;

/// The most that rounding to Y, Co and Cg moves a tile's colours: 2 for each pixel, as a root.
const ROUNDING: u32 = 12;

/// The error of each of a tile's planes.
#[derive(Clone, Copy)]
pub(super) struct Errors(pub [u32; 3]);

impl Errors {
    /// Close to the error of the tile's pixels, if it has so many `planes`.
    #[inline(always)]
    pub fn total(self, planes: usize) -> u32 {
        let [y, co, cg] = self.0;
        if planes == 1 { y } else { 3 * (y + cg) + 2 * co }
    }
}

/// One tile of the frame, and the bound that it has to be decoded within.
pub(super) struct Original<'r, const PARTS: u32> {
    rows: &'r Rows<'r, PARTS>,
    pub planes: Tile,
    place: Place,
    /// The columns and the rows of its pixels that are inside the picture.
    visible: [usize; 2],
    /// Its pixels, once they have been needed.
    colours: Option<[Plane; 3]>,
    /// The bound on the mean squared error, in 256ths.
    mean_square: u32,
    /// A whole colour tile is within the bound if its planes are within this.
    surely_within: u32,
}

impl<'r, const PARTS: u32> Original<'r, PARTS> {
    #[inline(always)]
    pub fn new(rows: &'r Rows<'r, PARTS>, mean_square: u32) -> Self {
        let root = if rows.grid.colour() { (mean_square * 3 / 4).isqrt() } else { 0 };
        Self {
            rows,
            planes: [Plane::ZERO; 3],
            place: Place { column: 0, row: 0 },
            visible: [TILE; 2],
            colours: None,
            mean_square,
            surely_within: root.saturating_sub(ROUNDING).pow(2),
        }
    }

    #[inline(always)]
    pub fn read(&mut self, place: Place) {
        (self.place, self.visible) = (place, self.rows.read(place, &mut self.planes));
        if self.rows.grid.colour() {
            self.colours = None;
        }
    }

    /// The largest error that a whole tile may have.
    #[inline(always)]
    pub fn bound(&self) -> u32 {
        self.mean_square * self.rows.grid.planes() as u32 / 4
    }

    #[inline(always)]
    pub fn errors(&self, decoded: &Tile) -> Errors {
        let error = |plane: usize| dsp::squared_distance(&self.planes[plane], &decoded[plane]);
        Errors(if self.rows.grid.colour() {
            [error(0), error(1), error(2)]
        } else {
            [error(0), 0, 0]
        })
    }

    /// How far `decoded`, whose planes have these `errors`, is over the bound, scaled to a whole tile.
    #[inline(always)]
    pub fn excess(&mut self, decoded: &Tile, errors: Errors) -> u32 {
        let [y, co, cg] = errors.0;
        match (self.visible, self.rows.grid.colour()) {
            ([TILE, TILE], false) => y.saturating_sub(self.bound()),
            // The error of R, G and B has a term −2 Y Cg, which is at most Y²/2 + 2 Cg².
            ([TILE, TILE], true) if 7 * y.div_ceil(2) + 2 * co + 5 * cg <= self.surely_within => 0,
            _ => self.exact_excess(decoded),
        }
    }

    /// The same from the very pixels that a decoder would show.
    #[inline(never)]
    fn exact_excess(&mut self, decoded: &Tile) -> u32 {
        let ([columns, rows], channels) = (self.visible, self.rows.grid.planes());
        let mut colours = [Plane::ZERO; 3];
        let (original, decoded) = if self.rows.grid.colour() {
            dsp::write_rgb888(decoded, bytemuck::bytes_of_mut(&mut colours), 3 * TILE, false);
            let is_new = self.colours.is_none();
            let original = self.colours.get_or_insert([Plane::ZERO; 3]);
            if is_new {
                self.rows.samples(self.place, original);
            }
            (&*original, &colours)
        } else {
            (&self.planes, decoded)
        };
        if self.visible == [TILE; 2] {
            let parts = rolled(original.iter().zip(decoded)).take(channels);
            let error: u32 = parts.map(|(a, b)| dsp::squared_distance(a, b)).sum();
            return error.saturating_sub(self.mean_square * channels as u32 / 4);
        }
        let (a, b) = (bytemuck::bytes_of(original), bytemuck::bytes_of(decoded));
        let mut error = 0;
        for at in rolled(0..rows)
            .flat_map(|y| (0..channels * columns).map(move |x| channels * TILE * y + x))
        {
            error += a.get(at).zip(b.get(at)).map_or(0, |(a, b)| u32::from(a.abs_diff(*b)).pow(2));
        }
        let pixels = (columns * rows).max(1) as u32;
        let allowed = (self.mean_square * pixels * channels as u32) >> 8;
        (64 * error.saturating_sub(allowed)).div_ceil(pixels)
    }
}
