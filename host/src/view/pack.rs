//! Packs the tiles of a view's regions into one rectangle, the coded picture.

use tpca::MAX_SIDE;
use tpca::codec::TILE;
use tpca::view::{Block, MAX_BLOCKS};

/// A spare tile costs flash and instructions. It counts as this many tiles along a block's edge,
/// which only lack a neighbour to be predicted from.
const SPARE_COST: usize = 8;
/// At most this many widths of the coded picture are tried.
const WIDTHS: usize = 64;

/// A rectangle of tiles.
#[derive(Clone, Copy)]
pub struct Area {
    pub column: usize,
    pub row: usize,
    pub columns: usize,
    pub rows: usize,
}

impl Area {
    fn tiles(self) -> usize {
        self.columns * self.rows
    }

    /// What is left when this many tiles are taken from the top left corner.
    fn without(self, columns: usize, rows: usize) -> impl Iterator<Item = Self> {
        let right = Self { column: self.column + columns, columns: self.columns - columns, ..self };
        let below = Self { row: self.row + rows, rows: self.rows - rows, columns, ..self };
        [right, below].into_iter().filter(|area| area.tiles() > 0)
    }

    fn at(self, coded_column: usize, coded_row: usize) -> Block {
        let Self { column, row, columns, rows } = self;
        Block { column, row, columns, rows, coded_column, coded_row }
    }
}

/// Blocks that hold each tile that is set in `mask`, with few spare tiles between them.
pub fn tightly(mask: &[Vec<bool>]) -> Vec<Block> {
    let areas = areas(mask);
    let tiles: usize = areas.iter().map(|area| area.tiles()).sum();
    let (side, most) = (tiles.isqrt(), MAX_SIDE / TILE);
    let near_square = (side.div_ceil(2)..=2 * side).step_by(side.div_ceil(WIDTHS / 3));
    let of_areas = areas.iter().map(|area| area.columns).take(WIDTHS / 4);
    let side_by_side = areas.iter().map(|area| area.columns).sum();
    let widths = of_areas.chain([side_by_side]).chain(near_square);
    let packings = widths.map(|columns| columns.clamp(tiles.div_ceil(most), most)).map(|columns| {
        let whole = Area { column: 0, row: 0, columns, rows: tiles.div_ceil(columns) };
        let blocks = fill(whole, areas.clone());
        let edges: usize = blocks.iter().map(|block| block.columns + block.rows).sum();
        (SPARE_COST * (whole.tiles() - tiles) + edges, blocks)
    });
    packings.min_by_key(|packing| packing.0).map(|packing| packing.1).unwrap_or_default()
}

/// Blocks in which each coded row comes from one row of `mask`, in order, as strips need.
pub fn by_rows(mask: &[Vec<bool>]) -> Vec<Block> {
    let (mut blocks, mut row, mut coded_row) = (Vec::new(), 0, 0);
    for alike in mask.chunk_by(|above, below| above == below) {
        let (rows, mut coded_column) = (alike.len(), 0);
        for run in areas(&alike[..1]) {
            blocks.push(Area { row, rows, ..run }.at(coded_column, coded_row));
            coded_column += run.columns;
        }
        row += rows;
        coded_row += if coded_column > 0 { rows } else { 0 };
    }
    blocks
}

/// Rectangles that cover what is set in `mask`, and do not overlap. The largest is taken first, so
/// that a region which overlaps a smaller one stays whole.
pub fn areas(mask: &[Vec<bool>]) -> Vec<Area> {
    let (mut left, mut areas) = (mask.to_vec(), Vec::new());
    // One past the limit is enough to refuse them.
    while areas.len() <= MAX_BLOCKS
        && let Some(area) = largest(&left)
    {
        for tiles in &mut left[area.row..][..area.rows] {
            tiles[area.column..][..area.columns].fill(false);
        }
        areas.push(area);
    }
    areas.sort_by_key(|area| (area.row, area.column));
    areas
}

/// The largest rectangle that is all set in `mask`.
fn largest(mask: &[Vec<bool>]) -> Option<Area> {
    // How many tiles are set in each column, up from the current row. A last 0 ends every rectangle.
    let (mut heights, mut best) = (vec![0; mask.first()?.len() + 1], None::<Area>);
    for (bottom, tiles) in mask.iter().enumerate() {
        heights
            .iter_mut()
            .zip(tiles)
            .for_each(|(height, &set)| *height = usize::from(set) * (*height + 1));
        // The first column and the height of each rectangle that reaches this far, lowest first.
        let mut open = Vec::<(usize, usize)>::new();
        for (end, &height) in heights.iter().enumerate() {
            let mut start = end;
            while let Some((column, rows)) = open.pop_if(|&mut (_, rows)| rows >= height) {
                let area = Area { column, row: bottom + 1 - rows, columns: end - column, rows };
                best =
                    Some(area).filter(|area| area.tiles() > best.map_or(0, Area::tiles)).or(best);
                start = column;
            }
            open.extend((height > 0).then_some((start, height)));
        }
    }
    best
}

/// Puts the largest area where most of it fits, and what is cut off goes back among the others.
fn fill(whole: Area, mut areas: Vec<Area>) -> Vec<Block> {
    let (mut gaps, mut blocks) = (vec![whole], Vec::new());
    while let Some(largest) = (0..areas.len()).max_by_key(|&at| areas[at].tiles()) {
        let area = areas.swap_remove(largest);
        let part = |gap: Area| Area {
            columns: area.columns.min(gap.columns),
            rows: area.rows.min(gap.rows),
            ..area
        };
        let best = (0..gaps.len()).max_by_key(|&at| part(gaps[at]).tiles());
        let gap = gaps.swap_remove(best.expect("the whole has room for every tile"));
        let part = part(gap);
        blocks.push(part.at(gap.column, gap.row));
        areas.extend(area.without(part.columns, part.rows));
        gaps.extend(gap.without(part.columns, part.rows));
    }
    blocks
}
