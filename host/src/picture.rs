//! A picture that owns its pixels.

use tpca::{Frame, FrameMut, PixelFormat, Size};

use crate::{Error, Result};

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

    /// A picture of one byte a pixel. There must be exactly `width` × `height` samples.
    pub fn grey(width: usize, height: usize, samples: Vec<u8>) -> Result<Self> {
        Self::new(Size::new(width, height, false)?, samples)
    }

    /// A picture of three bytes a pixel. There must be exactly 3 × `width` × `height` samples.
    pub fn rgb(width: usize, height: usize, samples: Vec<u8>) -> Result<Self> {
        Self::new(Size::new(width, height, true)?, samples)
    }

    fn new(size: Size, samples: Vec<u8>) -> Result<Self> {
        match samples.len() {
            len if len == size.pixels() * size.channels() => Ok(Self { size, samples }),
            len => Err(Error::SampleCount { len, size }),
        }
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

    /// The samples, without a copy.
    pub fn into_samples(self) -> Vec<u8> {
        self.samples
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_buffer_of_the_wrong_length_is_refused() {
        let size = Size::new(4, 2, false).unwrap();
        for len in [0, 7, 9, 24] {
            assert_eq!(Picture::grey(4, 2, vec![0; len]), Err(Error::SampleCount { len, size }));
        }
        assert!(Picture::rgb(4, 2, vec![0; 32]).is_err());
        assert_eq!(Picture::grey(4, 2, vec![0; 8]), Ok(Picture::blank(size)));
    }
}
