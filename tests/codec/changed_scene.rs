//! A trained codec fails by showing the usual scene. These pictures are not the usual scene.

use std::sync::LazyLock;

use rand::Rng;
use tpca::codec::Quality;
use tpca_host::{Model, Picture, Rate, samples};

use crate::scenes::{BASES, BASES_ALONE, BUILT_IN, CODECS, FILTER, MEAN, STRIPS, Scene};
use crate::{mapped, quality, random, score, trial};

/// A drawn fixed camera and a real one, with the trainer's defaults.
pub static DIAL: LazyLock<Scene> =
    LazyLock::new(|| Scene::trained(samples::dial(false), Default::default()));
pub static STREET: LazyLock<Scene> =
    LazyLock::new(|| Scene::trained(samples::street(), Default::default()));

/// The object's side, and how many levels it is off its surroundings.
const SIDE: usize = 8;
const CONTRAST: f64 = 40.0;

fn fixed_cameras() -> [(&'static str, &'static Scene); 7] {
    [
        ("dial", &DIAL),
        ("street", &STREET),
        ("mean", &MEAN),
        ("filter", &FILTER),
        ("bases", &BASES),
        ("bases-alone", &BASES_ALONE),
        ("strips", &STRIPS),
    ]
}

/// The least share of the object's contrast that is decoded, wherever it is. Places are `stride`
/// apart, which is odd, so that they meet the tiles in all 64 ways.
pub fn faintest(scene: &Scene, stride: usize, send: impl Fn(&Picture) -> Vec<u8>) -> f64 {
    let (width, height) = (scene.pictures[0].width(), scene.pictures[0].height());
    let along = |side: usize| (0..=side - SIDE).step_by(stride);
    let places = along(height).flat_map(|y| along(width).map(move |x| (x, y)));
    let shares = places.zip(scene.pictures.iter().cycle()).map(|((x, y), usual)| {
        let channels = usual.channels();
        let inside = || {
            (y..y + SIDE)
                .flat_map(|y| (y * width + x) * channels..(y * width + x + SIDE) * channels)
        };
        let mean = |picture: &Picture| {
            inside().map(|at| f64::from(picture.samples()[at])).sum::<f64>()
                / inside().count() as f64
        };
        let (mut changed, step) = (usual.clone(), CONTRAST.copysign(128.0 - mean(usual)));
        inside().for_each(|at| {
            changed.samples_mut()[at] = (f64::from(usual.samples()[at]) + step) as u8
        });
        let decoded = scene.model.decode(&send(&changed)).unwrap().picture;
        (mean(&decoded) - mean(usual)) / (mean(&changed) - mean(usual))
    });
    shares.fold(f64::INFINITY, f64::min)
}

/// The stream for a limit of `bytes` or, if that is refused, for the limit that the error names.
pub fn within(model: &Model, picture: &Picture, bytes: usize) -> Vec<u8> {
    let codec = model.codec().unwrap();
    let scratch = &mut vec![0; codec.scratch_bytes(picture.size())];
    match codec.encode_to_fit(picture.frame(), scratch, &mut vec![0; bytes]) {
        Err(tpca::Error::OutputTooSmall { needed, .. }) => {
            model.encode(picture, Rate::MaxBytes(needed)).unwrap()
        }
        stream => stream.unwrap().to_vec(),
    }
}

/// What the camera sees when something has gone wrong.
pub fn mishaps(pictures: &[Picture]) -> [(&'static str, Vec<Picture>); 3] {
    let mut random = random(1);
    let mut dimmed = |gain: f64, floor: f64| -> Vec<_> {
        let mut dim =
            |sample| (gain * f64::from(sample) + floor + random.random_range(-3.0..3.0)) as u8;
        pictures.iter().map(|picture| mapped(picture, &mut dim)).collect()
    };
    let knock = |picture: &Picture| {
        let (mut knocked, width, channels) = (picture.clone(), picture.width(), picture.channels());
        for (at, pixel) in knocked.samples_mut().chunks_mut(channels).enumerate() {
            let (x, y) = ((at % width).abs_diff(11), (at / width).abs_diff(6));
            pixel.copy_from_slice(&picture.samples()[(y * width + x) * channels..][..channels]);
        }
        knocked
    };
    [
        ("lens covered", dimmed(0.0, 12.0)),
        ("camera knocked", pictures.iter().map(knock).collect()),
        ("night", dimmed(0.15, 4.0)),
    ]
}

#[test]
fn a_small_object_is_plain_at_the_default_quality_wherever_it_is() {
    let demos = [("dial", &DIAL), ("street", &STREET)].map(|scene| (scene, 3));
    for ((name, scene), stride) in CODECS.map(|scene| (scene, 1)).into_iter().chain(demos) {
        let send = |picture: &Picture| scene.model.encode(picture, Rate::default()).unwrap();
        let share = faintest(scene, stride, send);
        assert!(share >= 2.0 / 3.0, "{name}: {share}");
    }
}

#[test]
fn a_small_object_is_plain_under_any_limit_that_is_not_refused() {
    for (name, scene) in fixed_cameras() {
        let usual = score(&scene.model, &scene.pictures, quality(40)).0 as usize;
        let stride = if scene.pictures[0].width() > 96 { 7 } else { 3 };
        for limit in [0, usual] {
            let share = faintest(scene, stride, |picture| within(&scene.model, picture, limit));
            assert!(share >= 0.5, "{name} in {limit} bytes: {share}");
        }
    }
}

#[test]
fn a_picture_unlike_the_scene_is_about_as_good_and_as_small_as_with_the_built_in_model() {
    let mut faults = Vec::new();
    // The first two use the bounded coder, whose qualities mean something else.
    for (name, scene) in &fixed_cameras()[2..] {
        for (mishap, pictures) in mishaps(&scene.pictures) {
            for quality in [20, 40, 55, 80].map(quality) {
                let (bytes, psnr) = score(&scene.model, &pictures, quality);
                let (plain_bytes, plain_psnr) = score(&BUILT_IN.model, &pictures, quality);
                if psnr < plain_psnr - 2.0 || bytes > 1.3 * plain_bytes {
                    faults.push(format!(
                        "{name}, {mishap}, {quality:?}: {bytes} bytes and {psnr:.1} dB against \
                         {plain_bytes} and {plain_psnr:.1}"
                    ));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn the_decoder_s_fit_falls_under_50_when_the_scene_has_gone() {
    let fits = |model: &Model, pictures: &[Picture]| -> Vec<Option<u8>> {
        let report = |picture| trial(model, picture, Quality::DEFAULT).decoded.report.unwrap();
        pictures.iter().map(|picture| report(picture).fit).collect()
    };
    for (name, scene) in [("dial", &DIAL), ("street", &STREET)] {
        let usual = fits(&scene.model, &scene.pictures);
        assert!(usual.iter().all(|fit| fit.unwrap() >= 50), "{name}: {usual:?}");
        for (mishap, pictures) in &mishaps(&scene.pictures)[..2] {
            let fits = fits(&scene.model, pictures);
            assert!(fits.iter().all(|fit| fit.unwrap() < 50), "{name}, {mishap}: {fits:?}");
        }
    }
    assert_eq!(fits(&BUILT_IN.model, &BUILT_IN.pictures[..1]), [None]);
}
