//! The size of a picture.

use core::fmt;

use crate::{Error, MAX_SIDE};

/// The size of a picture. It displays as `96×96 grey`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Size {
    /// Pixels across.
    pub width: u16,
    /// Pixels down.
    pub height: u16,
    /// Whether it has three channels and not one.
    pub colour: bool,
}

impl Size {
    /// A size whose sides are each 1 to [`MAX_SIDE`].
    pub const fn new(width: usize, height: usize, colour: bool) -> Result<Self, Error> {
        match (width, height) {
            (1..=MAX_SIDE, 1..=MAX_SIDE) => {
                Ok(Self { width: width as u16, height: height as u16, colour })
            }
            _ => Err(Error::Dimensions { width, height }),
        }
    }

    /// Width × height.
    pub const fn pixels(self) -> usize {
        self.width as usize * self.height as usize
    }

    /// 1 for grey, 3 for colour.
    pub const fn channels(self) -> usize {
        if self.colour { 3 } else { 1 }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let channels = if self.colour { "colour" } else { "grey" };
        write!(f, "{}×{} {channels}", self.width, self.height)
    }
}
