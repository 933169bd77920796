//! The rows of pictures on the page.

use anyhow::{Context, Result};
use maud::{Markup, html};

use super::Subject;
use super::changes::{Change, Window, relit};
use super::peers::{Coded, Peer};
use super::subject::Loaded;
use crate::distortion::Decibels;
use crate::{Distortion, Picture, html};

/// A picture, and what each codec makes of it in as many bytes as `ours` took.
///
/// A peer gets its lowest quality that takes at least as many. Where even its lowest takes more,
/// the caption says so.
pub(super) fn at_equal_bytes(
    subject: &Subject<'_>,
    picture: &Picture,
    ours: &Coded,
) -> Result<Markup> {
    let mut figures = vec![original(subject, picture), coded(subject, "tpca", "", picture, ours)];
    for peer in [Peer::Jpeg, Peer::WebP] {
        let (quality, theirs) = peer.code_in(picture, ours.bytes)?;
        let note = match Peer::QUALITIES.into_inner() {
            (lowest, _) if quality == lowest => " at its smallest",
            (_, highest) if quality == highest => " at its largest",
            _ => "",
        };
        figures.push(coded(subject, peer.name(), note, picture, &theirs));
    }
    Ok(row(&figures))
}

/// A picture, what comes back, and where the two differ.
pub(super) fn with_error(subject: &Subject<'_>, image: &Loaded) -> Result<Markup> {
    let ((_, picture), ours) = (image, subject.code(image, subject.rate)?);
    let map = subject.model.placed_picture(&html::error_map(picture, &ours.picture));
    Ok(row(&[
        original(subject, picture),
        coded(subject, "tpca", "", picture, &ours),
        html::picture(&map, html! { b { "Error" } }),
    ]))
}

/// A picture with the place of a change marked, and that place enlarged: as it usually is, as it is
/// here, and as it comes back.
pub(super) fn enlarged(subject: &Subject<'_>, change: &Change) -> Result<Markup> {
    let image = &(change.image, subject.load(change.image)?);
    let picture = &image.1;
    let usual = subject.usual(change.image, picture.size()).context("the images have changed")?;
    let (usual, ours) = (relit(&usual, picture), subject.code(image, subject.rate)?);
    let [picture, usual, decoded] =
        &[picture, &usual, &ours.picture].map(|coded| subject.model.placed_picture(coded));
    let window = change.window_in(subject.model, picture);
    let was = if subject.mean().is_some() { "Usual scene" } else { "The image before" };
    let returned = format!("{:.0}% of the change", 100.0 * change.returned);
    let figures = [
        (marked(picture, window), html! { code { (subject.images.label(change.image)) } }),
        (window.cut(usual), html! { b { (was) } }),
        (window.cut(picture), html! { b { "Original" } }),
        (window.cut(decoded), html! { b { "tpca, " (ours.bytes) " bytes" } br; (returned) }),
    ];
    let figures = figures.map(|(picture, caption)| html::picture(&picture, caption));
    Ok(html! { div.change { (row(&figures)) } })
}

/// The picture with a line along the inside of the window's edge.
fn marked(picture: &Picture, Window { left, top, width, height }: Window) -> Picture {
    const ORANGE: [u8; 3] = [0xff, 0x9f, 0x00];
    let mut marked = Picture::from_frame(picture.frame(), true);
    let (pixels, thickness) = (marked.samples_mut().as_chunks_mut().0, 1 + picture.width() / 200);
    for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
        if x.min(y).min(width - 1 - x).min(height - 1 - y) < thickness {
            pixels[(top + y) * picture.width() + left + x] = ORANGE;
        }
    }
    marked
}

fn row(figures: &[Markup]) -> Markup {
    // Three stay side by side even on a phone; four wrap.
    let style = (figures.len() == 3).then_some("grid-template-columns: repeat(3, 1fr)");
    html! { div.pictures.row style=[style] { @for figure in figures { (figure) } } }
}

fn original(subject: &Subject<'_>, picture: &Picture) -> Markup {
    let picture = &subject.model.placed_picture(picture);
    let size =
        format!("{}×{}, {} bytes", picture.width(), picture.height(), picture.samples().len());
    html::picture(picture, html! { b { "Original" } br; (size) })
}

fn coded(
    subject: &Subject<'_>,
    codec: &str,
    note: &str,
    original: &Picture,
    coded: &Coded,
) -> Markup {
    let error = Distortion::between(original, &coded.picture);
    let unbroken = |psnr| Decibels(psnr).to_string().replace(' ', "\u{a0}");
    let [psnr, tile] = [error.psnr(), error.worst_tile_psnr()].map(unbroken);
    let caption = html! { b { (codec) (note) ", " (coded.bytes) " bytes" } br; (psnr) ", worst tile " (tile) };
    html::picture(&subject.model.placed_picture(&coded.picture), caption)
}
