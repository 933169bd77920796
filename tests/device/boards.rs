//! The examples in `firmware/`: the very ELF files that a user flashes, through their UARTs.

use std::fs;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use tpca_host::verify::{Device, Options, verify};
use tpca_host::{Model, Rate, export, samples};

use crate::node::turns;
use crate::scenes::{BUILT_IN, DAY_ONE, DIAL, Scene, hex};
use crate::tools::{complaint, folder, project, run, write};

/// QEMU's UARTs take any baud rate, but are slow on a busy machine. This one makes the host patient.
const SLOW: u32 = 1200;

/// The micro:bit has the model that the examples come with, and room for frames of 64×64.
static SMALL_DAY_ONE: LazyLock<Scene> = LazyLock::new(|| {
    let dial = samples::Dial::new(tpca::Size { width: 64, height: 64, colour: false }, 1);
    Scene { model: Model::day_one(), images: (0..4).map(|number| dial.frame(number)).collect() }
});

/// Builds a board's examples, and returns their folder. All but the micro:bit get the dial's model.
fn build(board: &str, target: &str) -> PathBuf {
    static TABLES: LazyLock<PathBuf> = LazyLock::new(|| {
        let path = folder("boards").join("meter.rs");
        write(&path, export::rust(&DIAL.model, "meter"));
        path
    });
    run(Command::new("cargo")
        .current_dir(project("firmware").join(board))
        .envs((board != "microbit-v1").then(|| ("TPCA_TABLES", &*TABLES)))
        .env_remove("RUSTFLAGS")
        .args(["build", "--release", "--locked", "--target-dir"])
        .arg(folder("boards")));
    folder("boards").join(target).join("release")
}

/// A board that QEMU has.
struct Board {
    machine: &'static str,
    programs: LazyLock<PathBuf>,
}

static STM32F405: Board = Board {
    machine: "netduinoplus2",
    programs: LazyLock::new(|| build("stm32f405", "thumbv7em-none-eabihf")),
};
static MICROBIT: Board = Board {
    machine: "microbit",
    programs: LazyLock::new(|| build("microbit-v1", "thumbv6m-none-eabi")),
};

/// A board that is switched on, and the host's end of its UART.
pub struct Running<P> {
    qemu: Child,
    port: P,
}

impl<P> Drop for Running<P> {
    fn drop(&mut self) {
        self.qemu.kill().and_then(|()| self.qemu.wait()).unwrap();
    }
}

impl Board {
    fn qemu(&self, program: &str, serial: &str) -> Command {
        let mut qemu = Command::new("qemu-system-arm");
        qemu.args(["-machine", self.machine, "-display", "none", "-serial", serial, "-kernel"]);
        qemu.arg(self.programs.join(program));
        qemu
    }

    /// Starts `link`, with the UART on a pseudo-terminal.
    fn link(&self) -> Running<String> {
        let mut qemu = self.qemu("link", "pty").stdout(Stdio::piped()).spawn().unwrap();
        // It says: char device redirected to /dev/pts/3 (label serial0)
        let notice = BufReader::new(qemu.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let port = notice.split(' ').find(|word| word.starts_with('/')).unwrap().to_owned();
        Running { qemu, port }
    }

    /// Starts a program that prints text, and waits for its first line. A pseudo-terminal would
    /// lose that, so the UART is on a socket.
    fn start(&self, program: &str, arguments: &[&str]) -> (Console, String) {
        let (ours, theirs) = UnixStream::pair().unwrap();
        ours.set_read_timeout(Some(Duration::from_secs(300))).unwrap();
        let [input, output] = [theirs.try_clone().unwrap(), theirs].map(OwnedFd::from);
        let qemu = self.qemu(program, "stdio").args(arguments).stdin(input).stdout(output).spawn();
        let mut board = Running { qemu: qemu.unwrap(), port: BufReader::new(ours) };
        let greeting = board.exchange(b"", |_| true);
        (board, greeting)
    }
}

pub type Console = Running<BufReader<UnixStream>>;

impl Console {
    pub fn send(&mut self, input: &[u8]) {
        self.port.get_mut().write_all(input).unwrap();
    }

    /// Sends `input`, and returns what comes back, up to and with the line that `is_last`.
    pub fn exchange(&mut self, input: &[u8], is_last: impl Fn(&str) -> bool) -> String {
        self.send(input);
        let mut text = String::new();
        loop {
            let mut line = String::new();
            assert!(self.port.read_line(&mut line).unwrap() > 0, "QEMU has stopped");
            // The micro:bit starts with a lone line feed.
            let Some(line) = line.strip_suffix("\r\n") else { continue };
            text += &format!("{line}\n");
            if is_last(line) {
                return text;
            }
        }
    }
}

/// Starts the STM32F405's `fleet` with a model in its flash partition, by way of a file of this name.
pub fn start_with_model(model: &Model, name: &str) -> (Console, String) {
    let path = folder("boards").join(name);
    fs::write(&path, model.bytes()).unwrap();
    let file = path.to_str().unwrap().replace(',', ",,");
    let loader = format!("loader,file={file},addr=0x08080000,force-raw=on");
    STM32F405.start("fleet", &["-device", &loader])
}

fn check_camera((mut board, greeting): (Console, String), scene: &Scene, remembers: bool) {
    if !remembers {
        assert!(greeting.starts_with("# no memory: the memory's storage has"), "{greeting}");
    }
    assert_eq!(if remembers { greeting } else { board.exchange(b"", |_| true) }, "\n");
    for turn in turns(scene, (scene.images[0].samples().len() / 8).max(1024), remembers) {
        assert_eq!(board.exchange(turn.frame.samples(), str::is_empty), turn.log);
        if remembers {
            board.send(&turn.downlink);
        }
    }
}

#[test]
fn a_camera_with_no_room_for_a_memory_delivers_every_picture() {
    check_camera(MICROBIT.start("camera", &[]), &SMALL_DAY_ONE, false);
}

/// QEMU has no STM32WL. The STM32F405 has the same core, so its stack is moved down to just under
/// 64 KB, and an overflow faults. All the node's buffers are on that stack.
#[test]
fn a_camera_remembers_four_pictures_in_64_kb() {
    let mut elf = fs::read(STM32F405.programs.join("camera")).unwrap();
    let top = |bytes: u32| (0x2000_0000 + bytes).to_le_bytes();
    let vectors = elf.windows(4).position(|word| word == top(128 * 1024)).unwrap();
    elf[vectors..][..4].copy_from_slice(&top(64 * 1024 - 256));
    fs::write(STM32F405.programs.join("camera-in-64-kb"), elf).unwrap();
    check_camera(STM32F405.start("camera-in-64-kb", &[]), &DIAL, true);
}

#[test]
fn one_firmware_takes_the_day_one_model_or_a_trained_one_from_a_flash_partition() {
    for scene in [&DAY_ONE, &DIAL] {
        check_camera(start_with_model(&scene.model, "meter.tpcm"), scene, true);
    }
    assert_eq!(STM32F405.start("fleet", &[]).1, "error: this is not a tpca model\n");
}

/// The grey pixels that this text leaves on a terminal.
fn screen(text: &str, side: usize) -> Vec<u8> {
    let (mut pixels, mut cursor) = (vec![0; side * side], 0);
    for command in text.split("\x1b[").skip(1) {
        let (numbers, rest) = command.split_at(command.find(['H', 'm']).unwrap());
        let numbers: Vec<usize> = numbers.split(';').flat_map(str::parse).collect();
        match (&rest[..1], &numbers[..]) {
            ("H", [row, column]) => cursor = (row - 1) * side + (column - 1) / 2,
            ("m", &[48, 2, grey, _, _]) => (pixels[cursor], cursor) = (grey as u8, cursor + 1),
            _ => {}
        }
    }
    pixels
}

#[test]
fn the_display_draws_the_host_s_picture_after_bad_input_too() {
    for (board, scene) in [(&STM32F405, &DIAL), (&MICROBIT, &SMALL_DAY_ONE)] {
        let stream = scene.model.encode(&scene.images[0], Rate::default()).unwrap();
        let (mut board, _) = board.start("display", &[]);
        let mut say = |line: &str| {
            let is_last = |line: &str| line.starts_with("quality") || line.starts_with("error");
            board.exchange(format!("{line}\r\n").as_bytes(), is_last)
        };
        assert!(say("hello").contains("not hex"));
        assert!(say(&hex(&stream[1..])).contains("the stream is damaged"));
        let picture = scene.model.decode(&stream).unwrap().picture;
        assert_eq!(screen(&say(&hex(&stream)), picture.width()), picture.samples());
    }
}

#[test]
fn a_board_is_verified_and_gives_frames_over_its_serial_port() {
    for (board, scene) in [(&STM32F405, &DIAL), (&MICROBIT, &SMALL_DAY_ONE)] {
        let (board, side) = (board.link(), scene.images[0].width());
        let mut device = Device::serial(&board.port, SLOW).unwrap();
        for number in 0..2 {
            let frame = device.capture().unwrap();
            assert_eq!((frame.width(), frame.samples()[side + 1]), (side, number + 2));
        }
        let report = verify(&scene.model, device, Options::default(), &scene.images[..2]).unwrap();
        assert!(report.passed, "{report}");
        assert!(report.total.encode_microseconds.unwrap() > 0);
    }
}

#[test]
fn a_board_with_another_model_is_named_as_such() {
    let board = STM32F405.link();
    let device = Device::serial(&board.port, SLOW).unwrap();
    let complaint = complaint(verify(&BUILT_IN.model, device, Options::default(), &DIAL.images));
    assert!(complaint.contains("holds another model"), "{complaint}");
    assert!(complaint.contains(&format!("{:08x}", DIAL.model.fingerprint())), "{complaint}");
}

/// One direction of a cable, which has `fault` for each byte once so many have passed.
struct Cable<P> {
    port: P,
    sound_bytes: usize,
    fault: fn(u8) -> Option<u8>,
}

impl<P> Cable<P> {
    fn carry(&mut self, bytes: &[u8]) -> Vec<u8> {
        let (sound, rest) = bytes.split_at(self.sound_bytes.min(bytes.len()));
        self.sound_bytes -= sound.len();
        sound.iter().copied().chain(rest.iter().copied().filter_map(self.fault)).collect()
    }
}

impl<P: Write> Write for Cable<P> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let carried = self.carry(bytes);
        self.port.write_all(&carried).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.port.flush()
    }
}

impl<P: Read> Read for Cable<P> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.port.read(buffer)?;
        match self.carry(&buffer[..len]).as_slice().read(buffer)? {
            0 => Err(io::ErrorKind::TimedOut.into()),
            len => Ok(len),
        }
    }
}

/// Insists that checking `device` fails with `message`, in seconds and not minutes.
fn fails_soon(device: Device, message: &str) {
    let start = Instant::now();
    let complaint = complaint(verify(&DIAL.model, device, Options::default(), &DIAL.images));
    assert!(complaint.contains(message), "{complaint}");
    assert!(start.elapsed() < Duration::from_secs(60));
}

#[test]
fn noise_and_a_pulled_cable_give_clear_errors() {
    let noise: fn(u8) -> _ = |byte| Some(if byte % 16 == 5 { byte ^ 2 } else { byte });
    let pulled: fn(u8) -> _ = |_| None;
    let cases = [(noise, SLOW, "damaged on the line"), (pulled, 115_200, "has not answered")];
    for (fault, baud, message) in cases {
        for [from_board, to_board] in [[3000, usize::MAX], [usize::MAX, 3000]] {
            let board = STM32F405.link();
            let port = serialport::new(&board.port, baud).timeout(Duration::from_secs(1));
            let port = port.open().unwrap();
            let reader = Cable { port: port.try_clone().unwrap(), sound_bytes: from_board, fault };
            let writer = Cable { port, sound_bytes: to_board, fault };
            fails_soon(Device::over("board", baud, reader, writer).unwrap(), message);
        }
    }
}

#[test]
fn a_port_that_vanishes_gives_a_clear_error() {
    let board = STM32F405.link();
    let (device, port) = (Device::serial(&board.port, SLOW).unwrap(), board.port.clone());
    drop(board);
    fails_soon(device, "the connection to the device is lost");
    assert!(complaint(Device::serial(&format!("{port}-gone"), 9600)).contains("cannot open"));
}

#[test]
fn the_boards_that_qemu_lacks_build_and_link() {
    for (board, target) in
        [("stm32wl", "thumbv7em-none-eabi"), ("esp32c3", "riscv32imc-unknown-none-elf")]
    {
        let programs = build(board, target);
        for program in ["camera", "display", "link"] {
            let (elf, model) = (fs::read(programs.join(program)).unwrap(), DIAL.model.bytes());
            assert!(elf.windows(model.len()).any(|bytes| bytes == model), "{board} {program}");
        }
    }
}
