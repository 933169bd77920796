//! Pictures as planes of tiles, colour as YCoCg, and deblocking.

use std::array::from_fn;

use tpca::Size;

use crate::Picture;

/// How a picture is cut into tiles and planes.
#[derive(Clone, Copy)]
pub struct Grid {
    pub columns: usize,
    pub rows: usize,
    pub planes: usize,
}

impl Grid {
    pub fn of(Size { width, height, colour }: Size) -> Self {
        let [columns, rows] = [width, height].map(|side| usize::from(side).div_ceil(8));
        Self { columns, rows, planes: if colour { 3 } else { 1 } }
    }

    /// The number of planes in the picture.
    pub fn count(self) -> usize {
        self.columns * self.rows * self.planes
    }

    /// The column, the row and the plane that have this number in plane order.
    pub fn place(self, index: usize) -> (usize, usize, usize) {
        let tile = index / self.planes;
        (tile % self.columns, tile / self.columns, index % self.planes)
    }

    /// The reverse of [`Self::place`].
    pub fn index(self, column: usize, row: usize, plane: usize) -> usize {
        (row * self.columns + column) * self.planes + plane
    }

    /// The number of a sample among those of all the planes.
    fn sample(self, x: usize, y: usize, plane: usize) -> usize {
        64 * self.index(x / 8, y / 8, plane) + 8 * (y % 8) + x % 8
    }
}

/// A picture's samples, in plane order.
pub struct Planes {
    pub size: Size,
    pub blocks: Vec<[u8; 64]>,
}

impl Planes {
    /// The planes as an encoder makes them, with the last column and row repeated.
    pub fn of(picture: &Picture) -> Self {
        let (size, grid) = (picture.size(), Grid::of(picture.size()));
        let sample = |x: usize, y: usize, plane: usize| {
            let pixel = y.min(picture.height() - 1) * picture.width() + x.min(picture.width() - 1);
            if !size.colour {
                return picture.samples()[pixel];
            }
            let [r, g, b] = from_fn(|channel| i32::from(picture.samples()[3 * pixel + channel]));
            let t = (r + b) >> 1;
            [(g + t + 1) >> 1, ((r - b) >> 1) + 128, ((g - t) >> 1) + 128][plane] as u8
        };
        let block = |(column, row, plane): (usize, usize, usize)| {
            from_fn(|at| sample(8 * column + at % 8, 8 * row + at / 8, plane))
        };
        Self { size, blocks: (0..grid.count()).map(|index| block(grid.place(index))).collect() }
    }

    /// A plane with a margin of two samples, less 128. Outside the tiles, the nearest is repeated.
    pub fn window(&self, index: usize) -> [[f64; 12]; 12] {
        let grid = Grid::of(self.size);
        let (column, row, plane) = grid.place(index);
        let within =
            |tile: usize, at: usize, tiles: usize| (8 * tile + at).clamp(2, 8 * tiles + 1) - 2;
        from_fn(|y| {
            from_fn(|x| {
                let at =
                    grid.sample(within(column, x, grid.columns), within(row, y, grid.rows), plane);
                f64::from(self.blocks.as_flattened()[at]) - 128.0
            })
        })
    }

    /// Smooths the luma across the edges between tiles: first the vertical ones.
    pub fn deblock(&mut self, limit: i32) {
        let (grid, samples) = (Grid::of(self.size), self.blocks.as_flattened_mut());
        let mut smooth = |first: usize, second: usize| {
            let (a, b) = (i32::from(samples[first]), i32::from(samples[second]));
            let d = ((3 * (b - a) + 4) >> 3).clamp(-limit, limit);
            (samples[first], samples[second]) = ((a + d) as u8, (b - d) as u8);
        };
        let (width, height) = (8 * grid.columns, 8 * grid.rows);
        for x in (8..width).step_by(8) {
            (0..height).for_each(|y| smooth(grid.sample(x - 1, y, 0), grid.sample(x, y, 0)));
        }
        for y in (8..height).step_by(8) {
            (0..width).for_each(|x| smooth(grid.sample(x, y - 1, 0), grid.sample(x, y, 0)));
        }
    }

    pub fn to_picture(&self) -> Picture {
        self.to_picture_less(self)
    }

    /// The picture, with the chroma that is subtracted taken from `other`. If these planes are lower
    /// bounds and those upper bounds, the picture is a lower bound, and the other way round too.
    pub fn to_picture_less(&self, other: &Self) -> Picture {
        let (grid, mut picture) = (Grid::of(self.size), Picture::blank(self.size));
        let width = picture.width();
        for (at, pixel) in picture.samples_mut().chunks_mut(grid.planes).enumerate() {
            let sample = |planes: &Self, plane: usize| {
                i32::from(planes.blocks.as_flattened()[grid.sample(at % width, at / width, plane)])
            };
            let y = sample(self, 0);
            if self.size.colour {
                let chroma = |planes: &Self| [1, 2].map(|plane| sample(planes, plane) - 128);
                let ([co, cg], [other_co, other_cg]) = (chroma(self), chroma(other));
                let t = (y - other_cg).clamp(0, 255);
                let rgb = [t + co, y + cg, t - other_co];
                pixel.copy_from_slice(&rgb.map(|channel| channel.clamp(0, 255) as u8));
            } else {
                pixel[0] = y as u8;
            }
        }
        picture
    }
}
