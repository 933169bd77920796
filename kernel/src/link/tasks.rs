//! The work that each request asks for, for each kind of model.

use embedded_io::{Read, Write};

use super::Board;
use super::message::{PROTOCOL, Recall, Request, Status, Task};
use super::session::{Session, Stop};
use crate::codec::{self, Quality, parts};
use crate::packet::{MIN_BYTES, Packets};
use crate::{Error, Frame, FrameMut, Size, paper};

/// Receives one request, and does what it asks.
pub fn answer<P: Read + Write>(
    session: &mut Session<'_, P, impl Board>,
    model: &impl Tasks,
    memory: &mut [u8],
) -> Result<Status, Stop<P::Error>> {
    let (request, len) = session.receive(memory)?;
    match request.task {
        Task::Hello => {
            session.send(&[PROTOCOL])?;
            session.send(&model.fingerprint().to_le_bytes())?;
            session.send(&u32::try_from(memory.len()).unwrap_or(u32::MAX).to_le_bytes())?;
            return Ok(Status::Greeting);
        }
        Task::Capture => session.send_capture(memory)?,
        _ => {
            let job = Job::new(request, len, model, memory)?;
            session.memory = model.scratch_bytes(request.size);
            model.run(session, job)?;
        }
    }
    Ok(Status::Done)
}

/// A request, and the memory divided up for it.
pub struct Job<'m> {
    request: Request,
    input: &'m mut [u8],
    scratch: &'m mut [u8],
    output: &'m mut [u8],
}

impl<'m> Job<'m> {
    fn new<E>(
        request: Request,
        input: usize,
        model: &impl Tasks,
        memory: &'m mut [u8],
    ) -> Result<Self, Stop<E>> {
        let (width, height) = sides(request.size);
        Size::new(width, height, request.size.colour)?;
        let output = match request.task {
            Task::EncodeToFit => request.max_bytes as usize,
            Task::Decode => request.format.row_bytes(width) * height,
            _ => 0,
        };
        // Scratch and output begin on a word, as buffers in firmware usually do.
        let gap = |len: usize| (memory.as_ptr().addr().wrapping_add(len)).wrapping_neg() % 4;
        let scratch_at = input.saturating_add(gap(input));
        let scratch = model.scratch_bytes(request.size).next_multiple_of(4);
        let needed = scratch_at.saturating_add(scratch).saturating_add(output);
        let lacking = needed.saturating_sub(memory.len());
        let parts = memory.split_at_mut_checked(scratch_at).and_then(|(first, rest)| {
            let (scratch, rest) = rest.split_at_mut_checked(scratch)?;
            let output = if output == 0 { rest } else { rest.get_mut(..output)? };
            Some(Self { request, input: first.get_mut(..input)?, scratch, output })
        });
        parts.ok_or(Stop::Lacking(lacking))
    }
}

fn sides(size: Size) -> (usize, usize) {
    (size.width.into(), size.height.into())
}

/// What differs between the kinds of model.
pub trait Tasks {
    fn fingerprint(&self) -> u32;

    fn scratch_bytes(&self, size: Size) -> usize;

    fn run<P: Read + Write>(
        &self,
        session: &mut Session<'_, P, impl Board>,
        job: Job<'_>,
    ) -> Result<(), Stop<P::Error>>;
}

impl<const PARTS: u32> Tasks for codec::Model<'_, PARTS> {
    fn fingerprint(&self) -> u32 {
        self.fingerprint()
    }

    fn scratch_bytes(&self, size: Size) -> usize {
        self.scratch_bytes(size)
    }

    fn run<P: Read + Write>(
        &self,
        session: &mut Session<'_, P, impl Board>,
        job: Job<'_>,
    ) -> Result<(), Stop<P::Error>> {
        if !job.request.remembers {
            return self.work(session, job);
        } else if PARTS & parts::MEMORY == 0 {
            return Err(Stop::Status(Status::Refused));
        }
        let (remembered, input) = Recall::parse(job.input).ok_or(Stop::Status(Status::Garbled))?;
        self.with_remembered(&remembered)?.work(session, Job { input, ..job })
    }
}

impl<const PARTS: u32> codec::Model<'_, PARTS> {
    fn work<P: Read + Write>(
        &self,
        session: &mut Session<'_, P, impl Board>,
        job: Job<'_>,
    ) -> Result<(), Stop<P::Error>> {
        let Job { request, input, scratch, output } = job;
        let (format, quality) = (request.format, Quality::new(request.quality)?);
        let (width, height) = sides(request.size);
        match request.task {
            Task::Encode => {
                let frame = Frame::new(format, input, width, height)?;
                let stream = session.measure(|| match request.worst_tile {
                    Some(bound) => self.encode_within(frame, bound, scratch, output),
                    None => self.encode(frame, quality, scratch, output),
                })?;
                session.send(stream)
            }
            Task::EncodeToFit => {
                let frame = Frame::new(format, input, width, height)?;
                let stream = session.measure(|| match request.packets {
                    Some(options) => self.encode_to_fit_packets(frame, options, scratch, output),
                    None => self.encode_to_fit(frame, scratch, output),
                })?;
                session.send(stream)
            }
            Task::Packets => {
                let options = request.packets.ok_or(Stop::Status(Status::Refused))?;
                let (payload, blocks) = split_payload(output, options.size)?;
                let packets = session.measure(|| self.packets(input, options, scratch, blocks))?;
                send_packets(session, packets, payload)
            }
            Task::EncodeStrips => {
                let mut encoder = session.measure(|| match request.worst_tile {
                    Some(bound) => self.strip_encoder_within(request.size, bound, scratch),
                    None => self.strip_encoder(request.size, quality, scratch),
                })?;
                session.memory += size_of_val(&encoder);
                let mut rows_left = height;
                loop {
                    let rows = rows_left.min(self.strip_rows());
                    let strip = Frame::new(format, input, width, rows)?;
                    let bytes = session.measure(|| encoder.push(strip, output))?;
                    session.send(bytes)?;
                    rows_left -= rows;
                    if rows_left == 0 {
                        return Ok(());
                    }
                    session.reply(Ok(Status::Done))?;
                    if session.receive(input)?.0 != request {
                        return Err(Stop::Status(Status::Garbled));
                    }
                }
            }
            Task::Decode => {
                let picture = FrameMut::new(format, output, width, height)?;
                session.measure(|| self.decode(input, scratch, picture))?;
                session.send_block(0, 0, Frame::new(format, output, width, height)?)
            }
            Task::DecodeWith => {
                // Once for the cost and once for the pixels, so that sending is not counted.
                let mut ignore = |x, y, block: Frame<'_>| _ = core::hint::black_box((x, y, &block));
                session.measure(|| self.decode_with(input, scratch, format, &mut ignore))?;
                let mut sent = Ok(());
                self.decode_with(input, scratch, format, &mut |x, y, block| {
                    if sent.is_ok() {
                        sent = session.send_block(x, y, block);
                    }
                })?;
                sent
            }
            Task::DecodePlanes if PARTS & parts::MEMORY != 0 => {
                let mut ignore = |plane: &[u8; 64]| _ = core::hint::black_box(plane);
                session.measure(|| self.decode_planes(input, scratch, &mut ignore))?;
                let mut sent = Ok(());
                self.decode_planes(input, scratch, &mut |plane| {
                    if sent.is_ok() {
                        sent = session.send(plane);
                    }
                })?;
                sent
            }
            Task::Hello | Task::Capture | Task::DecodePlanes => Err(Stop::Status(Status::Refused)),
        }
    }
}

impl Tasks for paper::Model<'_> {
    fn fingerprint(&self) -> u32 {
        self.fingerprint()
    }

    fn scratch_bytes(&self, _: Size) -> usize {
        self.scratch_len() * size_of::<f32>()
    }

    fn run<P: Read + Write>(
        &self,
        session: &mut Session<'_, P, impl Board>,
        job: Job<'_>,
    ) -> Result<(), Stop<P::Error>> {
        let Job { request, input, scratch, output } = job;
        let scratch = bytemuck::try_cast_slice_mut(scratch).unwrap_or_default();
        let (format, (width, height)) = (request.format, sides(request.size));
        match request.task {
            Task::Encode => {
                let frame = Frame::new(format, input, width, height)?;
                let stream = session.measure(|| self.encode(frame, scratch, output))?;
                session.send(stream)
            }
            Task::Decode => {
                let picture = FrameMut::new(format, output, width, height)?;
                session.measure(|| self.decode(input, scratch, picture))?;
                session.send_block(0, 0, Frame::new(format, output, width, height)?)
            }
            Task::Packets => {
                let options = request.packets.ok_or(Stop::Status(Status::Refused))?;
                let (payload, _) = split_payload(output, options.size)?;
                let packets = session.measure(|| self.packets(input, options))?;
                send_packets(session, packets, payload)
            }
            _ => Err(Stop::Status(Status::Refused)),
        }
    }
}

/// Room for one packet, and the rest of `output`.
fn split_payload(output: &mut [u8], len: usize) -> Result<(&mut [u8], &mut [u8]), Error> {
    if len < MIN_BYTES {
        return Err(Error::PacketTooSmall { len, needed: MIN_BYTES });
    }
    let too_small = Error::OutputTooSmall { len: output.len(), needed: len };
    output.split_at_mut_checked(len).ok_or(too_small)
}

fn send_packets<P: Read + Write>(
    session: &mut Session<'_, P, impl Board>,
    mut packets: Packets<'_>,
    payload: &mut [u8],
) -> Result<(), Stop<P::Error>> {
    session.memory += size_of_val(&packets);
    while let Some(packet) = session.measure(|| packets.next(payload))? {
        session.send(&(packet.len() as u16).to_le_bytes())?;
        session.send(packet)?;
    }
    Ok(())
}
