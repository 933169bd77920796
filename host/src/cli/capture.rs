//! `tpca capture`

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::args::{BaudArg, seconds};
use crate::files::{self, Outputs};
use crate::verify::Device;

const EXAMPLES: &str = "\
Examples:
  tpca capture --port /dev/ttyACM0 -o frames/
  tpca capture --port COM3 -o frames/ --count 288 --every 300    a day and a night

Frames are numbered on from the last one in the folder. The firmware has to call tpca::link::serve.";

/// Collect training frames from a board's camera, over a serial port
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The board's serial port
    #[arg(long)]
    port: String,
    #[command(flatten)]
    baud: BaudArg,
    /// The folder for the frames
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// How many frames to take
    #[arg(long, default_value_t = 50)]
    count: u64,
    /// The time from one frame to the next
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = seconds)]
    every: Duration,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut board = Device::serial(&args.port, args.baud.baud)?;
    let (first, outputs) = (next_number(&args.output), Outputs::new([], false));
    let mut rest = Duration::ZERO;
    for number in first..first.saturating_add(args.count) {
        thread::sleep(rest);
        let start = Instant::now();
        let path = args.output.join(format!("{number:05}.png"));
        outputs.write(&path, &files::png(&board.capture()?))?;
        outln!("{}", path.display());
        rest = args.every.saturating_sub(start.elapsed());
    }
    Ok(ExitCode::SUCCESS)
}

/// One more than the highest number that names a file in `folder`.
fn next_number(folder: &Path) -> u64 {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let numbers = entries.filter_map(|entry| entry.path().file_stem()?.to_str()?.parse().ok());
    numbers.max().map_or(0, |last: u32| u64::from(last) + 1)
}
