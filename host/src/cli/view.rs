//! The flags of `tpca train` that give a model a view.

use anyhow::{Context, Result};
use tpca::Size;
use tpca::view::{MAX_SCALE, Range};

use crate::files::{self, Crop};
use crate::{Images, view};

#[derive(clap::Args)]
#[command(next_help_heading = "The model's view of the sensor")]
pub struct ViewArgs {
    /// Keep only this part of the frame, in the sensor's pixels; give it once for each part
    #[arg(long = "region", value_name = "WxH+LEFT+TOP")]
    regions: Vec<Crop>,
    /// Make each pixel the mean of N×N of the sensor's
    #[arg(long, value_name = "2|3|4", default_value_t = 1, hide_default_value = true)]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=i64::from(MAX_SCALE)))]
    scale: u8,
    /// Keep only the brightness
    #[arg(long, alias = "gray")]
    grey: bool,
    /// With no images, give the day-one model a view of frames of this size
    #[arg(long, value_name = "WxH", value_parser = size)]
    #[arg(conflicts_with_all = ["paths", "method", "flash", "ram", "instructions"])]
    #[arg(conflicts_with_all = ["no_projection", "raw", "crop"])]
    pub day_one: Option<Size>,
}

impl ViewArgs {
    pub fn options(&self, range: Option<Range>) -> view::Options {
        view::Options { regions: self.regions.clone(), scale: self.scale, grey: self.grey, range }
    }

    /// A line that suggests regions, if none were given and only parts of the scene move.
    pub fn suggestion(&self, images: &dyn Images) -> Result<Option<String>> {
        let moving = if self.regions.is_empty() { view::moving_regions(images)? } else { vec![] };
        let flags: String = moving.iter().map(|region| format!(" --region {region}")).collect();
        Ok((!moving.is_empty()).then(|| {
            format!(
                "These images change most in parts of the frame. If nothing else can matter, such \
                 as a slow digit, train again with\n {flags}"
            )
        }))
    }
}

fn size(text: &str) -> Result<Size> {
    let (width, height) = files::sides(text).context("expected WIDTHxHEIGHT, such as 640x480")?;
    Ok(Size::new(width, height, true)?)
}
