//! Which models a device has.

use std::fs;

use tpca::packet::Options;
use tpca::stream;
use tpca_host::Model;

use super::{Station, Uplink};
use crate::air::{ANY, DIAL, DIGITS, STREET, STRIPS, without};

#[test]
fn a_name_is_never_a_path() {
    let (mut station, packets) = (Station::new(), [DIAL.stream(0, 40)]);
    station.give("../outside", &DIAL.model);
    let (absolute, long) = (station.path("outside").display().to_string(), "d".repeat(129));
    for name in ["../outside", &absolute, "./dial", "dial/", "..", ".", "a\\b", "a\0b", &long] {
        station.send(name, &packets);
        station.assert_refused("is not a device's name");
    }
    station.send("gate", &packets);
    station.time_out();
    station.assert_refused("another model");
    assert!(station.written.is_empty());
}

#[test]
fn a_model_is_found_in_either_case_or_by_its_eui_or_as_the_default() {
    let (mut station, stream) = (Station::new(), DIAL.stream(0, 40));
    station.give("70B3D57ED00A1B2C", &DIAL.model);
    station.give("Cellar", &DIAL.model);
    station.lines([
        Uplink::new("70b3d57ed00a1b2c", 0, 0, &stream).chirpstack(),
        Uplink::new("cellar", 0, 0, &stream).chirpstack(),
        Uplink::new("by-its-eui", 0, 0, &stream).things_stack(),
    ]);
    station.give("default", &DIAL.model);
    station.send("stranger", std::slice::from_ref(&stream));
    assert_eq!((station.written.len(), &station.refused), (4, &Vec::new()));

    // Whatever a device's file says, it may still be running the built-in model.
    let stream = ANY.stream_of(0, 300);
    for device in ["stranger", "gate"] {
        station.send(device, &ANY.split(&stream, Options::new(51)));
        station.assert_last_is(&ANY, &stream);
    }
    station.time_out();
    assert_eq!((station.written.len(), &station.refused), (6, &Vec::new()));
}

#[test]
fn a_model_may_be_replaced_in_the_middle_of_a_picture() {
    let (mut station, device) = (Station::new(), "caméra:1");
    let streams = [&*STREET, &*DIAL].map(|camera| camera.stream_of(0, 300));
    let old = STREET.split(&streams[0], Options::new(51));
    station.give(device, &STREET.model);
    station.send(device, &old[..2]);

    // The new file is seen while it is being copied, too.
    fs::write(station.path("models/caméra:1.tpcm"), &DIAL.model.bytes()[..100]).unwrap();
    station.send(device, &old[2..3]);
    station.send(device, &old[3..4]);
    station.assert_refused("the model is damaged or cut short");
    station.give(device, &DIAL.model);
    station.restart();
    station.send(device, &old[4..]);
    station.assert_last_is(&STREET, &streams[0]);

    // Each packet of the new model could be the old one's, yet makes one picture and no complaint.
    let new = DIAL.split(&streams[1], Options::new(51));
    station.send(device, &new);
    station.assert_last_is(&DIAL, &streams[1]);
    let newer = DIAL.split(&DIAL.stream_of(1, 300), Options::new(51));
    station.send(device, &without(&newer, |at| at == 2));
    station.time_out();
    assert_eq!((station.written.len(), &station.refused), (3, &Vec::new()));
}

#[test]
fn a_device_keeps_its_last_three_models() {
    let mut station = Station::new();
    let cameras = [&*STREET, &*DIAL, &*STRIPS, &*DIGITS];
    for camera in cameras {
        station.give("gate", &camera.model);
        station.send("gate", &[camera.stream(0, 20)]);
    }
    station.restart();
    for camera in &cameras[1..] {
        station.send("gate", &[camera.stream(1, 20)]);
        station.assert_last_is(camera, &camera.stream(1, 20));
    }
    station.send("gate", &[STREET.stream(1, 20)]);
    station.time_out();
    station.assert_refused("another model");
}

#[test]
fn of_two_models_with_the_same_checksums_only_the_newer_is_live() {
    // The file ends with hashes of training images, which can be changed until the checksums agree.
    let seed = |fingerprint| stream::checksum(fingerprint, &[]);
    let (mut bytes, crc) =
        (DIGITS.model.bytes().to_vec(), crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC));
    let end = bytes.len() - 3;
    let mut start = crc.digest();
    [&bytes[..16], &bytes[20..end]].into_iter().for_each(|part| start.update(part));
    let twins = (0..1_u32 << 24).map(|number| {
        let (mut digest, [tail @ .., _]) = (start.clone(), number.to_le_bytes());
        digest.update(&tail);
        (tail, digest.finalize())
    });
    let own = DIGITS.model.fingerprint();
    let (tail, fingerprint) =
        { twins }.find(|&(_, it)| it != own && seed(it) == seed(own)).unwrap();
    bytes[end..].copy_from_slice(&tail);
    bytes[16..20].copy_from_slice(&fingerprint.to_le_bytes());

    let mut station = Station::new();
    station.give("twin", &DIGITS.model);
    station.send("twin", &[DIGITS.stream(0, 40)]);
    station.give("twin", &Model::new(bytes).unwrap());
    station.send("twin", &DIGITS.split(&DIGITS.stream_of(0, 30), Options::new(11)));
    station.assert_refused("an earlier model is dropped");
    assert_eq!(station.written.len(), 1);
}
