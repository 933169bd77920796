//! What memory does for the bytes, and that the picture stays true with it.

use std::sync::LazyLock;

use tpca::Size;
use tpca::codec::WorstTile;
use tpca_host::memory::{Remember, Sequence};
use tpca_host::samples::{self, Dial};
use tpca_host::{Model, Picture, Rate, Trial, train};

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
    let mishaps: [(_, &dyn Fn(&Picture) -> Picture); 2] = [("knock", &knock), ("lamp", &lamp)];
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
            println!("{name}, {mishap}: {before} and {after} in all, of {bytes:?}");
            assert!(2 * after <= 3 * before, "{name}, {mishap}: {bytes:?}");
        }
    }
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
