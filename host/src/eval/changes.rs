//! The places where a fixed camera's picture differs from its usual scene.

use tpca::codec::TILE;

use crate::{Model, Picture};

/// A tile has changed if its mean squared difference is over this many times the median tile's.
const STANDS_OUT: f64 = 9.0;
/// It must also be over this, since the median of a picture with no noise is 0.
const FAINTEST: f64 = 6.0;
/// The most places that are noted in one picture.
const PLACES_A_PICTURE: usize = 8;
/// How many of the largest changes are shown, and how many of those that came back least.
const SHOWN: [usize; 2] = [5, 2];

/// A part of a picture, in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    pub left: usize,
    pub top: usize,
    pub width: usize,
    pub height: usize,
}

impl Window {
    /// A window of about a fifth of the picture's shorter side, as near as it can be to this centre.
    fn around([x, y]: [f64; 2], picture: &Picture) -> Self {
        let side = (picture.width().min(picture.height()) / 5).clamp(4 * TILE, 16 * TILE);
        let span = |centre: f64, whole: usize| {
            let side = side.min(whole);
            ((centre as usize).saturating_sub(side / 2).min(whole - side), side)
        };
        let ((left, width), (top, height)) = (span(x, picture.width()), span(y, picture.height()));
        Self { left, top, width, height }
    }

    fn overlaps(self, other: Self) -> bool {
        self.left.abs_diff(other.left) < self.width && self.top.abs_diff(other.top) < self.height
    }

    fn contains(self, [x, y]: [f64; 2]) -> bool {
        (self.left..self.left + self.width).contains(&(x as usize))
            && (self.top..self.top + self.height).contains(&(y as usize))
    }

    /// This part of `picture`.
    pub fn cut(self, picture: &Picture) -> Picture {
        let part = picture.frame().window(self.left, self.top, self.width, self.height);
        Picture::from_frame(part.expect("a window in the picture"), picture.size().colour)
    }
}

/// A place that changed in one image.
#[derive(Clone, Copy, Debug)]
pub struct Change {
    /// The image's index.
    pub image: usize,
    pub window: Window,
    /// The centre of the tile that changed most.
    peak: [f64; 2],
    /// The sum of the squared differences from the usual scene, in the tiles that changed.
    size: f64,
    /// The share of that difference which the decoded picture has. Under a half, it is nearer to the
    /// usual scene than to the truth.
    pub returned: f64,
}

impl Change {
    /// Its window in a model's decoded `picture`. With a view, it was found in the coded one.
    pub fn window_in(&self, model: &Model, picture: &Picture) -> Window {
        let [column, row] = self.peak.map(|at| at as usize / TILE);
        let Some(view) = model.view() else { return self.window };
        let (column, row) = view.locate(column, row).unwrap_or_default();
        Window::around([column, row].map(|at| (at * TILE + TILE / 2) as f64), picture)
    }
}

#[derive(Clone, Copy, Default)]
struct Tile {
    centre: [f64; 2],
    samples: f64,
    /// The sum of (original − usual)².
    size: f64,
    /// The sum of (decoded − usual) × (original − usual).
    returned: f64,
}

/// The usual scene under the light of `picture`: with the gain and offset that fit each channel best.
pub fn relit(usual: &Picture, picture: &Picture) -> Picture {
    let (mut relit, channels) = (usual.clone(), usual.channels());
    for channel in 0..channels {
        let pairs = usual.samples().iter().zip(picture.samples()).skip(channel).step_by(channels);
        let mean = |of: fn(f64, f64) -> f64| {
            pairs.clone().map(|(&x, &y)| of(x.into(), y.into())).sum::<f64>() / pairs.len() as f64
        };
        let (x, y) = (mean(|x, _| x), mean(|_, y| y));
        let gain = (mean(|x, y| x * y) - x * y) / (mean(|x, _| x * x) - x * x).max(1e-6);
        for sample in relit.samples_mut().iter_mut().skip(channel).step_by(channels) {
            *sample = (y + gain * (f64::from(*sample) - x)).round() as u8;
        }
    }
    relit
}

/// The places where `original` differs most from `usual`, apart from its light.
pub fn find(image: usize, usual: &Picture, original: &Picture, decoded: &Picture) -> Vec<Change> {
    let mut tiles = tiles(&relit(usual, original), original, decoded);
    let mean_square = |tile: &Tile| tile.size / tile.samples;
    tiles.sort_by(|a, b| mean_square(b).total_cmp(&mean_square(a)));
    let least = (STANDS_OUT * mean_square(&tiles[tiles.len() / 2])).max(FAINTEST);
    tiles.retain(|tile| mean_square(tile) > least);

    let mut changes = Vec::new();
    while let Some(first) = tiles.first().filter(|_| changes.len() < PLACES_A_PICTURE) {
        let (peak, near) = (first.centre, Window::around(first.centre, original));
        let taken: Vec<_> = tiles.extract_if(.., |tile| near.contains(tile.centre)).collect();
        let sum = |of: &dyn Fn(&Tile) -> f64| taken.iter().map(of).sum::<f64>();
        let size = sum(&|tile| tile.size);
        let centre = [0, 1].map(|axis| sum(&|tile| tile.size * tile.centre[axis]) / size);
        let (window, returned) = (Window::around(centre, original), sum(&|tile| tile.returned));
        changes.push(Change { image, window, peak, size, returned: returned / size });
    }
    changes
}

fn tiles(usual: &Picture, original: &Picture, decoded: &Picture) -> Vec<Tile> {
    let (width, height) = (original.width(), original.height());
    let columns = width.div_ceil(TILE);
    let mut tiles = vec![Tile::default(); columns * height.div_ceil(TILE)];
    let samples = usual.samples().iter().zip(original.samples()).zip(decoded.samples());
    for (at, ((&usual, &truth), &shown)) in samples.enumerate() {
        let pixel = at / original.channels();
        let (column, row) = (pixel % width / TILE, pixel / width / TILE);
        let [change, shown] = [truth, shown].map(|sample| f64::from(sample) - f64::from(usual));
        let tile = &mut tiles[row * columns + column];
        tile.centre = [(column, width), (row, height)]
            .map(|(place, side)| (place * TILE + TILE / 2).min(side - 1) as f64);
        tile.samples += 1.0;
        tile.size += change * change;
        tile.returned += change * shown;
    }
    tiles
}

/// The changes to show: the largest, each at another place, and then those that came back least.
pub fn shown(mut all: Vec<Change>) -> [Vec<Change>; 2] {
    let take = |all: &mut Vec<Change>, count: usize| {
        let mut chosen = Vec::<Change>::new();
        all.retain(|change| {
            let repeats = chosen.iter().any(|other| other.window.overlaps(change.window));
            let is_wanted = chosen.len() < count && !repeats;
            chosen.extend(is_wanted.then_some(*change));
            !is_wanted
        });
        chosen
    };
    all.sort_by(|a, b| b.size.total_cmp(&a.size));
    let largest = take(&mut all, SHOWN[0]);
    all.sort_by(|a, b| a.returned.total_cmp(&b.returned));
    [largest, take(&mut all, SHOWN[1])]
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A textured scene under this light, with a square of 6 pixels that is `brighter` at (70, 20).
    fn scene(light: f64, brighter: f64) -> Picture {
        let sample = |at: usize| {
            let is_inside = (70..76).contains(&(at % 100)) && (20..26).contains(&(at / 100));
            light * (60 + at * 37 % 101) as f64 + if is_inside { brighter } else { 0.0 }
        };
        Picture::grey(100, 60, (0..6000).map(|at| sample(at) as u8).collect()).unwrap()
    }

    #[test]
    fn a_change_of_light_is_not_a_change_of_the_scene() {
        assert!(find(0, &scene(1.0, 0.0), &scene(0.5, 0.0), &scene(0.5, 0.0)).is_empty());
    }

    #[test]
    fn a_change_is_found_with_the_share_of_it_that_was_decoded() {
        let (usual, original) = (scene(1.0, 0.0), scene(0.5, 40.0));
        for share in [0.0, 0.25, 1.0] {
            let [change] = find(0, &usual, &original, &scene(0.5, 40.0 * share))[..] else {
                panic!("not one change")
            };
            assert!(change.window.contains([70.0, 20.0]) && change.window.contains([75.0, 25.0]));
            assert!((change.returned - share).abs() < 0.03, "{change:?}");
        }
    }
}
