//! What a device would send.

use anyhow::{Result, bail};
use tpca::Error;
use tpca::packet::{MAX_BYTES, MAX_PACKETS, Options, Packets};

use crate::Picture;
use crate::model::{Kernel, Model, Rate, Trial};

/// A picture's packets, and what comes back if all of them arrive.
#[derive(Clone, Debug)]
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
    let Rate::MaxBytes(limit) = rate else {
        let trial = model.trial(picture, rate)?;
        return Ok(Sent { packets: split(model, &trial.stream, options)?, trial });
    };
    let needed = match model.kernel() {
        Kernel::Codec(codec) => {
            // With room for any stream, a refusal can name the very size that would do.
            let picture = model.prepare(picture)?;
            let mut scratch = vec![0; codec.scratch_bytes(picture.size())];
            let mut out = vec![0; codec.max_stream_bytes(picture.size())];
            let quality = codec.finest_quality(limit, |quality| {
                let stream = codec.encode(picture.frame(), quality, &mut scratch, &mut out)?;
                match codec.packet_bytes(stream, options, &mut scratch) {
                    Err(Error::TooManyPackets { .. }) => Ok(usize::MAX),
                    bytes => bytes,
                }
            });
            match quality {
                Err(Error::OutputTooSmall { needed: usize::MAX, .. }) => {
                    bail!(Error::TooManyPackets { limit: MAX_PACKETS })
                }
                Err(Error::OutputTooSmall { needed, .. }) => needed,
                quality => return send(model, &picture, Rate::Quality(quality?), options),
            }
        }
        Kernel::Paper(_) => match send(model, picture, Rate::default(), options)? {
            sent if sent.bytes() <= limit => return Ok(sent),
            sent => sent.bytes(),
        },
    };
    bail!("the picture needs {needed} bytes of packets to stay true, and the limit is {limit}")
}

/// The packets of one of the model's streams.
pub fn split(model: &Model, stream: &[u8], options: Options) -> Result<Vec<Vec<u8>>, Error> {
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

/// Gives `work` a buffer of the `usual` size, and if that is too small, one of the size it asks for.
pub(super) fn with_room<T>(
    usual: usize,
    mut work: impl FnMut(&mut [u8]) -> Result<T, Error>,
) -> Result<T, Error> {
    match work(&mut vec![0; usual]) {
        Err(Error::OutputTooSmall { needed, .. }) => work(&mut vec![0; needed]),
        result => result,
    }
}
