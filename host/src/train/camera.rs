//! Tells a fixed camera's frames from a set of pictures that only resemble each other.

use crate::Picture;

/// The pairs of frames that are compared.
const PAIRS: usize = 31;
/// In a fixed camera's frames, edges correlate by 0.4 or more. In aligned faces or digits, by under 0.1.
const SHARED_EDGES: f64 = 0.2;
/// Frames that differ by less than this, as a standard deviation, are alike even if they have no edges.
const NOISE: f64 = 10.0;

/// Whether most of these `pictures` show the same scene as the next. One picture is taken to.
pub fn is_fixed(pictures: &[Picture]) -> bool {
    let pairs = pictures.windows(2).step_by(pictures.len().div_ceil(PAIRS));
    let alike: Vec<bool> = pairs.map(|pair| are_alike(&pair[0], &pair[1])).collect();
    2 * alike.iter().filter(|&&alike| alike).count() >= alike.len()
}

fn are_alike(a: &Picture, b: &Picture) -> bool {
    let (width, [a, b]) = (a.width(), [a, b].map(|p| Picture::from_frame(p.frame(), false)));
    let (a, b) = (a.samples(), b.samples());
    let less = |a: u8, b: u8| f64::from(a) - f64::from(b);

    let (mut shared, mut first, mut second) = (0.0, 0.0, 0.0);
    for (stride, at) in
        [1, width].into_iter().flat_map(|stride| (stride..a.len()).map(move |at| (stride, at)))
    {
        if stride == width || at % width != 0 {
            let (x, y) = (less(a[at], a[at - stride]), less(b[at], b[at - stride]));
            (shared, first, second) = (shared + x * y, first + x * x, second + y * y);
        }
    }
    let differences = || a.iter().zip(b).map(|(&a, &b)| less(a, b));
    let mean = differences().sum::<f64>() / a.len() as f64;
    let variance =
        differences().map(|difference| (difference - mean).powi(2)).sum::<f64>() / a.len() as f64;
    shared > SHARED_EDGES * (first * second).sqrt() || variance < NOISE * NOISE
}
