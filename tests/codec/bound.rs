//! No tile of any picture is under the bound, with any model.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::Rng;
use tpca::codec::{Fidelity, WorstTile};
use tpca::{Error, Size};
use tpca_host::{Distortion, Model, Picture, Rate};

use crate::buffers::strips;
use crate::changed_scene::{DIAL, STREET, mishaps};
use crate::scenes::{BUILT_IN, CODECS};
use crate::worst::extremes;
use crate::{mapped, noise, random};

fn worst_tile(model: &Model, picture: &Picture, stream: &[u8]) -> f64 {
    Distortion::between(picture, &model.decode(stream).unwrap().picture).worst_tile_psnr()
}

fn decibels(bound: WorstTile) -> f64 {
    f64::from(bound.tenths()) / 10.0
}

prop_compose! {
    /// A model's scene in any light, under anything from no noise to nothing else.
    fn cases()(
        kind in 0..CODECS.len() + 3, number in 0..10usize, sides in (1..40usize, 1..30usize),
        spread in 0..10u32, gain in 2..30i32, seed: u64, tenths in 200..=450u16,
    ) -> (Model, Picture, WorstTile) {
        let scene = CODECS.get(kind).map_or(&BUILT_IN, |codec| codec.1);
        let model = if kind < CODECS.len() { scene.model.clone() } else { Model::day_one() };
        let mut picture = scene.pictures[number].clone();
        if model.size().is_none() {
            let window = picture.frame().window(0, 0, sides.0, sides.1).unwrap();
            picture = Picture::from_frame(window, picture.size().colour);
        }
        let (mut random, most) = (random(seed), (1 << spread) - 1);
        let disturb = |sample| (i32::from(sample) * gain / 10 + random.random_range(-most..=most)).clamp(0, 255) as u8;
        (model, mapped(&picture, disturb), WorstTile::from_tenths(tenths).unwrap())
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_tile_is_within_the_bound_in_whole_frames_and_in_strips((model, picture, bound) in cases()) {
        let stream = model.encode(&picture, Rate::WorstTile(bound)).unwrap();
        prop_assert!(worst_tile(&model, &picture, &stream) >= decibels(bound));

        let codec = model.codec().unwrap();
        let scratch = &mut vec![0xa5; codec.scratch_bytes(picture.size())];
        let out = &mut vec![0; codec.max_stream_bytes(Size { height: 8, ..picture.size() })];
        if codec.summary().strips {
            let mut encoder = codec.strip_encoder_within(picture.size(), bound, scratch).unwrap();
            let pushed = strips(picture.frame()).flat_map(|strip| encoder.push(strip, out).unwrap().to_vec());
            let pushed: Vec<u8> = pushed.collect();
            prop_assert!(worst_tile(&model, &picture, &pushed) >= decibels(bound));
            prop_assert!(pushed == stream || !codec.is_bounded());
        }
    }
}

#[test]
fn the_hardest_pictures_are_within_the_tightest_bound_and_the_loosest() {
    for (kind, scene) in CODECS {
        for picture in extremes(scene.pictures[1].size()) {
            for bound in [WorstTile::MIN, WorstTile::DEFAULT, WorstTile::MAX] {
                let trial = scene.model.trial(&picture, Rate::WorstTile(bound)).unwrap();
                let reached = trial.distortion.worst_tile_psnr();
                assert!(reached >= decibels(bound), "{kind}: {reached} for {bound:?}");
            }
        }
    }
}

#[test]
fn a_fixed_camera_s_default_is_31_db_whatever_has_happened() {
    for scene in [&DIAL, &STREET] {
        let mishaps = mishaps(&scene.pictures).into_iter().flat_map(|mishap| mishap.1);
        for picture in mishaps.chain(scene.pictures.clone()) {
            let stream = scene.model.encode(&picture, Rate::default()).unwrap();
            assert!(worst_tile(&scene.model, &picture, &stream) >= 31.0);
            assert_eq!(
                stream,
                scene.model.encode(&picture, Rate::WorstTile(WorstTile::DEFAULT)).unwrap()
            );
        }
    }
}

#[test]
fn a_bound_outside_the_range_is_refused() {
    assert_eq!(WorstTile::new(19), Err(Error::WorstTile(190)));
    assert_eq!(WorstTile::from_tenths(451), Err(Error::WorstTile(451)));
}

#[test]
fn a_buffer_that_is_too_small_for_the_bound_is_told_a_size_that_would_do() {
    for (kind, scene) in CODECS {
        let (model, picture) = (scene.model.codec().unwrap(), &scene.pictures[0]);
        let scratch = &mut vec![0; model.scratch_bytes(picture.size())];
        let mut encode = |room| {
            let out = &mut vec![0; room];
            model
                .encode_within(picture.frame(), WorstTile::DEFAULT, scratch, out)
                .map(<[u8]>::to_vec)
        };
        let Err(Error::OutputTooSmall { len: 2, needed }) = encode(2) else { panic!("{kind}") };
        assert!(worst_tile(&scene.model, picture, &encode(needed).unwrap()) >= 31.0, "{kind}");
    }
}

#[test]
fn a_frame_that_does_not_fit_goes_out_at_the_floor_or_else_blurred_and_unpredicted() {
    let (model, usual) = (DIAL.model.codec().unwrap(), &DIAL.pictures[0]);
    let scratch = &mut vec![0; model.scratch_bytes(usual.size())];
    let knocked = &mishaps(&DIAL.pictures)[1].1[0];
    let bytes = |bound| DIAL.model.encode(knocked, Rate::WorstTile(bound)).unwrap().len();
    for (picture, room, expected, least) in [
        (knocked, bytes(WorstTile::DEFAULT), Fidelity::AsAsked, 31.0),
        (knocked, bytes(WorstTile::DEFAULT) - 1, Fidelity::Floor, 28.0),
        (knocked, bytes(WorstTile::FLOOR) - 1, Fidelity::Blurred, 19.0),
        (&noise(usual.size(), 1), 222, Fidelity::Blurred, 7.0),
    ] {
        let out = &mut vec![0; room];
        let (stream, fidelity) =
            model.encode_or_blur(picture.frame(), WorstTile::DEFAULT, scratch, out).unwrap();
        let predicted = DIAL.model.decode(stream).unwrap().report.unwrap().predicted;
        assert!(fidelity == expected && !(predicted && fidelity == Fidelity::Blurred), "{room}");
        assert!(worst_tile(&DIAL.model, picture, stream) >= least, "{room}");
    }
}
