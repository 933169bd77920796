//! A band's light in the bounded coder, and the references in that light.

use std::array::from_fn;
use std::ops::Range;

use super::Block;
use super::model::Number;
use super::planes::{Grid, Planes};
use super::predict::rounded;
use super::range::Decoder;

pub struct Light {
    anchor: usize,
    offset: i32,
    gain: i32,
    slopes: [i32; 2],
    shifts: [i32; 2],
    blurs: [i32; 2],
    /// For Co and for Cg: the offset, the gain and the tint.
    chroma: [[i32; 3]; 2],
    /// For each reference: its weight, and its own gain.
    references: Vec<[i32; 2]>,
}

/// The format's `mix`.
fn mix(sum: f64) -> f64 {
    f64::from(((sum + 32.0) as i64 as i16 >> 6).clamp(0, 255))
}

impl Light {
    pub fn read(decoder: &mut Decoder<'_>, header: &[Number], count: usize, colour: bool) -> Self {
        let anchor = if count > 1 { decoder.upto(&header[16], count - 1) } else { 0 };
        let mut level = |row: usize| {
            let size = decoder.upto(&header[row], 127) as i32;
            if size != 0 && decoder.bit(128) { -size } else { size }
        };
        let [offset, gain, slope_x, slope_y, shift_x, shift_y, blur_x, blur_y] =
            from_fn(&mut level);
        let chroma = [8, 11].map(|row| from_fn(|i| if colour { level(row + i) } else { 0 }));
        let references = (0..count).map(|k| [if k == anchor { 0 } else { level(14) }, level(15)]);
        let (slopes, shifts, blurs) = ([slope_x, slope_y], [shift_x, shift_y], [blur_x, blur_y]);
        Self {
            anchor,
            offset,
            gain,
            slopes,
            shifts,
            blurs,
            chroma,
            references: references.collect(),
        }
    }

    /// The plane with this number in plane order, from reference `k` alone.
    pub fn alone(&self, references: &[&Planes], k: usize, index: usize) -> Block {
        let (.., plane) = Grid::of(references[k].size).place(index);
        let more = 2.0 * f64::from(self.references[k][1]);
        let centre = if plane == 0 { 0.0 } else { 128.0 };
        references[k].blocks[index].map(|x| mix((64.0 + more) * f64::from(x) - centre * more))
    }

    /// The lit plane with this number, which is one of the `band`'s.
    pub fn lit(&self, references: &[&Planes], band: &Range<usize>, index: usize) -> Block {
        let (anchor, grid) = (references[self.anchor], Grid::of(references[0].size));
        let (x, y, plane) = grid.place(index - band.start);
        let [columns, rows] = [grid.columns, grid.place(band.len()).1].map(|count| count as i32);
        let (across, down) = (512 * self.slopes[0] / columns, 512 * self.slopes[1] / rows);
        let middle = (across * (columns - 1) + down * (rows - 1)) >> 1;
        let exact = 256 * (64 + self.gain) + across * x as i32 + down * y as i32 - middle;
        let g = rounded(exact.into(), 8) as i32;
        let (start, g, tint) = match plane.checked_sub(1).map(|chroma| self.chroma[chroma]) {
            None => (128 * self.offset + ((exact - 256 * g) >> 1), g, 0),
            Some([offset, more, tint]) => {
                (64 * offset + 128 * (64 - g - 4 * more), g + 4 * more, tint)
            }
        };

        let sample =
            |picture: &Planes, index: usize, at: usize| i32::from(picture.blocks[index][at]);
        let is_swayed = match plane {
            0 => [self.shifts, self.blurs] != [[0; 2]; 2],
            _ => self.shifts.iter().any(|shift| shift.abs() >= 8),
        };
        let swayed = is_swayed.then(|| self.sway(&anchor.window(index), g));
        from_fn(|at| {
            let others = references.iter().zip(&self.references).map(|(other, [weight, _])| {
                4 * weight * (sample(other, index, at) - sample(anchor, index, at))
            });
            let others = others.sum::<i32>() + tint * (sample(anchor, index - plane, at) - 128);
            match swayed {
                Some(sway) => mix(64.0 * mix(f64::from(start) + sway[at]) + f64::from(others)),
                None => mix(f64::from(start + g * sample(anchor, index, at) + others)),
            }
        })
    }

    /// The format's `sway`, of a [`Planes::window`].
    fn sway(&self, window: &[[f64; 12]; 12], g: i32) -> Block {
        let [(right, across), (down, vertical)] = [0, 1].map(|axis| {
            let shift = self.shifts[axis].clamp(-32, 32);
            let whole = ((shift + 8) >> 4).clamp(-1, 1);
            let part = shift - 16 * whole;
            let even = ((part * part) >> 3) + 2 * self.blurs[axis].clamp(-8, 16);
            let tap = |share: i32| rounded((share * (64 + self.gain)).into(), 6);
            ((whole + 2) as usize, [tap(even - 2 * part), tap(even + 2 * part)])
        });
        from_fn(|at| {
            let (x, y) = (at % 8 + right, at / 8 + down);
            let around = [window[y][x - 1], window[y][x + 1], window[y - 1][x], window[y + 1][x]];
            let taps = across.iter().chain(&vertical).zip(around);
            let changes: f64 = taps.map(|(tap, sample)| tap * (sample - window[y][x])).sum();
            f64::from(g) * (window[y][x] + 128.0) + changes
        })
    }
}
