//! Makes the two models that come with the kernel.
//!
//! ```text
//! cargo run --release --example built_in -- built_in.tpcm PHOTOGRAPHS
//! cargo run --release --example built_in -- day_one.tpcm CAMERA CAMERA...
//! ```
//!
//! Each argument after the first is a folder of images.

use std::path::PathBuf;

use anyhow::{Context, Result};
use tpca_host::files::{ImageFiles, ReadOptions, write_whole};
use tpca_host::train::{train_day_one, train_generic};
use tpca_host::{Images, Picture};

fn main() -> Result<()> {
    let paths: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let (out, folders) = paths.split_first().context("name the model file, then the images")?;
    let folders = folders.chunks(1).map(load).collect::<Result<Vec<_>>>()?;
    let is_day_one = out.ends_with("day_one.tpcm");
    write_whole(
        out,
        &if is_day_one { train_day_one(&folders) } else { train_generic(&folders.concat()) }?,
    )
}

fn load(paths: &[PathBuf]) -> Result<Vec<Picture>> {
    let images = ImageFiles::open(paths, ReadOptions::default())?;
    (0..images.count()).map(|index| images.load(index)).collect()
}
