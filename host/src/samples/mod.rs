//! Images to try things on.
//!
//! The crate's `samples/README.md` gives the sources and terms of the real ones.

mod dial;

use include_dir::{Dir, include_dir};
use tpca::Size;

use crate::{Picture, files};
pub use dial::Dial;

static METER: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/samples/meter");
static STREET: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/samples/street");

/// Images to train on, and others to judge the result by.
#[derive(Clone, Debug)]
pub struct Split {
    /// The training images, in time order.
    pub train: Vec<Picture>,
    /// The test images, which come later.
    pub test: Vec<Picture>,
}

impl Split {
    /// The same images as their luma.
    pub fn grey(&self) -> Self {
        let grey = |set: &[Picture]| {
            set.iter().map(|picture| Picture::from_frame(picture.frame(), false)).collect()
        };
        Self { train: grey(&self.train), test: grey(&self.test) }
    }
}

/// A real water meter with digit wheels and four dials: 33 and 10 frames of 176×176, in colour.
pub fn meter() -> Split {
    camera(&METER)
}

/// A real fixed camera over a street with people: 42 and 10 frames of 160×120, in colour.
pub fn street() -> Split {
    camera(&STREET)
}

fn camera(bundle: &Dir<'_>) -> Split {
    let read = |folder: &str| {
        let mut frames: Vec<_> = bundle.get_dir(folder).expect("bundled").files().collect();
        frames.sort_by_key(|file| file.path());
        let decode = |file: &include_dir::File<'_>| files::decode(file.contents());
        frames.into_iter().map(|file| decode(file).expect("a bundled picture")).collect()
    };
    Split { train: read("train"), test: read("test") }
}

/// Real handwritten digits from MNIST: 600 and 100 of 28×28, in grey.
pub fn digits() -> Split {
    let read = |file| files::pictures_in_gzipped_idx(file).expect("a bundled array");
    Split {
        train: read(include_bytes!("../../samples/paper/train.idx.gz")),
        test: read(include_bytes!("../../samples/paper/test.idx.gz")),
    }
}

/// The synthetic [`Dial`]: 200 and 40 frames of 96×96.
pub fn dial(colour: bool) -> Split {
    let dial = Dial::new(Size { width: 96, height: 96, colour }, 1);
    Split { train: dial.frames(0..200), test: dial.frames(200..240) }
}
