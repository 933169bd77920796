//! The check fails when the device is wrong.

use std::io::{self, Read, Write};
use std::{fs, thread};

use tpca::header::{Header, ModelFile};
use tpca::link::message::{Reply, Request, Task};
use tpca::link::wire::Wire;
use tpca_host::Model;
use tpca_host::verify::{Core, Device, Firmware, Options, Report, verify};

use crate::scenes::{BUILT_IN, DIAL, PAPER, Scene};
use crate::serial::{Line, board};
use crate::tools::{complaint, firmware, folder};

/// Runs the scene's firmware after `damage` has been done to the tables in its flash.
fn with_damaged_flash(scene: &Scene, damage: impl Fn(&mut [u8])) -> Report {
    let mut firmware: Firmware = firmware(Core::CORTEX_M4, &scene.model);
    let (mut elf, tables) = (fs::read(&firmware.elf).unwrap(), scene.model.bytes());
    let start = elf.windows(tables.len()).position(|bytes| bytes == tables).unwrap();
    damage(&mut elf[start..start + tables.len()]);
    firmware.elf = folder("faults").join(format!("{:08x}.elf", scene.model.fingerprint()));
    fs::write(&firmware.elf, elf).unwrap();
    let device = Device::boot(firmware).unwrap();
    verify(&scene.model, device, Options::default(), &scene.images).unwrap()
}

/// Where the dial's model has a pixel of its mean picture.
fn entry_of_the_mean() -> usize {
    let mean = tpca_host::train::Components::of(DIAL.model.bytes()).unwrap().mean.unwrap();
    let row = &mean.samples()[40 * mean.width() + 40..][..8];
    DIAL.model.bytes().windows(8).position(|bytes| bytes == row).unwrap()
}

#[test]
fn one_changed_table_entry_fails_the_check() {
    assert!(with_damaged_flash(&DIAL, |_| {}).passed);
    let report = with_damaged_flash(&DIAL, |tables| tables[entry_of_the_mean()] ^= 8);
    assert!(!report.total.identical && !report.passed, "{report}");
    assert!(report.total.faults.unwrap().wrong_pixels > 0, "{report}");
    assert!(report.to_string().contains("FAILED"));
}

#[test]
fn a_paper_model_with_changed_tables_fails_by_its_psnr() {
    let report = with_damaged_flash(&PAPER, |tables| tables[200..900].fill(0x40));
    assert!(!report.total.within_tolerance() && !report.passed, "{report}");
}

#[test]
fn firmware_from_other_tables_is_named_as_such() {
    let mut bytes = DIAL.model.bytes().to_vec();
    bytes[entry_of_the_mean()] ^= 1;
    let header = ModelFile::parse(DIAL.model.bytes()).unwrap().header;
    let resealed = header.to_bytes(&bytes[Header::BYTES..]);
    bytes[..Header::BYTES].copy_from_slice(&resealed);
    let device = Device::host(&Model::new(bytes).unwrap()).unwrap();
    let result = verify(&DIAL.model, device, Options::default(), &DIAL.images);
    assert!(complaint(result).contains("holds another model"));
}

fn line(reader: impl Read + 'static, writer: impl Write + 'static) -> Wire<Line> {
    Wire::new(Line(Box::new(reader), Box::new(writer)))
}

/// Checks a device whose answers to `task` have one bit changed, before they get their checksum.
fn with_changed_answer(task: Task) -> anyhow::Result<Report> {
    let (from_board, to_board) = board(&BUILT_IN.model);
    let ((from_host, to_us), (from_us, to_host)) = (io::pipe()?, io::pipe()?);
    thread::spawn(move || {
        let (mut host, mut board) = (line(from_host, to_host), line(from_board, to_board));
        let relay = |from: &mut Wire<Line>, to: &mut Wire<Line>, change: bool| {
            let mut message = Vec::new();
            from.receive(|byte| message.push(byte)).ok()?;
            if change {
                let middle = (message.len() - Reply::BYTES) / 2;
                message[middle] ^= 1;
            }
            to.send(&message).and_then(|()| to.finish()).ok().map(|()| message)
        };
        while let Some(request) = relay(&mut host, &mut board, false) {
            let request = Request::parse(*request.first_chunk().unwrap()).unwrap();
            relay(&mut board, &mut host, request.task == task);
        }
    });
    let packets = Some(tpca::packet::Options::new(51));
    let options = Options { packets, ..Options::default() };
    verify(
        &BUILT_IN.model,
        Device::over("board", 115_200, from_us, to_us)?,
        options,
        &BUILT_IN.images[..2],
    )
}

#[test]
fn one_changed_bit_of_the_device_s_output_fails_the_check() {
    assert!(with_changed_answer(Task::Capture).unwrap().passed);
    for task in [Task::Decode, Task::Packets] {
        let report = with_changed_answer(task).unwrap();
        assert!(!report.total.identical && !report.passed);
    }
    assert!(complaint(with_changed_answer(Task::Encode)).contains("stream is not the host's"));
}

#[test]
fn a_device_that_is_too_small_says_so() {
    let small = |ram_bytes, stack_bytes| {
        let mut core = Core::MICROBIT;
        (core.ram_bytes, core.stack_bytes) = (ram_bytes, stack_bytes);
        let device = Device::boot(firmware(core, &DIAL.model));
        complaint(
            device.and_then(|device| verify(&DIAL.model, device, Options::default(), &DIAL.images)),
        )
    };
    assert!(small(12 << 10, 6 << 10).contains("memory is too small"));
    assert!(small(16 << 10, 1 << 10).contains("the stack overflowed"));
}

#[test]
fn a_missing_rust_target_gets_the_command_that_installs_it() {
    let mut core = Core::CORTEX_M0;
    core.target = "thumbv4t-none-eabi";
    let built = Firmware::build_in(&folder("cache"), core, &BUILT_IN.model, false);
    assert!(complaint(built).contains("rustup target add thumbv4t-none-eabi"));
}
