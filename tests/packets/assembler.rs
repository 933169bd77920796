//! The kernel's assembler, with the host's as the model of what it should make of any packets.

use rand::Rng;
use rand::seq::SliceRandom;
use tpca::Error;
use tpca::packet::{Assembler, Options, Repair};
use tpca_host::Kernel;

use crate::air::{ANY, Camera, all, random, with_repair};

/// What an assembler with a buffer of this size says, in order, but for "not yet".
fn assemble(camera: &Camera, packets: &[Vec<u8>], bytes: usize) -> Vec<Result<Vec<u8>, Error>> {
    let (buffer, scratch, out) = (&mut vec![0; bytes], &mut [0; 4096], &mut vec![0; 1 << 16]);
    let assembler = &mut Assembler::new(buffer);
    let push = |packet: &Vec<u8>| {
        let stream = match camera.model.kernel() {
            Kernel::Codec(model) => model.assemble(assembler, packet, scratch, out),
            Kernel::Paper(model) => model.assemble(assembler, packet, out),
        };
        stream.map(|stream| stream.map(<[u8]>::to_vec)).transpose()
    };
    packets.iter().filter_map(push).collect()
}

fn streams(camera: &Camera, packets: &[Vec<u8>], bytes: usize) -> Vec<Vec<u8>> {
    assemble(camera, packets, bytes).into_iter().flatten().collect()
}

fn buffer_for(packets: &[Vec<u8>]) -> usize {
    Assembler::buffer_bytes(packets.concat().len())
}

#[test]
fn a_picture_is_whole_whenever_the_host_s_is() {
    let (random, mut outcomes) = (&mut random(1), [0; 2]);
    for camera in all() {
        for round in 0..40 {
            let stream = camera.stream(round % 5, random.random_range(20..70));
            let size = [11, 23, 51, 242][round % 4];
            let options = with_repair(size, Repair::Percent(25));
            let mut packets = match camera.model.codec() {
                Ok(_) if round % 3 == 0 => {
                    camera.split_at(&stream, options, || random.random_range(11..2 * size))
                }
                _ => camera.split(&stream, options),
            };
            let bytes = buffer_for(&packets);
            packets.retain(|_| random.random_bool(0.82));
            packets.extend_from_within(..packets.len() / 4);
            packets.shuffle(random);

            let mut made = streams(camera, &packets, bytes);
            let is_whole = camera.receive(&packets).is_some_and(|host| host.stream().is_some());
            assert!(made.iter().all(|made| *made == stream), "{}, {round}", camera.name);
            assert_eq!(made.pop().is_some(), is_whole, "{}, {round}", camera.name);
            assert!(made.is_empty() || stream.len() <= size);
            outcomes[usize::from(is_whole)] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 20), "{outcomes:?}");
}

#[test]
fn noise_and_unfinished_pictures_make_room_and_do_no_harm() {
    let random = &mut random(2);
    let sent = [0, 1, 0].map(|frame| ANY.stream(frame, 20));
    let split = |stream: &Vec<u8>| ANY.split(stream, with_repair(51, Repair::Packets(2)));
    let mut air = Vec::new();
    for stream in &sent {
        for unfinished in 2..6 {
            air.extend(split(&ANY.stream(unfinished, 20)).drain(5..));
        }
        for packet in split(stream) {
            let mut damaged = packet.clone();
            damaged[random.random_range(0..packet.len())] ^= random.random_range(1..=255);
            air.extend([damaged, packet]);
        }
    }
    let bytes = sent.iter().map(|stream| buffer_for(&split(stream))).max().unwrap();
    assert_eq!(streams(&ANY, &air, bytes), sent);
}

#[test]
fn buffers_that_are_too_small_are_named() {
    let stream = ANY.stream(0, 20);
    let packets = ANY.split(&stream, Options::new(51));
    assert!(assemble(&ANY, &packets, 200).contains(&Err(Error::AssemblerFull { len: 200 })));

    let (model, buffer) = (ANY.model.codec().unwrap(), &mut vec![0; buffer_for(&packets)]);
    let (assembler, scratch) = (&mut Assembler::new(buffer), &mut [0; 4096]);
    let mut push = |packet, len| {
        let out = &mut vec![0; len];
        model.assemble(assembler, packet, scratch, out).map(|stream| stream.map(<[u8]>::to_vec))
    };
    let error = packets.iter().find_map(|packet| push(packet, 10).err());
    assert_eq!(error, Some(Error::OutputTooSmall { len: 10, needed: stream.len() }));
    assert_eq!(push(&packets[0], stream.len()), Ok(Some(stream)));
}
