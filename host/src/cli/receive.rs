//! `tpca receive`

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::PARTS_MISSING;
use super::args::{missing, seconds};
use super::hints::explained;
use super::terminal::complain;
use crate::packets::gateway::{Event, Gateway, Options};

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
    #[arg(long, value_name = "SECONDS", value_parser = timeout)]
    #[arg(default_value_t = Options::default().timeout.as_secs_f64())]
    timeout: f64,
    /// Fill what is missing from the model, where it would be marked with stripes
    #[arg(long)]
    conceal: bool,
    /// The largest picture to take from a device with the built-in model
    #[arg(long, value_name = "N", default_value_t = Options::default().max_pixels)]
    max_pixels: usize,
}

fn timeout(text: &str) -> Result<f64> {
    let time = seconds(text)?;
    ensure!(!time.is_zero(), "a picture has to wait for some time");
    Ok(time.as_secs_f64())
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (timeout, missing) = (Duration::from_secs_f64(args.timeout), missing(args.conceal));
    let options = Options { timeout, missing, max_pixels: args.max_pixels };
    let (mut partial, mut failed) = (false, false);
    Gateway::new(&args.models, &args.output, options)?.run(io::stdin(), &mut |event| {
        match event {
            Event::Picture(record) => {
                partial |= !record.arrival.whole;
                outln!("{}", serde_json::to_string(&record)?);
            }
            Event::Refused(why) => eprintln!("warning: {}", explained(&why)),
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
