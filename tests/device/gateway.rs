//! The whole chain: an emulated camera, a Mosquitto on the loopback address, the gateway, and its
//! answers. The test stands in for the radio and for ChirpStack.

use std::fs;
use std::net::TcpListener;
use std::process::{Child, Command};
use std::sync::atomic::Ordering;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tpca_host::files::ImageFiles;
use tpca_host::packets::gateway::{Broker, Event, Gateway, Options};
use tpca_host::packets::parse_payload;
use tpca_host::{Distortion, Images};

use crate::boards::start_with_model;
use crate::scenes::DAY_ONE;
use crate::tools::run;

struct Mosquitto(Child);

impl Drop for Mosquitto {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

#[test]
fn a_camera_on_its_first_day_is_received_and_answered() {
    let (mut board, _) = start_with_model(&DAY_ONE.model, "first-day.tpcm");
    let folder = tempfile::tempdir().unwrap();
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let settings = format!("listener {port} 127.0.0.1\nallow_anonymous true\nlog_dest none\n");
    fs::write(folder.path().join("settings"), settings).unwrap();
    let script = "PATH=$PATH:/usr/sbin; exec mosquitto -c settings";
    let mosquitto = Command::new("sh").args(["-c", script]).current_dir(&folder).spawn();
    let _mosquitto = Mosquitto(mosquitto.unwrap());
    let client = |program, flags: &str| {
        let mut command = Command::new(program);
        command.args(format!("-h 127.0.0.1 -p {port} -q 1 {flags}").split(' '));
        command
    };

    let options = Options { port: Some(2), ..Options::default() };
    let gateway = Gateway::new(folder.path(), &folder.path().join("pictures"), options).unwrap();
    let broker = Broker { url: format!("mqtt://127.0.0.1:{port}"), ..Broker::default() };
    let (stop, (sender, events)) = (gateway.stop_flag(), mpsc::channel());
    let gateway =
        thread::spawn(move || gateway.run_mqtt(&broker, &mut |event| Ok(sender.send(event)?)));
    let next = || events.recv_timeout(Duration::from_secs(300)).unwrap();
    while !matches!(next(), Event::Connected) {}
    let queue = "-c -i server -t application/app/device/cam/command/down";
    run(client("mosquitto_sub", queue).arg("-E"));

    let (mut frame_counter, mut bytes) = (0.., Vec::new());
    for frame in &DAY_ONE.images[..4] {
        for line in board.exchange(frame.samples(), str::is_empty).split_whitespace() {
            let data = BASE64_STANDARD.encode(parse_payload(line).unwrap());
            let (device, count) = (json!({ "devEui": "cam" }), frame_counter.next());
            let event = json!({ "deviceInfo": device, "fCnt": count, "fPort": 2, "data": data });
            let topic = "-t application/app/device/cam/event/up -m";
            run(client("mosquitto_pub", topic).arg(event.to_string()));
        }
        let mut downlink = Vec::new();
        let record = loop {
            match next() {
                Event::Picture(record) => break record,
                Event::Answer(_) => {
                    let command =
                        run(client("mosquitto_sub", queue).args(["-C", "1", "-W", "300"]));
                    let command: Value = serde_json::from_str(&command).unwrap();
                    downlink = BASE64_STANDARD.decode(command["data"].as_str().unwrap()).unwrap();
                }
                other => panic!("{other:?}"),
            }
        };
        board.send(&[&[downlink.len() as u8], &downlink[..]].concat());
        let files = ImageFiles::open(&[&record.picture], Default::default()).unwrap();
        assert!(Distortion::between(frame, &files.load(0).unwrap()).worst_tile_psnr() >= 31.0);
        bytes.push(record.bytes.unwrap());
    }
    // The drawn dial has so little noise that the next pictures go on refining the first.
    assert!(bytes[1..].iter().all(|&later| later < bytes[0]), "{bytes:?}");
    assert!(bytes[2..].iter().all(|&later| later < bytes[0] * 3 / 4), "{bytes:?}");
    stop.store(true, Ordering::Relaxed);
    gateway.join().unwrap().unwrap();
}
