//! What the tile coder remembers of a plane, in one word.

/// What a plane tells the one to its right, or the one below; or the sum of two such.
///
/// ```text
/// bits  31–16  15–12  11–8      7–4   3–0
///       edge   known  activity  rows  columns
/// ```
#[derive(Clone, Copy)]
pub(super) struct Neighbour(pub u32);

impl Neighbour {
    pub const UNKNOWN: Self = Self(0);
    pub const SKIPPED: Self = Self(1 << 12);

    #[inline(always)]
    pub fn coded(columns: usize, rows: usize) -> Self {
        let activity = 1 + usize::from(columns + rows > 2);
        Self(Self::SKIPPED.0 | (activity << 8 | rows << 4 | columns) as u32)
    }

    #[inline(always)]
    pub fn with_edge(self, edge: i32) -> Self {
        Self(self.0 | (edge as u32) << 16)
    }

    /// The sum of each field but the edge.
    #[inline(always)]
    pub fn and(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }

    #[inline(always)]
    pub fn columns(self) -> usize {
        self.0 as usize & 15
    }

    #[inline(always)]
    pub fn rows(self) -> usize {
        self.0 as usize >> 4 & 15
    }

    /// 0 if it was not coded, 1 if it had at most one quad, and otherwise 2.
    #[inline(always)]
    pub fn activity(self) -> usize {
        self.0 as usize >> 8 & 15
    }

    /// 0 outside the picture, and otherwise 1.
    #[inline(always)]
    pub fn known(self) -> usize {
        self.0 as usize >> 12 & 15
    }

    /// Its mean along the shared edge, in quarters of the DC level.
    #[inline(always)]
    pub fn edge(self) -> i32 {
        self.0 as i32 >> 16
    }
}
