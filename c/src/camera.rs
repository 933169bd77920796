//! A camera that remembers the pictures that have arrived.

use kernel::codec::WorstTile;
use kernel::memory::{self, Camera, Link, Offer, Options};

use crate::codec::{PARTS, tpca_fidelity, tpca_model};
use crate::frame::{self, tpca_frame, tpca_size};
use crate::holder::{Holder, held, held_mut, store};
use crate::packets::{self, tpca_packet_options, tpca_packets};
use crate::pointers::{fill, many, many_mut, one, put};
use crate::status::{status_of, tpca_status};
use crate::storage::{self, tpca_storage};

/// The size of the longest answer.
pub const TPCA_ANSWER_BYTES: usize = 9;
const _: () = assert!(TPCA_ANSWER_BYTES == memory::ANSWER_BYTES);

/// What a camera remembers, and when. Times are in seconds.
#[repr(C)]
pub struct tpca_memory_options {
    /// The size of the camera's frames: `tpca_model_size`, if the model has one.
    pub size: tpca_size,
    /// How many pictures to keep, from 1 to 8. More than 4 save little.
    pub pictures: u8,
    /// The most answers to ask for in a day: 10 suits LoRaWAN. If it is 0, there are no answers, and
    /// you call `tpca_camera_delivered` instead.
    pub downlinks_a_day: u16,
    /// With answers: after this many unanswered offers, pictures use no memory until one is answered.
    pub patience: u8,
    /// Without answers: the time between remembered pictures.
    pub interval: u32,
    /// Without answers: the time between pictures that use no memory. After a remembered picture is
    /// lost, none decodes until then.
    pub refresh: u32,
}

/// What `tpca_camera_encode` made of a frame. Its stream can be sent in every case.
#[repr(C)]
pub struct tpca_encoded {
    /// How true the picture is.
    pub fidelity: tpca_fidelity,
    /// Whether it is offered to be remembered, and so is worth some repair packets.
    pub is_offered: bool,
    /// Whether it would have been offered, but the storage could not be written.
    pub storage_failed: bool,
}

/// A model, and the pictures that the receiver is known to have.
#[repr(C)]
pub struct tpca_camera {
    opaque: [u64; 36],
}

impl Holder for tpca_camera {
    type Value = Camera<'static, PARTS>;
}

unsafe fn read(options: *const tpca_memory_options) -> Result<Options, tpca_status> {
    // SAFETY: the header's contract.
    let &tpca_memory_options { size, pictures, downlinks_a_day, patience, interval, refresh } =
        unsafe { one(options) }?;
    let link = match downlinks_a_day {
        0 => Link::Unanswered { interval, refresh },
        _ => Link::Answered { downlinks_a_day, patience },
    };
    Ok(Options { size: size.into(), pictures: pictures.into(), link })
}

/// The least storage that will do, or 0 if `options` is NULL. `page_bytes` is 1 for RAM.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tpca_storage_bytes(
    options: *const tpca_memory_options,
    page_bytes: usize,
) -> usize {
    // SAFETY: the header's contract.
    unsafe { read(options) }.map_or(0, |options| options.storage_bytes(page_bytes))
}

/// Takes up the memory that `storage` holds, or an empty one if it holds none that is sound. Call it
/// again after each deep sleep. `model` and `storage` must stay where they are while `camera` is used.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tpca_camera_open(
    camera: *mut tpca_camera,
    model: *const tpca_model,
    options: *const tpca_memory_options,
    storage: *mut tpca_storage,
) -> tpca_status {
    // SAFETY: the header's contract.
    unsafe {
        store(camera, || Ok(Camera::new(held(model)?, read(options)?, storage::open(storage)?)?))
    }
}

/// How many pictures are remembered, or 0 if the camera is not open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tpca_camera_pictures(camera: *const tpca_camera) -> usize {
    // SAFETY: the header's contract.
    unsafe { held(camera) }.map_or(0, Camera::pictures)
}

/// As `tpca_encode_or_blur`, against the memory. If it is time to offer a picture, this also stores
/// it. `now` is in seconds, on any clock that runs while the camera sleeps. `encoded` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tpca_camera_encode(
    camera: *mut tpca_camera,
    frame: *const tpca_frame,
    worst_tile: u16,
    now: u32,
    scratch: *mut u8,
    scratch_len: usize,
    out: *mut u8,
    capacity: usize,
    len: *mut usize,
    encoded: *mut tpca_encoded,
) -> tpca_status {
    // SAFETY: the header's contract.
    status_of(|| unsafe {
        let (camera, frame) = (held_mut(camera)?, frame::input(frame)?);
        let (bound, scratch) =
            (WorstTile::from_tenths(worst_tile)?, many_mut(scratch, scratch_len)?);
        fill((out, capacity, len), |out| {
            let made = camera.encode(frame, bound, now, scratch, out)?;
            let (is_offered, storage_failed) =
                (made.offer == Offer::Made, made.offer == Offer::StorageFailed);
            put(
                encoded,
                tpca_encoded { fidelity: made.fidelity.into(), is_offered, storage_failed },
            );
            Ok(made.stream)
        })
    })
}

/// As `tpca_packets_begin`, for the camera's latest stream. Call it before you pass on the next
/// answer, which may then come between the packets.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tpca_camera_packets_begin(
    packets: *mut tpca_packets,
    camera: *const tpca_camera,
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
            let (camera, stream) = (held(camera)?, many(stream, stream_len)?);
            let (scratch, blocks) =
                (many_mut(scratch, scratch_len)?, many_mut(blocks, blocks_len)?);
            packets::begun(camera.packets(stream, packets::read(options)?, scratch, blocks), needed)
        })
    }
}

/// Acts on a downlink. It may be late, repeated, empty or meant for something else.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tpca_camera_answer(
    camera: *mut tpca_camera,
    downlink: *const u8,
    downlink_len: usize,
) -> tpca_status {
    // SAFETY: the header's contract.
    status_of(|| unsafe { Ok(held_mut(camera)?.answer(many(downlink, downlink_len)?).map(drop)?) })
}

/// On a link with no answers, takes the picture on offer to have arrived. Call it after each picture.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tpca_camera_delivered(camera: *mut tpca_camera) -> tpca_status {
    // SAFETY: the header's contract.
    status_of(|| unsafe { Ok(held_mut(camera)?.delivered().map(drop)?) })
}

/// Empties the memory, so that the next picture needs none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tpca_camera_forget(camera: *mut tpca_camera) -> tpca_status {
    // SAFETY: the header's contract.
    status_of(|| unsafe { Ok(held_mut(camera)?.forget()?) })
}
