//! The gateway, on a clock of the test's own.

mod events;
mod memory;
mod models;
mod pictures;

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tempfile::TempDir;
use tpca_host::files::{self, ImageFiles};
use tpca_host::packets::gateway::{self, Answer, Event, Gateway, Message, Options, Record, Status};
use tpca_host::{Images, Model, Picture};

use crate::air::{Camera, DIAL, PAPER, STREET};

/// The first second of 2027, at which each test begins.
const START: u64 = 1_798_761_600;
const PORT: u8 = 2;
const TIMEOUT: u64 = 1800;

/// A gateway with models for the devices `gate`, `dial` and `digits`, and what it has told.
struct Station {
    folder: TempDir,
    gateway: Option<Gateway>,
    /// In seconds from [`START`].
    now: u64,
    written: Vec<Record>,
    answers: Vec<Answer>,
    refused: Vec<String>,
    failed: Vec<String>,
}

impl Station {
    fn new() -> Self {
        let (gateway, now, written, answers, refused, failed) = Default::default();
        let folder = tempfile::tempdir().unwrap();
        let mut station = Self { folder, gateway, now, written, answers, refused, failed };
        for (name, camera) in [("gate", &*STREET), ("dial", &*DIAL), ("digits", &*PAPER)] {
            station.give(name, &camera.model);
        }
        station.restart();
        station
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn give(&self, device: &str, model: &Model) {
        files::write_whole(&self.path(&format!("models/{device}.tpcm")), model.bytes()).unwrap();
    }

    fn open(&self) -> anyhow::Result<Gateway> {
        let options = Options { port: Some(PORT), ..Options::default() };
        Gateway::new(&self.path("models"), &self.path("pictures"), options)
    }

    fn stop(&mut self) {
        self.gateway.take().into_iter().for_each(|gateway| gateway.close().unwrap());
    }

    fn restart(&mut self) {
        self.stop();
        self.gateway = Some(self.open().unwrap());
        self.wait(0);
    }

    fn time(&self) -> SystemTime {
        UNIX_EPOCH + Duration::from_secs(START + self.now)
    }

    fn take(&mut self, messages: &[Message]) {
        let now = self.time();
        for event in self.gateway.as_mut().unwrap().take(messages, now).unwrap() {
            match event {
                Event::Picture(record) => self.written.push(record),
                Event::Answer(answer) => self.answers.push(answer),
                Event::Refused(why) => self.refused.push(format!("{why:#}")),
                Event::Failed(why) => self.failed.push(format!("{why:#}")),
                other => panic!("{other:?}"),
            }
        }
    }

    fn lines(&mut self, lines: impl IntoIterator<Item = impl ToString>) {
        let message = |text: String| Message { bytes: text.into(), topic: None };
        self.take(&Vec::from_iter(lines.into_iter().map(|line| message(line.to_string()))));
    }

    fn send(&mut self, device: &str, packets: &[Vec<u8>]) {
        self.lines(packets.iter().map(|packet| line(device, packet)));
    }

    fn wait(&mut self, seconds: u64) {
        self.now += seconds;
        self.take(&[]);
    }

    /// Lets every picture time out. Messages of one second are given times a little after it.
    fn time_out(&mut self) {
        self.wait(TIMEOUT + 1);
    }

    fn files(&self, device: &str) -> usize {
        fs::read_dir(self.path("pictures").join(device)).map_or(0, Iterator::count)
    }

    fn status(&self, device: &str) -> Status {
        let fleet = gateway::fleet(&self.path("pictures")).unwrap();
        fleet.into_iter().find(|status| status.device == device).unwrap()
    }

    #[track_caller]
    fn assert_last_is(&self, camera: &Camera, stream: &[u8]) {
        let record = self.written.last().unwrap();
        let written = camera.model.prepare(&picture_of(record)).unwrap();
        assert!(record.arrival.whole && written == camera.model.decode(stream).unwrap().picture);
    }

    #[track_caller]
    fn assert_refused(&mut self, words: &str) {
        assert!(self.refused.len() == 1 && self.refused[0].contains(words), "{:?}", self.refused);
        self.refused.clear();
    }
}

fn picture_of(record: &Record) -> Picture {
    ImageFiles::open(&[&record.picture], Default::default()).unwrap().load(0).unwrap()
}

fn line(device: &str, packet: &[u8]) -> String {
    format!("{device} {}", String::from_iter(packet.iter().map(|byte| format!("{byte:02x}"))))
}

/// One uplink, as a network server would tell of it.
#[derive(Clone, Copy)]
struct Uplink<'a> {
    device: &'a str,
    frame: u32,
    port: u8,
    /// In seconds from [`START`], and within its month.
    time: u64,
    payload: &'a [u8],
}

impl<'a> Uplink<'a> {
    fn new(device: &'a str, frame: usize, time: u64, payload: &'a [u8]) -> Self {
        Self { device, frame: frame as u32, port: PORT, time, payload }
    }

    fn clock(self) -> String {
        let (day, hour, minute) =
            (1 + self.time / 86400, self.time / 3600 % 24, self.time / 60 % 60);
        format!("2027-01-{day:02}T{hour:02}:{minute:02}:{:02}", self.time % 60)
    }

    /// With the fields of `UplinkEvent` in ChirpStack's `integration.proto`.
    fn chirpstack(self) -> Value {
        json!({
            "deduplicationId": "7d0c1f6e-52a1-4c58-9d0e-3b1f6a2c9e44",
            "time": format!("{}.250+00:00", self.clock()),
            "deviceInfo": {
                "tenantName": "Water", "applicationId": "app-1", "deviceName": "Cellar meter",
                "devEui": self.device, "deviceClassEnabled": "CLASS_A", "tags": {}
            },
            "devAddr": "01a2b3c4", "adr": true, "dr": 0, "confirmed": false,
            "fCnt": self.frame, "fPort": self.port, "data": BASE64_STANDARD.encode(self.payload),
            "rxInfo": [{ "gatewayId": "0011223344556677", "rssi": -117, "snr": -9.5 }],
            "txInfo": { "frequency": 868_100_000 }
        })
    }

    /// With the fields of `ApplicationUp` in The Things Stack's `messages.proto`, less those that
    /// are zero or empty.
    fn things_stack(self) -> Value {
        let mut uplink = json!({
            "f_port": self.port, "f_cnt": self.frame,
            "frm_payload": BASE64_STANDARD.encode(self.payload),
            "rx_metadata": [{ "gateway_ids": { "gateway_id": "roof" }, "rssi": -117 }],
            "received_at": format!("{}.250000123Z", self.clock()),
            "network_ids": { "net_id": "000013", "tenant_id": "ttn" }
        });
        uplink.as_object_mut().unwrap().retain(|_, value| *value != 0 && *value != "");
        json!({
            "end_device_ids": {
                "device_id": self.device, "application_ids": { "application_id": "water" },
                "dev_eui": "70B3D57ED00A1B2C"
            },
            "received_at": format!("{}.5Z", self.clock()),
            "uplink_message": uplink
        })
    }
}

const SERVERS: [fn(Uplink<'_>) -> Value; 2] = [|up| up.chirpstack(), |up| up.things_stack()];
