//! Cameras with memory, and the answers that they get.

use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine};
use rand::Rng;
use serde_json::json;
use tpca::packet::{Options, Repair};
use tpca_host::memory::{Heard, Link, Sender};
use tpca_host::packets::Sent;
use tpca_host::packets::gateway::Message;
use tpca_host::{Model, Rate};

use super::{SERVERS, START, Station, Uplink, picture_of};
use crate::air::{DIAL, random, with_repair};

const HOURS: u64 = 3600;

/// Takes a picture of the dial at the station's time.
fn take(camera: &mut Sender, station: &Station, frame: usize, options: Options) -> Sent {
    camera.send(&DIAL.frames[frame], Rate::default(), options, station.now as u32).unwrap()
}

fn hear(camera: &mut Sender, station: &mut Station) -> Option<Heard> {
    let downlink = BASE64_STANDARD.decode(station.answers.pop()?.downlink).unwrap();
    Some(camera.answer(&downlink).unwrap())
}

fn camera(model: &Model) -> Sender {
    Sender::new(model, 4, Link::LORAWAN)
}

#[test]
fn answers_take_each_server_s_form() {
    let mut station = Station::new();
    let stream = take(&mut camera(&DIAL.model), &station, 0, Options::new(2048)).trial.stream;
    station.give("default", &DIAL.model);
    let event = |server: usize, device| SERVERS[server](Uplink::new(device, 0, 0, &stream));
    station.lines([event(0, "a"), event(1, "b")]);
    for (server, device, topic) in
        [(0, "c", "eu/application/x/device/c/event/up"), (1, "d", "v3/x@y/devices/d/up")]
    {
        let bytes = event(server, device).to_string().into();
        station.take(&[Message { bytes, topic: Some(topic.into()) }]);
    }
    let topics: Vec<_> = station.answers.iter().flat_map(|it| it.topic.as_deref()).collect();
    let expected = [
        "application/app-1/device/a/command/down",
        "v3/water@ttn/devices/b/down/push",
        "eu/application/x/device/c/command/down",
        "v3/x@y/devices/d/down/push",
    ];
    assert_eq!(topics, expected);
    let data = &station.answers[0].downlink;
    let chirpstack = json!({ "devEui": "a", "confirmed": false, "fPort": 2, "data": data });
    let things =
        json!({ "downlinks": [{ "f_port": 2, "frm_payload": data, "priority": "NORMAL" }] });
    assert_eq!(station.answers[0].message, Some(chirpstack));
    assert_eq!(station.answers[1].message, Some(things));
}

#[test]
fn memory_outlasts_restarts_and_recovers_from_what_they_miss() {
    for (device, model, size) in [("new", &Model::day_one(), 51), ("dial", &DIAL.model, 242)] {
        let (mut station, mut camera) = (Station::new(), camera(model));
        let (mut unread, mut remembered) = (Vec::new(), 0);
        for number in 0..14 {
            let sent = take(&mut camera, &station, 5 + number % 3, Options::new(size));
            if number == 8 {
                station.stop();
                fs::remove_dir_all(station.path("pictures")).unwrap();
            }
            station.restart();
            let before = station.written.len();
            // At QoS 0, what is sent while the gateway is down never arrives.
            station.send(device, &sent.packets[..if number == 3 { 0 } else { sent.packets.len() }]);
            match &station.written[before..] {
                [record] => assert_eq!(picture_of(record), sent.trial.decoded.picture),
                _ => unread.push(number),
            }
            remembered += usize::from(hear(&mut camera, &mut station) == Some(Heard::Remembered));
            station.wait(12 * HOURS);
        }
        // One packet alone does not show that its sender is a camera, so the answer waits for two.
        assert!(unread == [3, 8] || unread == [3, 8, 9], "{device}: {unread:?}");
        assert!(station.refused.iter().all(|why| why.contains("earlier pictures")));
        assert!(remembered >= 7, "{device}: {remembered}");
    }
}

#[test]
fn a_picture_that_came_before_its_memory_keeps_its_own_time() {
    let link = Link::Unanswered { interval: 60, refresh: 1_000_000 };
    let (mut station, mut camera) = (Station::new(), Sender::new(&Model::day_one(), 2, link));
    let first = take(&mut camera, &station, 0, Options::new(51));
    camera.delivered().unwrap();
    station.send("new", &first.packets[1..]);
    station.wait(600);
    let second = take(&mut camera, &station, 1, Options::new(51));
    station.send("new", &second.packets);
    station.assert_refused("earlier pictures");
    station.restart();
    station.wait(600);
    station.send("new", &first.packets[..1]);
    let times: Vec<_> = station.written.iter().map(|record| record.time - START).collect();
    assert_eq!(times, [0, 600]);
    assert_eq!(picture_of(&station.written[1]), second.trial.decoded.picture);
}

#[test]
fn a_repair_copy_is_told_from_a_new_picture_of_the_same_bytes() {
    let (mut station, mut camera) = (Station::new(), camera(&DIAL.model));
    let stream = take(&mut camera, &station, 0, Options::new(2048)).trial.stream;
    let split = |size, counter| {
        let options = Options { counter, ..with_repair(size, Repair::Packets(2)) };
        tpca_host::packets::split(camera.last_model(), &stream, options).unwrap()
    };
    // Each picture loses some of its three packets, and the counter restarts before the last.
    for (pictures, (counter, kept)) in
        (1..).zip([(0, &[0, 1, 2][..]), (1, &[2]), (2, &[0]), (3, &[0, 1]), (3, &[0, 2])])
    {
        let packets = split(stream.len() + 2, counter);
        assert_eq!(packets[1], [&[0xc0], &stream[..], &[counter]].concat());
        for &place in kept {
            station.send("dial", &packets[place..=place]);
            station.wait(279);
        }
        assert_eq!(station.written.len(), pictures);
    }
    assert!(split(stream.len() + 1, 0).iter().all(|packet| packet.len() <= stream.len() + 1));
}

#[test]
fn a_device_that_only_looks_like_a_camera_gets_no_downlink() {
    let (mut station, mut random) = (Station::new(), random(9));
    let mut reading = || (0..8).map(|_| random.random()).collect();
    station.send("dial", &Vec::from_iter((0..300).map(|_| reading())));
    assert!(station.refused.iter().any(|why| why.contains("earlier pictures")));
    assert!(station.answers.is_empty() && station.written.is_empty());
}
