//! A model of each kind, trained once on the bundled and drawn samples.

#[path = "../fixtures/scenes.rs"]
#[expect(dead_code, reason = "the stored paper model is for the host's tests")]
pub mod stored;

use std::sync::LazyLock;

use tpca::Size;
use tpca_host::samples::{self, Split};
use tpca_host::{Model, Picture, paper, train, view};

pub struct Scene {
    pub model: Model,
    /// Pictures that training did not see.
    pub images: Vec<Picture>,
}

/// Enough to meet each path of the kernel, and few enough to emulate quickly.
const IMAGES: usize = 6;

impl Scene {
    fn new(model: Vec<u8>, mut images: Vec<Picture>) -> Self {
        images.truncate(IMAGES);
        Self { model: Model::new(model).unwrap(), images }
    }

    fn codec(Split { train, test }: Split, strips: bool) -> Self {
        let options = train::Options { strips, ..Default::default() };
        Self::new(train::train(&train, &options, &|_, _| {}).unwrap().bytes, test)
    }

    fn paper(Split { train, test }: Split) -> Self {
        let first = train[..100].to_vec();
        Self::new(paper::train(&first, &paper::Options::default()).unwrap().bytes, test)
    }
}

pub static DIAL: LazyLock<Scene> = LazyLock::new(|| Scene::codec(samples::dial(false), false));
pub static DIAL_IN_STRIPS: LazyLock<Scene> =
    LazyLock::new(|| Scene::codec(samples::dial(true), true));
pub static STREET: LazyLock<Scene> = LazyLock::new(|| Scene::codec(samples::street(), false));
pub static SWAYING: LazyLock<Scene> = LazyLock::new(|| Scene::codec(swaying(), false));
pub static DIGITS: LazyLock<Scene> = LazyLock::new(|| Scene::codec(samples::digits(), false));
pub static BUILT_IN: LazyLock<Scene> =
    LazyLock::new(|| Scene::new(Model::built_in().bytes().to_vec(), samples::street().test));
pub static VIEWING: LazyLock<Scene> = LazyLock::new(|| {
    let regions = ["64x48+50+30", "20x30+130+71"].map(|region| region.parse().unwrap()).to_vec();
    let view = view::Options { regions, scale: 2, ..Default::default() };
    let dial = samples::Dial::new(Size { width: 150, height: 101, colour: true }, 1);
    let options = train::Options { strips: true, view, ..Default::default() };
    let trained = train::train(&dial.frames(0..12), &options, &|_, _| {});
    Scene::new(trained.unwrap().bytes, dial.frames(12..14))
});
pub static DAY_ONE: LazyLock<Scene> =
    LazyLock::new(|| Scene::new(Model::day_one().bytes().to_vec(), samples::dial(false).test));
pub static PAPER: LazyLock<Scene> = LazyLock::new(|| Scene::paper(samples::digits()));

/// The street from a mount that sways by a fraction of a pixel, under an exposure that hunts.
fn swaying() -> Split {
    let disturb = |(number, picture): (usize, &Picture)| {
        let wave = |rate: f32| (rate * number as f32).sin();
        let (across, down, gain) =
            (0.5 + 0.5 * wave(1.7), 0.5 + 0.5 * wave(2.9), 0.85 + 0.15 * wave(4.3));
        let at = |x: usize, y: usize| f32::from(picture.samples()[y * picture.width() + x]);
        let row = |x, y| at(x, y) * (1.0 - across) + at(x + 1, y) * across;
        let pixel = |x, y| (gain * (row(x, y) * (1.0 - down) + row(x, y + 1) * down)) as u8;
        Picture::grey(150, 110, (0..150 * 110).map(|i| pixel(i % 150, i / 150)).collect()).unwrap()
    };
    let Split { train, test } = samples::street().grey();
    let [train, test] = [train, test].map(|set| set.iter().enumerate().map(disturb).collect());
    Split { train, test }
}

/// A drawn picture of any size.
pub fn dial_of(width: u16, height: u16, colour: bool) -> Picture {
    tpca_host::samples::Dial::new(Size { width, height, colour }, 1).frame(0)
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
