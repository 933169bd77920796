//! The device's end of the serial line, given any requests with the right checksum, and noise.

#![no_main]

use std::convert::Infallible;

use arbitrary::Arbitrary;
use embedded_io::{ErrorType, Read, Write};
use libfuzzer_sys::fuzz_target;
use tpca::link::message::{Reply, Request};
use tpca::link::wire::{Wire, WireError};
use tpca::link::{self, Board};
use tpca::{Frame, PixelFormat};
use tpca_fuzz::{FIXTURES, FORMATS, Fixture, Pick};
use tpca_host::Kernel;

#[derive(Arbitrary, Debug)]
struct Input {
    fixture: Pick,
    memory: u16,
    camera: Pick,
    messages: Vec<Message>,
}

#[derive(Arbitrary, Debug)]
enum Message {
    Noise(Vec<u8>),
    Sealed(Vec<u8>),
    /// A request, sent `times` over as for strips. With `fitting` it has the model's size.
    Request {
        head: [u8; Request::BYTES],
        fitting: bool,
        times: u8,
        data: Data,
    },
}

#[derive(Arbitrary, Debug)]
enum Data {
    Stream(Pick),
    Pixels { pattern: Vec<u8>, len: u16 },
}

/// Bytes to be read, and those written.
#[derive(Default)]
struct Port<'a>(&'a [u8], Vec<u8>);

impl ErrorType for Port<'_> {
    type Error = Infallible;
}

impl Read for Port<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Infallible> {
        self.0.read(buffer)
    }
}

impl Write for Port<'_> {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, Infallible> {
        self.1.write(bytes)
    }

    fn flush(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}

struct Camera(PixelFormat);

impl Board for Camera {
    fn capture<'a>(&'a mut self, memory: &'a mut [u8]) -> Option<Frame<'a>> {
        Frame::new(self.0, memory, 9, 7).ok()?.window(1, 1, 7, 5).ok()
    }
}

fuzz_target!(|input: Input| {
    let fixture = input.fixture.of(&FIXTURES);
    let (mut host, mut sent, mut is_noisy) = (Wire::new(Port::default()), 0, false);
    for message in input.messages.iter().take(8) {
        let (bytes, times) = match message {
            Message::Noise(bytes) => {
                host.port().1.extend(bytes);
                is_noisy = true;
                continue;
            }
            Message::Sealed(bytes) => (bytes.clone(), 1),
            Message::Request { head, fitting, times, data } => {
                (request(fixture, *head, *fitting, data), times % 8)
            }
        };
        for _ in 0..times {
            host.send(&bytes).and_then(|()| host.finish()).unwrap();
            sent += 1;
        }
    }

    let (mut port, mut memory) = (Port(&host.port().1, Vec::new()), vec![0; input.memory.into()]);
    let mut camera = Camera(*input.camera.of(&FORMATS));
    let Ok(()) = match fixture.model.kernel() {
        Kernel::Codec(model) => link::serve(&mut port, &model, &mut camera, &mut memory),
        Kernel::Paper(model) => link::serve(&mut port, &model, &mut camera, &mut memory),
    };
    let replies = count_replies(&port.1);
    assert!(replies == sent || is_noisy && replies > sent, "{replies} replies to {sent} requests");
});

fn request(
    fixture: &Fixture,
    mut head: [u8; Request::BYTES],
    fitting: bool,
    data: &Data,
) -> Vec<u8> {
    (head[0], head[1]) = (head[0] % 10, head[1] % 8);
    if let Some(request) = Request::parse(head).filter(|_| fitting) {
        let size = fixture.model.size().unwrap_or_else(|| {
            fixture.model.codec().unwrap().stream_size(&fixture.streams[0]).unwrap()
        });
        let (quality, max_bytes) = (request.quality % 101, request.max_bytes % 4096);
        head = Request { size, quality, max_bytes, ..request }.to_bytes();
    }
    match data {
        Data::Stream(pick) => [&head[..], &pick.of(&fixture.streams)[..]].concat(),
        Data::Pixels { pattern, len } => head
            .iter()
            .chain(pattern.iter().cycle().take(usize::from(len % 8192)))
            .copied()
            .collect(),
    }
}

/// Each has to be sound.
fn count_replies(line: &[u8]) -> usize {
    let (mut wire, mut count) = (Wire::new(Port(line, Vec::new())), 0);
    loop {
        let mut message = Vec::new();
        match wire.receive(|byte| message.push(byte)) {
            Err(WireError::Closed) => return count,
            outcome => outcome.unwrap(),
        }
        Reply::parse(*message.last_chunk().unwrap()).unwrap();
        count += 1;
    }
}
