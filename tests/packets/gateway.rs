//! The gateway, on a clock of the test's own.

use std::fs;
use std::time::{Duration, Instant};

use rand::Rng;
use tempfile::TempDir;
use tpca::Size;
use tpca::packet::receiving::Tag;
use tpca::packet::{Options, Repair};
use tpca::stream::{self, Lead};
use tpca_host::Images;
use tpca_host::files::{self, ImageFiles};
use tpca_host::packets::gateway::{Event, Gateway, Record};

use crate::air::{ANY, Camera, DIAL, PAPER, STREET, random, with_repair, without};

/// A gateway with the devices `gate`, `dial`, `digits` and `any`, and what it has told.
struct Station {
    folder: TempDir,
    gateway: Gateway,
    now: Instant,
    written: Vec<Record>,
    refused: Vec<String>,
    failed: Vec<String>,
}

impl Station {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let [models, pictures] = ["models", "pictures"].map(|name| folder.path().join(name));
        for (name, camera) in [("gate", &*STREET), ("dial", &*DIAL), ("digits", &*PAPER)] {
            files::write_whole(&models.join(format!("{name}.tpcm")), camera.model.bytes()).unwrap();
        }
        fs::write(models.join("any.built-in"), "").unwrap();
        let gateway = Gateway::new(&models, &pictures, Default::default()).unwrap();
        let (written, refused, failed) = Default::default();
        Self { folder, gateway, now: Instant::now(), written, refused, failed }
    }

    fn note(&mut self, events: Vec<Event>) {
        for event in events {
            match event {
                Event::Picture(record) => self.written.push(record),
                Event::Refused(why) => self.refused.push(format!("{why:#}")),
                Event::Failed(why) => self.failed.push(format!("{why:#}")),
                other => panic!("{other:?}"),
            }
        }
    }

    fn line(&mut self, line: &str) {
        let events = self.gateway.line(line, self.now);
        self.note(events);
    }

    fn send(&mut self, device: &str, packets: &[Vec<u8>]) {
        for packet in packets {
            let hex: String = packet.iter().map(|byte| format!("{byte:02x}")).collect();
            self.line(&format!("{device} {hex}"));
        }
    }

    fn wait(&mut self, seconds: u64) {
        self.now += Duration::from_secs(seconds);
        let events = self.gateway.expire(self.now);
        self.note(events);
    }

    #[track_caller]
    fn assert_last_is(&self, camera: &Camera, stream: &[u8]) {
        let record = self.written.last().unwrap();
        let written = ImageFiles::open(&[&record.picture], Default::default()).unwrap().load(0);
        let written = camera.model.prepare(&written.unwrap()).unwrap();
        assert!(record.arrival.whole && written == camera.model.decode(stream).unwrap().picture);
    }

    #[track_caller]
    fn assert_refused(&mut self, words: &str) {
        assert!(self.refused.len() == 1 && self.refused[0].contains(words), "{:?}", self.refused);
        self.refused.clear();
    }
}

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
        station.wait(599);
        station.send("gate", &[packet]);
    }
    station.wait(599);
    station.send("gate", &packets[..1]);
    assert!(station.written.is_empty());
    station.wait(1);
    let arrival = station.written[0].arrival;
    assert!(!arrival.whole && arrival.missing > 0.0 && arrival.fit.is_none());
    assert_eq!(station.gateway.deadline(), None);
}

#[test]
fn repeats_and_late_repair_make_no_second_picture() {
    let (mut station, stream) = (Station::new(), STREET.stream_of(0, 300));
    let packets = STREET.split(&stream, with_repair(51, Repair::Percent(200)));
    for packet in packets {
        station.send("gate", &[packet.clone(), packet]);
        station.wait(300);
    }
    station.wait(600);
    assert_eq!((station.written.len(), station.refused.len()), (1, 0));
}

#[test]
fn an_unchanged_scene_is_a_new_picture_under_a_new_counter_or_after_a_reset() {
    let (mut station, stream) = (Station::new(), STREET.stream_of(0, 300));
    for (seconds, counter) in [(1, 255), (1, 0), (600, 0)] {
        station.wait(seconds);
        station.send("gate", &STREET.split(&stream, Options { counter, ..Options::new(51) }));
        assert_eq!(station.written.last().unwrap().arrival.counter, Some(counter));
    }
    assert_eq!(station.folder.path().join("pictures/gate").read_dir().unwrap().count(), 3);
}

#[test]
fn a_scene_that_changes_back_is_not_taken_for_a_repeat() {
    let mut station = Station::new();
    let [shut, open] = [0, 1].map(|frame| vec![DIAL.stream(frame, 40)]);
    for (seconds, packets, pictures) in [
        (0, &shut, 1),
        (60, &shut, 1),
        (60, &open, 2),
        (60, &shut, 3),
        (1, &open, 4),
        (1, &shut, 4),
    ] {
        station.wait(seconds);
        station.send("dial", packets);
        assert_eq!(station.written.len(), pictures);
    }
}

#[test]
fn a_name_is_never_a_path_and_a_model_is_never_guessed() {
    let (mut station, packets) = (Station::new(), [DIAL.stream(0, 40)]);
    let outside = station.folder.path().join("outside");
    fs::write(outside.with_extension("tpcm"), DIAL.model.bytes()).unwrap();
    let (absolute, long) = (outside.to_str().unwrap(), "d".repeat(129));
    for name in ["../outside", absolute, "./dial", "dial/", "..", ".", "a\\b", "a\0b", &long] {
        station.send(name, &packets);
        station.assert_refused("is not a device's name");
    }
    station.send("stranger", &packets);
    station.assert_refused("stranger: it has no model");
    station.send("gate", &packets);
    station.assert_refused("another model");
    assert_eq!(station.folder.path().join("pictures").read_dir().unwrap().count(), 0);
}

#[test]
fn models_may_be_added_and_replaced_while_it_runs() {
    let mut station = Station::new();
    let path = station.folder.path().join("models/caméra:1.tpcm");
    let streams = [&*STREET, &*DIAL].map(|camera| camera.stream_of(0, 200));
    let first = STREET.split(&streams[0], Options::new(51));
    fs::write(&path, &STREET.model.bytes()[..100]).unwrap();
    station.send("caméra:1", &first[..1]);
    station.assert_refused("the model is damaged or cut short");

    fs::write(&path, STREET.model.bytes()).unwrap();
    station.send("caméra:1", &first[1..]);
    fs::write(&path, DIAL.model.bytes()).unwrap();
    station.send("caméra:1", &DIAL.split(&streams[1], Options::new(51)));
    station.assert_last_is(&DIAL, &streams[1]);
    station.wait(600);
    assert_eq!(station.written.len(), 2, "{:?}", station.refused);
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
    assert!(station.refused.len() > 5000 - 256);
    station.send("gate", &gate[..1]);
    station.send("dial", &dial[1..]);
    assert_eq!(station.written.iter().filter(|record| record.arrival.whole).count(), 2);
}

#[test]
fn ten_thousand_devices_can_wait_at_once() {
    let (mut station, stream) = (Station::new(), ANY.stream_of(0, 300));
    let packets = ANY.split(&stream, Options::new(242));
    for number in 0..10_000 {
        fs::write(station.folder.path().join(format!("models/{number}.built-in")), "").unwrap();
        station.send(&number.to_string(), &packets[1..]);
    }
    station.send("0", &packets[..1]);
    station.assert_last_is(&ANY, &stream);
    assert_eq!((station.written.len(), station.refused.len()), (1, 0));
}

#[test]
fn the_oldest_pictures_are_let_go_when_more_wait_than_memory_is_set_aside_for() {
    let mut station = Station::new();
    for number in 0..400 {
        fs::write(station.folder.path().join(format!("models/{number}.built-in")), "").unwrap();
        let noise: Vec<_> = (0..200).map(|byte| vec![1, 0x7f, 2, 3, 4, byte]).collect();
        station.send(&number.to_string(), &noise);
    }
    assert!(station.refused.len() > 10_000 && station.refused[0].starts_with("0: "));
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
    station.wait(600);
    station.assert_refused("8192×8192, over the limit");
}

#[test]
fn a_picture_that_could_not_be_written_is_taken_when_it_comes_again() {
    let (mut station, stream) = (Station::new(), STREET.stream_of(0, 200));
    let (packets, obstacle) =
        (STREET.split(&stream, Options::new(51)), station.folder.path().join("pictures/gate"));
    fs::write(&obstacle, "").unwrap();
    station.send("gate", &packets);
    assert!(station.failed[0].contains("cannot write into"));
    fs::remove_file(obstacle).unwrap();
    station.send("gate", &packets);
    station.assert_last_is(&STREET, &stream);
}
