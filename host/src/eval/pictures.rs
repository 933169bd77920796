//! The rows of pictures on the page.

use anyhow::Result;
use maud::{Markup, html};

use super::Subject;
use super::peers::{Coded, Peer};
use crate::distortion::Decibels;
use crate::{Distortion, Picture, Rate, html};

/// A picture, and what each codec makes of it in the bytes that `rate` gives the model.
///
/// A peer gets its lowest quality that takes at least as many. Where even its lowest takes more,
/// the caption says so.
pub(super) fn at_equal_bytes(
    subject: &Subject<'_>,
    picture: &Picture,
    rate: Rate,
) -> Result<Markup> {
    let ours = subject.code(picture, rate)?;
    let mut figures = vec![original(picture), coded("tpca", "", picture, &ours)];
    for peer in [Peer::Jpeg, Peer::WebP] {
        let (quality, theirs) = peer.code_in(picture, ours.bytes)?;
        let note = match Peer::QUALITIES.into_inner() {
            (lowest, _) if quality == lowest => " at its smallest",
            (_, highest) if quality == highest => " at its largest",
            _ => "",
        };
        figures.push(coded(peer.name(), note, picture, &theirs));
    }
    Ok(row(&figures))
}

/// A picture, what comes back, and where the two differ.
pub(super) fn with_error(subject: &Subject<'_>, picture: &Picture) -> Result<Markup> {
    let ours = subject.code(picture, subject.rate)?;
    let map = html::error_map(picture, &ours.picture);
    Ok(row(&[
        original(picture),
        coded("tpca", "", picture, &ours),
        html::picture(&map, html! { b { "Error" } }),
    ]))
}

fn row(figures: &[Markup]) -> Markup {
    // Three stay side by side even on a phone; four wrap.
    let style = (figures.len() == 3).then_some("grid-template-columns: repeat(3, 1fr)");
    html! { div.pictures.row style=[style] { @for figure in figures { (figure) } } }
}

fn original(picture: &Picture) -> Markup {
    let size =
        format!("{}×{}, {} bytes", picture.width(), picture.height(), picture.samples().len());
    html::picture(picture, html! { b { "Original" } br; (size) })
}

fn coded(codec: &str, note: &str, original: &Picture, coded: &Coded) -> Markup {
    let error = Distortion::between(original, &coded.picture);
    let unbroken = |psnr| Decibels(psnr).to_string().replace(' ', "\u{a0}");
    let [psnr, tile] = [error.psnr(), error.worst_tile_psnr()].map(unbroken);
    let caption = html! { b { (codec) (note) ", " (coded.bytes) " bytes" } br; (psnr) ", worst tile " (tile) };
    html::picture(&coded.picture, caption)
}
