//! A model's view: from a frame to the coded picture, and from that to the decoded one.

use anyhow::Result;
use tpca::Size;

use super::bytes::Bytes;
use crate::Picture;

pub struct View {
    scale: usize,
    picture: Size,
    coded: Size,
    /// The column and row in the picture of each coded tile that is not spare, and then its own.
    tiles: Vec<([usize; 2], [usize; 2])>,
}

impl View {
    pub fn parse(mut bytes: Bytes<'_>, coded: Size) -> Result<Self> {
        let (width, height, scale) = (bytes.u16()?, bytes.u16()?, u16::from(bytes.u8()?));
        // The range is passed over, because the reference is given frames as levels.
        bytes.take(6)?;
        let picture = Size { width: width / scale, height: height / scale, ..coded };
        let mut blocks =
            bytes.all(|bytes| bytes.times(6, |bytes| Ok(usize::from(bytes.u16()?))))?;
        if blocks.is_empty() {
            let tiles = |side: u16| usize::from(side).div_ceil(8);
            blocks.push(vec![0, 0, tiles(coded.width), tiles(coded.height), 0, 0]);
        }
        let mut tiles = Vec::new();
        for block in blocks {
            for (x, y) in (0..block[3]).flat_map(|y| (0..block[2]).map(move |x| (x, y))) {
                tiles.push(([block[0] + x, block[1] + y], [block[4] + x, block[5] + y]));
            }
        }
        Ok(Self { scale: scale.into(), picture, coded, tiles })
    }

    /// The coded picture of a frame that has its channels.
    pub fn coded(&self, frame: &Picture) -> Picture {
        let (mut coded, scale) = (Picture::blank(self.coded), self.scale);
        for ([x, y], to, channel) in self.samples() {
            let x = x.min(usize::from(self.picture.width) - 1);
            let y = y.min(usize::from(self.picture.height) - 1);
            let pixels =
                (0..scale * scale).map(|at| [scale * x + at % scale, scale * y + at / scale]);
            let samples = pixels.filter_map(|pixel| index(frame.size(), pixel, channel));
            let sum: f64 = samples.map(|at| f64::from(frame.samples()[at])).sum();
            if let Some(to) = index(self.coded, to, channel) {
                coded.samples_mut()[to] = (sum / (scale * scale) as f64).round() as u8;
            }
        }
        coded
    }

    /// The decoded picture, given the coded one.
    pub fn placed(&self, coded: &Picture) -> Picture {
        let mut picture = Picture::blank(self.picture);
        for (to, from, channel) in self.samples() {
            let places = index(self.picture, to, channel).zip(index(self.coded, from, channel));
            if let Some((to, from)) = places {
                picture.samples_mut()[to] = coded.samples()[from];
            }
        }
        picture
    }

    /// Each sample of the tiles: its pixel in the picture, that in the coded one, and its channel.
    fn samples(&self) -> impl Iterator<Item = ([usize; 2], [usize; 2], usize)> {
        self.tiles.iter().flat_map(|&(tile, coded)| {
            (0..64 * self.coded.channels()).map(move |at| {
                let pixel = |[column, row]: [usize; 2]| [8 * column + at % 8, 8 * row + at / 8 % 8];
                (pixel(tile), pixel(coded), at / 64)
            })
        })
    }
}

/// Where a picture of this size has a sample, if it has that pixel.
fn index(size: Size, [x, y]: [usize; 2], channel: usize) -> Option<usize> {
    let (width, height) = (usize::from(size.width), usize::from(size.height));
    (x < width && y < height).then(|| (y * width + x) * size.channels() + channel)
}
