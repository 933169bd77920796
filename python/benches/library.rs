//! Times the Rust library for `speed.py`: `time-library MODEL FRAME`, where the frame is bare
//! samples of the model's size. It prints the least seconds of an encode, and of a decode.

use std::hint::black_box;
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, Result, bail};
use tpca_host::{Model, Picture, Rate};

const RUNS: usize = 2000;

fn least_seconds<T>(job: impl Fn() -> T) -> f64 {
    let seconds = |_| {
        let start = Instant::now();
        black_box(job());
        start.elapsed().as_secs_f64()
    };
    (0..RUNS).map(seconds).fold(f64::INFINITY, f64::min)
}

fn main() -> Result<()> {
    let [_, model, frame] = &Vec::from_iter(env::args_os())[..] else {
        bail!("usage: time-library MODEL FRAME");
    };
    let model = Model::read(model.as_ref())?;
    let size = model.size().context("the model must be a trained one")?;
    let new = if size.colour { Picture::rgb } else { Picture::grey };
    let picture = new(size.width.into(), size.height.into(), fs::read(frame)?)?;
    let stream = model.encode(&picture, Rate::default())?;
    println!("{}", least_seconds(|| model.encode(&picture, Rate::default())));
    println!("{}", least_seconds(|| model.decode(&stream)));
    Ok(())
}
