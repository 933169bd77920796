//! A terminal as an `embedded-graphics` display. A pixel is two coloured spaces.

use embedded_graphics_core::pixelcolor::Rgb888;
use embedded_graphics_core::prelude::{DrawTarget, OriginDimensions, Pixel, RgbColor, Size};
use embedded_io::{Write, WriteFmtError};

pub struct Terminal<P>(P);

impl<P> Terminal<P> {
    pub fn new(port: P) -> Self {
        Self(port)
    }
}

impl<P> OriginDimensions for Terminal<P> {
    /// The real size is not known, and the terminal clips by itself.
    fn size(&self) -> Size {
        Size::new_equal(tpca::MAX_SIDE as u32)
    }
}

impl<P: Write> DrawTarget for Terminal<P> {
    type Color = Rgb888;
    type Error = WriteFmtError<P::Error>;

    fn draw_iter<I>(&mut self, pixels: I) -> Result<(), Self::Error>
    where
        I: IntoIterator<Item = Pixel<Rgb888>>,
    {
        let mut cursor = None;
        for Pixel(at, colour) in pixels {
            if cursor.replace((at.x + 1, at.y)) != Some((at.x, at.y)) {
                write!(self.0, "\x1b[{};{}H", at.y + 1, 2 * at.x + 1)?;
            }
            write!(self.0, "\x1b[48;2;{};{};{}m  ", colour.r(), colour.g(), colour.b())?;
        }
        write!(self.0, "\x1b[m")
    }
}
