//! Prints ChirpStack's events for a fleet of cameras with memory, to measure the gateway with.
//!
//! `cargo run --release --example gateway_load -- IMAGES CAMERAS PICTURES > events`
//!
//! Each camera has no trained model, sends the first of the images an hour apart in packets of 51
//! bytes, and hears every answer. All the cameras take turns, packet by packet.

use std::io::{self, BufWriter, Write};
use std::sync::Arc;

use anyhow::{Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use serde_json::json;
use tpca_host::files::{ImageFiles, ReadOptions};
use tpca_host::memory::{DEFAULT_PICTURES, Link, Sender};
use tpca_host::packets::{Options, Receiver};
use tpca_host::{Images, Model, Rate};

/// The first second of 2026.
const START: i64 = 1_767_225_600;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [images, cameras, pictures] = &arguments[..] else {
        bail!("usage: gateway_load IMAGES CAMERAS PICTURES")
    };
    let (cameras, pictures): (u32, u32) = (cameras.parse()?, pictures.parse()?);
    let (images, model) = (ImageFiles::open(&[images], ReadOptions::default())?, Model::day_one());
    let mut camera = Sender::new(&model, DEFAULT_PICTURES, Link::LORAWAN);
    let mut receiver = Receiver::new(Arc::new(model));
    let (mut out, mut frame) = (BufWriter::new(io::stdout().lock()), 0);
    for hour in 0..pictures {
        let picture = images.load(hour as usize % images.count())?;
        let options = Options { counter: hour as u8, ..Options::new(51) };
        for packet in camera.send(&picture, Rate::default(), options, 3600 * hour)?.packets {
            let time = Timestamp::from_second(START + i64::from(3600 * hour + frame))?.to_string();
            let data = BASE64_STANDARD.encode(&packet);
            for device in 0..cameras {
                let device = json!({ "applicationId": "load", "devEui": format!("{device:016x}") });
                let event = json!({ "time": time, "deviceInfo": device, "fCnt": frame, "fPort": 2, "data": data });
                writeln!(out, "{event}")?;
            }
            frame += 1;
            receiver.push(&packet)?;
        }
        if let Some(answer) = receiver.take_answer() {
            camera.answer(&answer)?;
        }
    }
    Ok(out.flush()?)
}
