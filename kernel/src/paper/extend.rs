//! Stage 1: each pixel becomes its neighbourhood, with zeros outside the picture.
//!
//! ```
//! use tpca::paper::extend::{Channel, Extension};
//! use tpca::{Frame, PixelFormat};
//!
//! let frame = Frame::new(PixelFormat::Grey, &[1, 2, 3, 4, 5, 6], 3, 2)?;
//! let top_row = Extension::new(frame, Channel::Luma, "3x3".parse().unwrap(), 0..3, 0);
//! assert!(top_row.t_scalar(0).eq([0, 0, 0, 0, 1, 2, 0, 4, 5]));
//! assert!(top_row.t_scalar(1).eq([0, 0, 0, 1, 2, 3, 4, 5, 6]));
//! # Ok::<(), tpca::Error>(())
//! ```

use core::ops::Range;

use super::{MAX_RUN, Shape};
use crate::Frame;

/// The columns that the longest run's widest neighbourhoods cover.
pub(super) const MAX_COLUMNS: usize = MAX_RUN + 8;

/// Which of a pixel's values to extend.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Channel {
    Red,
    Green,
    Blue,
    Luma,
}

/// The t-scalars of a run of pixels in one row. They overlap, so this is only a view of the frame.
#[derive(Clone, Debug)]
pub struct Extension<'a> {
    frame: Frame<'a>,
    channel: Channel,
    pub(super) shape: Shape,
    pub(super) columns: Range<usize>,
    y: usize,
}

impl<'a> Extension<'a> {
    /// Extends the pixels of row `y` that are in `columns`, up to [`MAX_RUN`] of them.
    pub fn new(
        frame: Frame<'a>,
        channel: Channel,
        shape: Shape,
        columns: Range<usize>,
        y: usize,
    ) -> Self {
        let columns = columns.start..columns.start + columns.len().min(MAX_RUN);
        Self { frame, channel, shape, columns, y }
    }

    /// The entries of the t-scalar of the run's pixel `i`, which are none if it has no such pixel.
    ///
    /// The axes are down and across for each level in turn, and the last changes fastest.
    pub fn t_scalar(&self, i: usize) -> impl Iterator<Item = u8> {
        let entries = if i < self.columns.len() { self.shape.entries() } else { 0 };
        (0..entries).map(move |entry| {
            let [down, across] = self.shape.indices(entry).map(|levels| levels.iter().sum::<u8>());
            let mut pixel = [0];
            self.read(down.into(), i + usize::from(across), &mut pixel);
            pixel[0]
        })
    }

    /// Copies one row of the neighbourhoods into `out`, from column `across` on. Both count from
    /// the top left of the first neighbourhood. What is outside the picture is left as it was.
    pub(super) fn read(&self, down: usize, across: usize, out: &mut [u8]) {
        let reach = self.shape.depth() * self.shape.centre();
        let (left, width) = (self.columns.start.saturating_add(across), self.frame.width());
        let (x, padding) = (left.saturating_sub(reach), reach.saturating_sub(left));
        let end = out.len().min(padding + width.saturating_sub(x));
        if let Some(y) = self.y.saturating_add(down).checked_sub(reach)
            && y < self.frame.height()
            && let Some(inside @ [_, ..]) = out.get_mut(padding..end)
        {
            match self.channel {
                Channel::Luma => self.frame.read_grey(x, y, inside),
                colour => read_colour(self.frame, colour, x, y, inside),
            }
        }
    }
}

#[inline(never)]
fn read_colour(frame: Frame<'_>, channel: Channel, x: usize, y: usize, out: &mut [u8]) {
    let mut colours = [[0; 3]; MAX_COLUMNS];
    frame.read_rgb(x, y, &mut colours[..out.len().min(MAX_COLUMNS)]);
    for (out, colour) in out.iter_mut().zip(&colours) {
        *out = colour[(channel as usize).min(2)];
    }
}
