//! One image: what the host makes of it, and what the device does.

use anyhow::{Context, Result, ensure};
use tpca::codec::{self, Quality};
use tpca::link::message::{Block, Recall, Reply, Request, Task};
use tpca::{PixelFormat, Size};

use super::Options;
use super::connection::{Connection, next_block};
use super::frame::OwnedFrame;
use super::input::Input;
use crate::{Distortion, Model, Picture, Rate, packets};

/// An image as the device is to get it, with the results that it should give.
pub struct Case {
    tasks: [Task; 2],
    request: Request,
    input: OwnedFrame,
    /// What each request's data begins with: the memory, if there is one.
    memory: Vec<u8>,
    /// The input with the model's channels, which PSNR is measured against.
    pub original: Picture,
    picture_size: Size,
    strip_rows: usize,
    longest_stream: usize,
    /// The host kernel's results, from the whole frame at once.
    pub expected: Results,
}

#[derive(PartialEq, Eq)]
pub struct Results {
    pub stream: Vec<u8>,
    packets: Vec<Vec<u8>>,
    pub picture: OwnedFrame,
    /// The picture as the memory keeps it, if the stream offers it.
    pub planes: Vec<u8>,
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
    /// `model` has the memory in it, if there is one.
    pub fn new(model: &Model, input: Input, options: &Options) -> Result<Self> {
        let Options { rate, packets, .. } = *options;
        let rate = match (rate, packets) {
            // Firmware has no such call, so the host finds the quality for it.
            (Rate::Psnr(_), _) => {
                let report = model.trial(&input.original, rate)?.decoded.report;
                Rate::Quality(report.map_or(Quality::DEFAULT, |report| report.quality))
            }
            (_, Some(how)) => packets::rate_for(model, input.frame.frame(), rate, how)?,
            (_, None) => rate,
        };
        let is_bounded = model.codec().is_ok_and(|codec| codec.is_bounded());
        let stream = match rate {
            // Only here do strips give another stream than the whole frame does.
            Rate::WorstTile(bound) if options.strips && !is_bounded => {
                input.encode_strips(model, bound)?
            }
            _ => model.encode_frame(input.frame.frame(), rate)?,
        };

        let Input { frame: input, original } = input;
        let size = model.size_for(input.frame())?;
        let output = match input.format {
            format if format.is_deep() => PixelFormat::Grey,
            format if format.pairs_columns() => PixelFormat::Rgb888,
            format => format,
        };
        let picture_size = model.stream_size(&stream)?;
        let mut decoded = OwnedFrame::blank(output, picture_size);
        model.decode_into(&stream, size, decoded.frame_mut()?)?;

        let longest_stream =
            model.codec().map_or(stream.len(), |codec| codec.max_stream_bytes(size));
        let mut request =
            Request { format: input.format, size, packets, ..Request::new(Task::Encode) };
        match (options.rate, rate) {
            (Rate::MaxBytes(limit), _) => request.max_bytes = limit.min(longest_stream) as u32,
            (_, Rate::WorstTile(bound)) => request.worst_tile = Some(bound),
            (_, Rate::Quality(quality)) => request.quality = quality.get(),
            _ => {}
        }
        let (mut memory, mut planes) = (Vec::new(), Vec::new());
        if let Some(remembered) = model.remembered() {
            request.remembers = true;
            memory = [&Recall::to_bytes(remembered)[..], &remembered.pictures().concat()].concat();
            if ![0, remembered.names.used].contains(&remembered.names.offered) {
                let scratch = &mut vec![0; model.scratch_bytes(size)];
                model
                    .codec()?
                    .decode_planes(&stream, scratch, &mut |plane| planes.extend(plane))?;
            }
        }
        let packets = packets.map(|how| packets::split(model, &stream, how)).transpose()?;
        Ok(Self {
            tasks: options.tasks(model),
            request,
            input,
            memory,
            picture_size,
            strip_rows: model.codec().map_or(codec::TILE, |codec| codec.strip_rows()),
            original,
            longest_stream,
            expected: Results {
                stream,
                packets: packets.unwrap_or_default(),
                picture: decoded,
                planes,
            },
        })
    }

    pub fn size(&self) -> Size {
        self.request.size
    }

    pub fn input_bytes(&self) -> usize {
        self.input.bytes.len() + self.memory.len()
    }

    pub fn distortion(&self, model: &Model, decoded: &OwnedFrame) -> Distortion {
        let decoded = Picture::from_frame(decoded.frame(), self.original.size().colour);
        model.distortion(&self.original, &decoded)
    }

    /// Has the device encode the image, and decode its own stream. Says what each cost.
    pub fn run(&self, device: &mut Connection) -> Result<(Results, [Spent; 2])> {
        let (mut encoding, mut decoding) = (Spent::default(), Spent::default());
        let stream = self.encode(device, &mut encoding)?;
        let rest = self.cut(device, &stream, &mut encoding).and_then(|packets| {
            let planes = self.remember(device, &stream, &mut encoding)?;
            Ok((packets, planes, self.decode(device, &stream, &mut decoding)?))
        });
        let (packets, planes, picture) = match rest {
            Err(error) if stream != self.expected.stream => {
                return Err(error.context("the device's stream is not the host's"));
            }
            rest => rest?,
        };
        Ok((Results { stream, packets, picture, planes }, [encoding, decoding]))
    }

    fn encode(&self, device: &mut Connection, spent: &mut Spent) -> Result<Vec<u8>> {
        let [task, _] = self.tasks;
        let rows =
            if task == Task::EncodeStrips { self.strip_rows } else { self.original.height() };
        let (request, mut stream) = (Request { task, ..self.request }, Vec::new());
        for (number, part) in self.input.strips(rows).enumerate() {
            let data = if number == 0 { self.after_memory(&part) } else { part.to_vec() };
            stream.extend(spent.on(device.ask(request, &data, self.longest_stream)?));
        }
        Ok(stream)
    }

    fn after_memory(&self, data: &[u8]) -> Vec<u8> {
        [&self.memory, data].concat()
    }

    fn remember(
        &self,
        device: &mut Connection,
        stream: &[u8],
        spent: &mut Spent,
    ) -> Result<Vec<u8>> {
        let request = Request { task: Task::DecodePlanes, ..self.request };
        Ok(match self.expected.planes.len() {
            0 => Vec::new(),
            bytes => spent.on(device.ask(request, &self.after_memory(stream), bytes)?),
        })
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
            let answer = spent.on(device.ask(request, &self.after_memory(stream), longest)?);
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

    fn decode(
        &self,
        device: &mut Connection,
        stream: &[u8],
        spent: &mut Spent,
    ) -> Result<OwnedFrame> {
        let mut picture = OwnedFrame::blank(self.expected.picture.format, self.picture_size);
        let (task, size) = (self.tasks[1], self.picture_size);
        let request = Request { task, format: picture.format, size, ..self.request };
        let longest = picture.bytes.len() * (1 + Block::BYTES);
        let answer = spent.on(device.ask(request, &self.after_memory(stream), longest)?);
        let mut rest = answer.as_slice();
        ensure!(!rest.is_empty(), "the device sent no picture");
        while !rest.is_empty() {
            let (block, rows) = next_block(&mut rest)?;
            picture.paste(block, rows)?;
        }
        Ok(picture)
    }
}
