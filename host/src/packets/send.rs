//! What a device would send.

use tpca::Frame;
use tpca::packet::{MAX_BYTES, MAX_PACKETS, MIN_BYTES, Options, Packets};

use crate::model::{Kernel, with_room};
use crate::{Error, Model, Picture, Rate, Result, Trial};

/// A picture's packets, and what comes back if all of them arrive.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sent {
    /// The packets, in the order that they are sent.
    pub packets: Vec<Vec<u8>>,
    /// The stream that they carry.
    pub trial: Trial,
}

impl Sent {
    /// The bytes of all the packets.
    pub fn bytes(&self) -> usize {
        self.packets.iter().map(Vec::len).sum()
    }
}

/// Encodes a picture into packets. [`Rate::MaxBytes`] bounds all their bytes, repair included.
pub fn send(model: &Model, picture: &Picture, rate: Rate, options: Options) -> Result<Sent> {
    let trial = model.trial(picture, rate_for(model, picture.frame(), rate, options)?)?;
    Ok(Sent { packets: split(model, &trial.stream, options)?, trial })
}

/// The rate to encode at, so that a limit on bytes holds for the frame's packets.
pub(crate) fn rate_for(
    model: &Model,
    frame: Frame<'_>,
    rate: Rate,
    options: Options,
) -> Result<Rate> {
    let Rate::MaxBytes(limit) = rate else { return Ok(rate) };
    let needed = match model.kernel() {
        Kernel::Codec(codec) => {
            let size = model.size_for(frame)?;
            let scratch = &mut vec![0; codec.scratch_bytes(size)];
            let mut search = |room: usize| {
                let out = &mut vec![0; room.min(codec.max_stream_bytes(size))];
                codec.quality_to_fit_packets(frame, options, limit, scratch, out)
            };
            // With a device's room the search takes a device's steps. With more, a refusal is exact.
            match search(limit).or_else(|_| search(usize::MAX)) {
                Err(tpca::Error::OutputTooSmall { needed: usize::MAX, .. }) => {
                    return Err(tpca::Error::TooManyPackets { limit: MAX_PACKETS }.into());
                }
                Err(tpca::Error::OutputTooSmall { needed, .. }) => needed,
                quality => return Ok(Rate::Quality(quality?)),
            }
        }
        Kernel::Paper(paper) => {
            let stream = model.encode_frame(frame, Rate::default())?;
            match paper.packets(&stream, options)?.total_bytes() {
                bytes if bytes <= limit => return Ok(Rate::default()),
                bytes => bytes,
            }
        }
    };
    Err(Error::PacketsOverLimit { needed, limit })
}

/// The packets of one of the model's streams.
pub fn split(model: &Model, stream: &[u8], options: Options) -> Result<Vec<Vec<u8>>, tpca::Error> {
    // A device waits for a larger payload, but here the size never changes.
    if options.size < MIN_BYTES {
        return Err(tpca::Error::PacketTooSmall { len: options.size, needed: MIN_BYTES });
    }
    let drain = |mut packets: Packets<'_>| {
        let mut out = vec![0; options.size.min(MAX_BYTES)];
        let next = || packets.next(&mut out).map(|packet| packet.map(<[u8]>::to_vec)).transpose();
        std::iter::from_fn(next).collect()
    };
    match model.kernel() {
        Kernel::Codec(codec) => {
            let mut scratch = vec![0; codec.scratch_bytes(codec.stream_size(stream)?)];
            with_room(2 * stream.len() + MAX_BYTES, |blocks| {
                drain(codec.packets(stream, options, &mut scratch, blocks)?)
            })
        }
        Kernel::Paper(paper) => drain(paper.packets(stream, options)?),
    }
}
