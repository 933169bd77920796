//! Packets that are lost, damaged or mixed up.

use rand::Rng;
use rand::seq::SliceRandom;
use tpca::packet::receiving::Tag;
use tpca::packet::{Options, Repair};
use tpca_host::Distortion;
use tpca_host::packets::{Missing, reassemble};

use crate::air::{self, ANY, DIAL, DIGITS, PAPER, STREET, random, with_repair, without};

#[test]
fn any_one_lost_packet_costs_only_its_own_tiles() {
    for camera in air::tiled() {
        let stream = camera.stream_of(1, 500);
        for (size, times) in [(11, 9.0), (51, 2.0), (222, 1.4)] {
            let packets = camera.split(&stream, Options::new(size));
            let mut missing = 0.0;
            for lost in 0..packets.len() {
                let received = camera.receive(&without(&packets, |at| at == lost)).unwrap();
                assert!(camera.is_true_to(&received, &stream), "{} {size} {lost}", camera.name);
                missing += received.missing_share();
            }
            // Each tile is in some packet, and depends on few others.
            assert!((0.999..times).contains(&missing), "{} at {size}: {missing}", camera.name);
        }
    }
}

#[test]
fn any_one_packet_may_be_lost_of_three_or_more() {
    for camera in air::all() {
        for quality in (0..=70).step_by(7) {
            let stream = camera.stream(2, quality);
            let sizes = [11, 19, stream.len() / 2, stream.len() - 1];
            for size in sizes.into_iter().filter(|size| (11..stream.len()).contains(size)) {
                let packets = camera.split(&stream, Options::new(size));
                for lost in (0..packets.len()).filter(|_| (3..30).contains(&packets.len())) {
                    let received = camera.receive(&without(&packets, |at| at == lost));
                    let is_true = received.is_some_and(|got| camera.is_true_to(&got, &stream));
                    assert!(is_true, "{} at {quality}, {size}: {lost}", camera.name);
                }
            }
        }
    }
}

#[test]
fn a_picture_without_segments_survives_one_loss_whole() {
    for (camera, stream) in [(&*PAPER, PAPER.stream(0, 0)), (&*DIGITS, DIGITS.stream_of(0, 20))] {
        let packets = camera.split(&stream, Options::new(11));
        for lost in 0..packets.len() {
            camera.assert_whole(&without(&packets, |at| at == lost), &stream);
        }
        assert_eq!(camera.receive(&packets[2..]), None);
    }
}

#[test]
fn what_is_shown_is_true_whatever_is_lost_and_however_sizes_change() {
    let (mut random, mut partial) = (random(3), 0);
    for round in 0..1200 {
        let camera = air::tiled()[round % 4];
        let stream = camera.stream(round % 7, random.random_range(10..75));
        let (size, repair) = (random.random_range(11..200), random.random_range(0..3) * 15);
        let (options, steady) = (with_repair(size, Repair::Percent(repair)), round % 3 == 0);
        let sizes = || if steady { size } else { random.random_range(11..2 * size) };
        let mut packets = camera.split_at(&stream, options, sizes);
        let loss = random.random_range(0.0..0.5);
        packets.retain(|_| !random.random_bool(loss));
        packets.shuffle(&mut random);
        if let Some(received) = camera.receive(&packets) {
            assert!(camera.is_true_to(&received, &stream), "round {round}");
            partial += usize::from(!received.is_whole());
        }
    }
    assert!(partial > 400, "{partial}");
}

#[test]
fn any_large_enough_subset_gives_the_whole_picture() {
    let mut random = random(4);
    for (camera, bytes) in [(&*ANY, 500), (&*STREET, 300), (&*DIAL, 30), (&*DIGITS, 20)] {
        let stream = camera.stream_of(0, bytes);
        for (size, repair) in [(15, 1), (15, 100), (51, 4), (51, 128), (222, 2)] {
            let mut packets = camera.split(&stream, with_repair(size, Repair::Packets(repair)));
            let enough = packets.len() - usize::from(repair);
            for _ in 0..20 {
                packets.shuffle(&mut random);
                camera.assert_whole(&packets[..enough], &stream);
            }
        }
    }
}

#[test]
fn repair_makes_up_for_a_burst_in_a_picture_of_many_packets() {
    let stream = ANY.stream_of(0, 6000);
    let packets = ANY.split(&stream, with_repair(17, Repair::Percent(25)));
    assert!(packets.len() > 700);
    let burst = 100..100 + packets.len() / 5 - 8;
    let arrived = without(&packets, |at| burst.contains(&at));
    ANY.assert_whole(&arrived, &stream);
    assert!(ANY.receive(&arrived).unwrap().repaired);
}

#[test]
fn repair_works_across_a_payload_that_shrinks() {
    let stream = STREET.stream_of(0, 700);
    for after in [11, 51, 125] {
        let mut sizes = [242; 2].into_iter();
        let options = with_repair(242, Repair::Packets(2));
        let packets = STREET.split_at(&stream, options, || sizes.next().unwrap_or(after));
        for lost in 1..packets.len() {
            STREET.assert_whole(&without(&packets, |at| at == 0 || at == lost), &stream);
        }
    }
}

#[test]
fn a_damaged_packet_is_as_good_as_lost() {
    for camera in [&*ANY, &*STREET] {
        let stream = camera.stream_of(0, 150);
        let packets = camera.split(&stream, Options::new(51));
        for victim in [0, 1, packets.len() - 1] {
            let (packet, mut others) = (&packets[victim], without(&packets, |at| at == victim));
            let expected = camera.receive(&others);
            let flipped = (0..8 * packet.len()).map(|bit| {
                let mut packet = packet.clone();
                packet[bit / 8] ^= 1 << (bit % 8);
                packet
            });
            let cut = (0..packet.len()).map(|length| packet[..length].to_vec());
            others.extend(flipped.chain(cut).chain([[&packet[..], &[0]].concat()]));
            assert_eq!(camera.receive(&others), expected);
        }
    }
}

#[test]
fn noise_and_another_model_s_packets_make_no_picture() {
    let mut random = random(5);
    let noise = (0..10_000).map(|i| (0..i % 60).map(|_| random.random()).collect());
    assert_eq!(STREET.receive(&noise.collect::<Vec<_>>()), None);
    for (sender, receiver) in air::all().zip(air::all().skip(1)) {
        for size in [11, 51, 2000] {
            let packets = sender.split(&sender.stream(0, 50), Options::new(size));
            assert_eq!(receiver.receive(&packets), None);
        }
    }
}

#[test]
fn no_picture_is_made_of_two_with_the_same_counter() {
    let streams: Vec<_> = (0..200).map(|i| STREET.stream(i % 10, 45 + i as u8 / 10)).collect();
    let sent: Vec<_> =
        streams.iter().map(|stream| STREET.split(stream, Options::new(51))).collect();
    let mut all = sent.concat();
    all.shuffle(&mut random(6));
    let pictures = reassemble(&STREET.model, &all).pictures;
    assert_eq!(pictures.len(), streams.len());
    assert!(streams.iter().all(|sent| pictures.iter().any(|got| got.stream() == Some(sent))));

    // The second has just the packets that the first lacks.
    for (a, b) in (0..199).map(|i| (i, i + 1)).filter(|&(a, _)| sent[a].len() > 2) {
        let mixed = [without(&sent[a], |at| at == 1), without(&sent[b], |at| at != 1)].concat();
        let pictures = reassemble(&STREET.model, &mixed).pictures;
        assert!(!pictures[0].is_whole() && STREET.is_true_to(&pictures[0], &streams[a]));
        assert!(pictures[1..].iter().all(|picture| STREET.is_true_to(picture, &streams[b])));
    }
}

#[test]
fn a_counter_that_wraps_tells_pictures_of_an_unchanged_scene_apart() {
    let (stream, counters) = (STREET.stream_of(0, 200), [254, 255, 0, 1]);
    let sent =
        counters.map(|counter| STREET.split(&stream, Options { counter, ..Options::new(51) }));
    let pictures = reassemble(&STREET.model, &sent.concat()).pictures;
    let received: Vec<_> = pictures.iter().map(|picture| picture.counter).collect();
    assert_eq!(received, counters.map(Some));
}

#[test]
fn a_picture_sent_again_at_another_size_is_not_mixed_with_itself() {
    let stream = STREET.stream_of(0, 400);
    let [small, large] = [51, 53].map(|size| STREET.split(&stream, Options::new(size)));
    let mixed = [without(&small, |at| at == 2), without(&large, |at| at == 4)].concat();
    let pictures = reassemble(&STREET.model, &mixed).pictures;
    assert_eq!(pictures.len(), 2);
    assert!(pictures.iter().all(|picture| STREET.is_true_to(picture, &stream)));
}

/// Changes a packet, and seals it again as if it had been sent so.
fn forge(fingerprint: u32, packet: &mut Vec<u8>, change: impl FnOnce(&mut Vec<u8>)) {
    let (tag, bytes) = Tag::unseal(fingerprint, packet).unwrap();
    let mut bytes = bytes.to_vec();
    change(&mut bytes);
    *packet = [&bytes[..], &tag.seal(fingerprint, &bytes)].concat();
}

#[test]
fn a_picture_is_whole_only_if_the_checksum_over_all_of_it_agrees() {
    let stream = STREET.stream_of(0, 300);
    let mut packets = STREET.split(&stream, Options::new(51));
    let original = packets[2].clone();
    forge(STREET.model.fingerprint(), &mut packets[2], |bytes| bytes[40] ^= 0x10);
    let result = reassemble(&STREET.model, &packets);
    assert!(result.pictures.is_empty() && result.failures[0].to_string().contains("checksum"));

    // Nor is part of a picture shown, once its packets are seen to disagree.
    packets[3] = std::mem::replace(&mut packets[2], original);
    let result = reassemble(&STREET.model, &packets);
    assert!(result.pictures.is_empty() && result.failures[0].to_string().contains("two pictures"));
}

#[test]
fn damage_that_gets_past_the_seal_does_no_harm() {
    let mut random = random(7);
    for camera in [&*STREET, &*DIAL, &*air::STRIPS, &*DIGITS, &*PAPER] {
        let stream = camera.stream(0, 65);
        let sent = camera.split(&stream, with_repair(20, Repair::Percent(40)));
        for _ in 0..600 {
            let mut packets = sent.clone();
            packets.shuffle(&mut random);
            packets.truncate(sent.len() - random.random_range(0..=sent.len() / 2));
            for packet in packets.iter_mut().take(3).filter(|_| sent[0] != stream) {
                forge(camera.model.fingerprint(), packet, |bytes| {
                    let at = random.random_range(0..bytes.len()) / random.random_range(1..9);
                    bytes[at] = random.random();
                    bytes.truncate(random.random_range(0..100));
                });
            }
            for picture in reassemble(&camera.model, &packets).pictures {
                assert!(picture.stream().is_none_or(|whole| whole == stream));
                picture.decode(&camera.model, Missing::Conceal).unwrap();
            }
        }
    }
}

#[test]
fn what_is_missing_is_marked_unless_it_is_to_be_concealed() {
    for (camera, least) in [(&*ANY, 20.0), (&*STREET, 26.0)] {
        let packets = camera.split(&camera.stream_of(0, 800), Options::new(51));
        let received = camera.receive(&without(&packets, |at| at == 5)).unwrap();
        let [marked, concealed] = [Missing::Mark, Missing::Conceal]
            .map(|missing| received.decode(&camera.model, missing).unwrap().picture);
        let (xs, ys) = received.missing_tiles().next().unwrap();
        let first = |x| marked.samples()[(ys.start * marked.width() + x) * marked.channels()];
        assert_eq!(xs.map(first).collect::<Vec<_>>(), [255, 255, 255, 255, 0, 0, 0, 0]);
        let psnr = |picture| Distortion::between(&camera.frames[0], picture).psnr();
        assert!(psnr(&concealed) > least && psnr(&marked) < psnr(&concealed) - 3.0);
    }
}
