//! What is timed. Each model is trained when a benchmark first needs it.

use std::sync::OnceLock;

use tpca::Size;
use tpca_host::samples::{self, Dial, Split};
use tpca_host::train::{Options, train};
use tpca_host::{Model, Picture};

pub struct Camera {
    pub name: &'static str,
    pub frames: fn() -> Split,
    scene: OnceLock<Scene>,
}

/// A model with the trainer's defaults, and pictures that it was not trained on.
pub struct Scene {
    pub model: Model,
    pub pictures: Vec<Picture>,
}

pub static DIGITS: Camera = Camera::new("digits-28x28", samples::digits);
pub static DIAL: Camera = Camera::new("dial-96x96", || samples::dial(false));
pub static STREET: Camera = Camera::new("street-160x120-rgb", samples::street);
pub static CAMERAS: [&Camera; 7] =
    [&DIGITS, &DIAL, &COLOUR_DIAL, &STREET, &QVGA_DIAL, &VGA_DIAL, &UXGA_DIAL];

static COLOUR_DIAL: Camera = Camera::new("dial-96x96-rgb", || samples::dial(true));
static QVGA_DIAL: Camera = Camera::new("dial-320x240", || dial(320, 240, false, 60));
static VGA_DIAL: Camera = Camera::new("dial-640x480-rgb", || dial(640, 480, true, 32));
static UXGA_DIAL: Camera = Camera::new("dial-1600x1200-rgb", || dial(1600, 1200, true, 8));

impl Camera {
    const fn new(name: &'static str, frames: fn() -> Split) -> Self {
        Self { name, frames, scene: OnceLock::new() }
    }

    pub fn scene(&self) -> &Scene {
        self.scene.get_or_init(|| {
            let frames = (self.frames)();
            let bytes = train(&frames.train, &Options::default(), &|_, _| {}).unwrap().bytes;
            Scene { model: Model::new(bytes).unwrap(), pictures: frames.test }
        })
    }
}

fn dial(width: u16, height: u16, colour: bool, frames: usize) -> Split {
    let dial = Dial::new(Size { width, height, colour }, 1);
    Split { train: dial.frames(0..frames), test: dial.frames(frames..frames + 4) }
}
