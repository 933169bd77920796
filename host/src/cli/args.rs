//! The arguments that several commands share.

use std::path::{Path, PathBuf};

use anyhow::Result;
use tpca_host::files::{Background, Crop, ImageFiles, Outputs, Raw, ReadOptions};

#[derive(clap::Args)]
pub struct ImageArgs {
    /// Pictures, arrays (IDX, .npy) and folders of them
    #[arg(required = true, value_name = "IMAGES")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    read: ReadArgs,
}

impl ImageArgs {
    pub fn open(&self) -> Result<ImageFiles> {
        self.read.open(&self.paths)
    }
}

#[derive(clap::Args)]
pub struct ReadArgs {
    /// Read sensor dumps: grey, rgb565be, rgb565le, rgb888, bgr888, yuyv or uyvy
    #[arg(long, value_name = "FORMAT:WxH", help_heading = "Reading images")]
    raw: Option<Raw>,
    /// Use only this window of each image
    #[arg(long, value_name = "WxH+LEFT+TOP", help_heading = "Reading images")]
    crop: Option<Crop>,
    /// What is behind transparent pixels [default: refuse them]
    #[arg(long, value_name = "COLOUR", help_heading = "Reading images")]
    background: Option<Background>,
}

impl ReadArgs {
    pub fn open(&self, paths: &[PathBuf]) -> Result<ImageFiles> {
        let Self { raw, crop, background } = *self;
        ImageFiles::open(paths, ReadOptions { raw, crop, background })
    }
}

#[derive(clap::Args)]
pub struct ForceArg {
    /// Replace an existing model, or a picture that tpca did not decode
    #[arg(long)]
    force: bool,
}

impl ForceArg {
    pub fn outputs<'a>(&self, inputs: impl IntoIterator<Item = &'a Path>) -> Outputs {
        Outputs::new(inputs, self.force)
    }
}
