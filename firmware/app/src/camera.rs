//! A camera node that sends, listens and remembers, with a trained model or on its first day.
//!
//! The port stands in for the hardware. In a real node, [`sensor`], [`radio`] and [`listen`] call the
//! drivers.
//!
//! - A frame arrives as raw pixels: grey, or for a colour model RGB565 with the high byte first.
//! - Each message leaves as a line of hex, which `tpca decode --packets` reads. A blank line ends the
//!   picture.
//! - A node that remembers then waits for a downlink: a byte with its length, which may be 0, and the
//!   rest. A node that cannot remember says so in a comment when it starts.

use embedded_io::{Read, Write};
use tpca::codec::{Model, WorstTile};
use tpca::memory::{self, Camera, DEFAULT_PICTURES, Link, Offer, Storage};
use tpca::packet::{self, Packets, Repair};
use tpca::{Error, Frame, PixelFormat, Size};

/// The most that LoRaWAN carries at its slowest rate in Europe.
const PAYLOAD: usize = 51;
/// The seconds from one frame to the next. A real node reads a clock that runs while it sleeps.
const PERIOD: u32 = 600;

/// How the node divides its RAM.
struct Plan {
    format: PixelFormat,
    /// The frame. Once that is encoded, the same bytes hold the blocks of its packets.
    pixels: usize,
    /// A picture that needs more than this goes out blurred. `tpca train` recommends a size.
    stream: usize,
    scratch: usize,
    memory: memory::Options,
}

impl Plan {
    const fn new<const PARTS: u32>(model: &Model<'_, PARTS>, size: Size) -> Self {
        let format = if size.colour { PixelFormat::Rgb565Be } else { PixelFormat::Grey };
        let frame = format.row_bytes(size.width as usize) * size.height as usize;
        let stream = if frame > 8192 { frame / 8 } else { 1024 };
        let pixels = if frame > 2 * stream { frame } else { 2 * stream };
        let coded = if let Some(coded) = model.coded_size() { coded } else { size };
        let memory =
            memory::Options { size: coded, pictures: DEFAULT_PICTURES, link: Link::LORAWAN };
        Self { format, pixels, stream, scratch: model.scratch_bytes(size), memory }
    }
}

/// The RAM with which [`run`] remembers four pictures.
pub const fn ram_bytes<const PARTS: u32>(model: &Model<'_, PARTS>) -> usize {
    let plan = Plan::new(model, crate::picture_size(model, usize::MAX));
    plan.pixels + plan.stream + plan.scratch + plan.memory.storage_bytes(1)
}

/// Sends a picture for each frame. With less `ram` than [`ram_bytes`], it remembers fewer or none.
pub fn run<const PARTS: u32>(
    mut port: impl Read + Write,
    model: &Model<'_, PARTS>,
    mut ram: &mut [u8],
) -> ! {
    let size = crate::picture_size(model, ram.len());
    let Plan { format, pixels, stream, scratch, mut memory } = Plan::new(model, size);
    let buffers = [pixels, stream, scratch].map(|len| ram.split_off_mut(..len));
    let [Some(pixels), Some(stream), Some(scratch)] = buffers else {
        crate::halt(port, "the model's frames do not fit in this board's RAM")
    };
    while memory.pictures > 1 && memory.storage_bytes(1) > ram.len() {
        memory.pictures -= 1;
    }
    let mut camera = Camera::new(model, memory, Storage::ram(ram));
    if let Err(why) = &camera {
        _ = write!(port, "# no memory: {why}\r\n");
    }
    crate::say_ready(&mut port);

    let (width, height) = (usize::from(size.width), usize::from(size.height));
    let mut node = Node { model, camera: camera.as_mut().ok(), stream, scratch, pictures: 0 };
    loop {
        if !sensor(&mut port, &mut pixels[..format.row_bytes(width) * height]) {
            continue;
        }
        let sent = Frame::new(format, pixels, width, height)
            .and_then(|frame| node.encode(frame))
            .and_then(|(len, offer)| send(node.packets(len, offer, pixels)?, &mut port));
        if let Err(error) = sent {
            _ = write!(port, "error: {error}\r\n");
        }
        _ = port.write_all(b"\r\n");
        if let Some(camera) = &mut node.camera {
            // Only flash can fail to take an answer.
            _ = camera.answer(listen(&mut port, &mut [0; 255]));
        }
        node.pictures = node.pictures.wrapping_add(1);
    }
}

struct Node<'n, 'a, const PARTS: u32> {
    model: &'a Model<'a, PARTS>,
    /// `None` if there is no room for a memory, or the model is of a kind that has none.
    camera: Option<&'n mut Camera<'a, PARTS>>,
    stream: &'a mut [u8],
    scratch: &'a mut [u8],
    /// How many have been sent.
    pictures: u32,
}

impl<const PARTS: u32> Node<'_, '_, PARTS> {
    /// Returns the stream's length, and whether it offers the picture to be remembered.
    #[inline(never)]
    fn encode(&mut self, frame: Frame<'_>) -> Result<(usize, Offer), Error> {
        let (bound, now) = (WorstTile::DEFAULT, self.pictures.wrapping_mul(PERIOD));
        let Some(camera) = &mut self.camera else {
            let (stream, _) = self.model.encode_or_blur(frame, bound, self.scratch, self.stream)?;
            return Ok((stream.len(), Offer::None));
        };
        let encoded = camera.encode(frame, bound, now, self.scratch, self.stream)?;
        Ok((encoded.stream.len(), encoded.offer))
    }

    /// One message where the picture fits, and packets where it does not.
    #[inline(never)]
    fn packets<'p>(
        &'p mut self,
        len: usize,
        offer: Offer,
        blocks: &'p mut [u8],
    ) -> Result<Packets<'p>, Error> {
        let repair = if offer == Offer::Made { Repair::Percent(20) } else { Repair::NONE };
        let options = packet::Options { size: PAYLOAD, counter: self.pictures as u8, repair };
        match &self.camera {
            Some(camera) => camera.packets(&self.stream[..len], options, self.scratch, blocks),
            None => self.model.packets(&self.stream[..len], options, self.scratch, blocks),
        }
    }
}

/// A real node passes only as much room as its radio allows now. If that is too little, the packet is
/// empty, and sending it makes room.
fn send(mut packets: Packets<'_>, port: &mut impl Write) -> Result<(), Error> {
    while let Some(packet) = packets.next(&mut [0; PAYLOAD])? {
        radio(port, packet);
    }
    Ok(())
}

/// Fills `pixels` with the next frame, and says whether that worked.
fn sensor(port: &mut impl Read, pixels: &mut [u8]) -> bool {
    port.read_exact(pixels).is_ok()
}

/// Sends one message, with no promise that it arrives.
fn radio(port: &mut impl Write, packet: &[u8]) {
    _ = packet.iter().try_for_each(|byte| write!(port, "{byte:02x}"));
    _ = port.write_all(b"\r\n");
}

/// Returns the downlink, which is empty if there is none.
fn listen<'b>(port: &mut impl Read, buffer: &'b mut [u8; 255]) -> &'b [u8] {
    let mut len = [0];
    _ = port.read_exact(&mut len);
    let downlink = &mut buffer[..len[0].into()];
    if port.read_exact(downlink).is_ok() { downlink } else { &[] }
}
