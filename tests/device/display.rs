//! Drawing on an `embedded-graphics` display.

use std::collections::HashMap;

use embedded_graphics_core::pixelcolor::{Gray8, Rgb565, Rgb888};
use embedded_graphics_core::prelude::*;
use tpca::Error;
use tpca::codec::{BUILT_IN, DrawError};
use tpca_host::{Model, Rate};

use crate::scenes::dial_of;

/// A display that fails once it has been given `life` pixels.
struct Panel<C> {
    pixels: HashMap<Point, C>,
    life: usize,
}

impl<C> OriginDimensions for Panel<C> {
    fn size(&self) -> Size {
        Size::new(100, 100)
    }
}

impl<C: PixelColor> DrawTarget for Panel<C> {
    type Color = C;
    type Error = &'static str;

    fn draw_iter<I: IntoIterator<Item = Pixel<C>>>(
        &mut self,
        pixels: I,
    ) -> Result<(), &'static str> {
        for Pixel(at, colour) in pixels {
            self.life = self.life.checked_sub(1).ok_or("unplugged")?;
            self.pixels.insert(at, colour);
        }
        Ok(())
    }
}

fn draw<C: PixelColor + From<Rgb888>>(
    stream: &[u8],
    life: usize,
) -> (Option<DrawError<&'static str>>, HashMap<Point, C>) {
    let mut panel = Panel { pixels: HashMap::new(), life };
    let result = BUILT_IN.draw(stream, &mut [0; 4096], Point::new(-3, 20), &mut panel);
    (result.err(), panel.pixels)
}

fn shows_each_pixel_once<C: PixelColor + From<Rgb888> + std::fmt::Debug>(colour: bool) {
    let stream = Model::built_in().encode(&dial_of(19, 13, colour), Rate::default()).unwrap();
    let decoded = Model::built_in().decode(&stream).unwrap().picture;
    let decoded = tpca_host::Picture::from_frame(decoded.frame(), true);
    let expected = (0..).zip(decoded.samples().as_chunks().0).map(|(at, &[r, g, b])| {
        (Point::new(at % 19 - 3, at / 19 + 20), C::from(Rgb888::new(r, g, b)))
    });
    assert_eq!(draw(&stream, 19 * 13), (None, expected.collect()));
}

#[test]
fn any_display_shows_grey_and_colour() {
    for colour in [false, true] {
        shows_each_pixel_once::<Rgb888>(colour);
        shows_each_pixel_once::<Rgb565>(colour);
        shows_each_pixel_once::<Gray8>(colour);
    }
}

#[test]
fn a_bad_stream_and_a_bad_display_are_told_apart() {
    let stream = Model::built_in().encode(&dial_of(19, 13, true), Rate::default()).unwrap();
    assert_eq!(draw::<Rgb565>(&stream, 100).0, Some(DrawError::Display("unplugged")));
    let untouched = (Some(DrawError::Decode(Error::DamagedStream)), HashMap::new());
    assert_eq!(draw::<Rgb565>(&stream[1..], 999), untouched);
}
