//! A picture that owns its pixels.

use tpca::stream::Size;
use tpca::{Error, Frame, FrameMut, MAX_SIDE, PixelFormat};

/// A grey or RGB picture with 8-bit samples, row by row.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Picture {
    width: usize,
    height: usize,
    colour: bool,
    samples: Vec<u8>,
}

impl Picture {
    /// A black picture.
    pub fn blank(Size { width, height, colour }: Size) -> Self {
        let (width, height) = (usize::from(width), usize::from(height));
        assert!((1..=MAX_SIDE).contains(&width) && (1..=MAX_SIDE).contains(&height));
        Self {
            width,
            height,
            colour,
            samples: vec![0; width * height * if colour { 3 } else { 1 }],
        }
    }

    /// A picture of one byte a pixel.
    pub fn grey(width: usize, height: usize, samples: Vec<u8>) -> Result<Self, Error> {
        Self { width, height, colour: false, samples }.checked()
    }

    /// A picture of three bytes a pixel.
    pub fn rgb(width: usize, height: usize, samples: Vec<u8>) -> Result<Self, Error> {
        Self { width, height, colour: true, samples }.checked()
    }

    fn checked(mut self) -> Result<Self, Error> {
        Frame::new(self.format(), &self.samples, self.width, self.height)?;
        self.samples.truncate(self.width * self.height * self.channels());
        Ok(self)
    }

    /// Copies `frame` as the kernel sees it: in colour, or as its luma.
    pub fn from_frame(frame: Frame<'_>, colour: bool) -> Self {
        let (width, height) = (frame.width() as u16, frame.height() as u16);
        let mut picture = Self::blank(Size { width, height, colour });
        let row_bytes = frame.width() * picture.channels();
        for (y, row) in picture.samples.chunks_mut(row_bytes).enumerate() {
            if colour {
                frame.read_rgb(0, y, row.as_chunks_mut().0);
            } else {
                frame.read_grey(0, y, row);
            }
        }
        picture
    }

    /// Pixels across.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Pixels down.
    pub fn height(&self) -> usize {
        self.height
    }

    /// 1 for grey, 3 for colour.
    pub fn channels(&self) -> usize {
        self.format().pixel_bytes()
    }

    /// The width, the height and whether it is in colour.
    pub fn size(&self) -> Size {
        Size { width: self.width as u16, height: self.height as u16, colour: self.colour }
    }

    /// The samples, with a pixel's channels next to each other.
    pub fn samples(&self) -> &[u8] {
        &self.samples
    }

    /// The samples, to change.
    pub fn samples_mut(&mut self) -> &mut [u8] {
        &mut self.samples
    }

    /// The picture as the kernel's input.
    pub fn frame(&self) -> Frame<'_> {
        Frame::new(self.format(), &self.samples, self.width, self.height).expect("a checked size")
    }

    /// The picture as the kernel's output.
    pub fn frame_mut(&mut self) -> FrameMut<'_> {
        FrameMut::new(self.format(), &mut self.samples, self.width, self.height)
            .expect("a checked size")
    }

    fn format(&self) -> PixelFormat {
        if self.colour { PixelFormat::Rgb888 } else { PixelFormat::Grey }
    }
}
