//! Draws frames of the synthetic dial, to try the commands on and to time them.
//!
//! `cargo run --release --example dial -- frames/ 200 96 96`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Parser, value_parser};
use rayon::prelude::*;
use tpca::Size;
use tpca_host::files::{png, write_whole};
use tpca_host::samples::Dial;

#[derive(Parser)]
struct Args {
    folder: PathBuf,
    frames: usize,
    #[arg(value_parser = value_parser!(u16).range(1..=tpca::MAX_SIDE as i64))]
    width: u16,
    #[arg(value_parser = value_parser!(u16).range(1..=tpca::MAX_SIDE as i64))]
    height: u16,
    #[arg(long)]
    colour: bool,
}

fn main() -> Result<()> {
    let Args { folder, frames, width, height, colour } = Args::parse();
    let dial = Dial::new(Size { width, height, colour }, 1);
    ensure!(!folder.exists(), "{} exists already", folder.display());
    (0..frames).into_par_iter().try_for_each(|number| {
        write_whole(&folder.join(format!("{number:04}.png")), &png(&dial.frame(number)))
    })
}
