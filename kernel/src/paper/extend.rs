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

/// The width of the widest neighbourhood.
const MAX_WINDOW: usize = 9;
pub(super) const MAX_COLUMNS: usize = MAX_RUN + MAX_WINDOW - 1;

/// Which of a pixel's values to extend.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Channel {
    Red,
    Green,
    Blue,
    Luma,
}

/// The t-scalars of a run of pixels in one row. They overlap, so each pixel is held once.
#[derive(Clone, Debug)]
pub struct Extension {
    pub(super) shape: Shape,
    /// The number of t-scalars.
    pub(super) len: usize,
    /// The neighbourhood of the run's pixel `i` begins at column `i`.
    pub(super) rows: [[u8; MAX_COLUMNS]; MAX_WINDOW],
}

impl Extension {
    /// Extends the pixels of row `y` that are in `columns`, up to [`MAX_RUN`] of them.
    #[inline]
    pub fn new(
        frame: Frame<'_>,
        channel: Channel,
        shape: Shape,
        columns: Range<usize>,
        y: usize,
    ) -> Self {
        let len = columns.len().min(MAX_RUN);
        let mut extension = Self { shape, len, rows: [[0; MAX_COLUMNS]; MAX_WINDOW] };

        let reach = shape.depth() * shape.centre();
        let (x, padding) =
            (columns.start.saturating_sub(reach), reach.saturating_sub(columns.start));
        let end = (len + shape.window() - 1).min(padding + frame.width().saturating_sub(x));
        for (down, row) in extension.rows.iter_mut().enumerate().take(shape.window()) {
            // A row above the picture wraps round to one far below it.
            let y = y.saturating_add(down).wrapping_sub(reach);
            if let Some(inside @ [_, ..]) = row.get_mut(padding..end)
                && y < frame.height()
            {
                read(frame, channel, x, y, inside);
            }
        }
        extension
    }

    /// The entries of the t-scalar of the run's pixel `i`, which are none if it has no such pixel.
    ///
    /// The axes are down and across for each level in turn, and the last changes fastest.
    pub fn t_scalar(&self, i: usize) -> impl Iterator<Item = u8> {
        let entries = if i < self.len { self.shape.entries() } else { 0 };
        (0..entries).filter_map(move |entry| {
            let [down, across] = self.shape.indices(entry).map(|levels| levels.iter().sum::<u8>());
            self.rows.get(usize::from(down))?.get(i + usize::from(across)).copied()
        })
    }
}

fn read(frame: Frame<'_>, channel: Channel, x: usize, y: usize, out: &mut [u8]) {
    if channel == Channel::Luma {
        return frame.read_grey(x, y, out);
    }
    let mut colours = [[0; 3]; MAX_COLUMNS];
    frame.read_rgb(x, y, &mut colours[..out.len().min(MAX_COLUMNS)]);
    for (out, colour) in out.iter_mut().zip(&colours) {
        *out = colour[(channel as usize).min(2)];
    }
}
