//! One packet.
//!
//! ```text
//! address: 1 to 7 bytes    bytes of a block    seal: 3 bytes
//! ```
//!
//! The seal is the packet's CRC-24 XOR the picture's [`Tag`], so three bytes do the work of six.
//! Sound packets of one picture agree on a tag. A damaged one has a tag that no other shares, and
//! that nothing inside a picture vouches for.

/// The size of a tag, and so of a seal.
pub(super) const TAG_BYTES: usize = 3;

/// The top bit of a packet's first byte is the opposite of that of its model's streams.
pub(super) const NOT_A_STREAM: u8 = 0x80;

/// The first byte of a marked copy of a stream, but for its top bit. As an address it would be that
/// of a last block 0, which no picture has.
pub(super) const COPY: u8 = SHORT_LAST as u8;
/// A marked copy has that byte before the stream, and the picture's counter after it.
pub(super) const COPY_BYTES: usize = 2;

// Where each form of address begins, among the values of the first byte's other seven bits.
const SHORT_DATA: usize = 0;
const SHORT_LAST: usize = 64;
const SHORT_REPAIR: usize = 80;
const LONG: usize = 96;

// The flags of the long form.
const LAST: usize = 1;
const REPAIR: usize = 2;
const OFFSET: usize = 4;
const CUT: usize = 8;
const RUN: usize = 16;

// A table would take a kilobyte of flash to save a few thousand instructions a packet.
static CRC: crc::Crc<u32, crc::NoTable> = crc::Crc::<u32, crc::NoTable>::new(&crc::CRC_24_OPENPGP);

#[inline(never)]
fn crc(parts: &[&[u8]]) -> [u8; TAG_BYTES] {
    let mut digest = CRC.digest();
    for part in crate::rolled(parts) {
        crate::rolled(*part).for_each(|&byte| digest.update(&[byte]));
    }
    let [_, bytes @ ..] = digest.finalize().to_be_bytes();
    bytes
}

/// What tells a picture from others: a hash of all of it, with its counter in the last byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tag(pub [u8; TAG_BYTES]);

impl Tag {
    /// `content` is the stream without its checksum.
    pub fn new(fingerprint: u32, content: &[u8], block_bytes: usize, counter: u8) -> Self {
        let block_bytes = (block_bytes as u16).to_le_bytes();
        let [a, b, c] = crc(&[&fingerprint.to_le_bytes(), &block_bytes, content]);
        Self([a, b, c ^ counter])
    }

    /// The seal that follows `bytes` in a packet of this picture.
    pub fn seal(self, fingerprint: u32, bytes: &[u8]) -> [u8; TAG_BYTES] {
        let (Self([a, b, c]), [x, y, z]) = (self, crc(&[&fingerprint.to_le_bytes(), bytes]));
        [a ^ x, b ^ y, c ^ z]
    }
}

/// What a block is to its picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It holds the picture's bytes, and more blocks follow.
    Data,
    /// It holds the last of them, and is shorter than the others.
    Last,
    /// It is for repair, and the picture has this many blocks of data.
    Repair(usize),
}

/// How far a packet's bytes go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// They stop before the block's end.
    Cut,
    /// To the block's end.
    End,
    /// Through several whole blocks of this size. The role is that of the last.
    Run(usize),
}

/// Where a packet's bytes belong. Each number is under 2¹⁵.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    /// What the block is.
    pub role: Role,
    /// Its number. Data and repair are each numbered from zero.
    pub block: usize,
    /// Where in it the bytes begin.
    pub offset: usize,
    /// Where they end.
    pub extent: Extent,
}

impl Address {
    /// The address of one whole block.
    pub(super) fn whole(role: Role, block: usize) -> Self {
        Self { role, block, offset: 0, extent: Extent::End }
    }

    /// Its size in a packet.
    pub(super) fn bytes(self) -> usize {
        self.write(0, &mut [])
    }

    /// Writes it in its shortest form, as far as `out` goes, and returns its size. `mark` is the
    /// first byte's top bit.
    #[inline(never)]
    pub(super) fn write(self, mark: u8, out: &mut [u8]) -> usize {
        let (role, data) = match self.role {
            Role::Data => (0, None),
            Role::Last => (LAST, None),
            Role::Repair(data) => (REPAIR, Some(data)),
        };
        let (extent, run) = match self.extent {
            Extent::Cut => (CUT, None),
            Extent::End => (0, None),
            Extent::Run(block_bytes) => (RUN, Some(block_bytes)),
        };
        let offset = (self.offset != 0).then_some(self.offset);
        let (first, block) = match role | extent | offset.map_or(0, |_| OFFSET) {
            0 if self.block < SHORT_LAST - SHORT_DATA => (SHORT_DATA + self.block, None),
            LAST if self.block < SHORT_REPAIR - SHORT_LAST => (SHORT_LAST + self.block, None),
            REPAIR if self.block < LONG - SHORT_REPAIR => (SHORT_REPAIR + self.block, None),
            flags => (LONG + flags, Some(self.block)),
        };
        let mut len = 0;
        let mut push = |byte| {
            if let Some(out) = out.get_mut(len) {
                *out = byte;
            }
            len += 1;
        };
        push(mark | first as u8);
        for &number in [block, data, offset, run].iter().flatten() {
            if number > 0x7f {
                push(0x80 | (number >> 8) as u8);
            }
            push(number as u8);
        }
        len
    }
}

/// Whether a packet is a plain stream. `sized` says that the model's streams carry their size.
#[cfg(feature = "receiving")]
pub fn is_stream(packet: &[u8], sized: bool) -> bool {
    packet.first().is_some_and(|first| (first & NOT_A_STREAM != 0) == sized)
}

/// The stream and the counter in a packet, if that is a marked copy.
#[cfg(feature = "receiving")]
pub fn copied(packet: &[u8]) -> Option<(&[u8], u8)> {
    let [first, stream @ .., counter] = packet else { return None };
    (*first == !stream.first()? & NOT_A_STREAM | COPY).then_some((stream, *counter))
}

#[cfg(feature = "receiving")]
impl Tag {
    /// Splits a packet into the tag that its seal implies, and the rest.
    pub fn unseal(fingerprint: u32, packet: &[u8]) -> Option<(Self, &[u8])> {
        let (bytes, &seal) = packet.split_last_chunk()?;
        Some((Self(Self(seal).seal(fingerprint, bytes)), bytes))
    }

    /// The picture's counter, if `content` is what this tag was made from.
    pub fn counter(self, fingerprint: u32, content: &[u8], block_bytes: usize) -> Option<u8> {
        let (Self([a, b, c]), Self([x, y, z])) =
            (self, Self::new(fingerprint, content, block_bytes, 0));
        ([a, b] == [x, y]).then_some(c ^ z)
    }
}

#[cfg(feature = "receiving")]
impl Address {
    /// Splits `bytes` into an address and what follows it.
    pub fn parse(bytes: &[u8]) -> Option<(Self, &[u8])> {
        let (first, rest) = bytes.split_first()?;
        let mut rest = rest.iter();
        let mut number = || match usize::from(*rest.next()?) {
            short @ ..0x80 => Some(short),
            high => Some((high & 0x7f) << 8 | usize::from(*rest.next()?)),
        };
        let (flags, block) = match usize::from(first & !NOT_A_STREAM) {
            first @ SHORT_DATA..SHORT_LAST => (0, first - SHORT_DATA),
            first @ SHORT_LAST..SHORT_REPAIR => (LAST, first - SHORT_LAST),
            first @ SHORT_REPAIR..LONG => (REPAIR, first - SHORT_REPAIR),
            first => (first - LONG, number()?),
        };
        let role = match flags & (LAST | REPAIR) {
            0 => Role::Data,
            LAST => Role::Last,
            REPAIR => Role::Repair(number()?),
            _ => return None,
        };
        let offset = if flags & OFFSET != 0 { number()? } else { 0 };
        let extent = match flags & (CUT | RUN) {
            0 => Extent::End,
            CUT => Extent::Cut,
            RUN if offset == 0 => Extent::Run(number()?),
            _ => return None,
        };
        Some((Self { role, block, offset, extent }, rest.as_slice()))
    }

    /// Whether a sender could have put so many bytes here.
    pub fn can_hold(self, bytes: usize) -> bool {
        use super::repair::{GROUP, groups};
        use super::{MAX_BYTES, MAX_PACKETS};

        let more = match self.extent {
            Extent::Run(0 | 1) => return false,
            Extent::Run(each) if self.role == Role::Last => bytes / each,
            Extent::Run(each) if bytes >= each && bytes.is_multiple_of(each) => bytes / each - 1,
            Extent::Run(_) => return false,
            Extent::Cut | Extent::End => 0,
        };
        let numbers = match self.role {
            Role::Data => 0..MAX_PACKETS - 1,
            Role::Last => 1..MAX_PACKETS,
            Role::Repair(0 | 1) => return false,
            Role::Repair(data) => 0..GROUP * groups(data),
        };
        numbers.contains(&(self.block + more)) && self.offset + bytes < MAX_BYTES
    }

    /// The bytes at this address, with a run split into its blocks.
    pub fn pieces(self, bytes: &[u8]) -> impl Iterator<Item = (Self, &[u8])> + Clone {
        let mut left = Some((self, bytes));
        core::iter::from_fn(move || {
            let (address, bytes) = left.take()?;
            let Extent::Run(each) = address.extent else { return Some((address, bytes)) };
            let (whole, is_last) =
                (Self { extent: Extent::End, ..address }, address.role == Role::Last);
            let Some((block, rest)) = bytes.split_at_checked(each.max(1)) else {
                return is_last.then_some((whole, bytes));
            };
            left = Some((Self { block: address.block + 1, ..address }, rest));
            Some((Self { role: if is_last { Role::Data } else { address.role }, ..whole }, block))
        })
    }
}
