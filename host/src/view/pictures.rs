//! A view's pictures as wholes, which the kernel only ever sees a tile at a time.

use tpca::codec::TILE;
use tpca::view::View;
use tpca::{Frame, Size};

use crate::Picture;

/// The coded picture, of this `size`, that the encoder reads out of a sensor's frame.
pub fn coded(view: &View<'_>, size: Size, frame: Frame<'_>) -> Picture {
    let (mut picture, buffer) = (Picture::blank(size), &mut [0; _]);
    for (x, y) in corners(size) {
        let tile = view.tile(&frame, x / TILE, y / TILE, buffer);
        let (tile, channels) = (Picture::from_frame(tile, size.colour), size.channels());
        let (width, height) = sides(size, x, y);
        // As in the encoder, a tile at the edge of the frame repeats its last column and row.
        for (right, down) in (0..height).flat_map(|down| (0..width).map(move |right| (right, down)))
        {
            let from = down.min(tile.height() - 1) * tile.width() + right.min(tile.width() - 1);
            let to = (y + down) * picture.width() + x + right;
            picture.samples_mut()[to * channels..][..channels]
                .copy_from_slice(&tile.samples()[from * channels..][..channels]);
        }
    }
    picture
}

/// The picture that the decoder makes of a coded one: its tiles in their places, on black.
pub fn placed(view: &View<'_>, coded: &Picture) -> Picture {
    let size = Size { colour: coded.size().colour, ..view.picture_size() };
    let (mut picture, frame) = (Picture::blank(size), coded.frame());
    for (x, y) in corners(coded.size()) {
        let (width, height) = sides(coded.size(), x, y);
        let tile = frame.window(x, y, width, height).expect("a tile of the picture");
        view.place(x, y, tile, frame.format(), &mut |x, y, part| {
            picture.frame_mut().paste(x, y, part);
        });
    }
    picture
}

/// The top left pixel of each tile.
fn corners(size: Size) -> impl Iterator<Item = (usize, usize)> {
    let steps = |side: u16| (0..usize::from(side)).step_by(TILE);
    steps(size.height).flat_map(move |y| steps(size.width).map(move |x| (x, y)))
}

/// The width and height of the tile at a corner.
fn sides(size: Size, x: usize, y: usize) -> (usize, usize) {
    (TILE.min(usize::from(size.width) - x), TILE.min(usize::from(size.height) - y))
}
