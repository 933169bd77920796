//! What holds for any picture, model, format and quality.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::Rng;
use tpca::PixelFormat::{self, *};
use tpca::codec::{Quality, TILE};
use tpca::{Frame, FrameMut, Size};
use tpca_host::{Model, Picture};

use crate::buffers::strips;
use crate::frames::decode_to;
use crate::scenes::CODECS;
use crate::{encode, mapped, noise, quality, random, sealed, trial};

const FORMATS: [PixelFormat; 12] = [
    Grey,
    Rgb565Be,
    Rgb565Le,
    Rgb888,
    Bgr888,
    Yuyv,
    Uyvy,
    YuyvLimited,
    UyvyLimited,
    Nv12,
    Nv12Limited,
    BayerGbrg,
];

#[derive(Debug)]
struct Case {
    model: &'static Model,
    picture: Picture,
    quality: Quality,
}

prop_compose! {
    /// A model's scene under anything from no noise to nothing else.
    fn cases()(
        kind in 0..CODECS.len(), number in 0..10usize, sides in (1..40usize, 1..30usize),
        spread in 0..10u32, seed: u64, level in 0..=100u8,
    ) -> Case {
        let scene = CODECS[kind].1;
        let mut picture = scene.pictures[number].clone();
        if scene.model.size().is_none() {
            let window = picture.frame().window(0, 0, sides.0, sides.1).unwrap();
            picture = Picture::from_frame(window, picture.size().colour);
        }
        let (mut random, reach) = (random(seed), (1 << spread) - 1);
        let disturb = |sample| (i32::from(sample) + random.random_range(-reach..=reach)).clamp(0, 255) as u8;
        Case { model: &scene.model, picture: mapped(&picture, disturb), quality: quality(level) }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_error_is_bounded_by_the_step(Case { model, picture, quality } in cases()) {
        let trial = trial(model, &picture, quality);
        let report = trial.decoded.report.unwrap();
        prop_assert_eq!(report.quality, quality);
        // Tiles of one pixel have trained levels, and no step.
        if model.codec().unwrap().is_bounded() {
            let least = if quality < Quality::DEFAULT { 28.0 } else { 31.0 };
            prop_assert!(trial.distortion.worst_tile_psnr() >= least);
        } else if model.codec().unwrap().summary().tile == TILE || !report.predicted {
            let step = 320.0 * (-f64::from(quality.get()) / 13.0).exp2();
            let [width, height] = [picture.width(), picture.height()].map(|s| s.next_multiple_of(TILE));
            // A tile's error may lie wholly in its visible part.
            let visible = (picture.width() * picture.height()) as f64 / (width * height) as f64;
            let error = 255.0 * 10f64.powf(-trial.distortion.psnr() / 20.0) * visible.sqrt();
            prop_assert!(error <= step / 2.0 + 0.5, "{error} for a step of {step}");
        }
    }

    #[test]
    fn a_window_with_a_stride_and_no_alignment_gives_the_packed_frame_s_stream(
        Case { model, picture, quality } in cases(), format in 0..FORMATS.len(),
        (left, top, skew) in (0..5usize, 0..3usize, 0..4usize), seed: u64,
    ) {
        let (model, format) = (model.codec().unwrap(), FORMATS[format]);
        let (width, height) = (picture.width(), picture.height());
        let stride = format.row_bytes(left + width) + skew;
        let mut buffer = vec![0; skew + stride * 2 * (top + height)];
        random(seed).fill(&mut buffer[..]);
        let whole = Frame::with_stride(format, &buffer[skew..], left + width, top + height, stride);
        let window = whole.unwrap().window(left, top, width, height).unwrap();
        let packed = Picture::from_frame(window, model.size().map_or(format != Grey, |s| s.colour));
        prop_assert_eq!(encode(&model, window, quality), encode(&model, packed.frame(), quality));
    }

    #[test]
    fn decoding_into_a_window_fills_it_and_touches_nothing_else(
        Case { model, picture, quality } in cases(), format in 0..5usize,
        (left, top, skew) in (0..9usize, 0..3usize, 0..4usize),
    ) {
        let (codec, format) = (model.codec().unwrap(), FORMATS[format]);
        let stream = encode(&codec, picture.frame(), quality);
        let (width, height) = (picture.width(), picture.height());
        let stride = format.row_bytes(width + 16) + skew;
        let mut buffer = vec![0x5a; stride * (height + 16)];
        let mut expected = buffer.clone();
        for (y, row) in decode_to(model, &stream, format).chunks(format.row_bytes(width)).enumerate() {
            expected[(top + y) * stride + format.row_bytes(left)..][..row.len()].copy_from_slice(row);
        }
        let whole = FrameMut::with_stride(format, &mut buffer, width + 16, height + 16, stride);
        let window = whole.unwrap().window(left, top, width, height).unwrap();
        codec.decode(&stream, &mut vec![0xa5; codec.scratch_bytes(picture.size())], window).unwrap();
        prop_assert!(buffer == expected);
    }

    #[test]
    fn decoding_with_no_frame_buffer_draws_each_pixel_once(
        Case { model, picture, quality } in cases(), format in 0..5usize,
    ) {
        let (codec, format) = (model.codec().unwrap(), FORMATS[format]);
        let (stream, stride) = (encode(&codec, picture.frame(), quality), format.row_bytes(picture.width()));
        let mut drawn = vec![None; stride * picture.height()];
        let scratch = &mut vec![0; codec.scratch_bytes(picture.size())];
        codec.decode_with(&stream, scratch, format, &mut |x, y, piece| {
            for row in 0..piece.height() {
                let to = &mut drawn[(y + row) * stride..][format.row_bytes(x)..stride];
                for (at, &byte) in piece.row(row).iter().enumerate() {
                    assert!(to[at].replace(byte).is_none());
                }
            }
        }).unwrap();
        prop_assert!(drawn.into_iter().eq(decode_to(model, &stream, format).into_iter().map(Some)));
    }

    #[test]
    fn strips_give_the_whole_frame_s_stream(
        Case { model, picture, quality } in cases().prop_filter("strips", |case| case.model.codec().unwrap().summary().strips),
    ) {
        let model = model.codec().unwrap();
        let scratch = &mut vec![0xa5; model.scratch_bytes(picture.size())];
        let out = &mut vec![0; model.max_stream_bytes(Size { height: 8, ..picture.size() })];
        let mut encoder = model.strip_encoder(picture.size(), quality, scratch).unwrap();
        let pushed = strips(picture.frame()).flat_map(|strip| encoder.push(strip, out).unwrap().to_vec());
        prop_assert_eq!(pushed.collect::<Vec<_>>(), encode(&model, picture.frame(), quality));
    }

    #[test]
    fn any_payload_with_the_right_checksum_gives_some_picture(
        Case { model, picture, quality } in cases(), len in 0..400usize, seed: u64, bias in 0..3u8,
    ) {
        let lead = tpca::stream::Lead::plain(quality.get(), model.size().is_none().then_some(picture.size()));
        // High bytes answer "yes" to most questions, which gives the largest numbers.
        let payload = noise(Size { width: 400, height: 1, colour: false }, seed);
        let payload = payload.samples()[..len].iter().map(|&byte| byte | [0, 0xf0, 0xff][usize::from(bias)]);
        let decoded = model.decode(&sealed(model, &lead.bytes().chain(payload).collect::<Vec<_>>()));
        prop_assert_eq!(decoded.unwrap().picture.size(), picture.size());
    }
}
