//! A picture that owns its pixels.

use tpca::{Error, Frame, FrameMut, PixelFormat, Size};

/// A grey or RGB picture with 8-bit samples, row by row.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Picture {
    size: Size,
    samples: Vec<u8>,
}

impl Picture {
    /// A black picture.
    ///
    /// # Panics
    /// If [`Size::new`] would refuse the size.
    pub fn blank(size: Size) -> Self {
        Size::new(size.width.into(), size.height.into(), size.colour).expect("a picture's size");
        Self { size, samples: vec![0; size.pixels() * size.channels()] }
    }

    /// A picture of one byte a pixel.
    pub fn grey(width: usize, height: usize, samples: Vec<u8>) -> Result<Self, Error> {
        Self { size: Size::new(width, height, false)?, samples }.checked()
    }

    /// A picture of three bytes a pixel.
    pub fn rgb(width: usize, height: usize, samples: Vec<u8>) -> Result<Self, Error> {
        Self { size: Size::new(width, height, true)?, samples }.checked()
    }

    fn checked(mut self) -> Result<Self, Error> {
        Frame::new(self.format(), &self.samples, self.width(), self.height())?;
        self.samples.truncate(self.size.pixels() * self.channels());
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
        self.size.width.into()
    }

    /// Pixels down.
    pub fn height(&self) -> usize {
        self.size.height.into()
    }

    /// 1 for grey, 3 for colour.
    pub fn channels(&self) -> usize {
        self.size.channels()
    }

    /// The width, the height and whether it is in colour.
    pub fn size(&self) -> Size {
        self.size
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
        Frame::new(self.format(), &self.samples, self.width(), self.height())
            .expect("a checked size")
    }

    /// The picture as the kernel's output.
    pub fn frame_mut(&mut self) -> FrameMut<'_> {
        let (format, width, height) = (self.format(), self.width(), self.height());
        FrameMut::new(format, &mut self.samples, width, height).expect("a checked size")
    }

    fn format(&self) -> PixelFormat {
        if self.size.colour { PixelFormat::Rgb888 } else { PixelFormat::Grey }
    }
}
