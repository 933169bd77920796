//! What memory does for the bytes, and that the picture stays true with it.

use std::sync::LazyLock;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use tpca::Size;
use tpca::codec::WorstTile;
use tpca_host::memory::{Remember, Sequence};
use tpca_host::samples::{self, Dial};
use tpca_host::{Model, Picture, Rate, Trial, train};

use crate::panel::{GREEN, Light, Panel, RED};

const DIAL: Size = Size { width: 96, height: 96, colour: false };
static FRAMES: LazyLock<Vec<Picture>> = LazyLock::new(|| Dial::new(DIAL, 1).frames(0..80));
static TRAINED: LazyLock<Model> = LazyLock::new(|| {
    let trained = train::train(&FRAMES[..40].to_vec(), &train::Options::default(), &|_, _| {});
    Model::new(trained.unwrap().bytes).unwrap()
});

fn models() -> [(&'static str, Model); 2] {
    [("day one", Model::day_one()), ("trained", TRAINED.clone())]
}

/// The next picture of the sequence, which has to be within `bound`.
#[track_caller]
fn within(camera: &mut Sequence, picture: &Picture, bound: u8) -> Trial {
    let trial = camera.trial(picture, Rate::WorstTile(WorstTile::new(bound).unwrap())).unwrap();
    let worst = trial.distortion.worst_tile_psnr();
    assert!(worst >= bound.into(), "{worst} dB is under {bound}");
    trial
}

/// A grey picture whose sample at each place is `sample(x, y)`.
fn drawn(sample: impl Fn(usize, usize) -> u8) -> Picture {
    Picture::grey(96, 96, (0..96 * 96).map(|at| sample(at % 96, at / 96)).collect()).unwrap()
}

fn at(picture: &Picture, x: usize, y: usize) -> u8 {
    picture.samples()[y * 96 + x]
}

#[test]
fn six_pictures_after_a_knock_or_a_new_lamp_the_bytes_are_nearly_as_before() {
    let knock = |frame: &Picture| drawn(|x, y| at(frame, x.abs_diff(10), y.abs_diff(4)));
    let lamp =
        |frame: &Picture| drawn(|x, y| (usize::from(at(frame, x, y)) * (80 + x) / 200) as u8);
    type Mishap<'a> = &'a dyn Fn(&Picture) -> Picture;
    let mishaps: [(_, Mishap<'_>); 2] = [("knock", &knock), ("lamp", &lamp)];
    for (name, model) in models() {
        for (mishap, change) in mishaps {
            // Two cameras see the same needle, and only one of them suffers the mishap.
            let mut steady = Sequence::new(&model, Remember::default());
            FRAMES[40..60].iter().for_each(|frame| _ = within(&mut steady, frame, 31));
            let mut changed = steady.clone();
            let bytes = FRAMES[60..].iter().map(|frame| {
                [within(&mut steady, frame, 31), within(&mut changed, &change(frame), 31)]
                    .map(|trial| trial.stream.len())
            });
            let bytes = Vec::from_iter(bytes);
            let [before, after] = [0, 1].map(|i| bytes[6..].iter().map(|b| b[i]).sum::<usize>());
            assert!(2 * after <= 3 * before, "{name}, {mishap}: {bytes:?}");
        }
    }
}

#[test]
fn nine_in_ten_dim_changes_that_are_within_the_bound_are_shown_and_so_is_their_end() {
    let (night, random) = (Light { gain: 0.3, noise: 1.0 }, &mut ChaCha8Rng::seed_from_u64(1));
    let (offsets, mut is_shown) = ([[0.0, 0.0], [3.4, 5.7], [6.2, 1.5]], Vec::new());
    for (bound, offset) in [28, 31, 34].into_iter().flat_map(|db| offsets.map(|at| (db, at))) {
        let usual = Panel { offset, degrees: 30.0, reading: [0, 4, 8, 0], lamp: RED };
        let readings = [[0, 4, 9, 0], [0, 4, 0, 0], [0, 4, 6, 0], [8, 4, 8, 0], [0, 4, 8, 8]];
        let changes = readings.map(|reading| Panel { reading, ..usual }).into_iter();
        let changes =
            changes.chain([Panel { degrees: 200.0, ..usual }, Panel { lamp: GREEN, ..usual }]);
        let mut camera = Sequence::new(&Model::day_one(), Remember::default());
        let mut send = |panel: Panel| within(&mut camera, &panel.photograph(night, random), bound);
        (0..8).for_each(|_| _ = send(usual));
        for changed in changes {
            let (old, new) = (usual.exact(night), changed.exact(night));
            // How far the picture is along the way from the old scene to the new one.
            let [during, after, _] = [changed, usual, usual].map(|panel| {
                let shown = send(panel).decoded.picture.into_samples();
                let terms = old.iter().zip(&new).zip(shown).map(|((old, new), shown)| {
                    [(f64::from(shown) - old) * (new - old), (new - old).powi(2)]
                });
                let [along, whole] = terms.fold([0.0; 2], |[a, b], [c, d]| [a + c, b + d]);
                along / whole
            });
            is_shown.push(during > 0.5 && after < 0.5);
        }
    }
    let missed = is_shown.iter().filter(|&&is_shown| !is_shown).count();
    println!("{missed} of {} were missed", is_shown.len());
    assert!(10 * missed <= is_shown.len());
}

#[test]
fn a_real_colour_camera_keeps_each_bound_and_soon_takes_under_half_the_bytes() {
    for (bound, pictures) in [(28, 1), (31, 4), (34, 8)] {
        let mut camera = Sequence::new(&Model::day_one(), Remember { every: 1, pictures });
        let frames = samples::street().train.into_iter().take(12);
        let bytes =
            Vec::from_iter(frames.map(|frame| within(&mut camera, &frame, bound).stream.len()));
        assert!(2 * bytes[8..].iter().sum::<usize>() < 4 * bytes[0], "{bytes:?}");
    }
}
