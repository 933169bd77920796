//! Reads one plane's levels.

use super::model::Table;
use super::range::Decoder;

/// The level of each slice.
pub type Levels = [i16; 64];

/// Where a quad's slices are from its first.
pub const QUAD: [usize; 4] = [0, 1, 8, 9];

/// What a plane leaves for its neighbours. All is zero if it was not coded.
#[derive(Clone, Copy, Default)]
pub struct Neighbour {
    columns: usize,
    rows: usize,
    activity: usize,
    right_edge: i16,
    bottom_edge: i16,
}

/// All that chooses a plane's probabilities.
pub struct Context<'a> {
    pub table: &'a Table,
    pub continuity: i64,
    /// 0 for Y, 1 for Co and 2 for Cg.
    pub plane: usize,
    pub luma_kind: usize,
    /// How many times the bounded coder has halved this tile's step.
    pub finer: usize,
    pub left: Option<Neighbour>,
    pub above: Option<Neighbour>,
    pub before: Neighbour,
}

/// How many of `limits` are at most `x`.
pub fn bucket(x: usize, limits: &[usize]) -> usize {
    limits.iter().filter(|&&limit| limit <= x).count()
}

impl Context<'_> {
    fn chroma(&self) -> usize {
        usize::from(self.plane > 0)
    }

    /// The sum of one value over the neighbours that are known.
    fn around(&self, value: fn(Neighbour) -> usize) -> usize {
        self.left.into_iter().chain(self.above).map(value).sum()
    }

    /// `class` is the format's c.
    pub fn is_coded(&self, decoder: &mut Decoder<'_>, class: usize, busy: &mut usize) -> bool {
        let beside = self.around(|plane| plane.activity).min(3);
        let active = if self.plane == 0 { *busy >= 64 } else { self.before.activity > 0 };
        let probabilities = self.table.coded[self.chroma()][class];
        let is_coded = decoder.bit(probabilities[beside + 4 * usize::from(active)]);
        if self.plane == 0 {
            *busy = *busy + 31 * usize::from(is_coded) - (*busy >> 3);
        }
        is_coded
    }

    pub fn read(&self, decoder: &mut Decoder<'_>) -> (Levels, Neighbour) {
        let (columns, rows) = self.extent(decoder);
        let mut levels = self.quads(decoder, columns, rows);
        levels[0] = self.dc(decoder, &levels, (columns + rows + 1) >> 1);
        let r = levels.map(i64::from);
        let neighbour = Neighbour {
            columns,
            rows,
            activity: 1 + usize::from(columns + rows > 2),
            right_edge: ((4 * r[0] + 5 * r[2] - 6 * r[1]) >> self.finer) as i16,
            bottom_edge: ((4 * r[0] + 5 * r[16] - 6 * r[8]) >> self.finer) as i16,
        };
        (levels, neighbour)
    }

    fn extent(&self, decoder: &mut Decoder<'_>) -> (usize, usize) {
        let lone = if self.left.is_some() && self.above.is_some() { 1 } else { 2 };
        let kind = match self.plane {
            0 => self.luma_kind,
            1 => 3 + usize::from(self.before.columns > 2),
            _ => 5 + self.before.columns.min(2),
        };
        let columns = decoder.symbol(&self.table.columns[kind][lone * self.around(|p| p.columns)]);
        if columns == 0 {
            return (0, 0);
        }
        let tables = &self.table.rows[self.chroma()][columns - 1];
        (columns, 1 + decoder.symbol(&tables[lone * self.around(|plane| plane.rows)]))
    }

    fn quads(&self, decoder: &mut Decoder<'_>, columns: usize, rows: usize) -> Levels {
        let (mut levels, mut strength) = ([0; 64], [[0; 5]; 5]);
        for (x, y) in (0..rows).flat_map(|y| (0..columns).map(move |x| (x, y))).rev() {
            let around = strength[x + 1][y] + strength[x][y + 1];
            let context = match (x < columns - 1, y < rows - 1) {
                (true, true) => bucket(around, &[1, 2, 4, 7, 12, 20]),
                (false, true) => 7 + bucket(around, &[1, 3, 7]),
                (true, false) => 11 + bucket(around, &[1, 3, 7]),
                (false, false) => 15,
            };
            let position = usize::from(x > 0) + 2 * usize::from(y > 0);
            let pattern = decoder.symbol(&self.table.patterns[position][context]);
            let sizes = &self.table.sizes[usize::from(x + y > 0)];
            let sizes = &sizes[bucket(around, &[1, 2, 4, 7, 11, 18, 31])];
            for i in (0..4).filter(|i| (pattern >> i) & 1 == 1) {
                let size = 1 + decoder.number(&sizes[i]);
                levels[16 * y + 2 * x + QUAD[i]] = decoder.signed(size) as i16;
                strength[x][y] = (strength[x][y] + size as usize).min(31);
            }
        }
        levels
    }

    fn dc(&self, decoder: &mut Decoder<'_>, levels: &Levels, extent: usize) -> i16 {
        let r = levels.map(i64::from);
        let scaled = |edge: i16| i64::from(edge) << self.finer;
        let l = self.left.map(|left| scaled(left.right_edge) - 5 * r[2] - 6 * r[1]);
        let a = self.above.map(|above| scaled(above.bottom_edge) - 5 * r[16] - 6 * r[8]);
        let (sum, spread) = match (l, a) {
            (Some(l), Some(a)) => (l + a, bucket(l.abs_diff(a) as usize, &[2, 7, 21])),
            (Some(one), None) | (None, Some(one)) => (2 * one, 1),
            (None, None) => (0, 3),
        };
        let n = decoder.number(&self.table.dc[self.chroma()][extent][spread]);
        (((sum * self.continuity + 64) >> 7) + decoder.signed(n)) as i16
    }
}
