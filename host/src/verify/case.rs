//! One image: what the host makes of it, and what the device does.

use anyhow::{Context, Result, ensure};
use tpca::codec::{self, Quality};
use tpca::link::message::{Block, Reply, Request, Task};
use tpca::stream::{Lead, Size};
use tpca::{Frame, PixelFormat};

use super::Options;
use super::connection::{Connection, next_block};
use super::pixels::Pixels;
use crate::model::{Kernel, Model, Rate};
use crate::quality::Distortion;
use crate::{Picture, packets, paper, reference};

/// An image as the device is to get it, with the results that it should give.
pub struct Case {
    tasks: [Task; 2],
    request: Request,
    input: Pixels,
    /// The input as the model sees it, which PSNR is measured against.
    original: Picture,
    longest_stream: usize,
    /// The host kernel's results, from the whole frame at once.
    pub expected: Results,
    /// The f64 reference's picture, in the same pixel format as the device's.
    pub reference: Distortion,
}

#[derive(PartialEq, Eq)]
pub struct Results {
    stream: Vec<u8>,
    packets: Vec<Vec<u8>>,
    pub picture: Pixels,
}

impl Results {
    pub fn bytes_sent(&self) -> usize {
        if self.packets.is_empty() { self.stream.len() } else { self.packets.concat().len() }
    }
}

/// What encoding or decoding cost the device.
#[derive(Clone, Copy, Default)]
pub struct Spent {
    pub time: u64,
    stack: u32,
    memory: u32,
}

impl Spent {
    /// Adds the cost of an answer, and returns its data.
    fn on(&mut self, (data, reply): (Vec<u8>, Reply)) -> Vec<u8> {
        self.time += u64::from(reply.cost.time);
        self.stack = self.stack.max(reply.cost.stack);
        self.memory = self.memory.max(reply.memory);
        data
    }

    /// State, scratch and stack, if the device has measured its stack.
    pub fn ram(&self) -> Option<u64> {
        (self.stack > 0).then(|| u64::from(self.stack) + u64::from(self.memory))
    }
}

impl Case {
    pub fn new(model: &Model, picture: &Picture, options: &Options) -> Result<Self> {
        let prepared = model.prepare(picture)?;
        let input = match options.format {
            Some(format) => Pixels::of(picture, format),
            None => Pixels::of(&prepared, prepared.frame().format()),
        };
        let colour = model.size().map_or(input.format != PixelFormat::Grey, |size| size.colour);
        let original = Picture::from_frame(input.frame(), colour);
        let size = original.size();
        let output = match input.format {
            PixelFormat::Yuyv | PixelFormat::Uyvy => PixelFormat::Rgb888,
            format => format,
        };

        let (format, packets) = (input.format, options.packets);
        let mut request = Request { format, size, packets, ..Request::new(Task::Encode) };
        let mut decoded = Pixels::blank(output, size);
        let (stream, exact, longest_stream) = match model.kernel() {
            Kernel::Codec(kernel) => {
                let longest = kernel.max_stream_bytes(size);
                match options.rate {
                    Rate::Quality(quality) => request.quality = quality.get(),
                    // Firmware has no such call, so the host finds the quality for it.
                    Rate::Psnr(_) => {
                        request.quality =
                            quality_of(&model.encode(&original, options.rate)?)?.get();
                    }
                    Rate::MaxBytes(limit) => request.max_bytes = limit.min(longest) as u32,
                }
                let stream =
                    round_trip(kernel, options.rate, request, input.frame(), &mut decoded)?;
                let exact = reference::round_trip(model.bytes(), &original, quality_of(&stream)?)?;
                (stream, exact, longest)
            }
            Kernel::Paper(kernel) => {
                if !matches!(options.rate, Rate::Quality(_)) {
                    // It has one rate, which meets the limit or does not.
                    match packets {
                        Some(how) => drop(packets::send(model, &original, options.rate, how)?),
                        None => drop(model.encode(&original, options.rate)?),
                    }
                }
                let mut scratch = vec![0.0; kernel.scratch_len()];
                let mut stream = vec![0; kernel.stream_bytes()];
                kernel.encode(input.frame(), &mut scratch, &mut stream)?;
                kernel.decode(&stream, &mut scratch, decoded.frame_mut()?)?;
                (stream, paper::reference_picture(model.bytes(), &original)?, kernel.stream_bytes())
            }
        };
        let packets = packets.map(|how| packets::split(model, &stream, how)).transpose()?;
        Ok(Self {
            tasks: options.tasks(model),
            request,
            input,
            reference: distortion(&original, &Pixels::of(&exact, output)),
            original,
            longest_stream,
            expected: Results { stream, packets: packets.unwrap_or_default(), picture: decoded },
        })
    }

    pub fn size(&self) -> Size {
        self.request.size
    }

    pub fn input_bytes(&self) -> usize {
        self.input.bytes.len()
    }

    pub fn distortion(&self, decoded: &Pixels) -> Distortion {
        distortion(&self.original, decoded)
    }

    /// Has the device encode the image, and decode its own stream. Says what each cost.
    pub fn run(&self, device: &mut Connection) -> Result<(Results, [Spent; 2])> {
        let (mut encoding, mut decoding) = (Spent::default(), Spent::default());
        let stream = self.encode(device, &mut encoding)?;
        let rest = self
            .cut(device, &stream, &mut encoding)
            .and_then(|packets| Ok((packets, self.decode(device, &stream, &mut decoding)?)));
        let (packets, picture) = match rest {
            Err(error) if stream != self.expected.stream => {
                return Err(error.context("the device's stream is not the host's"));
            }
            rest => rest?,
        };
        Ok((Results { stream, packets, picture }, [encoding, decoding]))
    }

    fn encode(&self, device: &mut Connection, spent: &mut Spent) -> Result<Vec<u8>> {
        let [task, _] = self.tasks;
        let rows = if task == Task::EncodeStrips { codec::TILE } else { self.original.height() };
        let (request, mut stream) = (Request { task, ..self.request }, Vec::new());
        for part in self.input.bytes.chunks(rows * self.input.row_bytes()) {
            stream.extend(spent.on(device.ask(request, part, self.longest_stream)?));
        }
        Ok(stream)
    }

    fn cut(
        &self,
        device: &mut Connection,
        stream: &[u8],
        spent: &mut Spent,
    ) -> Result<Vec<Vec<u8>>> {
        let mut packets = Vec::new();
        if self.request.packets.is_some() {
            let request = Request { task: Task::Packets, ..self.request };
            let longest = 2 * self.expected.bytes_sent() + self.longest_stream;
            let answer = spent.on(device.ask(request, stream, longest)?);
            let mut rest = answer.as_slice();
            while let Some((&len, after)) = rest.split_first_chunk() {
                let packet;
                (packet, rest) = after
                    .split_at_checked(u16::from_le_bytes(len).into())
                    .context("the device's answer is not packets")?;
                packets.push(packet.to_vec());
            }
        }
        Ok(packets)
    }

    fn decode(&self, device: &mut Connection, stream: &[u8], spent: &mut Spent) -> Result<Pixels> {
        let mut picture = Pixels::blank(self.expected.picture.format, self.size());
        let request = Request { task: self.tasks[1], format: picture.format, ..self.request };
        let longest = picture.bytes.len() * (1 + Block::BYTES);
        let answer = spent.on(device.ask(request, stream, longest)?);
        let mut rest = answer.as_slice();
        ensure!(!rest.is_empty(), "the device sent no picture");
        while !rest.is_empty() {
            let (block, rows) = next_block(&mut rest)?;
            picture.paste(block, rows)?;
        }
        Ok(picture)
    }
}

/// Encodes `frame` with the host's kernel, and decodes the stream into `decoded`.
fn round_trip(
    model: codec::Model<'_>,
    rate: Rate,
    request: Request,
    frame: Frame<'_>,
    decoded: &mut Pixels,
) -> Result<Vec<u8>> {
    let mut scratch = vec![0; model.scratch_bytes(request.size)];
    let stream = if let Rate::MaxBytes(_) = rate {
        let out = &mut vec![0; request.max_bytes as usize];
        match request.packets {
            Some(how) => model.encode_to_fit_packets(frame, how, &mut scratch, out)?.to_vec(),
            None => model.encode_to_fit(frame, &mut scratch, out)?.to_vec(),
        }
    } else {
        let out = &mut vec![0; model.max_stream_bytes(request.size)];
        model.encode(frame, Quality::new(request.quality)?, &mut scratch, out)?.to_vec()
    };
    model.decode(&stream, &mut scratch, decoded.frame_mut()?)?;
    Ok(stream)
}

fn quality_of(stream: &[u8]) -> Result<Quality> {
    Ok(Quality::new(Lead::parse(stream)?.0.quality)?)
}

fn distortion(original: &Picture, decoded: &Pixels) -> Distortion {
    Distortion::between(original, &Picture::from_frame(decoded.frame(), original.size().colour))
}
