//! A gateway that is given lines and events, and is restarted on a store that has been changed.

#![no_main]

use std::fs;
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use arbitrary::Arbitrary;
use base64::prelude::{BASE64_STANDARD, Engine};
use libfuzzer_sys::fuzz_target;
use redb::{Database, ReadableTable, TableDefinition};
use serde_json::json;
use tpca::packet::Options;
use tpca_fuzz::{FIXTURES, Pick, packet_options};
use tpca_host::packets::gateway::{self, Event, Gateway, Message};
use tpca_host::packets::split;

const DEVICE: &str = "camera";

#[derive(Arbitrary, Debug)]
enum Step {
    /// Any bytes at all.
    Message(Vec<u8>, Option<String>),
    /// Gives the device a model, and sends the packets of one of its streams whose bits are `kept`.
    Picture {
        fixture: Pick,
        stream: Pick,
        #[arbitrary(with = packet_options)]
        options: Options,
        kept: u32,
        form: Form,
        change: Option<Change>,
    },
    Wait(u16),
    Flush,
    Restart(Option<(Target, Change)>),
}

#[derive(Arbitrary, Clone, Copy, Debug)]
enum Form {
    Line,
    ChirpStack { frame: u32, minute: u8 },
    ThingsStack { frame: u32, minute: u8 },
}

/// What to change in the store. A change to a record gets past the file's checksums.
#[derive(Arbitrary, Debug)]
enum Target {
    File,
    Device,
    Memory,
}

/// Puts other bytes in the place of some.
#[derive(Arbitrary, Debug)]
struct Change {
    at: u32,
    removed: u8,
    added: Vec<u8>,
}

impl Change {
    fn of(&self, mut bytes: Vec<u8>) -> Vec<u8> {
        let at = self.at as usize % (bytes.len() + 1);
        bytes.splice(at..bytes.len().min(at + usize::from(self.removed)), self.added.clone());
        bytes
    }
}

fuzz_target!(|steps: Vec<Step>| {
    let folder = tempfile::tempdir().unwrap();
    let (models, output) = (folder.path(), &folder.path().join("pictures"));
    let options = gateway::Options { max_pixels: 1 << 16, port: Some(2), ..Default::default() };
    let open = || Gateway::new(models, output, options);
    let (mut gateway, mut now) = (open().unwrap(), UNIX_EPOCH + Duration::from_secs(1 << 30));
    for step in steps.into_iter().take(16) {
        let events = match step {
            Step::Message(bytes, topic) => gateway.take(&[Message { bytes, topic }], now),
            Step::Picture { fixture, stream, options, kept, form, change } => {
                let fixture = fixture.of(&FIXTURES);
                fs::write(models.join(format!("{DEVICE}.tpcm")), fixture.model.bytes()).unwrap();
                let stream = stream.of(&fixture.streams);
                let packets = split(&fixture.model, stream, options);
                let packets = (0..).zip(packets.unwrap_or_default().into_iter().take(200));
                let mut messages: Vec<_> = packets
                    .filter(|(place, _)| kept.rotate_right(*place) & 1 == 1)
                    .map(|(place, packet)| message(form, place, &packet))
                    .collect();
                if let Some((message, change)) = messages.first_mut().zip(change) {
                    message.bytes = change.of(message.bytes.clone());
                }
                gateway.take(&messages, now)
            }
            Step::Wait(seconds) => {
                now += Duration::from_secs(seconds.into());
                gateway.take(&[], now)
            }
            Step::Flush => gateway.flush(),
            Step::Restart(damage) => {
                gateway.close().unwrap();
                damage.iter().for_each(|(target, change)| alter(output, target, change));
                _ = gateway::fleet(output);
                match open() {
                    Ok(reopened) => gateway = reopened,
                    Err(_) => return assert!(matches!(damage, Some((Target::File, _)))),
                }
                continue;
            }
        };
        for event in events.unwrap() {
            if let Event::Picture(record) = event {
                let path = Path::new(&record.picture).canonicalize().unwrap();
                assert_eq!(path.ancestors().nth(2), Some(&*output.canonicalize().unwrap()));
            }
        }
    }
});

fn message(form: Form, place: u32, packet: &[u8]) -> Message {
    let data = BASE64_STANDARD.encode(packet);
    let time = |minute: u8| format!("2026-01-01T{:02}:{:02}:00Z", minute / 60, minute % 60);
    let text = match form {
        Form::Line => format!("{DEVICE} {data}"),
        Form::ChirpStack { frame, minute } => json!({
            "time": time(minute), "deviceInfo": { "devEui": DEVICE },
            "fCnt": frame.wrapping_add(place), "fPort": 2, "data": data
        })
        .to_string(),
        Form::ThingsStack { frame, minute } => json!({
            "received_at": time(minute), "end_device_ids": { "device_id": DEVICE },
            "uplink_message": { "f_cnt": frame.wrapping_add(place), "f_port": 2, "frm_payload": data }
        })
        .to_string(),
    };
    Message { bytes: text.into(), topic: None }
}

fn alter(output: &Path, target: &Target, change: &Change) {
    let path = output.join(".gateway.redb");
    let table = match target {
        Target::File => return fs::write(&path, change.of(fs::read(&path).unwrap())).unwrap(),
        Target::Device => "devices",
        Target::Memory => "memories",
    };
    let database = Database::open(&path).unwrap();
    let transaction = database.begin_write().unwrap();
    let mut table = transaction.open_table(TableDefinition::<&str, &[u8]>::new(table)).unwrap();
    let record = table.get(DEVICE).unwrap().map(|record| record.value().to_vec());
    table.insert(DEVICE, &change.of(record.unwrap_or_default())[..]).unwrap();
    drop(table);
    transaction.commit().unwrap();
}
