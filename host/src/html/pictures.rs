//! Pictures in a page.

use base64::prelude::{BASE64_STANDARD, Engine};
use image::{ImageBuffer, Rgb, imageops};
use maud::{Markup, Render, html};

use crate::{Picture, files};

/// A larger picture is reduced, so that the page stays small.
const LONGEST_SIDE: usize = 1024;
/// The error, in levels, that a map shows as white.
const WHITE_ERROR: i32 = 48;

/// A picture, held in the page as a PNG and enlarged without smoothing.
pub fn picture(picture: &Picture, caption: impl Render) -> Markup {
    let factor = picture.width().max(picture.height()).div_ceil(LONGEST_SIDE);
    let shown = if factor == 1 { picture } else { &reduced(picture, factor) };
    html! {
        figure {
            img src={ "data:image/png;base64," (BASE64_STANDARD.encode(files::png(shown))) }
                width=(shown.width()) height=(shown.height()) alt="";
            figcaption { (caption) @if factor > 1 { " (shown at 1/" (factor) ")" } }
        }
    }
}

fn reduced(picture: &Picture, factor: usize) -> Picture {
    let (rgb, sides) =
        (Picture::from_frame(picture.frame(), true), [picture.width(), picture.height()]);
    let whole =
        ImageBuffer::<Rgb<u8>, _>::from_raw(sides[0] as u32, sides[1] as u32, rgb.samples());
    let [width, height] = sides.map(|side| side.div_ceil(factor));
    let small = imageops::thumbnail(&whole.expect("a picture's size"), width as u32, height as u32);
    Picture::rgb(width, height, small.into_raw()).expect("no larger than the picture")
}

/// Each pixel's largest error, from black through red and yellow to white.
pub fn error_map(original: &Picture, decoded: &Picture) -> Picture {
    let [a, b] = [original, decoded].map(|picture| picture.samples().chunks(picture.channels()));
    let heat = |(a, b): (&[u8], &[u8])| {
        let error = a.iter().zip(b).map(|(a, b)| a.abs_diff(*b)).fold(0, u8::max);
        let warmth = i32::from(error) * 3 * 255 / WHITE_ERROR;
        [0, 255, 510].map(|from| (warmth - from).clamp(0, 255) as u8)
    };
    let map = Picture::rgb(original.width(), original.height(), a.zip(b).flat_map(heat).collect());
    map.expect("the original's size")
}

/// How to read an [`error_map`].
pub fn error_scale() -> String {
    format!("from black, for no error, to white, for {WHITE_ERROR} levels or more")
}
