//! Quality, limits on bytes, and targets of PSNR.

use tpca::Error;
use tpca::codec::Quality;
use tpca_host::Rate;

use crate::changed_scene::STREET;
use crate::scenes::{BUILT_IN, CODECS};
use crate::{encode, quality, score, trial};

#[test]
fn a_higher_quality_gives_a_finer_picture_for_more_bytes() {
    for (kind, scene) in CODECS {
        let curve = [0, 25, 50, 75, 100].map(|q| score(&scene.model, &scene.pictures, quality(q)));
        assert!(
            curve.is_sorted_by(|a, b| a.0 <= b.0 + 0.5 && a.1 < b.1 + 0.1),
            "{kind}: {curve:?}"
        );
        assert!(curve[4].1 > 47.0, "{kind}: {curve:?}");
    }
    assert_eq!(Quality::new(101), Err(Error::Quality(101)));
}

#[test]
fn a_limit_is_kept_or_refused_with_one_that_would_do() {
    for (kind, scene) in CODECS {
        let model = scene.model.codec().unwrap();
        for picture in &scene.pictures[..4] {
            let scratch = &mut vec![0; model.scratch_bytes(picture.size())];
            let mut fit = |limit| {
                model
                    .encode_to_fit(picture.frame(), scratch, &mut vec![0; limit])
                    .map(<[u8]>::to_vec)
            };
            for limit in [0, 3, 11, 25, 51, 115, 242, 340, 20_000] {
                let stream = match fit(limit) {
                    Err(Error::OutputTooSmall { len, needed }) => {
                        assert!(len == limit && needed > limit, "{kind}: {needed} for {limit}");
                        fit(needed).unwrap()
                    }
                    stream => stream.unwrap(),
                };
                let reached = scene.model.decode(&stream).unwrap().report.unwrap().quality;
                assert_eq!(stream, encode(&model, picture.frame(), reached), "{kind}");
                // The bounded coder stops within 1 dB: 19 qualities under the default, and 3 over it.
                let margin = match reached.get() {
                    _ if !model.is_bounded() => 1,
                    ..37 => 19,
                    level @ 37..55 => 58 - level,
                    _ => 3,
                };
                if let Ok(finer) = Quality::new(reached.get() + margin) {
                    assert!(encode(&model, picture.frame(), finer).len() > limit, "{kind}");
                }
            }
        }
    }
}

#[test]
fn a_limit_is_filled_well() {
    for (model, limit) in [(&STREET.model, 1500), (&BUILT_IN.model, 600), (&BUILT_IN.model, 3000)] {
        for picture in &STREET.pictures {
            let bytes = model.encode(picture, Rate::MaxBytes(limit)).unwrap().len();
            assert!(bytes <= limit && 100 * bytes >= 80 * limit, "{bytes} of {limit}");
        }
    }
}

#[test]
fn a_psnr_is_reached_on_each_picture_with_about_the_fewest_bytes() {
    for (kind, scene) in CODECS {
        let (mut spent, mut fewest) = (0, 0);
        for picture in &scene.pictures[..5] {
            let lowest = scene.model.codec().unwrap().lowest_quality().get();
            let all: Vec<_> =
                (lowest..=100).map(|q| trial(&scene.model, picture, quality(q))).collect();
            for target in [24.0, 30.0, 36.0, 42.0] {
                let found = scene.model.trial(picture, Rate::Psnr(target)).unwrap();
                assert!(found.distortion.psnr() >= target, "{kind}");
                let reaching = all.iter().filter(|trial| trial.distortion.psnr() >= target);
                fewest += reaching.map(|trial| trial.stream.len()).min().unwrap();
                spent += found.stream.len();
            }
        }
        assert!(100 * spent <= 102 * fewest, "{kind}: {spent} bytes where {fewest} would do");
    }
}
