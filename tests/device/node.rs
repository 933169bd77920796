//! What the camera examples have to send, and the receiver at the other end.

use tpca::codec::{Fidelity, WorstTile};
use tpca::memory::{self, Camera, Link, Offer, Storage};
use tpca::packet::{Options, Repair};
use tpca_host::memory::Memory;
use tpca_host::packets::{self, Missing};
use tpca_host::{Distortion, Picture};

use crate::scenes::{Scene, hex};

/// One picture of a node.
pub struct Turn {
    pub frame: Picture,
    /// A line of hex for each message, and then a blank one.
    pub log: String,
    /// A byte with the answer's length, and the answer.
    pub downlink: Vec<u8>,
    pub stream_bytes: usize,
    pub uses_memory: bool,
}

/// Four of the scene's frames, and among them one of noise that fits no buffer.
fn frames(scene: &Scene) -> Vec<Picture> {
    let mut frames = scene.images[..4].to_vec();
    frames.insert(3, frames[0].clone());
    for (i, sample) in (0u32..).zip(frames[3].samples_mut()) {
        *sample = (i.wrapping_mul(i).wrapping_mul(2_654_435_761) >> 24) as u8;
    }
    frames
}

/// The turns of a node with a stream buffer of this size. Every picture has to decode at the
/// receiver, and all but the noise have to be within the default bound.
pub fn turns(scene: &Scene, buffer: usize, remembers: bool) -> Vec<Turn> {
    let model = &scene.model;
    let (codec, size) = (model.codec().unwrap(), scene.images[0].size());
    let options = memory::Options { size, pictures: 4, link: Link::LORAWAN };
    let (storage, mut receiver) = (&mut vec![0; options.storage_bytes(1)], Memory::default());
    let mut camera =
        remembers.then(|| Camera::new(&codec, options, Storage::ram(storage)).unwrap());
    let (scratch, out) = (&mut vec![0; codec.scratch_bytes(size)], &mut vec![0; buffer]);
    let (blocks, bound) = (&mut vec![0; 2 * buffer], WorstTile::DEFAULT);

    let turn = |(counter, frame): (u8, Picture)| {
        let mut options = Options { counter, ..Options::new(51) };
        let (stream, fidelity, mut packets) = if let Some(camera) = &mut camera {
            let now = 600 * u32::from(counter);
            let made = camera.encode(frame.frame(), bound, now, scratch, out).unwrap();
            options.repair = Repair::Percent(if made.offer == Offer::Made { 20 } else { 0 });
            (
                made.stream,
                made.fidelity,
                camera.packets(made.stream, options, scratch, blocks).unwrap(),
            )
        } else {
            let (stream, fidelity) =
                codec.encode_or_blur(frame.frame(), bound, scratch, out).unwrap();
            (stream, fidelity, codec.packets(stream, options, scratch, blocks).unwrap())
        };
        assert_eq!(fidelity, if counter == 3 { Fidelity::Blurred } else { Fidelity::AsAsked });
        let next = || packets.next(&mut [0; 51]).unwrap().map(<[u8]>::to_vec);
        let sent: Vec<_> = std::iter::from_fn(next).collect();

        let received = packets::reassemble(model, &sent).pictures.remove(0);
        let reception = receiver.receive(model, received, counter.into(), Missing::Mark);
        let picture = reception.picture.unwrap().decoded.picture;
        assert!(counter == 3 || Distortion::between(&frame, &picture).worst_tile_psnr() >= 31.0);
        let answer = reception.answer.unwrap_or_default();
        if let Some(camera) = &mut camera {
            camera.answer(&answer).unwrap();
        }
        let log = sent.iter().map(|packet| hex(packet) + "\n").collect::<String>() + "\n";
        let downlink = [&[answer.len() as u8], &answer[..]].concat();
        Turn {
            frame,
            log,
            downlink,
            stream_bytes: stream.len(),
            uses_memory: tpca::stream::uses_memory(stream),
        }
    };
    (0..).zip(frames(scene)).map(turn).collect()
}
