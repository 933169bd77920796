//! Makes the built-in model: `cargo run --release --example built_in -- OUT.tpcm IMAGES...`

use std::path::PathBuf;

use anyhow::{Context, Result};
use tpca_host::Images;
use tpca_host::files::{ImageFiles, ReadOptions, write_whole};
use tpca_host::train::train_generic;

fn main() -> Result<()> {
    let paths: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let (out, images) = paths.split_first().context("name the model file, then the images")?;
    let images = ImageFiles::open(images, ReadOptions::default())?;
    let pictures =
        (0..images.count()).map(|index| images.load(index)).collect::<Result<Vec<_>>>()?;
    write_whole(out, &train_generic(&pictures)?)
}
