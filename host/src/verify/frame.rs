//! Pictures in the layouts of sensors and displays.

use anyhow::{Result, ensure};
use tpca::link::message::Block;
use tpca::view::Range;
use tpca::{Frame, FrameMut, PixelFormat, Size};

use crate::Picture;

/// A frame that owns its buffer. Its rows follow one another without a gap.
#[derive(Clone, PartialEq, Eq)]
pub struct OwnedFrame {
    pub format: PixelFormat,
    width: usize,
    height: usize,
    pub bytes: Vec<u8>,
}

impl OwnedFrame {
    pub fn blank(format: PixelFormat, size: Size) -> Self {
        let (width, height) = (size.width.into(), size.height.into());
        Self { format, width, height, bytes: vec![0; format.frame_bytes(width, height)] }
    }

    /// The nearest that `format` has to `picture`.
    pub fn of(picture: &Picture, format: PixelFormat) -> Self {
        use PixelFormat::*;
        let mut pixels = Self::blank(format, picture.size());
        let row_bytes = pixels.row_bytes();
        let mut colours = vec![[0; 3]; picture.width()];
        let limited = matches!(format, YuyvLimited | UyvyLimited | Nv12Limited);
        let yuyv = |pair: &[[u8; 3]]| yuyv(pair, limited);
        for (row_number, row) in pixels.bytes.chunks_mut(row_bytes).enumerate() {
            // After the picture's rows come NV12's chroma, or a row that completes Bayer's cells.
            let chroma = row_number.checked_sub(picture.height()).filter(|_| is_planar(format));
            let y = chroma.map_or(row_number.min(picture.height() - 1), |row| 2 * row);
            picture.frame().read_rgb(0, y, &mut colours);
            let mosaic = |row: &mut [u8], cell: [[usize; 2]; 2]| {
                let [left, right] = cell[row_number % 2];
                fill(row, &colours, 2, |pair| [pair[0][left], pair[pair.len() - 1][right]]);
            };
            match format {
                Grey => picture.frame().read_grey(0, y, row),
                Rgb565Be => fill(row, &colours, 1, |c| rgb565(c[0]).to_be_bytes()),
                Rgb565Le => fill(row, &colours, 1, |c| rgb565(c[0]).to_le_bytes()),
                Bgr888 => fill(row, &colours, 1, |c| [c[0][2], c[0][1], c[0][0]]),
                Yuyv | YuyvLimited => fill(row, &colours, 2, yuyv),
                Uyvy | UyvyLimited => fill(row, &colours, 2, |pair| {
                    let [y0, u, y1, v] = yuyv(pair);
                    [u, y0, v, y1]
                }),
                Nv12 | Nv12Limited => fill(row, &colours, 2, |pair| {
                    let [y0, u, y1, v] = yuyv(pair);
                    if chroma.is_some() { [u, v] } else { [y0, y1] }
                }),
                BayerRggb => mosaic(row, [[0, 1], [1, 2]]),
                BayerGrbg => mosaic(row, [[1, 0], [2, 1]]),
                BayerGbrg => mosaic(row, [[1, 2], [0, 1]]),
                BayerBggr => mosaic(row, [[2, 1], [1, 0]]),
                _ => fill(row, &colours, 1, |c| c[0]),
            }
        }
        pixels
    }

    /// The counts that a grey picture's levels stand for, in a 16-bit `format`.
    pub fn of_counts(picture: &Picture, format: PixelFormat, range: Range) -> Self {
        let count = |&level: &u8| format.count_bytes(range.count(level) as u16);
        let bytes = picture.samples().iter().flat_map(count).collect();
        Self { format, width: picture.width(), height: picture.height(), bytes }
    }

    /// The buffer of each strip of this many `rows`, which is even unless it is all of them.
    pub fn strips(&self, rows: usize) -> impl Iterator<Item = Vec<u8>> {
        let (row_bytes, has_planes) = (self.row_bytes(), is_planar(self.format));
        let (first, chroma) = self.bytes.split_at(if has_planes {
            row_bytes * self.height
        } else {
            self.bytes.len()
        });
        let rows = rows.next_multiple_of(2);
        let mut chroma = chroma.chunks(rows / 2 * row_bytes);
        let strips = first.chunks(rows * row_bytes);
        strips.map(move |first| [first, chroma.next().unwrap_or_default()].concat())
    }

    fn row_bytes(&self) -> usize {
        self.format.row_bytes(self.width)
    }

    pub fn frame(&self) -> Frame<'_> {
        Frame::new(self.format, &self.bytes, self.width, self.height).expect("a picture's size")
    }

    pub fn frame_mut(&mut self) -> Result<FrameMut<'_>> {
        Ok(FrameMut::new(self.format, &mut self.bytes, self.width, self.height)?)
    }

    /// Copies in the rows of `block`.
    pub fn paste(&mut self, block: Block, rows: &[u8]) -> Result<()> {
        let [x, y, width, height] = [block.x, block.y, block.width, block.height].map(usize::from);
        ensure!(
            block.format == self.format && x + width <= self.width && y + height <= self.height,
            "the device's pixels do not fit the picture"
        );
        let (left, across) = (self.format.row_bytes(x), self.format.row_bytes(width));
        let row_bytes = self.row_bytes();
        for (to, from) in self.bytes.chunks_mut(row_bytes).skip(y).zip(rows.chunks(across)) {
            to[left..left + across].copy_from_slice(from);
        }
        Ok(())
    }
}

fn is_planar(format: PixelFormat) -> bool {
    matches!(format, PixelFormat::Nv12 | PixelFormat::Nv12Limited)
}

/// Writes `N` bytes for each `group` of pixels.
fn fill<const N: usize>(
    row: &mut [u8],
    colours: &[[u8; 3]],
    group: usize,
    pack: impl Fn(&[[u8; 3]]) -> [u8; N],
) {
    for (out, colours) in row.as_chunks_mut().0.iter_mut().zip(colours.chunks(group)) {
        *out = pack(colours);
    }
}

/// The nearest RGB565 colour. A tie goes up as in the kernel, or a flat area could differ whole.
fn rgb565([r, g, b]: [u8; 3]) -> u16 {
    let nearest = |value: u8, bits: u32| {
        let widened = |level: u16| level << (8 - bits) | level >> (2 * bits - 8);
        let above = u16::from(value >> (8 - bits)) + 1;
        let levels = above.saturating_sub(2)..=above.min((1 << bits) - 1);
        levels.rev().min_by_key(|&level| widened(level).abs_diff(value.into())).unwrap_or(0)
    };
    nearest(r, 5) << 11 | nearest(g, 6) << 5 | nearest(b, 5)
}

/// BT.601 of two pixels, or of the last one of an odd row, in full or in `limited` range.
fn yuyv(pair: &[[u8; 3]], limited: bool) -> [u8; 4] {
    let (black, luma, chroma) =
        if limited { (16.0, 219.0 / 255.0, 224.0 / 255.0) } else { (0.0, 1.0, 1.0) };
    let [[y0, u0, v0], [y1, u1, v1]] = [pair[0], pair[pair.len() - 1]].map(|rgb| {
        let [r, g, b] = rgb.map(f32::from);
        let y = 0.299 * r + 0.587 * g + 0.114 * b;
        [black + luma * y, 128.0 + chroma * (b - y) / 1.772, 128.0 + chroma * (r - y) / 1.402]
    });
    [y0, (u0 + u1) / 2.0, y1, (v0 + v1) / 2.0].map(|value| value.round() as u8)
}
