//! A camera node: frames in, packets out.
//!
//! A frame arrives on the port as raw pixels: grey, or for a colour model RGB565 with the high byte
//! first. Each packet leaves as a line of hex, which `tpca decode --packets` reads, and a blank line
//! ends the picture. In a real node, [`sensor`] and [`radio`] call the drivers.

use embedded_io::{Read, Write};
use tpca::codec::Model;
use tpca::packet::{Options, Repair};
use tpca::{Error, Frame, PixelFormat};

/// The most that LoRaWAN carries at its slowest rate in Europe.
const PAYLOAD: usize = 51;
/// The most bytes to send for one picture, repair included.
const BUDGET: usize = 10 * PAYLOAD;

/// Sends a picture for each frame. `memory` holds the frame and the model's scratch.
pub fn run<const PARTS: u32>(
    mut port: impl Read + Write,
    model: &Model<'_, PARTS>,
    memory: &mut [u8],
) -> ! {
    let size = crate::picture_size(model);
    let (width, height) = (usize::from(size.width), usize::from(size.height));
    let format = if size.colour { PixelFormat::Rgb565Be } else { PixelFormat::Grey };
    let Some((pixels, scratch)) = memory.split_at_mut_checked(format.row_bytes(width) * height)
    else {
        crate::halt(port, "the model's frames do not fit in this board's RAM")
    };

    let mut options = Options { repair: Repair::Percent(20), ..Options::new(PAYLOAD) };
    crate::say_ready(&mut port);
    loop {
        if !sensor(&mut port, pixels) {
            continue;
        }
        let sent = Frame::new(format, pixels, width, height)
            .and_then(|frame| send(model, frame, options, scratch, &mut port));
        if let Err(error) = sent {
            _ = write!(port, "error: {error}\r\n");
        }
        _ = port.write_all(b"\r\n");
        options.counter = options.counter.wrapping_add(1);
    }
}

fn send<const PARTS: u32>(
    model: &Model<'_, PARTS>,
    frame: Frame<'_>,
    options: Options,
    scratch: &mut [u8],
    port: &mut impl Write,
) -> Result<(), Error> {
    let (mut stream, mut blocks, mut payload) = ([0; BUDGET], [0; BUDGET], [0; PAYLOAD]);
    let stream = model.encode_to_fit_packets(frame, options, scratch, &mut stream)?;
    let mut packets = model.packets(stream, options, scratch, &mut blocks)?;
    // A real node passes only as much of `payload` as its radio allows now. If that is too little,
    // the packet is empty, and sending it makes room.
    while let Some(packet) = packets.next(&mut payload)? {
        radio(port, packet);
    }
    Ok(())
}

/// Fills `pixels` with the next frame, and says whether that worked.
fn sensor(port: &mut impl Read, pixels: &mut [u8]) -> bool {
    port.read_exact(pixels).is_ok()
}

/// Sends one packet, with no promise that it arrives.
fn radio(port: &mut impl Write, packet: &[u8]) {
    _ = packet.iter().try_for_each(|byte| write!(port, "{byte:02x}"));
    _ = port.write_all(b"\r\n");
}
