//! The caller's pixels, in every format, size and layout.

use tpca::PixelFormat::{self, *};
use tpca::codec::Quality;
use tpca::{Error, Frame, FrameMut, MAX_SIDE, Size};
use tpca_host::samples::Dial;
use tpca_host::{Model, Picture};

use crate::scenes::{BUILT_IN, CODECS};
use crate::{drawn, encode, quality, trial};

/// Two pixels of red in each format, as the sensors' data sheets give them.
const RED: [(PixelFormat, &[u8]); 6] = [
    (Rgb565Be, &[0xf8, 0x00, 0xf8, 0x00]),
    (Rgb565Le, &[0x00, 0xf8, 0x00, 0xf8]),
    (Rgb888, &[255, 0, 0, 255, 0, 0]),
    (Bgr888, &[0, 0, 255, 0, 0, 255]),
    (Yuyv, &[76, 85, 76, 255]),
    (Uyvy, &[85, 76, 255, 76]),
];

/// The stream's picture, in a packed buffer of this format.
pub fn decode_to(model: &Model, stream: &[u8], format: PixelFormat) -> Vec<u8> {
    let model = model.codec().unwrap();
    let size = model.stream_size(stream).unwrap();
    let (width, height) = (usize::from(size.width), usize::from(size.height));
    let mut pixels = vec![0; format.row_bytes(width) * height];
    let picture = FrameMut::new(format, &mut pixels, width, height).unwrap();
    model.decode(stream, &mut vec![0; model.scratch_bytes(size)], picture).unwrap();
    pixels
}

#[test]
fn red_comes_back_red_from_and_to_every_format() {
    let model = &BUILT_IN.model;
    // Whole tiles and those at the edges are converted by different code.
    let (width, height) = (18, 17);
    for (from, red) in RED {
        let pixels = red.repeat(width / 2 * height);
        let frame = Frame::new(from, &pixels, width, height).unwrap();
        let stream = encode(&model.codec().unwrap(), frame, Quality::MAX);
        for (to, red) in &RED[..4] {
            let (decoded, slack) = (decode_to(model, &stream, *to), 3 * u8::from(red.len() == 6));
            let mut pairs = decoded.iter().zip(red.iter().cycle());
            assert!(pairs.all(|(a, b)| a.abs_diff(*b) <= slack), "{from:?} to {to:?}: {decoded:?}");
        }
    }
}

#[test]
fn every_pixel_comes_back_at_awkward_sizes() {
    let side = MAX_SIDE as u16;
    for (width, height) in [(1, 1), (15, 16), (19, 16), (17, 1), (324, 244), (side, 1), (1, side)] {
        for colour in [false, true] {
            let picture = Dial::new(Size { width, height, colour }, 1).frame(0);
            let decoded = trial(&BUILT_IN.model, &picture, Quality::MAX).decoded.picture;
            assert_eq!(decoded.size(), picture.size());
            let errors = picture.samples().iter().zip(decoded.samples());
            let worst = errors.map(|(a, b)| a.abs_diff(*b)).max().unwrap();
            assert!(worst <= 6, "{:?}: {worst} levels", picture.size());
        }
    }
}

#[test]
fn the_right_and_bottom_edges_of_a_flat_picture_are_flat() {
    for (width, height) in [(15, 16), (19, 13), (17, 1)] {
        let decoded = trial(&BUILT_IN.model, &drawn(width, height, |_, _| 200), quality(20));
        let samples = decoded.decoded.picture.samples();
        assert!(samples.iter().all(|&sample| sample == samples[0]), "{width}×{height}");
    }
}

#[test]
fn grey_is_decoded_for_a_colour_display_and_colour_for_a_grey_one() {
    for (kind, scene) in CODECS {
        for picture in &scene.pictures[..2] {
            let trial = trial(&scene.model, picture, Quality::DEFAULT);
            for (format, colour) in [(Grey, false), (Rgb888, true)] {
                let expected = Picture::from_frame(trial.decoded.picture.frame(), colour);
                let decoded = decode_to(&scene.model, &trial.stream, format);
                assert!(decoded == expected.samples(), "{kind} to {format:?}");
            }
        }
    }
}

#[test]
fn a_trained_model_takes_grey_saved_in_colour_as_that_grey() {
    for (kind, scene) in &CODECS[1..] {
        let model = scene.model.codec().unwrap();
        let grey = Picture::from_frame(scene.pictures[0].frame(), false);
        let colour = Picture::from_frame(grey.frame(), true);
        let [a, b] = [grey, colour].map(|picture| encode(&model, picture.frame(), quality(55)));
        assert_eq!(a, b, "{kind}");
    }
}

#[test]
fn a_frame_that_cannot_be_is_refused_with_its_numbers() {
    let short = Frame::new(Rgb565Be, &[0; 100], 8, 8);
    assert_eq!(short.unwrap_err(), Error::FrameTooShort { len: 100, needed: 128 });
    let narrow = Frame::with_stride(Rgb888, &[0; 200], 8, 8, 23);
    assert_eq!(narrow.unwrap_err(), Error::Stride { stride: 23, needed: 24 });
    let vast = Frame::with_stride(Grey, &[0; 200], 8, 8, usize::MAX);
    assert_eq!(vast.unwrap_err(), Error::FrameTooShort { len: 200, needed: usize::MAX });
    for (width, height) in [(0, 1), (1, 0), (MAX_SIDE + 1, 1), (1, usize::MAX)] {
        let error = Frame::new(Grey, &[0; 2 * MAX_SIDE], width, height).unwrap_err();
        assert_eq!(error, Error::Dimensions { width, height });
    }
    let frame = Frame::new(Grey, &[0; 48], 8, 6).unwrap();
    for (x, y) in [(5, 0), (0, 3), (usize::MAX, 0)] {
        assert_eq!(frame.window(x, y, 4, 4).unwrap_err(), Error::Window { width: 8, height: 6 });
    }
    assert_eq!(FrameMut::new(Yuyv, &mut [0; 4], 2, 1).unwrap_err(), Error::OutputFormat(Yuyv));
}
