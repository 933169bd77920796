//! The `tpca` command. It parses and prints; the work is in the other modules.

/// As `println!`, but returns an error where that would panic: on a closed pipe or a full disk.
macro_rules! outln {
    ($($format:tt)*) => {{
        use std::io::Write as _;
        writeln!(std::io::stdout(), $($format)*)?
    }};
}

/// Takes the place of the standard `eprintln!`, which panics if stderr is closed or its disk is full.
macro_rules! eprintln {
    ($($format:tt)*) => {{
        use std::io::Write as _;
        _ = writeln!(std::io::stderr(), $($format)*);
    }};
}

mod args;
mod batch;
mod capture;
mod completions;
mod decode;
mod demo;
mod encode;
mod eval;
mod export;
mod features;
mod fleet;
mod hints;
mod info;
mod paper;
mod reassemble;
mod receive;
mod reconstruct;
mod terminal;
mod train;
mod verify;
mod view;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// The exit code for a picture that was written with parts missing.
const PARTS_MISSING: u8 = 3;

const EXAMPLES: &str = "\
Examples:
  tpca demo                                         see it work on bundled images
  tpca train frames/ -o meter.tpcm                  learn a scene
  tpca eval -m meter.tpcm later/ --report r.html    is it worth it on this camera?
  tpca export -m meter.tpcm -o meter.rs             tables for firmware
  tpca decode -m meter.tpcm message.tpca -o now.png

Exit codes: 0 success, 1 failure, 2 bad usage, 3 a picture was written with parts missing.";

/// Image compression for microcontrollers that learns its scene
#[derive(Parser)]
#[command(name = "tpca", version, after_help = EXAMPLES, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Demo(demo::Args),
    Train(train::Args),
    Encode(encode::Args),
    Decode(decode::Args),
    Receive(receive::Args),
    Fleet(fleet::Args),
    Features(features::Args),
    Reconstruct(reconstruct::Args),
    Export(export::Args),
    Capture(capture::Args),
    Verify(verify::Args),
    Eval(eval::Args),
    Paper(paper::Args),
    Info(info::Args),
    Completions(completions::Args),
}

/// Does what the arguments say. The first is the program's name.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let result = match Cli::parse_from(arguments).command {
        Command::Demo(args) => demo::run(args),
        Command::Train(args) => train::run(args),
        Command::Encode(args) => encode::run(args),
        Command::Decode(args) => decode::run(args),
        Command::Receive(args) => receive::run(args),
        Command::Fleet(args) => fleet::run(args),
        Command::Features(args) => features::run(args),
        Command::Reconstruct(args) => reconstruct::run(args),
        Command::Export(args) => export::run(args),
        Command::Capture(args) => capture::run(args),
        Command::Verify(args) => verify::run(args),
        Command::Eval(args) => eval::run(args),
        Command::Paper(args) => paper::run(args),
        Command::Info(args) => info::run(args),
        Command::Completions(args) => completions::run(args),
    };
    result.unwrap_or_else(|error| {
        terminal::complain(&error);
        ExitCode::FAILURE
    })
}
