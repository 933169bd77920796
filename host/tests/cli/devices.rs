//! `export`, `verify` and `capture`. The workspace's `device` tests go deeper, through the library.

use std::io::{self, ErrorKind, Read, Write};
use std::thread;

use serialport::{SerialPort, TTYPort};
use tpca::link::{self, Board};
use tpca::{Frame, PixelFormat};
use tpca_host::Picture;

use crate::desk::{Desk, assert_says};

const CACHE: &str = concat!("export TPCA_CACHE='", env!("CARGO_TARGET_TMPDIR"), "/device/cache';");

#[test]
fn export_goes_by_the_extension() {
    let desk = Desk::new();
    desk.run("tpca export -m meter.tpcm -o src/meter.rs; tpca export -m meter.tpcm -o 'My Dial.h'");
    assert_says(&desk.text("src/meter.rs"), &["pub const MODEL", "96x96 grey"]);
    assert_says(&desk.text("My Dial.h"), &["my_dial_model[", "#define MY_DIAL_WIDTH 96"]);
    desk.fails("tpca export -m meter.tpcm -o meter.py", &["meter.py", ".rs", ".h"]);
}

#[test]
fn verify_prints_its_fields_and_encode_s_bytes() {
    let desk = Desk::new();
    let options = "-m meter.tpcm later/ --quality 50 --json";
    let encoded = desk.json(&format!("tpca encode {options} -o streams/"));
    let host = desk.json(&format!("tpca verify {options}"));
    let device = desk.json(&format!("{CACHE} tpca verify {options} --device cortex-m4"));
    for (report, name) in [(&host, "host"), (&device, "cortex-m4")] {
        assert_eq!((&report["device"], &report["identical"]), (&name.into(), &true.into()));
        assert_eq!((&report["images"], &report["pixels"]), (&8.into(), &(8 * 96 * 96).into()));
        assert_eq!(report["bytes_mean"], encoded["bytes_mean"]);
        assert_eq!(report["each"][7]["image"], "later/0047.png");
        let [ours, exact] = ["psnr_device", "psnr_reference"].map(|f| report[f].as_f64().unwrap());
        assert!(ours > 25.0 && (ours - exact).abs() < 0.1);
    }
    assert_eq!(device["flash_model"], desk.read("meter.tpcm").len());
    for field in ["encode_instructions", "decode_instructions", "flash_code", "ram"] {
        assert!(device[field].as_u64().unwrap() > 500 && host.get(field).is_none(), "{field}");
    }
}

#[test]
fn verify_names_what_is_wrong() {
    let desk = Desk::new();
    let printed = desk.exits(1, "tpca verify -m meter.tpcm later/ photo.png");
    assert_says(&printed.err, &["photo.png", "160×120", "1 of 9 failed"]);
    assert_says(&printed.out, &["images      8"]);
    desk.fails("tpca verify -m meter.tpcm later/ --strips", &["train it with --strips"]);
    desk.fails("tpca verify photo.png --strips --max-bytes 900", &["--max-bytes"]);
    assert_says(
        &desk.exits(2, "tpca verify photo.png --device z80").err,
        &["cortex-m4", "serial:"],
    );
}

#[test]
fn a_missing_tool_gets_the_command_that_installs_it() {
    let desk = Desk::new();
    let verify = "tpca verify photo.png --device riscv32";
    let only = |tools: &str| {
        format!(
            "{CACHE} mkdir -p bin; for t in {tools}; do ln -sf \"$(command -v $t)\" bin; done; PATH=$PWD/bin"
        )
    };
    desk.run(&format!("{CACHE} {verify}"));
    desk.fails(&format!("{} {verify}", only("tpca")), &["rustc is not installed", "rustup.rs"]);
    desk.fails(&format!("{} {verify}", only("rustc")), &["apt-get install qemu-system-misc"]);
}

/// The far end of a pseudo-terminal.
struct Uart(TTYPort);

impl embedded_io::ErrorType for Uart {
    type Error = io::Error;
}

impl embedded_io::Read for Uart {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.0.read(buffer) {
                Err(error) if error.kind() == ErrorKind::TimedOut => {}
                result => return result,
            }
        }
    }
}

impl embedded_io::Write for Uart {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A YUYV sensor, whose window begins in the middle of a pair. It sees red, and then blue.
struct Camera;

impl Board for Camera {
    fn capture<'a>(&'a mut self, _: &'a mut [u8]) -> Option<Frame<'a>> {
        let pairs = &[76, 85, 76, 255, 29, 255, 29, 107];
        Frame::new(PixelFormat::Yuyv, pairs, 4, 1).and_then(|frame| frame.window(1, 0, 2, 1)).ok()
    }
}

#[test]
fn capture_adds_to_a_folder_and_verify_reaches_the_same_board() {
    let (desk, (mut far, near)) = (Desk::new(), TTYPort::pair().unwrap());
    let port = near.name().unwrap();
    far.set_timeout(std::time::Duration::from_secs(60)).unwrap();
    thread::spawn(move || {
        link::serve(Uart(far), &tpca::codec::BUILT_IN, &mut Camera, &mut vec![0; 100_000])
    });

    desk.run(&format!("tpca capture --port {port} -o new/ --count 2 --every 0.01"));
    desk.run(&format!("tpca capture --port {port} -o new/ --count 1"));
    assert_eq!(desk.list("new"), ["00000.png", "00001.png", "00002.png"]);
    assert_eq!(desk.load("new/00002.png"), Picture::rgb(2, 1, vec![254, 0, 0, 0, 0, 254]).unwrap());

    assert_says(&desk.run(&format!("tpca verify photo.png --device serial:{port}")), &["passed"]);
    desk.fails(
        &format!("tpca verify -m meter.tpcm later/ --device serial:{port}"),
        &["another model"],
    );
}
