//! `tpca receive`

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use tpca_host::packets::gateway::{Event, Gateway, Settings};

use crate::batch::complain;
use crate::packets::{PARTS_MISSING, missing};

const EXAMPLES: &str = "\
Each line of stdin is a device's name, a space, and one packet in hex or base64. Each picture
goes to DIR/DEVICE/TIME.png, and gets a line of JSON on stdout.

Examples:
  tpca receive --models models/ -o pictures/ < feed.log
  mosquitto_sub -t 'application/+/device/+/event/up' \\
    | jq --unbuffered -r 'select(.data) | \"\\(.deviceInfo.devEui) \\(.data)\"' \\
    | tpca receive --models models/ -o pictures/";

/// Be the gateway for many cameras: packets on stdin, pictures in a folder
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A folder with DEVICE.tpcm for each device, or an empty DEVICE.built-in
    #[arg(long, value_name = "DIR")]
    models: PathBuf,
    /// Where the pictures go; none is ever replaced
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// How long a picture waits for its next packet
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    #[arg(default_value_t = Settings::DEFAULT.timeout.as_secs_f64())]
    timeout: f64,
    /// Fill what is missing from the model, where it would be marked with stripes
    #[arg(long)]
    conceal: bool,
    /// The largest picture to take from a device with the built-in model
    #[arg(long, value_name = "N", default_value_t = Settings::DEFAULT.max_pixels)]
    max_pixels: usize,
}

fn seconds(text: &str) -> Result<f64> {
    let is_time = |&seconds: &f64| seconds > 0.0 && Duration::try_from_secs_f64(seconds).is_ok();
    text.parse().ok().filter(is_time).context("expected a positive number of seconds")
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (timeout, missing) = (Duration::from_secs_f64(args.timeout), missing(args.conceal));
    let settings = Settings { timeout, missing, max_pixels: args.max_pixels };
    let (mut partial, mut failed) = (false, false);
    Gateway::new(&args.models, &args.output, settings)?.run(io::stdin(), &mut |event| {
        match event {
            Event::Picture(record) => {
                partial |= !record.figures.whole;
                outln!("{}", serde_json::to_string(&record)?);
            }
            Event::Refused(why) => eprintln!("warning: {why:#}"),
            Event::Failed(error) => {
                failed = true;
                complain(&error);
            }
        }
        Ok(())
    })?;
    Ok(match (failed, partial) {
        (true, _) => ExitCode::FAILURE,
        (false, true) => PARTS_MISSING.into(),
        (false, false) => ExitCode::SUCCESS,
    })
}
