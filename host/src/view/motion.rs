//! Finds the regions of a scene in which something moves.

use std::array::from_fn;

use anyhow::Result;
use rayon::prelude::*;
use tpca::codec::TILE;

use crate::files::Crop;
use crate::{Images, Picture};

/// The frames that are looked at hold about this many pixels, and number 4 to 32.
const PIXELS: usize = 8 << 20;
/// A tile moves if it changes by this many grey levels RMS, and by this many times as much as the
/// tile at the lower quartile, which shows the noise.
const LEAST_CHANGE: f32 = 6.0;
const OVER_NOISE: f32 = 4.0;
/// More regions than this, or regions over more than this share of the frame, are not worth having.
const MOST_REGIONS: usize = 8;
const LARGEST_SHARE: f64 = 0.6;

/// Rectangles around what moves most in these images, which are of one size. There are none if nothing
/// moves, or if most of the frame does. Changes of light, and a sway of one pixel, do not count.
pub fn moving_regions(images: &dyn Images) -> Result<Vec<Crop>> {
    if images.count() < 2 {
        return Ok(Vec::new());
    }
    let grey = |index| anyhow::Ok(Picture::from_frame(images.load(index)?.frame(), false));
    let size = grey(0)?.size();
    let count = (PIXELS / size.pixels()).clamp(4, 32).min(images.count());
    let frames = (0..count).into_par_iter().map(|at| grey(at * images.count() / count));
    let frames = frames.collect::<Result<Vec<_>>>()?;
    let (width, height) = (usize::from(size.width), usize::from(size.height));
    if frames.iter().any(|frame| frame.size() != size) || width.min(height) < 4 * TILE {
        return Ok(Vec::new());
    }

    let columns = width.div_ceil(TILE);
    let corner = |tile: usize| (tile % columns * TILE, tile / columns * TILE);
    let tiles = (0..columns * height.div_ceil(TILE)).into_par_iter();
    let changes: Vec<f32> = tiles.map(|tile| change(&frames, corner(tile))).collect();
    let least = LEAST_CHANGE.max(OVER_NOISE * quantile(changes.clone(), 1, 4));
    let pays = |regions: &Vec<Crop>| {
        let area: usize = regions.iter().map(|region| region.width * region.height).sum();
        regions.len() <= MOST_REGIONS && area as f64 <= LARGEST_SHARE * size.pixels() as f64
    };
    // Glints and sharp edges can change a little all over the frame, and then the bar is raised.
    let tries = [1.0, 1.5, 2.0].map(|raised| around(&changes, raised * least, width, height));
    Ok(tries.into_iter().find(pays).unwrap_or_default())
}

/// Rectangles around the tiles whose change is over the `threshold`.
fn around(changes: &[f32], threshold: f32, width: usize, height: usize) -> Vec<Crop> {
    let columns = width.div_ceil(TILE);
    // A tile that only just moves, with none beside it, is more likely a glint.
    let moves = |tile: usize| changes.get(tile).is_some_and(|&change| change > threshold);
    let has_company = |tile: usize| {
        [1, columns].iter().any(|&step| moves(tile + step) || moves(tile.wrapping_sub(step)))
    };
    let counts =
        |&tile: &usize| moves(tile) && (has_company(tile) || changes[tile] > 2.0 * threshold);

    let mut regions = Vec::new();
    for tile in (0..changes.len()).filter(counts) {
        // A margin of one tile keeps the tip of a needle, and joins the parts of one dial.
        let (x, y) = (tile % columns * TILE, tile / columns * TILE);
        let (left, top) = (x.saturating_sub(TILE), y.saturating_sub(TILE));
        let (right, bottom) = (width.min(x + 2 * TILE), height.min(y + 2 * TILE));
        join(&mut regions, Crop { left, top, width: right - left, height: bottom - top });
    }
    regions.sort_by_key(|region| (region.top, region.left));
    regions
}

/// A tile's samples, less their mean.
type Centred = [f32; TILE * TILE];

/// How far the tile at this corner is from its usual self, in all but a tenth of the frames.
fn change(frames: &[Picture], (x, y): (usize, usize)) -> f32 {
    let tile = |frame: &Picture, (dx, dy): (isize, isize)| {
        centred(|at| {
            let x = (x + at % TILE).saturating_add_signed(dx).min(frame.width() - 1);
            let y = (y + at / TILE).saturating_add_signed(dy).min(frame.height() - 1);
            frame.samples()[y * frame.width() + x].into()
        })
    };
    // The median blurs a scene that sways, so the usual tile is the real one nearest to it.
    let tiles: Vec<_> = frames.iter().map(|frame| tile(frame, (0, 0))).collect();
    let median = from_fn(|at| quantile(tiles.iter().map(|tile| tile[at]).collect(), 1, 2));
    let distance = |&at: &usize| rms(&difference(&tiles[at], &median)).to_bits();
    let nearest = (0..tiles.len()).min_by_key(distance).unwrap_or(0);
    let usual = &tiles[nearest];
    let sways = [(1, 0), (-1, 0), (0, 1), (0, -1)]
        .map(|shift| difference(&tile(&frames[nearest], shift), usual));

    let unexplained = |&(mut left): &Centred| {
        take_away(&mut left, usual, 0.5, 2.0);
        // These are not orthogonal, so each round gets nearer to the best fit.
        for _ in 0..3 {
            sways.iter().for_each(|sway| take_away(&mut left, sway, -1.0, 1.0));
            take_away(&mut left, usual, -0.2, 0.2);
        }
        rms(&left)
    };
    quantile(tiles.iter().map(unexplained).collect(), 9, 10)
}

fn difference(a: &Centred, b: &Centred) -> Centred {
    from_fn(|at| a[at] - b[at])
}

fn rms(tile: &Centred) -> f32 {
    (dot(tile, tile) / tile.len() as f32).sqrt()
}

fn centred(sample: impl Fn(usize) -> f32) -> Centred {
    let samples: Centred = from_fn(sample);
    let mean = samples.iter().sum::<f32>() / samples.len() as f32;
    samples.map(|sample| sample - mean)
}

/// Takes away the multiple of `part`, within these limits, that leaves the least.
fn take_away(left: &mut Centred, part: &Centred, least: f32, most: f32) {
    let weight = (dot(left, part) / dot(part, part).max(1.0)).clamp(least, most);
    left.iter_mut().zip(part).for_each(|(left, part)| *left -= weight * part);
}

fn dot(a: &Centred, b: &Centred) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn quantile(mut values: Vec<f32>, part: usize, of: usize) -> f32 {
    let at = values.len() * part / of;
    *values.select_nth_unstable_by(at, f32::total_cmp).1
}

/// Adds a region, grown to hold all those that it overlaps.
fn join(regions: &mut Vec<Crop>, mut new: Crop) {
    let ends = |region: Crop| (region.left + region.width, region.top + region.height);
    let overlap = |a: Crop, b: Crop| {
        a.left < ends(b).0 && b.left < ends(a).0 && a.top < ends(b).1 && b.top < ends(a).1
    };
    while let Some(at) = regions.iter().position(|&old| overlap(old, new)) {
        let old = regions.swap_remove(at);
        let (left, top) = (old.left.min(new.left), old.top.min(new.top));
        let (right, bottom) = (ends(old).0.max(ends(new).0), ends(old).1.max(ends(new).1));
        new = Crop { left, top, width: right - left, height: bottom - top };
    }
    regions.push(new);
}
