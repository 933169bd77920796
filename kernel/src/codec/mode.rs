//! What the bounded coder decides for each tile.

/// Where a tile's prediction comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Source {
    /// The band's features: the references in the frame's light, plus the bases.
    Features,
    /// The average of that prediction, for where something covers the scene.
    Flat,
    /// The same place in one reference.
    Reference(u8),
}

/// How a tile is coded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Mode {
    pub source: Source,
    /// A bit for each plane that has a residual.
    pub planes: u8,
    /// How many times the band's step is halved for this tile.
    pub finer: u8,
}

impl Mode {
    /// The tile is left as the features predict it.
    pub const SKIP: Self = Self { source: Source::Features, planes: 0, finer: 0 };
    /// So many halvings take the largest step to the smallest.
    pub const MAX_FINER: u8 = 9;

    #[inline(always)]
    pub fn has_residual(self, plane: usize) -> bool {
        self.planes >> (plane % 4) & 1 != 0
    }
}
