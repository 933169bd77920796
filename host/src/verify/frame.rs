//! Pictures in the layouts of sensors and displays.

use anyhow::{Result, ensure};
use tpca::link::message::Block;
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
        Self { format, width, height, bytes: vec![0; format.row_bytes(width) * height] }
    }

    /// The nearest that `format` has to `picture`.
    pub fn of(picture: &Picture, format: PixelFormat) -> Self {
        let mut pixels = Self::blank(format, picture.size());
        let row_bytes = pixels.row_bytes();
        let mut colours = vec![[0; 3]; picture.width()];
        for (y, row) in pixels.bytes.chunks_mut(row_bytes).enumerate() {
            picture.frame().read_rgb(0, y, &mut colours);
            match format {
                PixelFormat::Grey => picture.frame().read_grey(0, y, row),
                PixelFormat::Rgb565Be => fill(row, &colours, 1, |c| rgb565(c[0]).to_be_bytes()),
                PixelFormat::Rgb565Le => fill(row, &colours, 1, |c| rgb565(c[0]).to_le_bytes()),
                PixelFormat::Bgr888 => fill(row, &colours, 1, |c| [c[0][2], c[0][1], c[0][0]]),
                PixelFormat::Yuyv => fill(row, &colours, 2, yuyv),
                PixelFormat::Uyvy => fill(row, &colours, 2, |pair| {
                    let [y0, u, y1, v] = yuyv(pair);
                    [u, y0, v, y1]
                }),
                _ => fill(row, &colours, 1, |c| c[0]),
            }
        }
        pixels
    }

    pub fn row_bytes(&self) -> usize {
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

/// Full-range BT.601 of two pixels, or of the last one of an odd row.
fn yuyv(pair: &[[u8; 3]]) -> [u8; 4] {
    let [[y0, u0, v0], [y1, u1, v1]] = [pair[0], pair[pair.len() - 1]].map(|rgb| {
        let [r, g, b] = rgb.map(f32::from);
        let y = 0.299 * r + 0.587 * g + 0.114 * b;
        [y, 128.0 + (b - y) / 1.772, 128.0 + (r - y) / 1.402]
    });
    [y0, (u0 + u1) / 2.0, y1, (v0 + v1) / 2.0].map(|value| value.round() as u8)
}
