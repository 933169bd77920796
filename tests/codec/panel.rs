//! A drawn control panel, with a needle, a seven-segment display and a lamp.

use rand::Rng;
use tpca_host::Picture;

const WIDTH: usize = 96;
const HEIGHT: usize = 64;

type Rgb = [f64; 3];

pub const RED: Rgb = [200.0, 40.0, 40.0];
/// It has about the luma of [`RED`], so only the chroma tells them apart.
pub const GREEN: Rgb = [40.0, 120.0, 40.0];

/// The ends of a digit's segments, clockwise from the top, and then the middle one.
const SEGMENTS: [[f64; 4]; 7] = [
    [1.0, 0.0, 4.0, 0.0],
    [5.0, 1.0, 5.0, 5.0],
    [5.0, 7.0, 5.0, 11.0],
    [1.0, 12.0, 4.0, 12.0],
    [0.0, 7.0, 0.0, 11.0],
    [0.0, 1.0, 0.0, 5.0],
    [1.0, 6.0, 4.0, 6.0],
];
/// For each digit, a bit for each segment that is on.
const DIGITS: [u8; 10] = [0x3f, 0x06, 0x5b, 0x4f, 0x66, 0x6d, 0x7d, 0x07, 0x7f, 0x6f];

#[derive(Clone, Copy, Debug)]
pub struct Panel {
    /// How far it is moved right and down, so that it meets the tiles in other ways.
    pub offset: [f64; 2],
    pub degrees: f64,
    pub reading: [usize; 4],
    pub lamp: Rgb,
}

/// What the panel's brightness is multiplied by, and the standard deviation of the sensor's noise.
#[derive(Clone, Copy, Debug)]
pub struct Light {
    pub gain: f64,
    pub noise: f64,
}

impl Panel {
    /// Its samples in this light, with no noise.
    pub fn exact(&self, light: Light) -> Vec<f64> {
        let strokes = self.strokes();
        let pixel = |at: usize| {
            let [x, y] =
                [(at % WIDTH) as f64 - self.offset[0], (at / WIDTH) as f64 - self.offset[1]];
            strokes.iter().fold([170.0; 3], |under, &(ends, radius, over)| {
                let cover = (0.5 + radius - distance([x, y], ends)).clamp(0.0, 1.0);
                [0, 1, 2].map(|channel| under[channel] + cover * (over[channel] - under[channel]))
            })
        };
        (0..WIDTH * HEIGHT).flat_map(pixel).map(|sample| sample * light.gain).collect()
    }

    pub fn photograph(&self, light: Light, random: &mut impl Rng) -> Picture {
        let exact = self.exact(light);
        let samples = exact.chunks(3).flat_map(|pixel| {
            // The sum of three such numbers is nearly normal, with a variance of 1.
            let noise: f64 = (0..3).map(|_| random.random_range(-1.0..1.0)).sum();
            pixel.iter().map(move |sample| (sample + light.noise * noise).round() as u8)
        });
        Picture::rgb(WIDTH, HEIGHT, samples.collect()).unwrap()
    }

    /// Each shape is a line with round ends: its ends, its radius and its colour.
    fn strokes(&self) -> Vec<([f64; 4], f64, Rgb)> {
        let (sin, cos) = self.degrees.to_radians().sin_cos();
        let mut strokes = vec![
            ([24.0, 28.0, 24.0, 28.0], 23.0, [40.0; 3]),
            ([24.0, 28.0, 24.0, 28.0], 22.0, [200.0, 200.0, 195.0]),
            ([24.0, 28.0, 24.0 + 19.0 * cos, 28.0 + 19.0 * sin], 0.5, [80.0; 3]),
            ([56.0, 44.0, 80.0, 44.0], 10.0, [130.0, 140.0, 125.0]),
            ([70.0, 14.0, 70.0, 14.0], 2.5, self.lamp),
        ];
        for (place, digit) in self.reading.into_iter().enumerate() {
            let left = 52.0 + 9.0 * place as f64;
            for segment in (0..7).filter(|segment| DIGITS[digit] >> segment & 1 == 1) {
                let [x0, y0, x1, y1] = SEGMENTS[segment];
                let ends = [left + x0, 38.0 + y0, left + x1, 38.0 + y1];
                strokes.push((ends, 0.7, [85.0, 95.0, 80.0]));
            }
        }
        strokes
    }
}

/// How far a point is from the line between two ends.
fn distance([x, y]: [f64; 2], [x0, y0, x1, y1]: [f64; 4]) -> f64 {
    let (dx, dy) = (x1 - x0, y1 - y0);
    let along = (((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy).max(1e-9)).clamp(0.0, 1.0);
    ((x - x0 - along * dx).powi(2) + (y - y0 - along * dy).powi(2)).sqrt()
}
