//! Draws frames of the synthetic dial, to try the commands on and to time them.
//!
//! `cargo run --release --example dial -- frames/ 200 96 96`

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, value_parser};
use rayon::prelude::*;
use tpca::stream::Size;
use tpca_host::demo::Dial;
use tpca_host::files::{self, Outputs};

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
    let (dial, outputs) = (Dial::new(Size { width, height, colour }, 1), Outputs::new([], false));
    (0..frames).into_par_iter().try_for_each(|number| {
        outputs.write(&folder.join(format!("{number:04}.png")), &files::png(&dial.frame(number)))
    })
}
