//! A model's view of its sensor: regions, scale, grey and range.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use tpca::PixelFormat::*;
use tpca::codec::{Quality, TILE, WorstTile};
use tpca::memory::Link;
use tpca::view::Range;
use tpca::{Error, Frame, FrameMut, Size};
use tpca_host::memory::{Memory, Sender};
use tpca_host::packets::{self, Missing};
use tpca_host::samples::Dial;
use tpca_host::view::{self, Options};
use tpca_host::{Model, Picture, Rate, train};

use crate::frames::decode_to;
use crate::{drawn, encode, noise, trial};

const SENSOR: Size = Size { width: 200, height: 150, colour: true };

fn options(regions: &[&str], scale: u8) -> Options {
    let regions = regions.iter().map(|region| region.parse().unwrap()).collect();
    Options { regions, scale, ..Options::default() }
}

fn day_one(frame: Size, options: &Options, strips: bool) -> Model {
    Model::new(train::day_one(frame, options, strips).unwrap()).unwrap()
}

fn sample(picture: &Picture, x: usize, y: usize, channel: usize) -> u8 {
    picture.samples()[(y * picture.width() + x) * picture.channels() + channel]
}

/// A frame, a scale, and regions as width, height, left and top.
fn views() -> impl Strategy<Value = (Size, u8, Vec<[usize; 4]>)> {
    (4..120_usize, 4..120_usize, any::<bool>(), 1..=4_u8).prop_flat_map(|(w, h, colour, scale)| {
        let region = (0..w, 0..h, 1..40_usize, 1..40_usize)
            .prop_map(move |(x, y, across, down)| [across.min(w - x), down.min(h - y), x, y]);
        let size = Size::new(w, h, colour).unwrap();
        (Just(size), Just(scale), prop::collection::vec(region, 0..6))
    })
}

proptest! {
    #![proptest_config(Config {
        cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default()
    })]

    #[test]
    fn regions_come_back_scaled_and_the_rest_is_black(
        (size, scale, regions) in views(), strips: bool,
    ) {
        let names: Vec<_> = regions.iter().map(|[w, h, x, y]| format!("{w}x{h}+{x}+{y}")).collect();
        let names: Vec<_> = names.iter().map(String::as_str).collect();
        let (model, frame) = (day_one(size, &options(&names, scale), strips), noise(size, 1));
        let (tried, scale) = (trial(&model, &frame, Quality::MAX), usize::from(scale));
        let (picture, side) = (&tried.decoded.picture, TILE * scale);
        let (width, height) = (frame.width() / scale, frame.height() / scale);
        prop_assert_eq!(picture.size(), Size::new(width, height, size.colour).unwrap());

        let touches = |at: usize, start: usize, len: usize, pixels: usize| {
            ((start / side).min((pixels - 1) / TILE)..=(start + len - 1) / side).contains(&(at / TILE))
        };
        for (at, &decoded) in picture.samples().iter().enumerate() {
            let (pixel, channel) = (at / size.channels(), at % size.channels());
            let (x, y) = (pixel % width, pixel / width);
            let holds = |&[w, h, left, top]: &[usize; 4]| {
                touches(x, left, w, width) && touches(y, top, h, height)
            };
            if regions.is_empty() || regions.iter().any(holds) {
                let of = |at| sample(&frame, x * scale + at % scale, y * scale + at / scale, channel);
                let mean = (0..scale * scale).map(|at| usize::from(of(at))).sum::<usize>() / (scale * scale);
                prop_assert!(mean.abs_diff(decoded.into()) <= 8, "{mean} is {decoded} at {x}, {y}");
            } else {
                prop_assert_eq!(decoded, 0, "at {}, {}", x, y);
            }
        }
        prop_assert!(tried.distortion.worst_tile_psnr() > 36.0);

        // With no frame buffer at either end, the bytes and the pixels are the same.
        let codec = model.codec().unwrap();
        let scratch = &mut vec![0; codec.scratch_bytes(size)];
        let mut drawn = vec![Vec::new(); width * height];
        codec.decode_with(&tried.stream, scratch, picture.frame().format(), &mut |x, y, part| {
            for (right, down) in (0..part.width()).flat_map(|x| (0..part.height()).map(move |y| (x, y))) {
                let pixel = &part.row(down)[right * size.channels()..][..size.channels()];
                drawn[(y + down) * width + x + right].extend_from_slice(pixel);
            }
        }).unwrap();
        prop_assert!(drawn.concat() == picture.samples());
        if strips {
            let mut encoder = codec.strip_encoder(size, Quality::MAX, scratch).unwrap();
            let (mut stream, out) = (Vec::<u8>::new(), &mut vec![0; codec.max_stream_bytes(size)]);
            for y in (0..frame.height()).step_by(codec.strip_rows()) {
                prop_assert!(!encoder.is_done());
                let rows = codec.strip_rows().min(frame.height() - y);
                let strip = frame.frame().window(0, y, frame.width(), rows).unwrap();
                stream.extend(encoder.push(strip, out).unwrap());
            }
            prop_assert!(encoder.is_done() && stream == tried.stream);
        }
    }
}

#[test]
fn a_region_at_the_picture_s_edge_keeps_the_bound_on_the_pixels_that_it_has() {
    let size = Size { width: 83, height: 51, colour: true };
    for (scale, grey, seed) in [(1, false, 1), (1, true, 2), (2, false, 3), (3, true, 4)] {
        let view = Options { grey, ..options(&["30x20+53+31", "9x9+0+0"], scale) };
        let (model, bound) = (day_one(size, &view, false), WorstTile::DEFAULT);
        let tried = model.trial(&noise(size, seed), Rate::WorstTile(bound)).unwrap();
        assert!((31.0..34.0).contains(&tried.distortion.worst_tile_psnr()), "{view:?}");
    }
}

#[test]
fn what_lies_outside_the_regions_costs_nothing() {
    let dial = Dial::new(Size { width: 48, height: 48, colour: true }, 1);
    let within = |number: usize| {
        let (small, mut frame) = (dial.frame(number), noise(SENSOR, number as u64));
        frame.frame_mut().paste(80, 40, small.frame());
        frame
    };
    let view = options(&["48x48+80+40"], 1);
    let trained = |frames: Vec<Picture>, view| {
        let options = train::Options { view, ..Default::default() };
        Model::new(train::train(&frames, &options, &|_, _| {}).unwrap().bytes).unwrap()
    };
    let viewing = trained((0..12).map(within).collect(), view);
    let cropped = trained(dial.frames(0..12), Options::default());
    assert_eq!(viewing.size(), Some(SENSOR));
    assert!(viewing.bytes().len() <= cropped.bytes().len() + 32);

    let whole = viewing.trial(&within(12), Rate::default()).unwrap();
    let small = cropped.trial(&dial.frame(12), Rate::default()).unwrap();
    assert_eq!((whole.stream.len(), whole.distortion), (small.stream.len(), small.distortion));
    let region = whole.decoded.picture.frame().window(80, 40, 48, 48).unwrap();
    assert_eq!(Picture::from_frame(region, true), small.decoded.picture);
    assert_eq!(viewing.features(&within(12)).unwrap(), cropped.features(&dial.frame(12)).unwrap());
}

#[test]
fn a_scaled_frame_gives_the_same_stream_in_every_format() {
    let (size, bytes) = (Size { width: 51, height: 37, colour: true }, noise(SENSOR, 1));
    let formats = [Grey, Rgb565Be, Rgb565Le, Bgr888, Uyvy, YuyvLimited, Nv12, BayerBggr];
    for (scale, grey) in [(2, false), (3, false), (3, true), (4, false)] {
        let model = day_one(size, &Options { grey, ..options(&[], scale) }, false);
        for format in formats {
            let frame = Frame::new(format, bytes.samples(), 60, 40).unwrap();
            let frame = frame.window(1, 1, 51, 37).unwrap();
            let plain = Picture::from_frame(frame, !grey);
            let [a, b] = [frame, plain.frame()]
                .map(|frame| encode(&model.codec().unwrap(), frame, Quality::MAX));
            assert!(a == b, "{format:?} at 1/{scale}");
        }
    }
}

#[test]
fn regions_are_packed_with_few_spare_tiles() {
    let meter = ["176x40+8+8", "56x56+8+56", "56x56+72+88", "48x56+144+56", "8x8+0+136"];
    let model = day_one(SENSOR, &options(&meter, 1), false);
    let (coded, tiles) = (model.codec().unwrap().coded_size().unwrap(), 110 + 49 + 49 + 42 + 1);
    assert!((tiles..=tiles + 5).contains(&(coded.pixels() / (TILE * TILE))), "{coded}");

    let overlapping = day_one(SENSOR, &options(&["56x56+72+16", "176x88+8+40"], 1), false);
    let (view, whole) = (overlapping.view().unwrap(), (0..22).map(|column| Some((1 + column, 5))));
    assert!((0..22).map(|column| view.locate(column, 0)).eq(whole), "the large one was cut");

    // They are not in the order of the frame's rows.
    let (codec, scratch) = (model.codec().unwrap(), &mut [0; 4096]);
    let refused = codec.strip_encoder(SENSOR, Quality::DEFAULT, scratch).err();
    assert_eq!(refused, Some(Error::NotAStripModel));
}

#[test]
fn a_lost_packet_is_marked_where_its_tiles_belong() {
    let model = day_one(SENSOR, &options(&["64x64+128+80", "32x32+0+0"], 2), false);
    let sent = packets::send(&model, &noise(SENSOR, 1), Rate::default(), packets::Options::new(51));
    let mut sent = sent.unwrap();
    sent.packets.remove(sent.packets.len() / 2);
    let received = packets::reassemble(&model, &sent.packets).pictures.remove(0);
    let (whole, view) = (sent.trial.decoded.picture, model.view().unwrap());
    let marked = received.decode(&model, Missing::Mark).unwrap().picture;
    assert!(received.missing_tiles().count() > 0);
    for (xs, ys) in received.missing_tiles() {
        assert!(view.shows(xs.start, ys.start));
        assert_eq!([0, 1, 2].map(|at| sample(&marked, xs.start, ys.start, at)), [255, 0, 255]);
    }
    let middles = (4..75).step_by(TILE).flat_map(|y| (4..100).step_by(TILE).map(move |x| (x, y)));
    for (x, y) in middles {
        let lost = received.missing_tiles().any(|(xs, ys)| xs.contains(&x) && ys.contains(&y));
        assert!(lost || sample(&marked, x, y, 1) == sample(&whole, x, y, 1), "at {x}, {y}");
    }
}

#[test]
fn a_camera_remembers_only_its_regions() {
    let model = day_one(SENSOR, &options(&["64x64+128+80", "32x32+0+0"], 2), false);
    let (mut sender, mut memory) = (Sender::new(&model, 2, Link::LORAWAN), Memory::default());
    let [first, second] = [0, 1].map(|hour| {
        let (mut frame, how) = (noise(SENSOR, 1), packets::Options::new(51));
        let changed = noise(Size { width: 32, height: 32, colour: true }, hour.into());
        frame.frame_mut().paste(0, 0, changed.frame());
        let sent = sender.send(&frame, Rate::default(), how, 3600 * hour).unwrap();
        let received = packets::reassemble(&model, &sent.packets).pictures.remove(0);
        let reception = memory.receive(&model, received, hour.into(), Missing::Mark);
        assert_eq!(reception.picture.unwrap().decoded.picture, sent.trial.decoded.picture);
        reception.answer.iter().for_each(|answer| _ = sender.answer(answer).unwrap());
        sent.trial.stream.len()
    });
    assert!(2 * second < first, "{first} bytes, then {second}");
    assert_eq!(sender.last_model().remembered().unwrap().size.pixels(), 20 * TILE * TILE);
}

#[test]
fn counts_come_back_as_counts_and_a_hot_spot_as_the_hottest() {
    let size = Size { width: 32, height: 24, colour: false };
    for range in [Range::counts(29_000, 33_000), Range::signed(-1000, 3000, 2)].map(Option::unwrap)
    {
        let view = Options { range: Some(range), ..options(&["24x24+0+0"], 1) };
        let model = day_one(size, &view, false);
        let count = |at: usize| range.low() + if at == 100 { 20_000 } else { 5 * at as i32 };
        let units = (0..768).map(|at| count(at) as f32 / f32::from(range.counts_per_unit()));
        let (levels, faults) =
            view::Units { size, whole: false, values: units.collect() }.levels(range);
        assert_eq!((faults.above_range, faults.total()), (1, 1));
        let expected = trial(&model, &levels, Quality::MAX).stream;

        for format in [Grey16Le, Grey16Be] {
            let bytes: Vec<_> =
                (0..768).flat_map(|at| format.count_bytes(count(at) as u16)).collect();
            let frame = Frame::new(format, &bytes, 32, 24).unwrap();
            assert_eq!(encode(&model.codec().unwrap(), frame, Quality::MAX), expected);
            let read = if format == Grey16Le { u16::from_le_bytes } else { u16::from_be_bytes };
            for (at, &word) in decode_to(&model, &expected, format).as_chunks().0.iter().enumerate()
            {
                let (word, signed) = (read(word), range.is_signed());
                let decoded = if signed { i32::from(word.cast_signed()) } else { word.into() };
                let blank = if signed { i16::MIN.into() } else { 0 };
                let expected = if at % 32 < 24 { count(at).min(range.high()) } else { blank };
                assert!(decoded.abs_diff(expected) < 50, "{range}: {expected} is {decoded}");
            }
        }
    }
}

#[test]
fn frames_that_do_not_suit_the_view_are_refused() {
    let (scratch, out, bytes) = (&mut [0; 4096], &mut [0; 4096], &mut vec![0; 2 * 200 * 150]);
    let stream = |model: &Model| model.encode(&Picture::blank(SENSOR), Rate::default()).unwrap();
    let scaled = day_one(SENSOR, &options(&[], 2), false);
    for (model, width, height) in [(&scaled, 100, 75), (&Model::built_in(), 200, 150)] {
        let (codec, deep) =
            (model.codec().unwrap(), Frame::new(Grey16Le, bytes, 200, 150).unwrap());
        assert_eq!(codec.encode(deep, Quality::DEFAULT, scratch, out), Err(Error::NoRange));
        let deep = FrameMut::new(Grey16Le, bytes, width, height).unwrap();
        assert_eq!(codec.decode(&stream(model), scratch, deep), Err(Error::NoRange));
    }
    let small = Frame::new(Grey, bytes, 100, 75).unwrap();
    assert_eq!(
        scaled.codec().unwrap().encode(small, Quality::DEFAULT, scratch, out),
        Err(Error::FrameSize { actual: (100, 75), expected: (200, 150) })
    );
    let refusal = |view| train::day_one(SENSOR, &view, false).unwrap_err().to_string();
    assert!(refusal(options(&["8x8+196+0"], 1)).contains("outside the 200×150 frame"));
    assert!(refusal(options(&[], 5)).contains("the scale is 5"));
}

#[test]
fn a_view_with_any_byte_changed_is_refused_or_decodes() {
    let model = day_one(SENSOR, &options(&["32x16+8+8", "16x16+184+128"], 2), true);
    let file = tpca::header::ModelFile::parse(model.bytes()).unwrap();
    let start = file.body.windows(4).rposition(|tag| tag == b"VIEW").unwrap() + 8;
    let (mut refused, mut decoded) = (0, 0);
    for (at, byte) in (start..start + 35).flat_map(|at| [0, 1, 3, 31, 255].map(|byte| (at, byte))) {
        let mut body = file.body.to_vec();
        body[at] = byte;
        let Ok(model) = Model::new([&file.header.to_bytes(&body)[..], &body].concat()) else {
            refused += 1;
            continue;
        };
        let tried = model.trial(&Picture::blank(model.size().unwrap()), Rate::default()).unwrap();
        assert_eq!(tried.decoded.picture.size(), model.view().unwrap().picture_size());
        decoded += 1;
    }
    assert!(refused > 50 && decoded > 20, "{refused} refused, {decoded} decoded");
}

#[test]
fn regions_are_suggested_around_what_moves_whatever_the_light() {
    let coarse = noise(Size { colour: false, ..SENSOR }, 1);
    let scene = drawn(200, 150, |x, y| sample(&coarse, x / 12, y / 12, 0));
    let frame = |number: usize, moves: bool| {
        drawn(200, 150, |x, y| {
            let is_needle = moves && (x / 4 == 24 + number % 6) && (64..88).contains(&y);
            let still = usize::from(sample(&scene, x + usize::from(x < 199) * (number % 2), y, 0));
            if is_needle { 255 } else { (still * (12 + number) / 32) as u8 }
        })
    };
    let found = |moves| view::moving_regions(&(0..13).map(|n| frame(n, moves)).collect::<Vec<_>>());
    assert_eq!(found(true).unwrap(), ["40x40+88+56".parse().unwrap()]);
    assert_eq!(found(false).unwrap(), []);
}
