//! Drawing a stream on an `embedded-graphics` display.

use core::fmt;

use embedded_graphics_core::pixelcolor::Rgb888;
use embedded_graphics_core::prelude::{DrawTarget, Point, Size};
use embedded_graphics_core::primitives::Rectangle;

use crate::codec::{Model, Report};
use crate::{Error, PixelFormat};

/// Why a stream was not drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum DrawError<E> {
    /// It could not be decoded. The display is untouched.
    Decode(Error),
    /// The display failed, perhaps with part of the picture drawn.
    Display(E),
}

impl<E: fmt::Debug> fmt::Display for DrawError<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Decode(error) => error.fmt(f),
            Self::Display(error) => write!(f, "the display failed: {error:?}"),
        }
    }
}

impl<E: fmt::Debug> core::error::Error for DrawError<E> {}

impl<const PARTS: u32> Model<'_, PARTS> {
    /// Decodes a stream straight onto a display of any colour type, with no frame buffer.
    ///
    /// ```
    /// use embedded_graphics_core::{pixelcolor::Rgb565, prelude::*};
    /// use tpca::codec::{BUILT_IN, DrawError};
    ///
    /// fn show<D>(stream: &[u8], display: &mut D) -> Result<(), DrawError<D::Error>>
    /// where
    ///     D: DrawTarget<Color = Rgb565>,
    /// {
    ///     const LARGEST: tpca::Size =
    ///         tpca::Size { width: 320, height: 240, colour: true };
    ///     let mut scratch = [0; BUILT_IN.scratch_bytes(LARGEST)];
    ///     BUILT_IN.draw(stream, &mut scratch, Point::zero(), display)?;
    ///     Ok(())
    /// }
    /// ```
    pub fn draw<D>(
        &self,
        stream: &[u8],
        scratch: &mut [u8],
        top_left: Point,
        display: &mut D,
    ) -> Result<Report, DrawError<D::Error>>
    where
        D: DrawTarget<Color: From<Rgb888>>,
    {
        let mut drawn = Ok(());
        let report = self.decode_with(stream, scratch, PixelFormat::Rgb888, &mut |x, y, block| {
            if drawn.is_err() {
                return;
            }
            let (x, y) = (top_left.x.saturating_add(x as i32), top_left.y.saturating_add(y as i32));
            let size = Size::new(block.width() as u32, block.height() as u32);
            let pixels = (0..block.height()).flat_map(|row| block.row(row).as_chunks().0);
            let colours = pixels.map(|&[r, g, b]| Rgb888::new(r, g, b).into());
            drawn = display.fill_contiguous(&Rectangle::new(Point::new(x, y), size), colours);
        });
        drawn.map_err(DrawError::Display)?;
        report.map_err(DrawError::Decode)
    }
}
