//! Packets back into streams.

use kernel::packet::Assembler;

use crate::codec::tpca_model;
use crate::holder::{Holder, held, held_mut, store};
use crate::paper::tpca_paper_model;
use crate::pointers::{fill, many, many_mut};
use crate::status::{status_of, tpca_status};

/// Packets that are waiting for the rest of their picture.
#[repr(C)]
pub struct tpca_assembler {
    opaque: [usize; 8],
}

impl Holder for tpca_assembler {
    type Value = Assembler<'static>;
}

/// Starts with no packets. They are kept in `buffer`, which must last as long as `assembler` is used.
/// Three times the bytes of a picture's packets is enough.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tpca_assembler_begin(
    assembler: *mut tpca_assembler,
    buffer: *mut u8,
    buffer_len: usize,
) -> tpca_status {
    // SAFETY: the header's contract.
    unsafe { store(assembler, || Ok(Assembler::new(many_mut(buffer, buffer_len)?))) }
}

/// Takes a packet. If that makes a picture whole, this writes its stream and sets `*len` to its
/// length, and otherwise to 0. Packets may come in any order, twice, damaged or mixed with another
/// picture's, and repair packets make up for lost ones. A stream that is one packet is written each
/// time that it arrives. A picture that uses a camera's memory is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tpca_assemble(
    assembler: *mut tpca_assembler,
    model: *const tpca_model,
    packet: *const u8,
    packet_len: usize,
    scratch: *mut u8,
    scratch_len: usize,
    out: *mut u8,
    capacity: usize,
    len: *mut usize,
) -> tpca_status {
    // SAFETY: the header's contract.
    status_of(|| unsafe {
        let (assembler, model) = (held_mut(assembler)?, held(model)?);
        let (packet, scratch) = (many(packet, packet_len)?, many_mut(scratch, scratch_len)?);
        fill((out, capacity, len), |out| {
            Ok(model.assemble(assembler, packet, scratch, out)?.unwrap_or_default())
        })
    })
}

/// As `tpca_assemble`, for a paper model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tpca_paper_assemble(
    assembler: *mut tpca_assembler,
    model: *const tpca_paper_model,
    packet: *const u8,
    packet_len: usize,
    out: *mut u8,
    capacity: usize,
    len: *mut usize,
) -> tpca_status {
    // SAFETY: the header's contract.
    status_of(|| unsafe {
        let (assembler, model) = (held_mut(assembler)?, held(model)?);
        let packet = many(packet, packet_len)?;
        fill((out, capacity, len), |out| {
            Ok(model.assemble(assembler, packet, out)?.unwrap_or_default())
        })
    })
}
