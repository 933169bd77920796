//! Streams in radio packets.

use core::convert::identity;

use kernel::Error;
use kernel::packet::{MIN_BYTES, Options, Packets, Repair};

use crate::codec::tpca_model;
use crate::frame::{from_frame, tpca_frame};
use crate::holder::{Holder, held, held_mut, store};
use crate::paper::tpca_paper_model;
use crate::pointers::{fill, many, many_mut, one, put};
use crate::status::{status_of, tpca_status};

/// How to send a picture.
#[repr(C)]
pub struct tpca_packet_options {
    /// The payload that the radio allows now: 11 or more.
    pub size: usize,
    /// The picture's number. It may wrap, or restart after a reset.
    pub counter: u8,
    /// How many packets to add against loss. Each makes up for any one that is lost.
    pub repair: u16,
    /// Whether `repair` is a percentage of the picture's own packets, and not a count.
    pub repair_is_percent: bool,
}

/// A picture that is being sent.
#[repr(C)]
pub struct tpca_packets {
    opaque: [usize; 32],
}

impl Holder for tpca_packets {
    type Value = Packets<'static>;
}

pub(crate) unsafe fn read(options: *const tpca_packet_options) -> Result<Options, tpca_status> {
    // SAFETY: the header's contract.
    let &tpca_packet_options { size, counter, repair, repair_is_percent } =
        unsafe { one(options) }?;
    let repair = if repair_is_percent { Repair::Percent(repair) } else { Repair::Packets(repair) };
    Ok(Options { size, counter, repair })
}

/// Sets `*needed` if the blocks were too small.
pub(crate) unsafe fn begun(
    packets: Result<Packets<'_>, kernel::Error>,
    needed: *mut usize,
) -> Result<Packets<'_>, tpca_status> {
    if let Err(kernel::Error::OutputTooSmall { needed: bytes, .. }) = packets {
        // SAFETY: the header's contract.
        unsafe { put(needed, bytes) };
    }
    Ok(packets?)
}

/// As `tpca_encode_to_fit`, but it is the stream's packets, repair and all, that take no more than
/// `capacity`. Blocks of that size are then enough for `tpca_packets_begin`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tpca_encode_to_fit_packets(
    model: *const tpca_model,
    frame: *const tpca_frame,
    options: *const tpca_packet_options,
    scratch: *mut u8,
    scratch_len: usize,
    out: *mut u8,
    capacity: usize,
    len: *mut usize,
) -> tpca_status {
    // SAFETY: the header's contract.
    unsafe {
        read(options).map_or_else(identity, |options| {
            from_frame(
                model,
                frame,
                (scratch, scratch_len),
                (out, capacity, len),
                |model, frame, scratch, out| {
                    model.encode_to_fit_packets(frame, options, scratch, out)
                },
            )
        })
    }
}

/// Prepares a stream for the radio. `stream` and `blocks`, which holds the picture while it is
/// sent, must last until the last packet. If `blocks` is too small, `*needed` is set to a size that
/// would do; `needed` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tpca_packets_begin(
    packets: *mut tpca_packets,
    model: *const tpca_model,
    stream: *const u8,
    stream_len: usize,
    options: *const tpca_packet_options,
    scratch: *mut u8,
    scratch_len: usize,
    blocks: *mut u8,
    blocks_len: usize,
    needed: *mut usize,
) -> tpca_status {
    // SAFETY: the header's contract.
    unsafe {
        store(packets, || {
            let (model, stream, options) =
                (held(model)?, many(stream, stream_len)?, read(options)?);
            let (scratch, blocks) =
                (many_mut(scratch, scratch_len)?, many_mut(blocks, blocks_len)?);
            begun(model.packets(stream, options, scratch, blocks), needed)
        })
    }
}

/// As `tpca_packets_begin`, for the stream of a paper model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tpca_paper_packets_begin(
    packets: *mut tpca_packets,
    model: *const tpca_paper_model,
    stream: *const u8,
    stream_len: usize,
    options: *const tpca_packet_options,
) -> tpca_status {
    // SAFETY: the header's contract.
    unsafe {
        store(packets, || Ok(held(model)?.packets(many(stream, stream_len)?, read(options)?)?))
    }
}

/// Writes the next packet, of at most the `capacity` that the radio allows now, and sets `*len` to
/// its length. After the last packet, `*len` is 0.
///
/// A `capacity` under 11 gives `TPCA_ERROR_PACKET_TOO_SMALL`, and loses nothing: send an empty
/// message, which makes room on LoRaWAN, and call again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tpca_packets_next(
    packets: *mut tpca_packets,
    out: *mut u8,
    capacity: usize,
    len: *mut usize,
) -> tpca_status {
    // SAFETY: the header's contract.
    status_of(|| unsafe {
        let packets = held_mut(packets)?;
        fill((out, capacity, len), |out| match packets.next(out)? {
            Some([]) => Err(Error::PacketTooSmall { len: capacity, needed: MIN_BYTES }),
            packet => Ok(packet.unwrap_or_default()),
        })
    })
}
