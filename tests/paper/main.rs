//! The paper's TPCA: the t-algebra, the f64 method, the kernel, the format and the experiment.

mod algebra;
mod device;
mod experiment;
mod format;
mod kernel;
mod method;
mod projection;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tpca::Size;
use tpca::paper::{Model, Shape};
use tpca_host::Picture;

fn shape(name: &str) -> Shape {
    name.parse().unwrap()
}

fn every_shape() -> impl Iterator<Item = Shape> {
    (0..=10).flat_map(|side| (0..=4).filter_map(move |depth| Shape::new(side, depth)))
}

/// Pictures of seeded noise.
fn noise(count: usize, width: u16, height: u16, colour: bool) -> Vec<Picture> {
    let mut random = ChaCha8Rng::seed_from_u64(count as u64);
    let mut pictures = vec![Picture::blank(Size { width, height, colour }); count];
    pictures.iter_mut().for_each(|picture| random.fill(picture.samples_mut()));
    pictures
}

/// The t-scalar of a grey pixel, straight from its definition, the last axis changing fastest.
/// `offset` turns an index along an axis into a distance from the pixel.
fn neighbourhood(
    picture: &Picture,
    shape: Shape,
    pixel: usize,
    offset: impl Fn(usize) -> isize,
) -> Vec<f64> {
    let (width, height) = (picture.width() as isize, picture.height() as isize);
    let entry = |entry: usize| {
        let along = |axis: u32| offset(entry / shape.side().pow(axis) % shape.side());
        let axes = 0..2 * shape.depth() as u32;
        let x = pixel as isize % width + axes.clone().step_by(2).map(along).sum::<isize>();
        let y = pixel as isize / width + axes.skip(1).step_by(2).map(along).sum::<isize>();
        let inside = (0..width).contains(&x) && (0..height).contains(&y);
        if inside { picture.samples()[(y * width + x) as usize].into() } else { 0.0 }
    };
    (0..shape.entries()).map(entry).collect()
}

fn encode(model: &Model<'_>, picture: &Picture) -> Vec<u8> {
    let (mut scratch, mut out) =
        (vec![f32::NAN; model.scratch_len()], vec![0; model.stream_bytes()]);
    model.encode(picture.frame(), &mut scratch, &mut out).unwrap().to_vec()
}

fn decode(model: &Model<'_>, stream: &[u8]) -> Result<Picture, tpca::Error> {
    let mut picture = Picture::blank(model.size());
    model.decode(stream, &mut vec![f32::NAN; model.scratch_len()], picture.frame_mut())?;
    Ok(picture)
}

fn floats<T: Copy + Into<f64>>(values: &[T]) -> Vec<f64> {
    values.iter().map(|&value| value.into()).collect()
}

#[track_caller]
fn assert_close(actual: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(actual.len(), expected.len());
    for (index, (a, e)) in actual.iter().zip(expected).enumerate() {
        assert!((a - e).abs() <= tolerance, "number {index} is {a}, not {e}");
    }
}

#[track_caller]
fn assert_fails<T, E: std::fmt::Display>(result: Result<T, E>, words: &str) {
    let message = format!("{:#}", result.err().expect("an error"));
    assert!(message.contains(words), "{message}");
}
