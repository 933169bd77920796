//! A view in words, and as JSON.

use std::fmt;

use serde::Serialize;
use tpca::view::View;

use super::regions;

/// A description of a view. Its text is for people, and its JSON is listed in `docs/cli.md`.
#[derive(Clone, Debug, Serialize)]
pub struct Info {
    scale: u8,
    picture_width: u16,
    picture_height: u16,
    /// As `--region` takes them.
    regions: Vec<String>,
    /// As `--range` takes it.
    range: Option<String>,
    counts_per_unit: Option<u16>,
}

impl Info {
    pub fn of(view: &View<'_>) -> Self {
        Self {
            scale: view.scale(),
            picture_width: view.picture_size().width,
            picture_height: view.picture_size().height,
            regions: regions(view).iter().map(ToString::to_string).collect(),
            range: view.range().map(|range| range.to_string()),
            counts_per_unit: view.range().map(|range| range.counts_per_unit()),
        }
    }
}

impl fmt::Display for Info {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { scale, picture_width, picture_height, regions, range, counts_per_unit } = self;
        let parts = [
            (!regions.is_empty()).then(|| format!("only {}", regions.join(", "))),
            (*scale > 1)
                .then(|| format!("scaled by 1/{scale} to {picture_width}×{picture_height}")),
            range.as_ref().map(|range| format!("range {range}")),
            counts_per_unit.filter(|&n| n > 1).map(|n| format!("{n} counts a unit on the device")),
        ];
        f.write_str(&parts.into_iter().flatten().collect::<Vec<_>>().join("; "))
    }
}
