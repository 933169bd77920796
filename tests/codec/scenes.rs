//! The models that the tests go through, each with pictures that its training did not see.

#[path = "../fixtures/scenes.rs"]
mod stored;

use std::sync::LazyLock;

pub use stored::*;
use tpca_host::samples::Split;
use tpca_host::{Model, train};

/// Each kind of `codec` model. The first is the built-in one.
pub static CODECS: [(&str, &LazyLock<Scene>); 10] = {
    let [a, b, c, d, e, f, g, h] = VERSION_1;
    [a, b, c, d, e, f, g, h, ("bounded", &BOUNDED), ("bounded-strips", &BOUNDED_STRIPS)]
};

pub static BOUNDED: LazyLock<Scene> =
    LazyLock::new(|| Scene::trained(swaying_with_signs(), flash(32)));
pub static BOUNDED_STRIPS: LazyLock<Scene> =
    LazyLock::new(|| Scene::trained(dial(false), train::Options { strips: true, ..flash(32) }));

impl Scene {
    pub fn trained(Split { train, test }: Split, options: train::Options) -> Self {
        let bytes = train::train(&train, &options, &|_, _| {}).unwrap().bytes;
        Self { model: Model::new(bytes).unwrap(), pictures: test }
    }
}

pub fn flash(kilobytes: usize) -> train::Options {
    train::Options { flash: Some(kilobytes << 10), ..Default::default() }
}
