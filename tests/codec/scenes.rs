//! A small model of each kind, trained once on the bundled and drawn samples.

use std::sync::LazyLock;

use tpca::Size;
use tpca_host::samples::{self, Dial, Split};
use tpca_host::{Model, Picture, paper, train};

/// A model, and pictures that its training did not see.
#[derive(Debug)]
pub struct Scene {
    pub model: Model,
    pub pictures: Vec<Picture>,
}

impl Scene {
    pub fn trained(Split { train, test }: Split, options: train::Options) -> Self {
        let bytes = train::train(&train, &options, &|_, _| {}).unwrap().bytes;
        Self { model: Model::new(bytes).unwrap(), pictures: test }
    }
}

/// Each kind of `codec` model. No size is a whole number of tiles.
pub static CODECS: [(&str, &LazyLock<Scene>); 7] = [
    ("built-in", &BUILT_IN),
    ("mean", &MEAN),
    ("filter", &FILTER),
    ("bases", &BASES),
    ("bases-alone", &BASES_ALONE),
    ("strips", &STRIPS),
    ("pixels", &PIXELS),
];

/// Its pictures are grey and in colour by turns.
pub static BUILT_IN: LazyLock<Scene> = LazyLock::new(|| {
    let pictures = corner().test.into_iter().enumerate();
    let pictures = pictures.map(|(i, picture)| Picture::from_frame(picture.frame(), i % 2 == 1));
    Scene { model: Model::built_in(), pictures: pictures.collect() }
});
pub static MEAN: LazyLock<Scene> =
    LazyLock::new(|| Scene::trained(corner(), train::Options { projection: false, ..flash(16) }));
pub static FILTER: LazyLock<Scene> = LazyLock::new(|| Scene::trained(swaying(), flash(20)));
pub static BASES: LazyLock<Scene> = LazyLock::new(|| Scene::trained(dial(false), flash(36)));
/// It has no room for a mean.
pub static BASES_ALONE: LazyLock<Scene> = LazyLock::new(|| Scene::trained(dial(true), flash(10)));
pub static STRIPS: LazyLock<Scene> =
    LazyLock::new(|| Scene::trained(dial(true), train::Options { strips: true, ..flash(36) }));
pub static PIXELS: LazyLock<Scene> = LazyLock::new(|| Scene::trained(samples::digits(), flash(16)));
pub static PAPER: LazyLock<Scene> = LazyLock::new(|| {
    let Split { train, test } = cropped(samples::digits(), (8, 8), (13, 11));
    let options = paper::Options { dims: paper::Dims::Count(4), ..Default::default() };
    let bytes = paper::train(&train[..50].to_vec(), &options).unwrap().bytes;
    Scene { model: Model::new(bytes).unwrap(), pictures: test }
});

pub fn flash(kilobytes: usize) -> train::Options {
    train::Options { flash: Some(kilobytes << 10), ..Default::default() }
}

fn each(Split { train, test }: Split, change: impl Fn(usize, &Picture) -> Picture) -> Split {
    let mut all = train.iter().chain(&test).enumerate().map(|(number, p)| change(number, p));
    Split { train: all.by_ref().take(train.len()).collect(), test: all.collect() }
}

fn cropped(split: Split, (x, y): (usize, usize), (width, height): (usize, usize)) -> Split {
    each(split, |_, picture| {
        let window = picture.frame().window(x, y, width, height).unwrap();
        Picture::from_frame(window, picture.size().colour)
    })
}

/// A part of the street that people walk through.
pub fn corner() -> Split {
    cropped(samples::street(), (70, 20), (53, 37))
}

fn dial(colour: bool) -> Split {
    let dial = Dial::new(Size { width: 45, height: 43, colour }, 1);
    Split { train: dial.frames(0..100), test: dial.frames(100..110) }
}

/// A number from −1 to 1 that jumps about from frame to frame.
fn wave(rate: f32, number: usize) -> f32 {
    (rate * number as f32).sin()
}

/// The street from a mount that sways by a fraction of a pixel, under an exposure that hunts.
fn swaying() -> Split {
    let (width, height) = (61, 45);
    each(cropped(samples::street(), (60, 0), (width + 1, height + 1)), |number, picture| {
        let (across, down) = (0.5 + 0.5 * wave(1.7, number), 0.5 + 0.5 * wave(2.9, number));
        let sample = |at: usize| {
            let (x, y, channel) = (at / 3 % width, at / 3 / width, at % 3);
            let at = |x, y| f32::from(picture.samples()[3 * (y * (width + 1) + x) + channel]);
            let row = |y| at(x, y) * (1.0 - across) + at(x + 1, y) * across;
            (row(y) * (1.0 - down) + row(y + 1) * down) * (0.85 + 0.15 * wave(4.3, number))
        };
        let samples = (0..3 * width * height).map(|at| sample(at) as u8);
        Picture::rgb(width, height, samples.collect()).unwrap()
    })
}
