//! `tpca train`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use tpca::Size;

use super::args::{self, ForceArg, ImageArgs};
use super::terminal::{complain_of_all, progress, tell, warn_of_losses, with_progress};
use super::view::ViewArgs;
use crate::files::{Kind, Outputs};
use crate::paper::{self, Dims, Precision, Shape};
use crate::{Images, Model, train, view};

const EXAMPLES: &str = "\
The images' names give their order in time, and frame9 comes before frame10.

Examples:
  tpca train frames/ -o meter.tpcm
  tpca train frames/ -o small.tpcm --flash 32K --ram 8K --strips
  tpca train dumps/ -o dial.tpcm --raw rgb565be:320x240 --region 96x96+112+72 --scale 2
  tpca train --day-one 160x120 -o lepton.tpcm --range 28000:34000
  tpca train frames/ -o paper.tpcm --method paper --t-scalar 3x3 --dims 16";

/// Learn a model from images of one size
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("paths", |paths| paths.required(false).required_unless_present("day_one")))]
pub struct Args {
    /// Where to write the model
    #[arg(short, long, value_name = "MODEL.tpcm")]
    output: PathBuf,
    /// codec is for compression; paper is for features and reconstruction
    #[arg(long, default_value = "codec", hide_possible_values = true)]
    method: Method,
    /// The most that the model may take [default: to suit the images]
    #[arg(long, value_name = "BYTES", value_parser = args::bytes)]
    flash: Option<usize>,
    /// The most RAM that the device may use, beside frame and output [default: to suit the images]
    #[arg(long, value_name = "BYTES", value_parser = args::bytes)]
    ram: Option<usize>,
    #[command(flatten)]
    force: ForceArg,

    /// Spend bytes to encode a pixel in so many instructions on a Cortex-M4 [default: aim at 48, or 109 in colour]
    #[arg(long, value_name = "N", help_heading = "Codec models")]
    instructions: Option<u32>,
    /// Let the device encode eight rows at a time, with no frame buffer
    #[arg(long, help_heading = "Codec models")]
    strips: bool,
    /// Learn no bases, to see what they are worth
    #[arg(long, help_heading = "Codec models")]
    no_projection: bool,

    /// The neighbourhood of a pixel, such as 1x1 (PCA), 5x5 or 3x3x3x3 [default: 3x3]
    #[arg(long, value_name = "SHAPE", help_heading = "Paper models")]
    t_scalar: Option<Shape>,
    /// Features for each slice, or the share of the variance to keep, such as 95% [default: 16]
    #[arg(long, value_name = "D", help_heading = "Paper models")]
    dims: Option<Dims>,
    /// The type of the tables' entries [default: i16]
    #[arg(long, value_name = "i16|f32", help_heading = "Paper models")]
    tables: Option<Precision>,

    #[command(flatten)]
    images: ImageArgs,
    #[command(flatten)]
    view: ViewArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Method {
    Codec,
    Paper,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let Args { flash, ram, instructions, strips, no_projection, t_scalar, dims, tables, .. } = args;
    match args.method {
        Method::Codec if t_scalar.is_some() || dims.is_some() || tables.is_some() => {
            args::misused("train", "--t-scalar, --dims and --tables need --method paper")
        }
        Method::Paper if strips || no_projection || instructions.is_some() => args::misused(
            "train",
            "--strips, --instructions and --no-projection are not for --method paper",
        ),
        Method::Paper if args.view.options(None) != view::Options::default() => {
            args::misused("train", "--region, --scale and --grey are not for --method paper")
        }
        _ => {}
    }
    if let Some(frame) = args.view.day_one {
        return day_one(&args, frame);
    }
    let (mut images, range) = match args.method {
        Method::Codec => args.images.open_to_train()?,
        Method::Paper => (args.images.open()?, None),
    };
    let (outputs, path) = (args.force.outputs(images.paths()), args.output.display());
    Outputs::check_folder(&args.output)?;
    if let Err(error) = outputs.check(&args.output, Kind::Model) {
        // Training again may give the same model, and then nothing is lost.
        Model::read(&args.output).map_err(|_| error)?;
        eprintln!(
            "warning: {path} exists, and without --force a different model will not replace it"
        );
    }

    let bar = progress("reading the images", images.count());
    let left_out = images.keep_commonest_size(|| bar.inc(1));
    drop(bar);
    complain_of_all(&left_out);
    ensure!(images.count() > 0, "none of the images can be read");

    let (bytes, summary) = with_progress(|shown| match args.method {
        Method::Codec => {
            let view = args.view.options(range);
            let options = train::Options {
                flash,
                ram,
                instructions,
                strips,
                projection: !no_projection,
                view,
            };
            let trained = train::train(&images, &options, shown)?;
            let lines = [Some(trained.summary.to_string()), args.view.suggestion(&images)?];
            anyhow::Ok((trained.bytes, lines.into_iter().flatten().collect::<Vec<_>>().join("\n")))
        }
        Method::Paper => {
            let default = paper::Options::default();
            let shape = t_scalar.unwrap_or(default.shape);
            let (dims, precision) =
                (dims.unwrap_or(default.dims), tables.unwrap_or(default.precision));
            shown("decomposing each slice", 0.0);
            let trained =
                paper::train(&images, &paper::Options { shape, dims, precision, flash, ram })?;
            Ok((trained.bytes, trained.summary))
        }
    })?;

    outputs.write(&args.output, &bytes)?;
    warn_of_losses(&images, None);
    tell(Some(&args.output), format!("{}\nwrote {path}", summary.trim_end()))?;
    let all = images.count() + left_out.len();
    ensure!(
        left_out.is_empty(),
        "the model was trained without {} of {all} images",
        left_out.len()
    );
    Ok(ExitCode::SUCCESS)
}

fn day_one(args: &Args, frame: Size) -> Result<ExitCode> {
    let mut view = args.view.options(args.images.range_as_written()?);
    // The kernel's 16-bit formats are grey.
    view.grey |= view.range.is_some();
    let model = Model::new(train::day_one(frame, &view, args.strips)?)?;
    args.force.outputs([]).write(&args.output, model.bytes())?;
    tell(Some(&args.output), format!("{}\nwrote {}", model.info(), args.output.display()))?;
    Ok(ExitCode::SUCCESS)
}
