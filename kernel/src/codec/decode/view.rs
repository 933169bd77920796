//! Decodes for a model with a view: each piece of the coded picture goes to its place in the picture.

use crate::codec::Report;
use crate::codec::walk::Job;
use crate::view::View;
use crate::{Error, Frame, PixelFormat};

/// Does for the view's picture what [`super::read_in_pieces`] does for the coded one.
#[inline(never)]
pub(super) fn read<const PARTS: u32>(
    view: &View<'_>,
    job: &Job<'_, PARTS>,
    (payload, bytes): (&[u8], usize),
    scratch: &mut [u8],
    format: PixelFormat,
    draw: &mut dyn FnMut(usize, usize, Frame<'_>),
) -> Result<Report, Error> {
    view.expect_format(format)?;
    let levels = if format.is_deep() { PixelFormat::Grey } else { format };
    let place = &mut |x, y, pixels: Frame<'_>| view.place(x, y, pixels, format, draw);
    let report = super::read_in_pieces(job, (payload, bytes), scratch, levels, place)?;
    view.blank(format, draw);
    Ok(report)
}
