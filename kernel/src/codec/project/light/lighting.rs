//! From the levels of the light to lit planes.

use super::{Light, whole_pixels};
use crate::codec::dsp::filter::Window;
use crate::codec::dsp::{self, Term};
use crate::codec::grid::{Grid, Place};
use crate::codec::project::Scene;
use crate::codec::project::references::{MAX_REFERENCES, References};
use crate::codec::{Plane, parts};

/// A weight of one, and the half that rounds a sum of weighted samples.
const ONE: i32 = 64;
const HALF: i32 = ONE / 2;

/// Predicts planes from the references, in a band's light.
pub(crate) struct Lighting<'a, const PARTS: u32> {
    grid: Grid<PARTS>,
    references: References<'a>,
    light: &'a Light,
    /// The gain at column 0 and row 0, and what each column and each row adds, in 2⁻¹⁴.
    gains: [i32; 3],
    /// The whole pixels of the sway, and the taps to the left, to the right, above and below.
    moved: [i8; 2],
    taps: [i16; 4],
    /// How many of a tile's planes are swayed.
    swayed: usize,
    window: Window,
}

impl<'a, const PARTS: u32> Lighting<'a, PARTS> {
    #[inline(always)]
    pub fn new(scene: &Scene<'a, PARTS>, light: &'a Light) -> Self {
        let (columns, rows) = (scene.grid.columns() as i32, scene.rows.len() as i32);
        let each = |slope: i8, count: i32| (i32::from(slope) << 9) / count.max(1);
        let (across, down) = (each(light.slopes[0], columns), each(light.slopes[1], rows));
        let middle = (across * (columns - 1) + down * (rows - 1)) >> 1;
        let first = ((ONE + i32::from(light.gain)) << 8) - middle - down * scene.rows.start as i32;

        // Chroma is smooth, so it is worth shifting only by half a pixel or more.
        let swayed = match light.shifts[0].unsigned_abs().max(light.shifts[1].unsigned_abs()) {
            0 => usize::from(light.blurs != [0; 2]),
            1..8 => 1,
            _ => 3,
        };
        let moved = light.shifts.map(whole_pixels);
        let [[left, right], [above, below]] = [0, 1].map(|axis| taps(light, axis % 2));
        let taps = [left, right, above, below];
        let (grid, references, window) = (scene.grid, scene.references(), Window::ZERO);
        Self { grid, references, light, gains: [first, across, down], moved, taps, swayed, window }
    }

    /// One plane of the tile at `place`.
    #[inline(always)]
    pub fn plane(&mut self, place: Place, plane: usize, out: &mut Plane) {
        // Beside the references, the terms may be the tint and the swayed anchor.
        if PARTS & parts::MEMORY != 0 && self.references.count() > 1 {
            self.mix::<{ MAX_REFERENCES + 2 }>(place, plane, out);
        } else {
            self.mix::<2>(place, plane, out);
        }
    }

    #[inline(never)]
    fn mix<const TERMS: usize>(&mut self, place: Place, plane: usize, out: &mut Plane) {
        let Self { grid, references, light, gains: [first, across, down], .. } = *self;
        let (number, anchor) = (grid.plane_number(place, plane), usize::from(light.anchor));
        let exact = first + across * place.column as i32 + down * place.row as i32;
        let mut gain = (exact + 128) >> 8;
        let mut terms = Terms::<TERMS>::new();

        let (start, tint) = match light.chroma.get(plane.wrapping_sub(1)).filter(|_| grid.colour())
        {
            // What rounding the gain lost is made up for at mid-grey.
            None => (2 * ONE * i32::from(light.offset) + ((exact - (gain << 8)) >> 1), 0),
            Some(&[offset, more, tint]) => {
                gain += 4 * i32::from(more);
                terms.add(references.plane(anchor, number.wrapping_sub(plane)), tint.into());
                (ONE * i32::from(offset) + 128 * (ONE - gain), i32::from(tint))
            }
        };
        let mut rest = 0;
        if TERMS > 2 {
            for (reference, &weight) in light.weights.iter().enumerate().take(references.count()) {
                terms.add(references.plane(reference, number), 4 * i32::from(weight));
                rest -= 4 * i32::from(weight);
            }
        }
        if plane >= self.swayed {
            terms.add(references.plane(anchor, number), rest + gain);
            return terms.sum(start - 128 * tint, out);
        }

        self.window.load(grid, references.picture(anchor), place, plane);
        let [left, right, above, below] = self.taps;
        let taps = [gain as i16 - left - right - above - below, left, right, above, below];
        dsp::sway(self.window.around(self.moved), &taps, (start + HALF) as i16, out);
        if terms.count != 0 {
            self.window.filtered = *out;
            terms.add(references.plane(anchor, number), rest);
            terms.add(&self.window.filtered.0, ONE);
            terms.sum(-128 * tint, out);
        }
    }

    /// The same from one reference alone.
    #[inline(never)]
    pub fn reference(&self, reference: usize, place: Place, plane: usize, out: &mut Plane) {
        let more = 2 * i32::from(*self.light.gains.get(reference).unwrap_or(&0));
        let samples = self.references.plane(reference, self.grid.plane_number(place, plane));
        let mut terms = Terms::<1>::new();
        terms.add(samples, ONE + more);
        terms.sum(if plane == 0 { 0 } else { -128 * more }, out);
    }
}

/// The two taps on one axis, in 64ths: quadratic interpolation for the part of a pixel, and the blur.
#[inline(never)]
fn taps(light: &Light, axis: usize) -> [i16; 2] {
    let (shift, blur) =
        (light.shifts[axis % 2].clamp(-32, 32), light.blurs[axis % 2].clamp(-8, 16));
    let part = i32::from(shift - 16 * whole_pixels(shift));
    let (odd, even) = (2 * part, ((part * part) >> 3) + 2 * i32::from(blur));
    [even - odd, even + odd].map(|tap| ((tap * (ONE + i32::from(light.gain)) + HALF) >> 6) as i16)
}

/// The terms of a sum whose weights are not zero. There is room for `N`.
struct Terms<'a, const N: usize> {
    terms: [Term<'a>; N],
    count: usize,
}

impl<'a, const N: usize> Terms<'a, N> {
    #[inline(always)]
    fn new() -> Self {
        Self { terms: [Term { plane: &Plane::GREY.0, weight: 0 }; N], count: 0 }
    }

    #[inline(always)]
    fn add(&mut self, plane: &'a [u8; 64], weight: i32) {
        if let Some(term) = self.terms.get_mut(self.count).filter(|_| weight != 0) {
            (*term, self.count) = (Term { plane, weight: weight as i16 }, self.count + 1);
        }
    }

    /// Their sum and `start`, rounded.
    #[inline(always)]
    fn sum(&self, start: i32, out: &mut Plane) {
        match self.terms.get(..self.count).unwrap_or_default() {
            // In steady light there is nothing to multiply.
            &[Term { plane, weight: 64 }] if start.abs() < 1 << 13 => {
                dsp::brighten(Some(plane), ((start + HALF) & -ONE) as i16, out);
            }
            terms => dsp::mix(terms, (start + HALF) as i16, out),
        }
    }
}
