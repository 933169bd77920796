//! Buffers that are too small, of the wrong size or full of junk, and the picture after an error.

use rand::Rng;
use tpca::codec::{self, Quality, TILE, parts};
use tpca::{Error, Frame, Size, paper};
use tpca_host::Picture;

use crate::scenes::{BASES, BUILT_IN, CODECS, PAPER, STRIPS};
use crate::{encode, mapped, noise, quality, random};

const QUALITY: Quality = Quality::DEFAULT;

#[test]
fn a_small_output_is_told_the_size_that_would_do_and_the_next_picture_is_as_ever() {
    for (kind, scene) in CODECS {
        let (model, next) = (scene.model.codec().unwrap(), &scene.pictures[0]);
        let (busy, scratch) =
            (noise(next.size(), 1), &mut vec![0; model.scratch_bytes(next.size())]);
        let needed = encode(&model, busy.frame(), QUALITY).len();
        let (fresh, out) = (encode(&model, next.frame(), QUALITY), &mut vec![0; needed]);
        for len in [0, 1, 51, needed - 1] {
            let refused = model.encode(busy.frame(), QUALITY, scratch, &mut out[..len]);
            assert_eq!(refused, Err(Error::OutputTooSmall { len, needed }), "{kind}");
            assert_eq!(model.encode(next.frame(), QUALITY, scratch, out), Ok(&fresh[..]), "{kind}");
        }
        assert_eq!(model.encode(busy.frame(), QUALITY, scratch, out).unwrap().len(), needed);
    }
}

#[test]
fn a_small_scratch_is_told_the_size_that_would_do() {
    for (kind, scene) in CODECS {
        let (model, picture) = (scene.model.codec().unwrap(), &scene.pictures[0]);
        let stream = encode(&model, picture.frame(), QUALITY);
        let encode = |len| {
            model.encode(picture.frame(), QUALITY, &mut vec![0; len], &mut stream.clone()).map(drop)
        };
        let decode =
            |len| model.decode(&stream, &mut vec![0; len], picture.clone().frame_mut()).map(drop);
        for call in [&encode as &dyn Fn(usize) -> _, &decode] {
            let Err(Error::ScratchTooSmall { len: 1, needed }) = call(1) else { panic!("{kind}") };
            assert!(needed <= model.scratch_bytes(picture.size()), "{kind}");
            assert_eq!(call(needed - 1), Err(Error::ScratchTooSmall { len: needed - 1, needed }));
            assert_eq!(call(needed), Ok(()), "{kind}");
        }
    }
}

#[test]
fn junk_in_the_scratch_and_the_output_changes_no_byte_and_no_pixel() {
    let mut random = random(3);
    for (kind, scene) in CODECS {
        let model = scene.model.codec().unwrap();
        // Noise is not predicted, and an encoder tries more than one way to send it.
        let stranger = noise(scene.pictures[0].size(), 1);
        for picture in [&scene.pictures[0], &scene.pictures[1], &stranger] {
            let size = picture.size();
            for quality in [0, 30, 60, 100].map(quality) {
                let round_trip = |fill: &mut dyn FnMut(&mut [u8])| {
                    let scratch = &mut vec![0; model.scratch_bytes(size)];
                    let out = &mut vec![0; model.max_stream_bytes(size)];
                    fill(scratch);
                    fill(out);
                    let stream = model.encode(picture.frame(), quality, scratch, out).unwrap();
                    let mut decoded = Picture::blank(size);
                    fill(scratch);
                    fill(decoded.samples_mut());
                    model.decode(stream, scratch, decoded.frame_mut()).unwrap();
                    (stream.to_vec(), decoded.samples().to_vec())
                };
                let clean = round_trip(&mut |bytes| bytes.fill(0));
                assert!(round_trip(&mut |bytes| bytes.fill(0xff)) == clean, "{kind}, {quality:?}");
                assert!(
                    round_trip(&mut |bytes| random.fill(bytes)) == clean,
                    "{kind}, {quality:?}"
                );
            }
        }
    }

    let (model, picture) =
        (paper::Model::from_bytes(PAPER.model.bytes()).unwrap(), &PAPER.pictures[0]);
    let round_trip = |number: f32, byte: u8| {
        let (scratch, out) =
            (&mut vec![number; model.scratch_len()], &mut vec![byte; model.stream_bytes()]);
        let stream = model.encode(picture.frame(), scratch, out).unwrap();
        let mut decoded = mapped(picture, |_| byte);
        scratch.fill(number);
        model.decode(stream, scratch, decoded.frame_mut()).unwrap();
        (stream.to_vec(), decoded.samples().to_vec())
    };
    assert!(round_trip(f32::NAN, 0xa5) == round_trip(0.0, 0), "paper");
}

#[test]
fn a_frame_of_another_size_is_refused_with_both_sizes() {
    let (model, picture) = (BASES.model.codec().unwrap(), &BASES.pictures[0]);
    let Size { width, height, .. } = picture.size();
    let mut turned = Picture::blank(Size { width: height, height: width, colour: false });
    let error = Error::FrameSize { actual: (height, width), expected: (width, height) };
    let (scratch, stream) = (&mut [0; 1000], encode(&model, picture.frame(), QUALITY));
    assert_eq!(model.encode(turned.frame(), QUALITY, scratch, &mut [0; 1000]), Err(error));
    assert_eq!(model.decode(&stream, scratch, turned.frame_mut()), Err(error));
}

#[test]
fn a_strip_that_was_refused_can_be_pushed_again() {
    for scene in [&BUILT_IN, &STRIPS] {
        let model = scene.model.codec().unwrap();
        let picture = noise(scene.pictures[0].size(), 2);
        let (scratch, out) = (&mut vec![0; model.scratch_bytes(picture.size())], &mut [0; 2000]);
        let mut encoder = model.strip_encoder(picture.size(), QUALITY, scratch).unwrap();
        let mut stream = Vec::<u8>::new();
        for strip in strips(picture.frame()) {
            let too_tall = encoder.push(picture.frame(), out);
            assert!(matches!(too_tall, Err(Error::FrameSize { .. })));
            let Err(Error::OutputTooSmall { needed, .. }) = encoder.push(strip, &mut out[..9])
            else {
                panic!("noise fits in 9 bytes");
            };
            assert!(!encoder.is_done());
            stream.extend(encoder.push(strip, &mut out[..needed]).unwrap());
        }
        assert!(encoder.is_done());
        assert!(strips(picture.frame()).all(|strip| encoder.push(strip, out).is_err()));
        assert_eq!(stream, encode(&model, picture.frame(), QUALITY));
    }
}

#[test]
fn a_model_of_whole_frames_refuses_strips() {
    let (model, size) = (BASES.model.codec().unwrap(), BASES.pictures[0].size());
    assert_eq!(
        model.strip_encoder(size, QUALITY, &mut [0; 999]).err(),
        Some(Error::NotAStripModel)
    );
}

#[test]
fn firmware_refuses_a_model_whose_parts_it_lacks() {
    let without = codec::Model::<{ parts::ALL & !parts::BASES }>::from_bytes(BASES.model.bytes());
    assert_eq!(without.unwrap_err(), Error::UnsupportedModel);
}

pub fn strips(frame: Frame<'_>) -> impl Iterator<Item = Frame<'_>> {
    let strip = move |top| frame.window(0, top, frame.width(), TILE.min(frame.height() - top));
    (0..frame.height()).step_by(TILE).map(move |top| strip(top).unwrap())
}
