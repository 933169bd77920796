//! What a model learned, in a form to look at.

use std::cmp::Reverse;
use std::collections::HashSet;

use anyhow::Result;
use tpca::Size;
use tpca::codec::training::QUAD;

use crate::Picture;
use crate::layout::{Layout, grid};
use crate::reference::{Planes, inverse};

/// A codec model's mean and trained bases, as pictures.
#[derive(Clone, Debug, Default)]
pub struct Components {
    /// The mean, if the model has one.
    pub mean: Option<Picture>,
    /// Each basis, strongest first. Mid-grey is zero, and each is stretched to the full range.
    pub pictures: Vec<Picture>,
    /// The variance of each one's feature, in squared grey levels summed over a frame.
    pub variances: Vec<f64>,
    /// The same for the components derived from the mean, together.
    pub derived_variance: f64,
    /// An estimate of what no feature explains, in the same units.
    pub residual_variance: f64,
}

impl Components {
    /// Reads a codec model's file. It gives at most 64 bases.
    pub fn of(model: &[u8]) -> Result<Self> {
        let layout = Layout::from_bytes(model)?;
        let Some(size) = layout.size else { return Ok(Self::default()) };
        let variance = |class: u8| (2.0 * f64::from(class) / 13.0).exp2();
        let (columns, rows, planes) = grid(size);
        let mean = Planes { size, blocks: layout.mean.clone() };

        let bands = layout.bands.iter().enumerate();
        let mut bases: Vec<_> =
            bands.flat_map(|(b, band)| (0..band.features.len()).map(move |k| (b, k))).collect();
        let class = |&(band, k): &(usize, usize)| layout.bands[band].features[k].class;
        bases.sort_by_key(|basis| Reverse(class(basis)));
        bases.truncate(64);
        let classes = layout.classes.iter().cycle().take(columns * rows * planes);
        Ok(Self {
            mean: (!mean.blocks.is_empty()).then(|| mean.to_picture()),
            pictures: bases.iter().map(|&(band, k)| basis(&layout, size, band, k)).collect(),
            variances: bases.iter().map(|basis| variance(class(basis))).collect(),
            derived_variance: layout.filter.iter().map(|feature| variance(feature.class)).sum(),
            residual_variance: classes.map(|&class| 64.0 * variance(class)).sum(),
        })
    }
}

fn basis(layout: &Layout, size: Size, band: usize, feature: usize) -> Picture {
    let (columns, rows, planes) = grid(size);
    let tiles = &layout.bands[band].tiles;
    let mut picture = vec![[0.0; 64]; columns * rows * planes];
    for (out, tile) in picture[band * tiles.len()..].iter_mut().zip(tiles) {
        for pair in tile.pairs(true) {
            for (_, entries) in pair.blocks.iter().filter(|own| usize::from(own.0) == feature) {
                for (offset, &entry) in QUAD.into_iter().zip(entries) {
                    out[usize::from(pair.slice) + offset] += f64::from(entry);
                }
            }
        }
        *out = inverse(out);
    }
    let largest =
        picture.as_flattened().iter().fold(1e-9, |largest, value| value.abs().max(largest));
    let stretched = |value: f64| (128.0 + 127.0 * value / largest).round() as u8;
    Planes { size, blocks: picture.iter().map(|plane| plane.map(stretched)).collect() }.to_picture()
}

/// The hashes of the images that a codec model is known to have been trained on. It remembers one
/// for each 256 bytes of its flash budget, so it can miss some of a large set.
pub(crate) fn known_hashes(model: &[u8]) -> HashSet<u32> {
    Layout::from_bytes(model).into_iter().flat_map(|layout| layout.hashes).collect()
}

/// The smallest `count` of the pictures' hashes, which makes a fair sample of them.
pub(super) fn hashes(pictures: &[Picture], count: usize) -> Vec<u32> {
    let mut hashes: Vec<u32> = pictures.iter().map(hash).collect();
    hashes.sort_unstable();
    hashes.dedup();
    hashes.truncate(count);
    hashes
}

pub(crate) fn hash(picture: &Picture) -> u32 {
    let mut crc = flate2::Crc::new();
    crc.update(picture.samples());
    crc.sum()
}
