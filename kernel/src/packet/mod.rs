//! Sending a stream in radio packets, some of which never arrive.
//!
//! | stage | job |
//! |---|---|
//! | `cut` | code the stream's tiles again, in *segments* that can be decoded alone |
//! | `body` | lay the segments out in *blocks*, each of which fills a packet |
//! | `repair` | add blocks from which lost ones can be worked out |
//! | `wire` | put an address before each block, and a seal after it |
//!
//! A stream that fits one packet skips all this, and is sent as it is. `tpca decode --packets` and
//! `tpca receive` put pictures together again, and so does `Assembler`, with the feature `receiving`.
//! `docs/format-packets.md` specifies the bytes.
//!
//! ```
//! use tpca::codec::BUILT_IN;
//! use tpca::packet::{Options, Repair};
//! use tpca::{Frame, PixelFormat, Size};
//!
//! const SIZE: Size = Size { width: 64, height: 48, colour: false };
//! let mut scratch = [0; BUILT_IN.scratch_bytes(SIZE)];
//! let (mut stream, mut blocks, mut message) = ([0; 600], [0; 600], [0; 242]);
//! # let pixels: [u8; 64 * 48] = core::array::from_fn(|i| (i % 64 * (i / 64) / 3) as u8);
//! # let (pictures_sent, allowed_payload, mut sent) = (7, || 51, 0);
//! # let mut send = |packet: &[u8]| sent += packet.len();
//!
//! let frame = Frame::new(PixelFormat::Grey, &pixels, 64, 48)?;
//! let options = Options { size: 51, counter: pictures_sent, repair: Repair::Percent(25) };
//! let stream = BUILT_IN.encode_to_fit_packets(frame, options, &mut scratch, &mut stream)?;
//! let mut packets = BUILT_IN.packets(stream, options, &mut scratch, &mut blocks)?;
//! while let Some(packet) = packets.next(&mut message[..allowed_payload()])? {
//!     send(packet); // It is empty if the radio has too little room just now.
//! }
//! # assert!((400..=600).contains(&sent));
//! # Ok::<(), tpca::Error>(())
//! ```

#[cfg(feature = "receiving")]
mod assemble;
mod body;
mod cut;
#[cfg(feature = "receiving")]
mod join;
#[cfg(feature = "receiving")]
mod log;
#[cfg(feature = "receiving")]
mod mend;
mod repair;
mod send;
mod wire;

#[cfg(feature = "receiving")]
pub use assemble::Assembler;
pub use send::Packets;

/// What the receiver needs of the kernel. This is not part of the stable interface.
#[cfg(feature = "receiving")]
#[doc(hidden)]
pub mod receiving {
    pub use super::body::{PADDING, Pointer};
    pub use super::join::{Preamble, Segment};
    pub use super::repair::{Erasures, GROUP, add_scaled, groups, repair_point};
    pub use super::send::content;
    pub use super::wire::{Address, Extent, Role, Tag, copied, is_stream};
}

/// The smallest payload that carries part of a picture. With less, the picture waits.
pub const MIN_BYTES: usize = 11;
/// The size of the largest packet. More room than this is left unused.
pub const MAX_BYTES: usize = 2048;
/// The most packets that a picture's own bytes may take, and the most repair packets.
pub const MAX_PACKETS: usize = (1 << 15) - 1;

/// How to send a picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Options {
    /// The payload that the radio allows now. [`Packets::next`] copes if that changes.
    pub size: usize,
    /// The picture's number, which tells a new picture of an unchanged scene from a repeat of the
    /// last. It may wrap, or restart after a reset: other pictures are told apart by their content.
    pub counter: u8,
    /// How many packets to add against loss.
    pub repair: Repair,
}

/// How many repair packets follow a picture. Each makes up for any one packet that is lost.
///
/// There are at most 128 for every 128 packets of the picture, or part of that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Repair {
    /// This many.
    Packets(u16),
    /// This share of the picture's own packets, rounded up.
    Percent(u16),
}

impl Options {
    /// Packets of this size, with no repair and a counter of zero.
    pub const fn new(size: usize) -> Self {
        Self { size, counter: 0, repair: Repair::NONE }
    }
}

impl Repair {
    /// No repair packets.
    pub const NONE: Self = Self::Packets(0);

    /// The number of repair blocks for at most [`MAX_PACKETS`] blocks of data.
    fn blocks(self, data: usize) -> usize {
        let wanted = match self {
            Self::Packets(count) => count.into(),
            Self::Percent(share) => (data * usize::from(share)).div_ceil(100),
        };
        wanted.min(repair::GROUP * repair::groups(data)).min(MAX_PACKETS)
    }
}
