//! The serial protocol on a bad line. `boards` has the same faults on an emulated board's UART.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::thread;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use tpca::link;
use tpca::link::message::{Reply, Request, Status, Task};
use tpca::link::wire::Wire;
use tpca_host::Model;
use tpca_host::verify::{Device, Options, verify};

use crate::scenes::{BUILT_IN, dial_of};
use crate::tools::complaint;

/// Two streams as a port.
pub struct Line<R = Box<dyn Read>, W = Box<dyn Write>>(pub R, pub W);

impl<R, W> embedded_io::ErrorType for Line<R, W> {
    type Error = io::Error;
}

impl<R: Read, W> embedded_io::Read for Line<R, W> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl<R, W: Write> embedded_io::Write for Line<R, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.1.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.1.flush()
    }
}

/// The two ends of the line to a thread that acts as a board, with no clock and no camera.
pub fn board(model: &'static Model) -> (PipeReader, PipeWriter) {
    let ((from_host, to_board), (from_board, to_host)) = (io::pipe().unwrap(), io::pipe().unwrap());
    let (model, mut memory) = (model.codec().unwrap(), vec![0; 200_000]);
    thread::spawn(move || link::serve(Line(from_host, to_host), &model, &mut (), &mut memory));
    (from_board, to_board)
}

fn framed(message: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut wire = Wire::new(Line(io::empty(), &mut bytes));
    wire.send(message).and_then(|()| wire.finish()).unwrap();
    bytes
}

#[test]
fn a_message_is_slip_with_a_crc_32() {
    // The checksum of the digits is the standard's check value.
    assert_eq!(framed(b"123456789"), b"\xc0123456789\x26\x39\xf4\xcb\xc0");
    assert_eq!(framed(&[0xc0, 0xdb])[..5], [0xc0, 0xdb, 0xdc, 0xdb, 0xdd]);
}

#[test]
fn a_board_that_was_left_in_mid_picture_is_found_again() {
    let (from_board, mut to_board) = board(&BUILT_IN.model);
    let size = dial_of(16, 16, false).size();
    let first_strip = Request { size, ..Request::new(Task::EncodeStrips) };
    to_board.write_all(&framed(&[&first_strip.to_bytes()[..], &[0; 128]].concat())).unwrap();
    to_board.write_all(b"\xc0half a mess\xdb").unwrap();

    let from_board = b"boot messages\r\n".chain(from_board);
    let device = Device::over("board", 115_200, from_board, to_board).unwrap();
    let report = verify(&BUILT_IN.model, device, Options::default(), &BUILT_IN.images).unwrap();
    assert!(report.passed);
    assert_eq!((report.total.encode_microseconds, report.total.ram), (None, None));
}

#[test]
fn a_silent_line_and_an_endlessly_noisy_one_are_told_apart() {
    let (silence, _open) = io::pipe().unwrap();
    assert!(
        complaint(Device::over("board", 115_200, silence, io::sink())).contains("does not answer")
    );
    assert!(
        complaint(Device::over("board", 115_200, io::repeat(b'U'), io::sink()))
            .contains("only noise")
    );
}

#[test]
fn a_board_that_has_stopped_reading_does_not_block_the_host() {
    let words = [BUILT_IN.model.fingerprint(), u32::MAX].map(u32::to_le_bytes).concat();
    let greeting = [link::message::PROTOCOL].into_iter().chain(words);
    let reply = Reply { status: Status::Greeting, cost: link::Cost::default(), memory: 0 };
    let greeting = framed(&greeting.chain(reply.to_bytes()).collect::<Vec<_>>());
    let ((_unread, to_board), (from_board, mut to_host)) =
        (io::pipe().unwrap(), io::pipe().unwrap());
    to_host.write_all(&greeting).unwrap();
    let device = Device::over("board", 12_000_000, from_board, to_board).unwrap();
    // The frame is more than a pipe holds.
    let result = verify(&BUILT_IN.model, device, Options::default(), &[dial_of(160, 140, true)]);
    assert!(complaint(result).contains("has not answered"));
}

/// A port on Windows whose first writes time out, so that they succeed with no bytes.
struct Hesitant {
    port: PipeWriter,
    timeouts: u8,
}

impl Write for Hesitant {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.timeouts = self.timeouts.saturating_sub(1);
        if self.timeouts > 0 { Ok(0) } else { self.port.write(bytes) }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.port.flush()
    }
}

#[test]
fn a_write_of_no_bytes_is_tried_again() {
    let (from_board, port) = board(&BUILT_IN.model);
    let device = Device::over("board", 115_200, from_board, Hesitant { port, timeouts: 5 });
    let images = &BUILT_IN.images[..1];
    assert!(verify(&BUILT_IN.model, device.unwrap(), Options::default(), images).unwrap().passed);
}

#[test]
fn a_board_says_what_it_lacks() {
    let (from_board, to_board) = board(&BUILT_IN.model);
    let mut device = Device::over("board", 115_200, from_board, to_board).unwrap();
    assert!(complaint(device.capture()).contains("no camera"));
    let result = verify(&BUILT_IN.model, device, Options::default(), &[dial_of(320, 240, true)]);
    assert!(complaint(result).contains("memory is too small"));
}

/// Requests that pass their checksum, and mostly have fields in range.
fn request() -> impl Strategy<Value = Vec<u8>> {
    let start = (0..9u8, 0..8u8, 0..24u8, 0..24u8, 0..2u8, 0..110u8);
    let start = start.prop_map(|(task, format, width, height, colour, quality)| {
        vec![task, format, width, 0, height, 0, colour, quality]
    });
    let byte = prop_oneof![3 => Just(0), 1 => any::<u8>()];
    let rest = (prop::collection::vec(byte, 10), prop::collection::vec(any::<u8>(), 0..1200));
    (start, rest).prop_map(|(start, (fields, data))| [start, fields, data].concat())
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn each_request_gets_one_reply_whatever_it_says(
        requests in prop::collection::vec(request(), 0..6),
        memory in 0..3000usize,
    ) {
        // The first greeting may only end a picture in strips.
        let hello = Request::new(Task::Hello).to_bytes().to_vec();
        let messages = requests.iter().chain([&hello, &hello]);
        let sent: Vec<_> = messages.flat_map(|message| framed(message)).collect();
        let (mut answers, memory) = (Vec::new(), &mut vec![0; memory]);
        link::serve(Line(&sent[..], &mut answers), &tpca::codec::BUILT_IN, &mut (), memory).unwrap();

        let (mut wire, mut replies) = (Wire::new(Line(&answers[..], io::sink())), Vec::new());
        let mut message = Vec::new();
        while wire.receive(|byte| message.push(byte)).is_ok() {
            replies.push(Reply::parse(*message.last_chunk().unwrap()).unwrap().status);
        }
        prop_assert_eq!(replies.len(), requests.len() + 2);
        prop_assert_eq!(replies.last(), Some(&Status::Greeting));
    }
}
