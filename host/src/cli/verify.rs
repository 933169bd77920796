//! `tpca verify`

use std::process::ExitCode;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, Error, Result};
use indicatif::ProgressBar;
use tpca::PixelFormat;

use super::args::{BaudArg, ImageArgs, ModelArg, RateArgs, RememberArgs, SendArgs};
use super::batch::Batch;
use super::terminal::warn_of_losses;
use crate::Images;
use crate::files::Raw;
use crate::verify::{Core, Device, Options, Verifier};

const EXAMPLES: &str = "\
Examples:
  tpca verify -m meter.tpcm later/ --device cortex-m4
  tpca verify photo.png --device cortex-m0 --pixel-format rgb565be --strips
  tpca verify -m meter.tpcm later/ --device serial:/dev/ttyACM0

It fails unless the device's streams and pixels are the host's, and a separate f64 decoder agrees
with every pixel and level. Firmware for the emulator is built with cargo, and kept in TPCA_CACHE
or else the user's cache folder.";

/// Run images through an emulated or a real device, and compare the results with the host's
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    model: ModelArg,
    /// host, cortex-m4, cortex-m0, cortex-m33, riscv32, microbit (16 KB of RAM) or serial:PORT
    #[arg(long, default_value = "host")]
    device: Target,
    #[command(flatten)]
    baud: BaudArg,
    /// How the device gets and returns pixels: any format of --raw; YUV and Bayer come back as
    /// rgb888, and counts as grey [default: grey, rgb888, or with a range grey16le]
    #[arg(long, value_name = "FORMAT", value_parser = Raw::format_named)]
    pixel_format: Option<PixelFormat>,
    /// Encode eight rows at a time, and decode with no frame buffer
    #[arg(long)]
    strips: bool,
    /// Print the results as JSON, with each image's
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    rate: RateArgs,
    #[command(flatten)]
    memory: RememberArgs,
    #[command(flatten)]
    packets: SendArgs,
    #[command(flatten)]
    images: ImageArgs,
}

/// What `--device` names.
#[derive(Clone)]
enum Target {
    Host,
    Emulated(Core),
    Serial(String),
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text == "host" {
            return Ok(Self::Host);
        }
        if let Some(port) = text.strip_prefix("serial:") {
            return Ok(Self::Serial(port.to_owned()));
        }
        let core = Core::ALL.into_iter().find(|core| core.name == text);
        let names = Core::ALL.map(|core| core.name).join(", ");
        core.map(Self::Emulated).with_context(|| format!("choose host, {names} or serial:PORT"))
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let remember = args.memory.remember();
    let model = args.model.load_for(remember.is_some())?;
    let images = args.images.open_for(&model)?;
    let options = Options {
        rate: args.rate.rate(&model)?,
        format: args.pixel_format,
        strips: args.strips,
        packets: args.packets.options(),
        remember,
    };
    options.check(&model)?;

    let device = match args.device {
        Target::Host => Device::host(&model)?,
        Target::Serial(port) => Device::serial(&port, args.baud.baud)?,
        Target::Emulated(core) => {
            let spinner = ProgressBar::new_spinner().with_message("building the firmware");
            spinner.enable_steady_tick(Duration::from_millis(100));
            let emulate =
                if remember.is_some() { Device::emulate_with_memory } else { Device::emulate };
            let device = emulate(core, &model);
            spinner.finish_and_clear();
            device?
        }
    };

    let verifier = Verifier::new(&model, device, options)?;
    let check = |index| images.with(index, |picture| verifier.check(images.label(index), &picture));
    let batch = match remember {
        Some(_) => Batch::in_order("verifying", images.count(), check),
        None => Batch::run("verifying", images.count(), check),
    };
    warn_of_losses(&images, Some(&model));
    let code = batch.finish();
    let report = verifier.finish(batch.done)?;
    if args.json {
        outln!("{}", serde_json::to_string(&report)?);
    } else {
        outln!("{report}");
    }
    Ok(if report.passed { code } else { ExitCode::FAILURE })
}
