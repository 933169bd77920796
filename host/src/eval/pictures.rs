//! The rows of pictures on the page.

use anyhow::Result;
use maud::{Markup, html};

use super::Subject;
use super::peers::{Coded, Peer};
use crate::distortion::Decibels;
use crate::{Distortion, Picture, Rate, html};

/// A larger picture is reduced, so that the page stays small.
const LONGEST_SIDE: usize = 1024;
/// The error, in levels, that the map shows as white.
pub(super) const WHITE_ERROR: u8 = 48;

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
    let channels = picture.channels();
    let pixels = picture.samples().chunks(channels).zip(ours.picture.samples().chunks(channels));
    let errors = pixels.map(|(a, b)| a.iter().zip(b).map(|(a, b)| a.abs_diff(*b)).fold(0, u8::max));
    let map = Picture::rgb(picture.width(), picture.height(), errors.flat_map(heat).collect())?;
    Ok(row(&[
        original(picture),
        coded("tpca", "", picture, &ours),
        figure(&map, html! { b { "Error" } }),
    ]))
}

/// From black through red and yellow to white.
fn heat(error: u8) -> [u8; 3] {
    let warmth = i32::from(error) * 3 * 255 / i32::from(WHITE_ERROR);
    [0, 255, 510].map(|from| (warmth - from).clamp(0, 255) as u8)
}

fn row(figures: &[Markup]) -> Markup {
    // Three stay side by side even on a phone; four wrap.
    let style = (figures.len() == 3).then_some("grid-template-columns: repeat(3, 1fr)");
    html! { div.pictures.row style=[style] { @for figure in figures { (figure) } } }
}

fn original(picture: &Picture) -> Markup {
    let size =
        format!("{}×{}, {} bytes", picture.width(), picture.height(), picture.samples().len());
    figure(picture, html! { b { "Original" } br; (size) })
}

fn coded(codec: &str, note: &str, original: &Picture, coded: &Coded) -> Markup {
    let error = Distortion::between(original, &coded.picture);
    let unbroken = |psnr| Decibels(psnr).to_string().replace(' ', "\u{a0}");
    let [psnr, tile] = [error.psnr(), error.worst_tile_psnr()].map(unbroken);
    let caption = html! { b { (codec) (note) ", " (coded.bytes) " bytes" } br; (psnr) ", worst tile " (tile) };
    figure(&coded.picture, caption)
}

pub(super) fn figure(picture: &Picture, caption: Markup) -> Markup {
    let factor = picture.width().max(picture.height()).div_ceil(LONGEST_SIDE);
    if factor == 1 {
        return html::picture(picture, caption);
    }
    let (width, height) = (picture.width() as u32, picture.height() as u32);
    let rgb = Picture::from_frame(picture.frame(), true);
    let whole = image::ImageBuffer::<image::Rgb<u8>, _>::from_raw(width, height, rgb.samples());
    let [width, height] = [width, height].map(|side| side.div_ceil(factor as u32));
    let reduced = image::imageops::thumbnail(&whole.expect("a picture's size"), width, height);
    let reduced =
        Picture::rgb(width as usize, height as usize, reduced.into_raw()).expect("no larger");
    html::picture(&reduced, html! { (caption) " (shown at 1/" (factor) ")" })
}
