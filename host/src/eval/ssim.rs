//! The structural similarity of Wang, Bovik, Sheikh and Simoncelli (2004).

use crate::Picture;

const WINDOW: usize = 11;
const SIGMA: f32 = 1.5;
const C1: f32 = (0.01 * 255.0) * (0.01 * 255.0);
const C2: f32 = (0.03 * 255.0) * (0.03 * 255.0);
/// Taken from each sample, so that `f32` keeps the variance of a bright, flat area.
const MIDDLE: f32 = 128.0;

/// The mean SSIM of the luma, over each Gaussian window that lies inside the picture.
pub fn ssim(original: &Picture, decoded: &Picture) -> f64 {
    let [a, b] = [original, decoded].map(|picture| Picture::from_frame(picture.frame(), false));
    let (width, height) = (a.width(), a.height());
    let (across, down) = (gaussian(width), gaussian(height));
    let (columns, rows) = (width - across.len() + 1, height - down.len() + 1);

    let mut total = 0.0;
    for top in 0..rows {
        // The weighted means of a, b, a² + b² and ab: down each column, then across.
        let mut moments = vec![[0.0; 4]; width];
        let window = a.samples().chunks(width).zip(b.samples().chunks(width)).skip(top);
        for (&weight, (a, b)) in down.iter().zip(window) {
            for (sums, (&a, &b)) in moments.iter_mut().zip(a.iter().zip(b)) {
                let (a, b) = (f32::from(a) - MIDDLE, f32::from(b) - MIDDLE);
                *sums = add(*sums, weight, [a, b, a * a + b * b, a * b]);
            }
        }
        for window in moments.windows(across.len()) {
            let terms = across.iter().zip(window);
            let [a, b, squares, product] =
                terms.fold([0.0; 4], |sums, (&weight, &terms)| add(sums, weight, terms));
            let structure = (2.0 * (product - a * b) + C2) / (squares - a * a - b * b + C2);
            let (a, b) = (a + MIDDLE, b + MIDDLE);
            total += f64::from(structure * (2.0 * a * b + C1) / (a * a + b * b + C1));
        }
    }
    total / (rows * columns) as f64
}

fn add(sums: [f32; 4], weight: f32, terms: [f32; 4]) -> [f32; 4] {
    std::array::from_fn(|at| sums[at] + weight * terms[at])
}

/// The window's weights along a side, which may be too short for all of them.
fn gaussian(side: usize) -> Vec<f32> {
    let length = side.min(WINDOW);
    let weight = |at: usize| {
        let distance = (at as f32 - (length - 1) as f32 / 2.0) / SIGMA;
        (-distance * distance / 2.0).exp()
    };
    let sum: f32 = (0..length).map(weight).sum();
    (0..length).map(|at| weight(at) / sum).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(width: usize, height: usize, value: impl Fn(usize, usize) -> usize) -> Picture {
        let samples = (0..width * height).map(|at| value(at % width, at / width) as u8);
        Picture::grey(width, height, samples.collect()).unwrap()
    }

    #[test]
    fn agrees_with_scipy() {
        // From `scipy.ndimage.gaussian_filter` in f64, with sigma 1.5 and radius 5.
        let a = drawn(24, 19, |x, y| 5 * x + 3 * y + x * y % 7 * 9);
        let b = drawn(24, 19, |x, y| 5 * x + 3 * y + x * y % 5 * 9);
        assert!((ssim(&a, &b) - 0.19314).abs() < 1e-4);
    }

    #[test]
    fn is_one_for_equal_pictures_of_any_size() {
        for (width, height) in [(1, 1), (17, 1), (5, 30)] {
            let picture = drawn(width, height, |x, y| 7 * x + y);
            assert!((ssim(&picture, &picture) - 1.0).abs() < 1e-4);
        }
    }
}
