//! The events of network servers, with their ports, counters and times.

use serde_json::json;
use tpca::packet::Options;
use tpca_host::packets::gateway::Message;

use super::{SERVERS, START, Station, Uplink};
use crate::air::{DIAL, STREET};

#[test]
fn a_picture_has_the_network_s_time_and_is_written_once_however_often_it_is_delivered() {
    for event in SERVERS {
        let (mut station, stream) = (Station::new(), STREET.stream_of(0, 300));
        let packets = STREET.split(&stream, Options::new(51));
        // The camera restarts after a minute, and sends the very same packets under the same numbers.
        let uplinks = [100, 160].into_iter().flat_map(|time| {
            let packets = packets.iter().enumerate();
            packets
                .map(move |(frame, packet)| Uplink::new("gate", frame, time + frame as u64, packet))
        });
        let events: Vec<_> = uplinks.map(event).collect();
        for end in [3, packets.len() + 1, events.len(), events.len()] {
            station.lines(&events[..end]);
            station.restart();
            station.wait(100);
        }
        station.time_out();
        let times: Vec<_> = station.written.iter().map(|record| record.time - START).collect();
        assert_eq!((times, station.files("gate")), (vec![100, 160], 2));
        assert!(station.written[0].picture.ends_with("1798761700-250000.png"));
        station.assert_last_is(&STREET, &stream);
        let status = station.status("gate");
        assert_eq!((status.uplinks, status.lost, status.refused), (events.len() as u64, 0, 0));
    }
}

#[test]
fn a_long_history_with_losses_is_known_when_it_is_delivered_again() {
    let (mut station, streams) = (Station::new(), [0, 1].map(|frame| DIAL.stream(frame, 40)));
    let uplink = |n: usize| Uplink::new("dial", n / 2 * 3 + n % 2, 60 * n as u64, &streams[n % 2]);
    let events: Vec<_> = (0..100).map(|n| uplink(n).things_stack()).collect();
    station.lines(&events);
    station.lines(events.iter().map(|event| json!({ "result": event })));
    assert_eq!((station.written.len(), station.status("dial").lost), (100, 49));

    // One that was thought lost comes late, and then the radio sends the last frame again.
    let late = Uplink { frame: 146, time: 60 * 97 + 30, ..uplink(0) };
    station.lines([late, Uplink { time: 7000, ..uplink(99) }].map(Uplink::things_stack));
    assert_eq!((station.written.len(), station.status("dial").lost), (101, 48));
}

#[test]
fn other_ports_are_counted_and_other_events_are_passed_over() {
    for event in SERVERS {
        let (mut station, stream) = (Station::new(), DIAL.stream(0, 40));
        let uplink =
            |frame, port, payload| Uplink { port, ..Uplink::new("dial", frame, 9, payload) };
        // The first would pass for a picture, and the third only carries the radio's own answers.
        let uplinks = [uplink(0, 1, &stream), uplink(1, 1, &[3, 200]), uplink(2, 0, &[])];
        station.lines(uplinks.map(event));
        station.lines([
            json!({ "deviceInfo": { "devEui": "dial" }, "devAddr": "01a2b3c4" }),
            json!({ "end_device_ids": { "device_id": "dial" }, "join_accept": {} }),
        ]);
        assert!(station.written.is_empty() && station.refused.is_empty());
        station.lines([event(uplink(4, 2, &stream))]);
        station.assert_last_is(&DIAL, &stream);
        let status = station.status("dial");
        assert_eq!((status.ignored, status.uplinks, status.lost, status.packets), (2, 4, 1, 1));
        assert_eq!((status.pictures, status.bytes), (1, stream.len() as u64));
        assert_eq!(status.fit, station.written[0].arrival.fit);
        assert_eq!(status.picture.as_ref(), Some(&station.written[0].picture));
    }
}

#[test]
fn an_event_that_is_not_sound_is_refused_with_the_cause() {
    let (mut station, event) = (Station::new(), Uplink::new("dial", 1, 0, &[1]).chirpstack());
    for (field, value, cause) in [
        ("data", json!("no!"), "is not base64"),
        ("data", json!("A".repeat(4000)), "3000 bytes, over the limit"),
        ("time", json!("noon"), "\"noon\" is not an RFC 3339 time"),
        ("fPort", json!(256), "256"),
        ("deviceInfo", json!({ "devEui": "../dial" }), "is not a device's name"),
        ("deviceInfo", json!(null), "neither ChirpStack 4's deviceInfo"),
        ("object", json!("x".repeat(300_000)), "over 262144 bytes"),
    ] {
        let mut event = event.clone();
        event[field] = value;
        station.lines([event]);
        station.assert_refused(cause);
    }
    station.take(&[Message { bytes: b"\x0a\x24 protobuf".into(), topic: Some("a/b".into()) }]);
    station.assert_refused("json=true");
}
