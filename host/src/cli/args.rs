//! The arguments that several commands share.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::error::ErrorKind;
use clap::{CommandFactory, value_parser};
use tpca::Kind;
use tpca::codec::{Quality, WorstTile};
use tpca::packet::{self, MAX_BYTES, MIN_BYTES, Repair};
use tpca::view::Range;

use crate::files::{Background, Crop, ImageFiles, Outputs, Raw, ReadOptions, Span};
use crate::memory::{DEFAULT_PICTURES, MAX_PICTURES, Remember};
use crate::packets::Missing;
use crate::{Model, Rate};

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

    /// The images, read with the model's range if it has one.
    pub fn open_for(&self, model: &Model) -> Result<ImageFiles> {
        let Some(range) = model.range() else { return self.open() };
        if let Some(asked) = self.read.range {
            let is_same = |whole| asked.range(whole).is_ok_and(|asked| asked == range);
            ensure!(
                is_same(true) || is_same(false),
                "the model has the range {range}; leave out --range, or train again"
            );
        }
        ImageFiles::open(&self.paths, self.read.options(Some(range)))
    }

    /// The images, read with a range that suits them if they need one, and that range.
    pub fn open_to_train(&self) -> Result<(ImageFiles, Option<Range>)> {
        let mut images = ImageFiles::open(&self.paths, self.read.options(None))?;
        let range = images.fit_range(self.read.range)?;
        Ok((images, range))
    }

    /// The range that was asked for, when there are no images to tell the type of its samples.
    pub fn range_as_written(&self) -> Result<Option<Range>> {
        self.read.range.map(|span| span.range(span.whole)).transpose()
    }
}

#[derive(clap::Args)]
pub struct ReadArgs {
    /// Read sensor dumps: grey, grey16le, grey16be, rgb565be, rgb565le, rgb888, bgr888, yuyv, uyvy,
    /// nv12 (those three also with -limited), or bayer-rggb, -grbg, -gbrg or -bggr
    #[arg(long, value_name = "FORMAT:WxH", help_heading = "Reading images")]
    raw: Option<Raw>,
    /// Use only this window of each image
    #[arg(long, value_name = "WxH+LEFT+TOP", help_heading = "Reading images")]
    crop: Option<Crop>,
    /// What is behind transparent pixels [default: refuse them]
    #[arg(long, value_name = "black|white", help_heading = "Reading images")]
    background: Option<Background>,
    /// The lowest and highest 16-bit or floating-point samples to keep [default: the model's]
    #[arg(
        long,
        value_name = "LOW:HIGH",
        allow_hyphen_values = true,
        help_heading = "Reading images"
    )]
    range: Option<Span>,
}

impl ReadArgs {
    pub fn open(&self, paths: &[PathBuf]) -> Result<ImageFiles> {
        let range = self.range.map(|span| span.range(false)).transpose()?;
        ImageFiles::open(paths, self.options(range))
    }

    fn options(&self, range: Option<Range>) -> ReadOptions {
        ReadOptions { raw: self.raw, crop: self.crop, background: self.background, range }
    }
}

#[derive(clap::Args)]
pub struct ForceArg {
    /// Replace a model, or a file of another kind than the output
    #[arg(long)]
    force: bool,
}

impl ForceArg {
    pub fn outputs<'a>(&self, inputs: impl IntoIterator<Item = &'a Path>) -> Outputs {
        Outputs::new(inputs, self.force)
    }
}

#[derive(clap::Args)]
pub struct ModelArg {
    /// A model from `tpca train` [default: the built-in one, for any picture]
    #[arg(short, long, value_name = "MODEL.tpcm")]
    model: Option<PathBuf>,
}

impl ModelArg {
    pub fn path(&self) -> Option<&Path> {
        self.model.as_deref()
    }

    pub fn load(&self) -> Result<Model> {
        self.load_for(false)
    }

    /// The same, but the default for pictures that use a `memory` is the day-one model.
    pub fn load_for(&self, memory: bool) -> Result<Model> {
        let default = || Ok(if memory { Model::day_one() } else { Model::built_in() });
        self.path().map_or_else(default, Model::read)
    }
}

#[derive(clap::Args)]
#[group(multiple = false)]
pub struct RateArgs {
    #[arg(short, long, value_name = "0..100", value_parser = quality)]
    #[arg(help = format!("Higher is finer, and larger [default: {}]", Quality::DEFAULT.get()))]
    quality: Option<Quality>,
    /// Hold every 8×8 tile to this PSNR, from 20 to 45 [default for a fixed camera: 31]
    #[arg(long, value_name = "DB", value_parser = worst_tile)]
    worst_tile: Option<WorstTile>,
    /// Give each image the best quality that fits this many bytes
    #[arg(long, value_name = "N", value_parser = bytes)]
    max_bytes: Option<usize>,
    /// Give each image the fewest bytes that reach this PSNR
    #[arg(long, value_name = "DB", value_parser = decibels)]
    psnr: Option<f64>,
}

impl RateArgs {
    pub fn rate(&self, model: &Model) -> Result<Rate> {
        ensure!(
            self.quality.is_none() || model.kind() == Kind::Codec,
            "a paper model has no --quality: it sends its features as they are"
        );
        ensure!(
            self.worst_tile.is_none() || model.kind() == Kind::Codec,
            "a paper model has no --worst-tile: it sends its features as they are"
        );
        let rate = self.quality.map(Rate::Quality).or(self.worst_tile.map(Rate::WorstTile));
        let rate = rate.or(self.max_bytes.map(Rate::MaxBytes));
        Ok(rate.or(self.psnr.map(Rate::Psnr)).unwrap_or_default())
    }
}

#[derive(clap::Args)]
pub struct RememberArgs {
    /// Take the images as one camera's, in order, and remember the first and then every Nth
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    #[arg(help_heading = "Memory")]
    remember: Option<u32>,
    #[arg(long, value_name = "K", value_parser = value_parser!(u8).range(1..=MAX_PICTURES as i64))]
    #[arg(requires = "remember", help_heading = "Memory")]
    #[arg(help = format!("How many pictures to keep [default: {DEFAULT_PICTURES}]"))]
    memory: Option<u8>,
}

impl RememberArgs {
    /// Which pictures to remember, if any.
    pub fn remember(&self) -> Option<Remember> {
        let pictures = self.memory.map_or(DEFAULT_PICTURES, usize::from);
        self.remember.map(|every| Remember { every, pictures })
    }
}

#[derive(clap::Args)]
pub struct SendArgs {
    /// Send radio packets of at most N bytes, 11 to 2048; --max-bytes then bounds them all together
    #[arg(long, value_name = "N", value_parser = packet_size, help_heading = "Packets")]
    packet_size: Option<usize>,
    /// Add repair packets, so many or such a share; each makes up for any one that is lost
    #[arg(long, value_name = "N|N%", value_parser = repair, help_heading = "Packets")]
    #[arg(requires = "packet_size")]
    repair: Option<Repair>,
    /// The first picture's number [default: 0]
    #[arg(long, value_name = "0..255", requires = "packet_size", help_heading = "Packets")]
    counter: Option<u8>,
}

impl SendArgs {
    /// How to send, if in packets at all.
    pub fn options(&self) -> Option<packet::Options> {
        let (counter, repair) = (self.counter.unwrap_or(0), self.repair.unwrap_or(Repair::NONE));
        self.packet_size.map(|size| packet::Options { size, counter, repair })
    }
}

fn packet_size(text: &str) -> Result<usize> {
    let size = bytes(text)?;
    ensure!(size >= MIN_BYTES, "the smallest packet has {MIN_BYTES} bytes");
    ensure!(size <= MAX_BYTES, "the largest packet has {MAX_BYTES} bytes");
    Ok(size)
}

fn repair(text: &str) -> Result<Repair> {
    let repair = match text.strip_suffix('%') {
        Some(share) => share.parse().map(Repair::Percent),
        None => text.parse().map(Repair::Packets),
    };
    repair.ok().context("expected a number of packets, such as 2, or a share, such as 30%")
}

#[derive(clap::Args)]
pub struct BaudArg {
    /// The serial port's speed
    #[arg(long, default_value_t = 115_200)]
    pub baud: u32,
}

/// What to show of missing tiles, given `--conceal`.
pub fn missing(conceal: bool) -> Missing {
    if conceal { Missing::Conceal } else { Missing::Mark }
}

pub fn seconds(text: &str) -> Result<Duration> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.context("expected a number of seconds")
}

fn quality(text: &str) -> Result<Quality> {
    let quality = text.parse().ok().and_then(|number| Quality::new(number).ok());
    quality.context("expected a whole number from 0 to 100")
}

fn worst_tile(text: &str) -> Result<WorstTile> {
    text.parse().ok().and_then(Rate::bound).context("expected a number from 20 to 45")
}

fn decibels(text: &str) -> Result<f64> {
    let decibels = text.parse().ok().filter(|number: &f64| number.is_finite() && *number > 0.0);
    decibels.context("expected a positive number, such as 34")
}

/// A number of bytes, in which K and M mean what they do in a linker script.
pub fn bytes(text: &str) -> Result<usize> {
    let bytes = parse_size::Config::new().with_binary().parse_size(text).ok();
    let bytes = bytes.and_then(|bytes| bytes.try_into().ok());
    bytes.context("expected a number of bytes, such as 51, 65536 or 64K")
}

/// Ends the program as clap does on bad usage, for a rule that clap cannot express.
pub fn misused(command: &str, why: &str) -> ! {
    let mut cli = super::Cli::command();
    cli.build();
    let command = cli.find_subcommand_mut(command).expect("one of our commands");
    command.error(ErrorKind::ArgumentConflict, why).exit()
}
