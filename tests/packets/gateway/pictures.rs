//! Which packets make which pictures, and when.

use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine};
use rand::Rng;
use tpca::Size;
use tpca::packet::receiving::Tag;
use tpca::packet::{Options, Repair};
use tpca::stream::{self, Lead};
use tpca_host::packets::reassemble;

use super::{START, Station, TIMEOUT, line};
use crate::air::{ANY, DIAL, PAPER, STREET, random, with_repair, without};

#[test]
fn each_device_s_picture_is_written_as_soon_as_it_is_whole() {
    let mut station = Station::new();
    let devices = [("gate", &*STREET), ("dial", &*DIAL), ("digits", &*PAPER), ("any", &*ANY)];
    let sent = devices.map(|(device, camera)| {
        let stream = camera.stream_of(0, 200);
        let packets = camera.split(&stream, Options::new(51));
        station.send(device, &packets[2..]);
        (device, camera, stream, packets)
    });
    assert!(station.written.is_empty());
    for (device, camera, stream, packets) in &sent {
        station.send(device, &packets[..2]);
        station.assert_last_is(camera, stream);
        assert_eq!(station.written.last().unwrap().device, *device);
    }
    station.wait(10_000);
    assert_eq!((station.written.len(), station.refused.len()), (4, 0));
}

#[test]
fn a_picture_times_out_when_nothing_new_has_come_for_a_while() {
    let mut station = Station::new();
    let packets = STREET.split(&STREET.stream_of(0, 300), Options::new(51));
    for packet in without(&packets, |at| at == 3) {
        station.wait(TIMEOUT - 1);
        station.send("gate", &[packet]);
    }
    station.wait(TIMEOUT - 1);
    station.send("gate", &packets[..1]);
    assert!(station.written.is_empty());
    station.wait(2);
    let arrival = station.written[0].arrival;
    assert!(!arrival.whole && arrival.missing > 0.0 && arrival.fit.is_none());
    station.time_out();
    assert_eq!((station.written.len(), station.gateway.unwrap().deadline()), (1, None));
}

#[test]
fn repeats_and_late_repair_make_no_second_picture() {
    let (mut station, stream) = (Station::new(), STREET.stream_of(0, 300));
    let packets = STREET.split(&stream, with_repair(51, Repair::Percent(200)));
    for packet in packets {
        station.send("gate", &[packet.clone(), packet]);
        station.wait(300);
    }
    station.time_out();
    assert_eq!((station.written.len(), station.refused.len()), (1, 0));
}

#[test]
fn a_babbling_device_pushes_out_neither_its_own_picture_nor_another_s() {
    let (mut station, mut random) = (Station::new(), random(8));
    let [gate, dial] =
        [&*STREET, &*DIAL].map(|camera| camera.split(&camera.stream_of(0, 300), Options::new(51)));
    station.send("gate", &gate[1..]);
    station.send("dial", &dial[..1]);
    let mut noise = || (0..20).map(|_| random.random()).collect();
    station.send("gate", &(0..5000).map(|_| noise()).collect::<Vec<_>>());
    assert!(station.refused.len() > 4000);
    station.send("gate", &gate[..1]);
    station.send("dial", &dial[1..]);
    assert_eq!(station.written.iter().filter(|record| record.arrival.whole).count(), 2);
}

#[test]
fn a_claim_of_a_huge_picture_is_refused_before_it_costs_anything() {
    let (mut station, fingerprint) = (Station::new(), ANY.model.fingerprint());
    let size = Some(Size { width: 8192, height: 8192, colour: true });
    let lead: Vec<_> = Lead::plain(50, size).bytes().collect();
    station.send("any", &[[&lead[..], &stream::checksum(fingerprint, &lead)].concat()]);
    station.assert_refused("8192×8192, over the limit");

    let tag = Tag([1, 2, 3]);
    let block = [&[0, 0x80][..], &tag.0, &lead, &[0; 8]].concat();
    station.send("any", &[[&block[..], &tag.seal(fingerprint, &block)].concat()]);
    station.time_out();
    station.assert_refused("8192×8192, over the limit");
}

#[test]
fn a_picture_is_whole_however_often_the_gateway_restarts() {
    let (mut station, stream) = (Station::new(), STREET.stream_of(0, 300));
    for packet in STREET.split(&stream, Options::new(51)) {
        // However long it was down, the packets that the broker has kept get time to arrive.
        station.now += 10 * TIMEOUT;
        station.restart();
        station.send("gate", &[packet]);
    }
    station.assert_last_is(&STREET, &stream);
    assert_eq!((station.written.len(), station.written[0].time), (1, START + 10 * TIMEOUT));

    // It dies before it can have told anyone, so the picture is told of again.
    station.gateway = None;
    station.restart();
    assert_eq!((station.written.len(), station.files("gate")), (2, 1));
    assert!(format!("{:#}", station.open().err().unwrap()).contains("another gateway"));
}

#[test]
fn a_scene_that_changes_back_or_stays_is_a_new_picture_though_the_counter_restarts() {
    for (size, repair) in [(2048, 0), (2048, 1), (51, 0), (51, 3), (200, 0), (200, 4)] {
        let options = with_repair(size, Repair::Packets(repair));
        let [a, b] = [0, 1].map(|frame| STREET.split(&STREET.stream_of(frame, 300), options));
        let log = [&a[..], &b, &a].concat();
        assert_eq!(reassemble(&STREET.model, &log).pictures.len(), 3, "{options:?}");

        let mut station = Station::new();
        station.send("gate", &log);
        station.wait(60);
        station.send("gate", &a);
        station.time_out();
        assert_eq!((station.files("gate"), station.refused.len()), (4, 0), "{options:?}");
        assert!(station.written.iter().all(|record| record.arrival.whole));
    }
}

#[test]
fn a_stray_duplicate_makes_no_picture() {
    let mut station = Station::new();
    let [a, b] = [0, 1].map(|frame| STREET.split(&STREET.stream_of(frame, 300), Options::new(51)));
    let log = [&a[..], &b[..3], &a[..2], &b[3..], &b[..1]].concat();
    assert_eq!(reassemble(&STREET.model, &log).pictures.len(), 2);
    for packet in log {
        station.send("gate", &[packet]);
        station.wait(60);
    }
    station.time_out();
    assert_eq!((station.written.len(), station.refused.len()), (2, 0));
}

#[test]
fn names_follow_the_order_of_sending_and_a_late_packet_completes_a_picture() {
    for pause in [0, 60] {
        let (mut station, stream) = (Station::new(), STREET.stream_of(0, 300));
        let a = STREET.split(&stream, Options::new(51));
        station.send("gate", &without(&a, |at| at == 3));
        station.wait(pause);
        station.send("gate", &STREET.split(&STREET.stream_of(1, 300), Options::new(51)));
        station.time_out();
        let [second, first] = station.written.clone().try_into().unwrap();
        assert!(!first.arrival.whole && first.picture < second.picture);
        assert_eq!((first.time, second.time), (START, START + pause));
        assert_eq!(station.status("gate").partial, 1);

        station.restart();
        station.send("gate", &a[3..4]);
        station.assert_last_is(&STREET, &stream);
        assert!(station.written[2].replaces && station.written[2].picture == first.picture);
        let status = station.status("gate");
        assert_eq!((station.files("gate"), status.pictures, status.partial), (2, 2, 0));
    }
}

#[test]
fn repair_makes_up_for_two_losses_in_a_row_at_the_slowest_rate() {
    let (mut station, stream) = (Station::new(), STREET.stream_of(0, 300));
    let packets = STREET.split(&stream, with_repair(51, Repair::Packets(2)));
    for (place, packet) in packets.into_iter().enumerate() {
        station.send("gate", &Vec::from_iter((!(2..4).contains(&place)).then_some(packet)));
        station.wait(279);
    }
    assert_eq!(station.written.len(), 1);
    station.assert_last_is(&STREET, &stream);
}

#[test]
fn base64_that_is_also_hex_is_read_as_whichever_fits() {
    // Among all the streams of six bytes, a few are digits and capitals up to F in base64.
    let fingerprint = DIAL.model.fingerprint();
    let contents = (0..1 << 24).map(|number: u32| (0x0b00_0000 | number).to_be_bytes());
    let mut streams = contents.map(|it| [&it[..], &stream::checksum(fingerprint, &it)].concat());
    let is_hex = |text: String| text.bytes().all(|c| c.is_ascii_digit() || b"ABCDEF".contains(&c));
    let stream = streams.find(|stream| is_hex(BASE64_STANDARD.encode(stream))).unwrap();
    let mut station = Station::new();
    for line in [format!("dial {}", BASE64_STANDARD.encode(&stream)), line("dial", &stream)] {
        station.lines([line]);
        station.wait(60);
    }
    assert_eq!(station.written.len(), 2);
    station.assert_last_is(&DIAL, &stream);
}

#[test]
fn a_picture_that_cannot_be_written_is_kept_until_it_can() {
    let (mut station, stream) = (Station::new(), STREET.stream_of(0, 200));
    fs::write(station.path("pictures/gate"), "").unwrap();
    station.send("gate", &STREET.split(&stream, Options::new(51)));
    station.send("dial", &[DIAL.stream(0, 40)]);
    assert!(station.failed[0].contains("is kept in the store") && station.written.len() == 1);
    station.restart();
    fs::remove_file(station.path("pictures/gate")).unwrap();
    station.wait(10);
    station.assert_last_is(&STREET, &stream);
}
