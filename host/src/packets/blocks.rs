//! What has arrived of one picture's blocks, and what repair makes of it.
//!
//! Only bytes that arrived or were worked out are stored, never room for what an address claims.

use std::collections::BTreeMap;

use tpca::packet::receiving::{Address, Extent, GROUP, PADDING, Role, groups};
use tpca::packet::{MAX_BYTES, MAX_PACKETS};

use super::erasure;

/// Repair blocks are kept under their numbers plus this.
const REPAIR: usize = MAX_PACKETS + 1;
/// About what it takes to keep a piece, beside its bytes.
const PIECE_OVERHEAD: usize = 96;

/// What follows the last block's end.
static PAST_THE_END: [u8; MAX_BYTES] = {
    let mut bytes = [0; MAX_BYTES];
    bytes[0] = PADDING;
    bytes
};

/// A packet disagrees with an earlier one of the same tag.
#[derive(Debug)]
pub(super) struct Conflict;

#[derive(Debug, Default)]
pub(super) struct Blocks {
    /// By block and offset. No two overlap.
    pieces: BTreeMap<(usize, usize), Box<[u8]>>,
    /// The number of blocks of data.
    data: Option<usize>,
    block_bytes: Option<usize>,
    last_bytes: Option<usize>,
    /// For each group that has a repair block, the offset up to which all its data is known.
    mended: BTreeMap<usize, usize>,
    /// The first block of data that is not complete.
    first_gap: usize,
    /// Whether any byte came from repair.
    pub repaired: bool,
    /// About how many bytes of memory all this takes.
    pub footprint: usize,
}

/// The known start of a block of data.
pub(super) struct Prefix {
    pub block: usize,
    pub bytes: Vec<u8>,
    pub complete: bool,
}

/// Takes a claim, unless an earlier one differs.
fn settle(known: &mut Option<usize>, claim: usize) -> Result<(), Conflict> {
    if *known.get_or_insert(claim) == claim { Ok(()) } else { Err(Conflict) }
}

impl Blocks {
    /// Takes a packet whose [`Address::can_hold`] its bytes. Returns whether it had anything new.
    pub fn add(&mut self, address: Address, bytes: &[u8]) -> Result<bool, Conflict> {
        let (before, Address { role, block, offset, extent }) = (self.footprint, address);
        if let Extent::Run(each) = extent {
            settle(&mut self.block_bytes, each)?;
            for (address, bytes) in address.pieces(bytes) {
                self.add(address, bytes)?;
            }
            return Ok(self.footprint > before);
        }

        let knew_the_end = self.last_bytes.is_some();
        match role {
            Role::Data => {}
            Role::Last => settle(&mut self.data, block + 1)?,
            Role::Repair(data) => settle(&mut self.data, data)?,
        }
        if extent == Extent::End {
            let size =
                if role == Role::Last { &mut self.last_bytes } else { &mut self.block_bytes };
            settle(size, offset + bytes.len())?;
        }
        let is_repair = matches!(role, Role::Repair(_));
        self.insert(if is_repair { REPAIR + block } else { block }, offset, bytes)?;
        let is_new = self.footprint > before || self.last_bytes.is_some() != knew_the_end;
        if let Some(data) = self.data.filter(|_| is_new) {
            let group = block % groups(data);
            if is_repair || self.mended.contains_key(&group) {
                self.mend(data, group)?;
            }
        }
        while self.prefix(self.first_gap).complete {
            self.first_gap += 1;
        }
        Ok(is_new)
    }

    /// Whether all the data is known.
    pub fn is_complete(&self) -> bool {
        self.data.is_some_and(|data| self.first_gap >= data)
    }

    pub fn is_last(&self, block: usize) -> bool {
        self.data == Some(block + 1)
    }

    pub fn block_bytes(&self) -> Option<usize> {
        self.block_bytes
    }

    /// The blocks of data whose start is known, in order.
    pub fn prefixes(&self) -> impl Iterator<Item = Prefix> {
        let starts = self.pieces.range(..(self.data.unwrap_or(REPAIR), 0));
        starts.filter(|((_, offset), _)| *offset == 0).map(|(&(block, _), _)| self.prefix(block))
    }

    fn prefix(&self, block: usize) -> Prefix {
        let mut bytes = Vec::new();
        while let Some(more) = self.known(block, bytes.len()) {
            bytes.extend(more);
        }
        let mut complete = self.block_bytes == Some(bytes.len()) && !bytes.is_empty();
        match self.last_bytes {
            _ if !self.is_last(block) => {}
            Some(end) => {
                complete = bytes.len() >= end;
                bytes.truncate(end);
            }
            // What repair gives back is padded.
            None => {
                bytes.truncate(bytes.iter().rposition(|&byte| byte != 0).map_or(0, |at| at + 1));
                complete &= bytes.pop_if(|byte| *byte == PADDING).is_some();
            }
        }
        Prefix { block, bytes, complete }
    }

    /// Some bytes of a block from `offset` on, if the first is known.
    fn known(&self, block: usize, offset: usize) -> Option<&[u8]> {
        let (&(_, start), piece) = self.pieces.range((block, 0)..=(block, offset)).next_back()?;
        piece.get(offset - start..).filter(|rest| !rest.is_empty())
    }

    /// The same, as the erasure code sees the block.
    fn padded(&self, block: usize, offset: usize) -> Option<&[u8]> {
        match self.last_bytes.and_then(|end| offset.checked_sub(end)) {
            Some(past) if self.is_last(block) => Some(&PAST_THE_END[past.min(1)..]),
            _ => self.known(block, offset),
        }
    }

    fn insert(
        &mut self,
        block: usize,
        mut offset: usize,
        mut bytes: &[u8],
    ) -> Result<(), Conflict> {
        while !bytes.is_empty() {
            let count = if let Some(known) = self.known(block, offset) {
                let count = known.len().min(bytes.len());
                (known[..count] == bytes[..count]).then_some(count).ok_or(Conflict)?
            } else {
                let next = self.pieces.range((block, offset)..(block, offset + bytes.len())).next();
                let count = next.map_or(bytes.len(), |((_, start), _)| start - offset);
                self.pieces.insert((block, offset), bytes[..count].into());
                self.footprint += count + PIECE_OVERHEAD;
                count
            };
            (offset, bytes) = (offset + count, &bytes[count..]);
        }
        Ok(())
    }

    /// Works out as much of a group's data as it can, from the first offset at which some is
    /// missing. Packets of changing size leave different blocks missing at different offsets.
    fn mend(&mut self, data: usize, group: usize) -> Result<(), Conflict> {
        let groups = groups(data);
        let members = |first: usize, end: usize| (first + group..end).step_by(groups).enumerate();
        loop {
            let offset = *self.mended.entry(group).or_default();
            let at = |(number, block)| Some((number, self.padded(block, offset)?));
            let known: Vec<_> = members(0, data).filter_map(at).collect();
            let lost: Vec<_> =
                members(0, data).filter(|&member| at(member).is_none()).map(|(i, _)| i).collect();
            let repair = members(REPAIR, REPAIR + GROUP * groups).filter_map(at);
            let repair: Vec<_> = repair.take(lost.len()).collect();
            let width = known.iter().chain(&repair).map(|(_, bytes)| bytes.len()).min();
            let Some(width) = width.filter(|_| repair.len() == lost.len()) else { return Ok(()) };

            for (number, bytes) in lost.iter().zip(erasure::solve(&known, &repair, width)) {
                self.insert(group + number * groups, offset, &bytes)?;
                self.repaired = true;
            }
            self.mended.insert(group, offset + width);
        }
    }
}
