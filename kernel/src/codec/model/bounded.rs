//! The section that selects the bounded coder.
//!
//! ```text
//! BNDS  step:u8  coarser_features:u8  sway_price:u8  table of modes
//! ```

use crate::codec::entropy::modes::CheckedModeTable;

/// What the bounded coder needs of a model.
#[derive(Clone, Copy)]
pub(crate) struct Bounded<'a> {
    /// The quality whose step, in the dead-zone coder, this one has at the default bound.
    pub step: u8,
    /// How many qualities coarser the step of the bases' features is.
    pub coarser_features: u8,
    /// What following the sway has to save, as a multiple of what any feature of the light has to.
    pub sway_price: u8,
    pub table: CheckedModeTable<'a>,
}

impl<'a> Bounded<'a> {
    /// `None` if the section is damaged.
    pub const fn new(section: &'a [u8]) -> Option<Self> {
        let &[step, coarser_features, sway_price, ref table @ ..] = section else { return None };
        let Some(table) = CheckedModeTable::new(table) else { return None };
        Some(Self { step, coarser_features, sway_price, table })
    }
}
