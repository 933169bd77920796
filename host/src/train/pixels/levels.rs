//! The grey levels of a palette.

use crate::Picture;

/// Neighbours tell the coder much of a level, so its plain entropy is weighed lightly.
const LAMBDA: f64 = 0.025;
const ROUNDS: usize = 40;

/// The share of the pixels that each grey has. None is quite zero.
pub struct Histogram([f64; 256]);

/// A quantiser of greys.
pub struct Levels {
    pub count: usize,
    pub level_of: Vec<u8>,
    pub grey_of: [u8; 16],
    pub psnr: f64,
}

impl Levels {
    /// A cell with each of its two levels replaced by the number of darker ones.
    pub fn by_brightness(&self) -> [u8; 256] {
        let greys = &self.grey_of[..self.count];
        let rank = |level: usize| match greys.get(level) {
            Some(grey) => greys.iter().filter(|&other| other < grey).count(),
            None => level,
        };
        std::array::from_fn(|cell| (rank(cell / 16) * 16 + rank(cell % 16)) as u8)
    }
}

impl Histogram {
    pub fn of(pictures: &[&Picture]) -> Self {
        let mut counts = [0.01; 256];
        for &grey in pictures.iter().flat_map(|picture| picture.samples()) {
            counts[usize::from(grey)] += 1.0;
        }
        let total: f64 = counts.iter().sum();
        Self(counts.map(|count| count / total))
    }

    /// The `count` levels that best trade squared error for entropy. The commonest come first,
    /// which makes level 0 the background and shortens the decoder's search.
    pub fn levels(&self, count: usize) -> Levels {
        let spacing = 255.0 / (count - 1) as f64;
        // Each level's grey, and its cost in bits.
        let mut levels: Vec<_> = (0..count).map(|level| (level as f64 * spacing, 0.0)).collect();
        let nearest = |levels: &[(f64, f64)], grey: usize| {
            let cost = |level: &usize| {
                let (centre, bits) = levels[*level];
                (grey as f64 - centre).powi(2) + LAMBDA * spacing * spacing * bits
            };
            (0..count).min_by(|a, b| cost(a).total_cmp(&cost(b))).unwrap_or(0)
        };
        for _ in 0..ROUNDS {
            let mut sums = vec![(0.0, 0.0); count];
            for (grey, share) in self.0.iter().enumerate() {
                let (shares, greys) = &mut sums[nearest(&levels, grey)];
                *shares += share;
                *greys += share * grey as f64;
            }
            for (level, (share, greys)) in levels.iter_mut().zip(sums).filter(|(_, s)| s.0 > 0.0) {
                *level = (greys / share, -f64::log2(share));
            }
        }
        levels.sort_by(|a, b| a.1.total_cmp(&b.1));

        let level_of: Vec<u8> = (0..256).map(|grey| nearest(&levels, grey) as u8).collect();
        let grey_of = std::array::from_fn(|level| levels[level.min(count - 1)].0.round() as u8);
        let coded = |grey: usize| f64::from(grey_of[usize::from(level_of[grey])]);
        let error: f64 =
            (0..256).map(|grey| self.0[grey] * (grey as f64 - coded(grey)).powi(2)).sum();
        Levels { count, level_of, grey_of, psnr: 10.0 * (255.0 * 255.0 / error).log10() }
    }
}
