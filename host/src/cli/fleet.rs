//! `tpca fleet`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use jiff::Timestamp;
use serde_json::json;

use super::decode::POOR_FIT;
use super::terminal::counted;
use crate::packets::gateway::{self, Status};

const EXAMPLES: &str = "\
BYTES is the mean that was sent for a picture. LOST is the share of uplinks that the network's
frame counter skipped. IGNORED counts payloads on other ports.

Examples:
  tpca fleet pictures/";

const HEADINGS: [&str; 9] = [
    "DEVICE",
    "LAST PICTURE (UTC)",
    "PICTURES",
    "PARTIAL",
    "BYTES",
    "LOST",
    "REFUSED",
    "IGNORED",
    "FIT",
];

/// Show how each of a gateway's cameras is doing
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The output folder of tpca receive, which may be running
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Print every device's counts, as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let fleet = gateway::fleet(&args.folder)?;
    if args.json {
        outln!("{}", json!({ "devices": fleet.len(), "each": fleet }));
        return Ok(ExitCode::SUCCESS);
    }
    let (cameras, others): (Vec<_>, Vec<_>) = fleet.iter().partition(|status| status.packets > 0);
    let rows: Vec<_> =
        [HEADINGS.map(String::from)].into_iter().chain(cameras.into_iter().map(row)).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: [_; HEADINGS.len()] = std::array::from_fn(|column| width(column).unwrap_or(0));
    for row in &rows {
        let cells = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  "));
        outln!("{}", cells.collect::<String>().trim_end());
    }
    if !others.is_empty() {
        let ignored = others.iter().map(|status| status.ignored as usize).sum();
        let (others, ignored) =
            (counted(others.len(), "other device"), counted(ignored, "payload"));
        outln!("{others} sent no packets, and {ignored} on other ports");
    }
    Ok(ExitCode::SUCCESS)
}

fn row(status: &Status) -> [String; HEADINGS.len()] {
    let time = status.time.and_then(|time| Timestamp::from_second(time as i64).ok());
    let sent = status.uplinks + status.lost;
    let fit = |fit| format!("{fit}%{}", if fit < POOR_FIT { ": train again" } else { "" });
    [
        Some(status.device.clone()),
        time.map(|time| time.strftime("%F %T").to_string()),
        Some(status.pictures.to_string()),
        Some(status.partial.to_string()),
        status.bytes.checked_div(status.pictures).map(|bytes| bytes.to_string()),
        (sent > 0).then(|| format!("{:.1}%", 100.0 * status.lost as f64 / sent as f64)),
        Some(status.refused.to_string()),
        Some(status.ignored.to_string()),
        status.fit.map(fit),
    ]
    .map(|cell| cell.unwrap_or_else(|| "-".into()))
}
