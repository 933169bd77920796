//! From the pieces of a picture's blocks to its whole body, with what repair can give.

use core::mem;
use core::num::NonZero;

use super::body::PADDING;
use super::log::Piece;
use super::repair::{self, Erasures, GROUP, add_scaled, repair_point};
use super::wire::{Address, Extent, Role};

/// The number and the size of a picture's blocks of data.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub data: usize,
    pub block_bytes: usize,
}

impl Shape {
    /// What the pieces say, once they have enough bytes that the body may be whole.
    pub fn of<'p>(pieces: impl Iterator<Item = Piece<'p>>) -> Option<Self> {
        let (mut data, mut block_bytes, mut total) = (None, None, 0);
        for (Address { role, block, offset, extent }, bytes) in pieces {
            match role {
                Role::Data => {}
                Role::Last => data = Some(block + 1),
                Role::Repair(count) => data = Some(count),
            }
            if role != Role::Last && extent == Extent::End {
                block_bytes = Some(offset + bytes.len());
            }
            total += bytes.len();
        }
        let (data, block_bytes) = data.zip(block_bytes)?;
        (total + block_bytes >= data * block_bytes).then_some(Self { data, block_bytes })
    }

    /// Fills `blocks`, which has room for all those of data, and returns the body if it is whole.
    pub fn mend<'p>(
        self,
        pieces: impl Iterator<Item = Piece<'p>> + Clone,
        blocks: &mut [u8],
    ) -> Option<&mut [u8]> {
        blocks.fill(0);
        for group in 0..repair::groups(self.data) {
            // Packets of changing size leave different blocks missing at different offsets.
            let mut offset = 0;
            while offset < self.block_bytes {
                offset += self.mend_from(pieces.clone(), group, offset, blocks)?;
            }
        }
        let padding = blocks.iter().rposition(|&byte| byte != 0)?;
        blocks.get_mut(..padding)
    }

    /// Writes a group's blocks from `offset` on, as far as the same ones are known, and returns how
    /// many bytes of each that is.
    fn mend_from<'p>(
        self,
        pieces: impl Iterator<Item = Piece<'p>> + Clone,
        group: usize,
        offset: usize,
        blocks: &mut [u8],
    ) -> Option<usize> {
        let groups = NonZero::new(repair::groups(self.data))?;
        let sources = pieces.filter_map(|(address, bytes)| {
            let number = address.block / groups;
            let point = match address.role {
                Role::Repair(_) => repair_point(number),
                _ => number as u8,
            };
            // The last block's end is followed by its padding, and then by zeros.
            let is_end = (address.role, address.extent) == (Role::Last, Extent::End);
            let end = if is_end { self.block_bytes } else { address.offset + bytes.len() };
            let skipped = offset.checked_sub(address.offset)?;
            let padded = bytes.iter().copied().chain(is_end.then_some(PADDING)).skip(skipped);
            (address.block % groups == group && offset < end).then(|| (point, end - offset, padded))
        });

        let (mut is_known, mut width) = ([false; 2 * GROUP], self.block_bytes - offset);
        for (point, len, _) in sources.clone() {
            (is_known[usize::from(point)], width) = (true, width.min(len));
        }
        let erasures = Erasures::new((self.data - group).div_ceil(groups.get()), &is_known)?;
        for (point, _, bytes) in sources {
            if mem::take(&mut is_known[usize::from(point)]) {
                let own = (usize::from(point) < GROUP).then_some((point, 1));
                for (member, weight) in erasures.shares(point).chain(own) {
                    let start =
                        (usize::from(member) * groups.get() + group) * self.block_bytes + offset;
                    add_scaled(blocks.get_mut(start..)?.get_mut(..width)?, weight, bytes.clone());
                }
            }
        }
        Some(width)
    }
}
