//! A synthetic meter dial.

use std::f32::consts::TAU;
use std::ops::Range;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;
use rayon::prelude::*;
use tpca::Size;

use crate::Picture;

type Rgb = [f32; 3];

const HOUSING: Rgb = [74.0, 96.0, 122.0];
const RIM: Rgb = [158.0, 140.0, 96.0];
const FACE: Rgb = [218.0, 214.0, 200.0];
const INK: Rgb = [38.0, 38.0, 44.0];
const NEEDLE: Rgb = [188.0, 44.0, 36.0];

/// The standard deviation of the sensor's noise, in levels.
const NOISE: f32 = 1.5;
/// Turns of the needle from one frame to the next, on average.
const SPEED: f64 = 0.137;
/// Frames from one noon to the next.
const DAY: usize = 61;

/// A drawn camera over a meter's dial, with a turning needle, changing light and sensor noise.
///
/// It is synthetic: it exercises the projection, and its figures say nothing of real cameras.
///
/// ```
/// use tpca::Size;
/// use tpca_host::samples::Dial;
///
/// let dial = Dial::new(Size { width: 64, height: 48, colour: false }, 7);
/// assert_eq!(dial.frames(0..10)[3], dial.frame(3));
/// assert_ne!(dial.frame(3), dial.frame(4));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Dial {
    size: Size,
    seed: u64,
}

impl Dial {
    /// A dial that fills frames of this size. The seed sets the needle's path and the noise.
    pub fn new(size: Size, seed: u64) -> Self {
        Self { size, seed }
    }

    /// The frames with these numbers.
    pub fn frames(&self, numbers: Range<usize>) -> Vec<Picture> {
        numbers.into_par_iter().map(|number| self.frame(number)).collect()
    }

    /// One frame, which depends only on the size, the seed and its number.
    pub fn frame(&self, number: usize) -> Picture {
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        random.set_stream(number as u64);
        let turns = (number as f64 + random.random::<f64>()) * SPEED;
        let needle = (turns.fract() as f32 * TAU).sin_cos();
        let (sun_x, sun_y) = ((number % DAY) as f32 / DAY as f32 * TAU).sin_cos();
        let exposure = 0.88 + 0.1 * sun_y + random.random_range(-0.03..0.03);

        let mut picture = Picture::blank(self.size);
        let (width, height, channels) = (picture.width(), picture.height(), picture.channels());
        // Lengths are in units of half the shorter side.
        let pixel = 2.0 / width.min(height) as f32;
        let from_centre = |at: usize, side: usize| (at as f32 + 0.5 - side as f32 / 2.0) * pixel;
        for (at, samples) in picture.samples_mut().chunks_mut(channels).enumerate() {
            let (x, y) = (from_centre(at % width, width), from_centre(at / width, height));
            let light = exposure * (1.0 + 0.07 * (x * sun_x + y * sun_y).clamp(-2.0, 2.0));
            let [r, g, b] = scene(x, y, needle, pixel);
            let values =
                if channels == 1 { [0.299 * r + 0.587 * g + 0.114 * b; 3] } else { [r, g, b] };
            for (sample, value) in samples.iter_mut().zip(values) {
                let noise: f32 = random.sample(StandardNormal);
                *sample = (value * light + NOISE * noise).round() as u8;
            }
        }
        picture
    }
}

/// The colour at a point. Each shape is given by the distance to its edge, negative inside.
fn scene(x: f32, y: f32, (sin, cos): (f32, f32), pixel: f32) -> Rgb {
    let radius = (x * x + y * y).sqrt();
    let angle = y.atan2(x) / TAU;
    let ticks = |count: f32, from: f32, half_width: f32| {
        let aside = ((angle * count).round() / count - angle).abs() * TAU * radius;
        (aside - half_width).max(from - radius).max(radius - 0.84)
    };
    let (along, across) = (x * sin - y * cos, x * cos + y * sin);
    let pointer = (across.abs() - 0.2 * (0.72 - along)).max(-along);
    let shapes = [
        (radius - 0.97, RIM),
        (radius - 0.89, FACE),
        (ticks(50.0, 0.77, 0.006), INK),
        (ticks(10.0, 0.66, 0.02), INK),
        (pointer.min(radius - 0.22), NEEDLE),
        (radius - 0.06, RIM),
    ];
    // A lens spreads an edge over a pixel or two.
    let blur = 1.8 * pixel;
    shapes.iter().fold(HOUSING, |under, (distance, over)| {
        let cover = (0.5 - distance / blur).clamp(0.0, 1.0);
        [0, 1, 2].map(|channel| under[channel] + cover * (over[channel] - under[channel]))
    })
}
