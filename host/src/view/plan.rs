//! From what a user asks for to a model's view.

use anyhow::{Result, ensure};
use tpca::Size;
use tpca::codec::TILE;
use tpca::view::{Block, MAX_BLOCKS, MAX_SCALE, Range, View};

use super::pack;
use crate::files::Crop;

/// The most regions of one view.
const MAX_REGIONS: usize = 256;

/// What a model is to see of its sensor's frames. By default it sees them as they are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    /// The parts to keep, in the sensor's pixels, or none for the whole frame. Each is widened to
    /// whole tiles of the picture. They may overlap.
    pub regions: Vec<Crop>,
    /// Each pixel of the picture is the mean of this many by this many of the frame's: 1 to 4.
    pub scale: u8,
    /// Whether to drop the frames' colour.
    pub grey: bool,
    /// What the images' levels stand for, if they came from a deep sensor.
    pub range: Option<Range>,
}

impl Default for Options {
    fn default() -> Self {
        Self { regions: Vec::new(), scale: 1, grey: false, range: None }
    }
}

/// A view of frames of one size.
pub struct Plan {
    /// The model's section.
    section: Vec<u8>,
    /// The size of the coded picture.
    pub coded: Size,
}

impl Plan {
    /// With `strips`, the regions are packed so that the frame can arrive a strip at a time.
    pub fn new(options: &Options, frame: Size, strips: bool) -> Result<Self> {
        let Options { ref regions, scale, grey, range } = *options;
        ensure!((1..=MAX_SCALE).contains(&scale), "the scale is {scale}, not 1 to {MAX_SCALE}");
        let [width, height] = [frame.width, frame.height].map(|side| side / u16::from(scale));
        ensure!(width > 0 && height > 0, "a frame of {frame} is too small to scale by {scale}");
        let picture = Size { width, height, colour: frame.colour && !grey };
        let count = regions.len();
        ensure!(count <= MAX_REGIONS, "there are {count} regions, over the limit of {MAX_REGIONS}");

        let mask = mask(options, frame, picture)?;
        let blocks = match mask.iter().flatten().all(|&set| set) {
            true => Vec::new(),
            false if strips => pack::by_rows(&mask),
            false => pack::tightly(&mask),
        };
        ensure!(
            blocks.len() <= MAX_BLOCKS,
            "the regions fall into more than {MAX_BLOCKS} rectangles; join some"
        );
        let reach = |end: fn(&Block) -> usize| blocks.iter().map(|b| (TILE * end(b)) as u16).max();
        let coded = Size {
            width: reach(|block| block.coded_column + block.columns).unwrap_or(width),
            height: reach(|block| block.coded_row + block.rows).unwrap_or(height),
            ..picture
        };
        Ok(Self { section: section(frame, scale, range, &blocks), coded })
    }

    pub fn view(&self) -> View<'_> {
        View::parse(&self.section, self.coded).expect("blocks that fit both pictures")
    }

    /// The model's section. It is empty if the kernel can read the frames as they are.
    pub fn section(&self) -> &[u8] {
        let view = self.view();
        let is_needed = view.scale() > 1 || view.range().is_some() || view.has_regions();
        if is_needed { &self.section } else { &[] }
    }
}

/// Which tiles of the picture the regions touch, row by row.
fn mask(options: &Options, frame: Size, picture: Size) -> Result<Vec<Vec<bool>>> {
    let [columns, rows] = [picture.width, picture.height].map(|s| usize::from(s).div_ceil(TILE));
    let mut mask = vec![vec![options.regions.is_empty(); columns]; rows];
    let side = TILE * usize::from(options.scale);
    // Scaling may drop the frame's last few pixels, which then count towards the last tile.
    let tiles = |start: usize, len: usize, count: usize| {
        (start / side).min(count - 1)..(start + len).div_ceil(side).min(count)
    };
    for region in &options.regions {
        region.check(frame.width.into(), frame.height.into())?;
        for row in &mut mask[tiles(region.top, region.height, rows)] {
            row[tiles(region.left, region.width, columns)].fill(true);
        }
    }
    Ok(mask)
}

/// The bytes that [`View::parse`] reads.
fn section(frame: Size, scale: u8, range: Option<Range>, blocks: &[Block]) -> Vec<u8> {
    let samples = range.map_or(0, |range| 1 + u8::from(range.is_signed()));
    let (decimals, ends) = range.map_or((0, [0; 2]), |r| (r.decimals(), [r.low(), r.high()]));
    let mut bytes = [frame.width, frame.height].map(u16::to_le_bytes).concat();
    bytes.extend([scale, samples, decimals]);
    bytes.extend(ends.into_iter().flat_map(|count| (count as u16).to_le_bytes()));
    for &Block { column, row, columns, rows, coded_column, coded_row } in blocks {
        let words = [column, row, columns, rows, coded_column, coded_row];
        bytes.extend(words.into_iter().flat_map(|word| (word as u16).to_le_bytes()));
    }
    bytes
}

/// What a view keeps, as rectangles of the sensor's pixels. There are none if it keeps everything.
pub fn regions(view: &View<'_>) -> Vec<Crop> {
    let (picture, scale) = (view.picture_size(), usize::from(view.scale()));
    let mask: Vec<Vec<bool>> = (0..usize::from(picture.height))
        .step_by(TILE)
        .map(|y| (0..usize::from(picture.width)).step_by(TILE).map(|x| view.shows(x, y)).collect())
        .collect();
    let pixels = |first: usize, count: usize, side: u16| {
        (first * TILE * scale, (count * TILE).min(usize::from(side) - first * TILE) * scale)
    };
    let region = |area: pack::Area| {
        let (left, width) = pixels(area.column, area.columns, picture.width);
        let (top, height) = pixels(area.row, area.rows, picture.height);
        Crop { left, top, width, height }
    };
    if view.has_regions() { pack::areas(&mask).into_iter().map(region).collect() } else { vec![] }
}
