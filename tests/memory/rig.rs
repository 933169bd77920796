//! A small scene, and a camera that watches it.

use std::sync::LazyLock;

use tpca::Size;
use tpca::codec::WorstTile;
use tpca::memory::{Camera, Link, Offer, Options};
use tpca::stream::{Lead, Names};
use tpca_host::memory::Sender;
use tpca_host::{Distortion, Error, Model, Picture, Rate};

pub const SIZE: Size = Size { width: 28, height: 20, colour: false };
pub const HOUR: u32 = 3600;
pub const MISSING: Error = Error::Kernel(tpca::Error::MemoryMissing);
pub const RATE: Rate = Rate::WorstTile(WorstTile::DEFAULT);
const BOUND: f64 = 31.0;
pub static MODEL: LazyLock<Model> = LazyLock::new(Model::day_one);

pub fn options(pictures: usize) -> Options {
    Options { size: SIZE, pictures, link: Link::LORAWAN }
}

/// A fixed texture under a drifting light, with a block that moves and a mount that is knocked.
pub fn scene(number: u32) -> Picture {
    let (width, height) = (u32::from(SIZE.width), u32::from(SIZE.height));
    let (knocks, light) = (number / 300 * 5, (number % 48).abs_diff(24));
    let pixel = |at: u32| match (at % width, at / width) {
        (x, y) if x / 4 == number % 7 && y / 4 == number / 7 % 5 => 250,
        (x, y) => (((x + knocks) / 2 * 31 + y / 2 * 17).pow(2) % 149 + 30 + light) as u8,
    };
    Picture::grey(width as usize, height as usize, (0..width * height).map(pixel).collect())
        .unwrap()
}

#[track_caller]
pub fn assert_true_to(number: u32, decoded: &Picture) {
    let worst = Distortion::between(&scene(number), decoded).worst_tile_psnr();
    assert!(worst >= BOUND, "picture {number} has a tile at {worst:.1} dB");
}

pub fn names(stream: &[u8]) -> Names {
    Lead::parse(stream).unwrap().0.names.unwrap()
}

pub fn is_offer(stream: &[u8]) -> bool {
    names(stream).offered != names(stream).used
}

pub fn scratch() -> Vec<u8> {
    vec![0; MODEL.scratch_bytes(SIZE)]
}

/// Has the kernel's camera take a picture of the scene.
pub fn shoot(camera: &mut Camera<'_>, number: u32, now: u32) -> (Vec<u8>, Offer) {
    let (picture, scratch, out) = (scene(number), &mut scratch(), &mut [0; 2048]);
    let encoded = camera.encode(picture.frame(), WorstTile::DEFAULT, now, scratch, out).unwrap();
    (encoded.stream.to_vec(), encoded.offer)
}

/// The stream of a camera that takes one picture an hour.
pub fn hourly(camera: &mut Sender, number: u32) -> Vec<u8> {
    camera.trial(&scene(number), RATE, number * HOUR).unwrap().stream
}
