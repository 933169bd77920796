//! Runs `coder.c`, and compares all that it makes with the host's.

use std::fs;

use tempfile::TempDir;
use tpca::codec::{Quality, WorstTile};
use tpca::packet::{Options, Repair};
use tpca_host::memory::{Link, Sender};
use tpca_host::{Kernel, Model, Picture, Rate, packets};

use super::build::Build;
use crate::scenes::*;
use crate::tools::run;

/// A model of every kind, each with a picture that it has not seen.
pub fn kinds() -> Vec<(&'static str, &'static Model, Picture)> {
    let scenes = [
        ("dial", &DIAL),
        ("colour dial in strips", &DIAL_IN_STRIPS),
        ("street", &STREET),
        ("swaying", &SWAYING),
        ("digits", &DIGITS),
        ("built-in", &BUILT_IN),
        ("day one", &DAY_ONE),
        ("paper", &PAPER),
    ];
    let kinds = scenes.map(|(name, scene)| (name, &scene.model, scene.images[0].clone()));
    let stored = stored::VERSION_1
        .into_iter()
        .filter(|(name, _)| ["filter-and-bases", "strips"].contains(name));
    let stored = stored.map(|(name, scene)| (name, &scene.model, scene.pictures[0].clone()));
    kinds
        .into_iter()
        .chain(stored)
        .chain([("odd size", &BUILT_IN.model, dial_of(44, 27, true))])
        .collect()
}

/// What a call took.
#[derive(Clone, Copy, Debug)]
pub struct Cost {
    pub instructions: u32,
    pub stack_bytes: u32,
}

/// The files that `coder.c` has saved.
pub struct Results(TempDir);

impl Results {
    pub fn of(build: &Build, model: &Model, image: &Picture, traps: bool) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let format = if image.size().colour { 4 } else { 1 };
        let shape = [image.size().width, image.size().height, format, traps.into()];
        for (name, bytes) in [
            ("model.tpcm", model.bytes()),
            ("frame.raw", image.samples()),
            ("shape.raw", shape.map(u16::to_le_bytes).as_flattened()),
        ] {
            fs::write(folder.path().join(name), bytes).unwrap();
        }
        run(&mut build.command("coder", folder.path()));
        Self(folder)
    }

    fn read(&self, name: &str) -> Option<Vec<u8>> {
        fs::read(self.0.path().join(name)).ok()
    }

    pub fn cost(&self, call: &str) -> Option<Cost> {
        let bytes = self.read(call)?;
        let [instructions, stack_bytes] =
            [0, 1].map(|word| u32::from_le_bytes(bytes.as_chunks().0[word]));
        Some(Cost { instructions, stack_bytes })
    }

    /// Insists on the host's bytes and pixels.
    pub fn check(&self, kind: &str, model: &Model, image: &Picture) {
        let expect = |name: &str, bytes: &[u8]| {
            assert!(self.read(name).as_deref() == Some(bytes), "{kind}: {name} is not the host's");
        };
        let stream = model.encode(image, Rate::default()).unwrap();
        let mut picture = model.decode(&stream).unwrap().picture;
        expect("stream", &stream);
        expect("picture", picture.samples());

        let options = Options { size: 51, counter: 7, repair: Repair::Packets(2) };
        let sent = packets::split(model, &stream, options).unwrap();
        let sent: Vec<_> =
            sent.iter().map(|bytes| [&[bytes.len() as u8], &bytes[..]].concat()).collect();
        expect("packets", &sent.concat());
        expect("assembled", &stream);

        let features = model.features(image).unwrap_or_default();
        match model.kernel() {
            Kernel::Codec(codec) => {
                expect("tiles", picture.samples());
                expect("fitted", &model.encode(image, Rate::MaxBytes(2 * stream.len())).unwrap());
                if !features.is_empty() {
                    let bytes = features.iter().flat_map(|&f| (f as i32).to_le_bytes());
                    expect("features", &bytes.collect::<Vec<_>>());
                }
                let [bound, tighter] = [33, 34].map(|db| WorstTile::new(db).unwrap());
                let (scratch, out) =
                    (&mut vec![0; model.scratch_bytes(image.size())], &mut [0; 1 << 16]);
                expect("bounded", codec.encode_within(image.frame(), bound, scratch, out).unwrap());
                if codec.strip_encoder(image.size(), Quality::DEFAULT, scratch).is_ok() {
                    expect("strips", &stream);
                    let mut encoder =
                        codec.strip_encoder_within(image.size(), bound, scratch).unwrap();
                    let strips = (0..image.height()).step_by(8).flat_map(|y| {
                        let strip =
                            image.frame().window(0, y, image.width(), 8.min(image.height() - y));
                        encoder.push(strip.unwrap(), out).unwrap().to_vec()
                    });
                    expect("bounded-strips", &strips.collect::<Vec<_>>());
                }
                if codec.can_remember() {
                    let mut camera =
                        Sender::new(model, 1, Link::Unanswered { interval: 9, refresh: 99 });
                    camera.trial(image, Rate::WorstTile(bound), 0).unwrap();
                    camera.delivered().unwrap();
                    expect(
                        "remembered",
                        &camera.trial(image, Rate::WorstTile(tighter), 10).unwrap().stream,
                    );
                }
            }
            Kernel::Paper(paper) => {
                paper.reconstruct(&features, picture.frame_mut()).unwrap();
                expect("reconstruction", picture.samples());
                let bytes = features.iter().flat_map(|f| f.to_le_bytes());
                expect("features", &bytes.collect::<Vec<_>>());
            }
        }
    }
}

/// Insists on the host's results with every kind of model, and returns them.
pub fn check_every_kind(build: &Build, traps: bool) -> Vec<Results> {
    let check = |(kind, model, image): &(&str, &Model, Picture)| {
        let results = Results::of(build, model, image, traps);
        results.check(kind, model, image);
        results
    };
    kinds().iter().map(check).collect()
}
