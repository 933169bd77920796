//! The page's picture of a model's regions, or of those that would suit the scene.

use anyhow::Result;
use maud::{Markup, html};
use tpca::Kind;

use super::Subject;
use crate::files::Crop;
use crate::{Picture, html, view};

const OUTLINE: [u8; 3] = [255, 220, 0];

/// The regions, drawn on image `index`. It is empty if there are none to show.
pub(super) fn section(subject: &Subject<'_>, index: usize) -> Result<Markup> {
    let kept = subject.model.view().as_ref().map(view::regions).unwrap_or_default();
    let is_trained = subject.model.kind() == Kind::Codec && subject.model.size().is_some();
    let (regions, text) = match kept.is_empty() {
        false => (kept, "The model keeps only these. The other codecs are given the same tiles."),
        true if is_trained => (
            // An image that cannot be read has been reported already, and costs only the suggestion.
            view::moving_regions(subject.images).unwrap_or_default(),
            "The model keeps the whole frame, but these images change most in these parts. If nothing \
             else can matter, train again with them.",
        ),
        true => return Ok(html! {}),
    };
    let frame = outlined(&subject.images.load(index)?, &regions);
    let flags = html! { @for region in &regions { code { "--region " (region) } " " } };
    Ok(html! {
        @if !regions.is_empty() {
            h2 { "Regions" }
            p { (text) }
            div.pictures.row { (html::picture(&frame, flags)) }
        }
    })
}

/// The frame with a line inside the edge of each region, and dimmed outside them.
fn outlined(frame: &Picture, regions: &[Crop]) -> Picture {
    let (mut picture, line) =
        (Picture::from_frame(frame.frame(), true), frame.width().div_ceil(400));
    for (at, pixel) in picture.samples_mut().as_chunks_mut().0.iter_mut().enumerate() {
        let (x, y) = (at % frame.width(), at / frame.width());
        let within = |at: usize, start: usize, len: usize| {
            Some(at.checked_sub(start)?.min((start + len - 1).checked_sub(at)?))
        };
        let depth = |r: &Crop| Some(within(x, r.left, r.width)?.min(within(y, r.top, r.height)?));
        match regions.iter().filter_map(depth).max() {
            None => *pixel = pixel.map(|sample| sample / 2),
            Some(depth) if depth < line => *pixel = OUTLINE,
            Some(_) => {}
        }
    }
    picture
}
