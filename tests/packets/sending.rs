//! What is sent, and that all of it gives the very stream back.

use rand::Rng;
use rand::seq::SliceRandom;
use tpca::codec::BUILT_IN;
use tpca::packet::{MAX_BYTES, MAX_PACKETS, Options, Repair};
use tpca::{Error, Size};
use tpca_host::samples::Dial;
use tpca_host::{Picture, Rate, packets};

use crate::air::{self, ANY, Camera, DIAL, PAPER, STREET, random, with_repair};

#[test]
fn every_model_s_stream_comes_back_at_every_size_in_any_order() {
    let mut random = random(1);
    for camera in air::all() {
        for (frame, quality) in [0, 35, 60, 100].into_iter().enumerate() {
            let stream = camera.stream(frame, quality);
            for size in [11, 12, 17, 51, 53, 115, 222, 255, 340, 1400, 70_000] {
                let mut packets = camera.split(&stream, Options::new(size));
                assert!(packets.iter().all(|packet| packet.len() <= size.min(MAX_BYTES)));
                packets.extend_from_within(..packets.len().div_ceil(3));
                packets.shuffle(&mut random);
                camera.assert_whole(&packets, &stream);
            }
        }
    }
}

#[test]
fn pictures_of_awkward_sizes_come_back() {
    for (width, height) in [(1, 1), (15, 16), (19, 16), (17, 1), (1, 300), (324, 244)] {
        for colour in [false, true] {
            let picture = Dial::new(Size { width, height, colour }, 1).frame(0);
            let stream = ANY.model.encode(&picture, Rate::default()).unwrap();
            for size in 11..40 {
                ANY.assert_whole(&ANY.split(&stream, Options::new(size)), &stream);
            }
        }
    }
}

#[test]
fn a_stream_that_fits_one_packet_is_that_packet() {
    for camera in air::all() {
        let stream = camera.stream(0, 20);
        let size = stream.len().max(11);
        assert_eq!(camera.split(&stream, Options::new(size)), [&stream[..]]);
        let options = Options { counter: 7, ..with_repair(size + 2, Repair::Packets(2)) };
        let marked = [&[0xc0], &stream[..], &[7]].concat();
        let copy = if camera.marks_copies() { &marked } else { &stream };
        assert_eq!(camera.split(&stream, options), [&stream[..], copy, copy]);
        camera.assert_whole(std::slice::from_ref(copy), &stream);
    }
}

#[test]
fn a_stream_that_fits_two_packets_takes_two_unless_repair_is_asked_for() {
    for camera in air::all() {
        let stream = camera.stream(0, 70);
        // Four bytes a packet, less the stream's checksum, and a byte that marks the last block.
        let smallest = (stream.len() + 7).div_ceil(2).max(11);
        for size in [smallest, stream.len() - 1].into_iter().filter(|&size| size <= MAX_BYTES) {
            let packets = camera.split(&stream, Options::new(size));
            assert_eq!(packets.len(), 2, "{}: {} bytes in {size}", camera.name, stream.len());
            camera.assert_whole(&packets, &stream);
            let packets = camera.split(&stream, with_repair(size, Repair::Percent(1)));
            camera.assert_whole(&packets[1..], &stream);
        }
    }
}

#[test]
fn a_payload_that_is_too_small_only_delays_the_picture() {
    for stream in [DIAL.stream(0, 0), DIAL.stream_of(0, 200)] {
        for first in [0, 10, 51] {
            let mut sizes = [first, 51, 0, 9, 51].into_iter().cycle();
            let packets = DIAL.split_at(&stream, Options::new(first), || sizes.next().unwrap());
            assert_eq!(packets[0].is_empty(), first < 11);
            DIAL.assert_whole(&packets, &stream);
        }
    }
    let refusal = packets::split(&DIAL.model, &DIAL.stream(0, 0), Options::new(10));
    assert_eq!(refusal, Err(Error::PacketTooSmall { len: 10, needed: 11 }));
}

#[test]
fn packets_are_full_and_cost_few_bytes() {
    // The overhead that the manual's figures rest on: under 10 bytes a packet, and two heads.
    for frame in 0..STREET.frames.len() {
        let stream = STREET.stream_of(frame, 350);
        for size in [51, 222] {
            let packets = STREET.split(&stream, Options::new(size));
            let (_, full) = packets.split_last().unwrap();
            assert!(full.iter().all(|packet| packet.len() == size));
            let overhead = packets.concat().len() - stream.len();
            assert!(overhead <= 10 * packets.len() + 20, "{overhead} in {}", packets.len());
        }
    }
}

#[test]
fn the_next_packet_fits_when_the_allowed_payload_changes() {
    for camera in air::tiled() {
        let stream = camera.stream_of(0, 700);
        for (before, after) in [(242, 51), (242, 11), (51, 50), (53, 11), (11, 242), (51, 242)] {
            let options = with_repair(before, Repair::Percent(30));
            let mut sizes = [before; 2].into_iter();
            let packets = camera.split_at(&stream, options, || sizes.next().unwrap_or(after));
            assert!(packets[2..].iter().all(|packet| packet.len() <= after));
            camera.assert_whole(&packets, &stream);
            if after > 2 * before {
                assert!(packets.len() < camera.split(&stream, options).len() / 2);
            }
        }
    }
}

#[test]
fn a_picture_of_one_packet_goes_on_when_the_payload_shrinks() {
    let stream = DIAL.stream_of(0, 60);
    let options = with_repair(242, Repair::Packets(1));
    DIAL.assert_whole(&DIAL.split_at(&stream, options, || 11), &stream);
    let mut sizes = [242].into_iter();
    DIAL.assert_whole(&DIAL.split_at(&stream, options, || sizes.next().unwrap_or(11)), &stream);
}

#[test]
fn a_limit_on_bytes_counts_addresses_seals_and_repair() {
    let in_kernel = |camera: &Camera, options, limit| {
        let (codec, picture) = (camera.model.codec().unwrap(), &camera.frames[0]);
        let (mut scratch, mut out) = (vec![0; codec.scratch_bytes(picture.size())], vec![0; limit]);
        let stream = codec.encode_to_fit_packets(picture.frame(), options, &mut scratch, &mut out);
        stream.map(<[u8]>::to_vec)
    };
    for camera in [&*ANY, &*STREET] {
        for (size, percent, limit) in [(51, 0, 1500), (11, 20, 5000), (222, 50, 3000)] {
            let options = with_repair(size, Repair::Percent(percent));
            let rate = Rate::MaxBytes(limit);
            let sent = packets::send(&camera.model, &camera.frames[0], rate, options).unwrap();
            assert!((limit * 8 / 10..=limit).contains(&sent.bytes()), "{}", sent.bytes());
            assert_eq!(in_kernel(camera, options, limit), Ok(sent.trial.stream));
        }
    }

    let options = with_repair(11, Repair::Percent(50));
    let send =
        |limit| packets::send(&STREET.model, &STREET.frames[0], Rate::MaxBytes(limit), options);
    let refusal = send(12).unwrap_err().to_string();
    let needed = refusal.split(' ').find_map(|word| word.parse().ok()).unwrap();
    assert!(send(needed).unwrap().bytes() <= needed);
    let Err(Error::OutputTooSmall { needed, .. }) = in_kernel(&STREET, options, 12) else {
        panic!("12 bytes were enough");
    };
    assert!(in_kernel(&STREET, options, needed).is_ok());

    let paper = packets::send(&PAPER.model, &PAPER.frames[0], Rate::MaxBytes(20), options);
    assert!(paper.unwrap_err().to_string().contains("the limit is 20"));
}

#[test]
fn buffers_that_are_too_small_are_told_a_size_that_would_do() {
    let (stream, options) = (ANY.stream(0, 30), with_repair(51, Repair::Packets(3)));
    let scratch = &mut vec![0; BUILT_IN.scratch_bytes(ANY.frames[0].size())];
    let Err(Error::OutputTooSmall { len: 100, needed }) =
        BUILT_IN.packets(&stream, options, scratch, &mut [0; 100])
    else {
        panic!("100 bytes were enough");
    };
    assert!(BUILT_IN.packets(&stream, options, scratch, &mut vec![0; needed - 1]).is_err());
    let short = BUILT_IN.packet_bytes(&stream, options, &mut [0; 4]);
    assert!(matches!(short, Err(Error::ScratchTooSmall { len: 4, .. })));
    assert_eq!(BUILT_IN.packet_bytes(&stream[1..], options, scratch), Err(Error::DamagedStream));

    let blocks = &mut vec![0xaa; needed];
    let mut packets = BUILT_IN.packets(&stream, options, scratch, blocks).unwrap();
    let expected = ANY.split(&stream, options);
    assert_eq!(packets.total_bytes(), expected.concat().len());
    for packet in &expected {
        assert_eq!(packets.next(&mut [0; 10]), Ok(Some(&[][..])));
        assert_eq!(packets.next(&mut [0x55; 51]), Ok(Some(&packet[..])));
    }
    assert_eq!(packets.next(&mut [0; 10]), Ok(None));
}

#[test]
fn a_picture_of_more_packets_than_can_be_numbered_is_refused() {
    let mut samples = vec![0; 600 * 600];
    random(2).fill(&mut samples[..]);
    let noise = Picture::grey(600, 600, samples).unwrap();
    let stream = ANY.model.encode(&noise, Rate::default()).unwrap();
    let refusal = packets::split(&ANY.model, &stream, Options::new(11));
    assert_eq!(refusal, Err(Error::TooManyPackets { limit: MAX_PACKETS }));
    ANY.assert_whole(&ANY.split(&stream, Options::new(51)), &stream);
}
